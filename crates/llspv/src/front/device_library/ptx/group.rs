//! What concerns other threads, or the place of this one. Each becomes a call to the intrinsic that means the same, so
//! that later passes meet one form.

use super::instruction::{Instruction, Results, Row, effect, pure};
use super::kind::coerce;
use super::memory::hint;
use crate::front::device_library::callees::Callees;
use crate::ir::{Cursor, Type, Value};

pub const ROWS: &[Row] = &[
    effect("shfl", shuffle),
    effect("vote", vote),
    effect("match", find_matches),
    effect("redux", reduce),
    effect("elect", elect),
    effect("activemask", |ir, it| it.word_kind().map(|_| call(ir, it, "activemask", &[], &[Type::I32]))),
    effect("bar", barrier),
    effect("barrier", barrier),
    effect("exit", |ir, it| stop(ir, it, "llvm.nvvm.exit")),
    effect("trap", |ir, it| stop(ir, it, "llvm.trap")),
    effect("brkpt", |ir, it| stop(ir, it, "llvm.trap")),
    pure("isspacep", is_in_space),
    pure("nanosleep", |_, it| hint(it)),
    pure("pmevent", |_, it| hint(it)),
    pure("griddepcontrol", |_, it| hint(it)),
    pure("setmaxnreg", |_, it| hint(it)),
];

const WIDE_REGISTERS: [&str; 3] = ["clock64", "globaltimer", "gridid"];

/// `%laneid`, `%tid.x` and their like. One that no intrinsic has is refused under the name that it would have.
pub fn special_register(ir: &mut Cursor<'_>, callees: &mut Callees, name: &str) -> Option<Value> {
    let name = name.strip_prefix('%')?;
    if name == "reserved_smem_offset_1" {
        return Some(callees.reserved_shared_memory(ir));
    }
    let ty = if WIDE_REGISTERS.contains(&name) { Type::I64 } else { Type::I32 };
    let name = name.replace("lanemask_", "lanemask.").replace("cluster_", "cluster.").replace("_lo", ".lo");
    Some(callees.named(ir, &format!("llvm.nvvm.read.ptx.sreg.{name}"), &[], ty))
}

/// Calls `llvm.nvvm.NAME`, and gives each of its results.
fn call(ir: &mut Cursor<'_>, it: &mut Instruction<'_>, name: &str, args: &[Value], results: &[Type]) -> Vec<Value> {
    let ty = match *results {
        [] => Type::VOID,
        [ty] => ty,
        _ => ir.module.types_mut().structure(results, false),
    };
    let value = it.callees.named(ir, &format!("llvm.nvvm.{name}"), args, ty);
    (0..results.len() as u32).map(|at| ir.member(value, at)).collect()
}

fn shuffle(ir: &mut Cursor<'_>, it: &mut Instruction<'_>) -> Results {
    it.word_kind()?;
    let mode = it.one_of(&["up", "down", "bfly", "idx"])?;
    let mut args = it.sources::<3>(ir, Type::I32)?.to_vec();
    let sync = if it.flag("sync") { ".sync" } else { "" };
    if !sync.is_empty() {
        args.insert(0, it.source(ir, Type::I32)?);
    }
    Ok(match it.destinations() {
        [_] => call(ir, it, &format!("shfl{sync}.{mode}.i32"), &args, &[Type::I32]),
        _ => call(ir, it, &format!("shfl{sync}.{mode}.i32p"), &args, &[Type::I32, Type::BOOL]),
    })
}

fn vote(ir: &mut Cursor<'_>, it: &mut Instruction<'_>) -> Results {
    let mode = it.one_of(&["all", "any", "uni", "ballot"])?;
    let ty = it.require(&[if mode == "ballot" { ("b32", Type::I32) } else { ("pred", Type::BOOL) }])?;
    let predicate = it.source(ir, Type::BOOL)?;
    if !it.flag("sync") {
        return Ok(call(ir, it, &format!("vote.{mode}"), &[predicate], &[ty]));
    }
    let members = it.source(ir, Type::I32)?;
    Ok(call(ir, it, &format!("vote.{mode}.sync"), &[members, predicate], &[ty]))
}

fn find_matches(ir: &mut Cursor<'_>, it: &mut Instruction<'_>) -> Results {
    it.one_of(&["sync"])?;
    let (suffix, ty) = it.require(&[("b32", ("i32", Type::I32)), ("b64", ("i64", Type::I64))])?;
    let value = it.source(ir, ty)?;
    let args = [it.source(ir, Type::I32)?, value];
    let mut results = match it.one_of(&["any", "all"])? {
        "any" => call(ir, it, &format!("match.any.sync.{suffix}"), &args, &[Type::I32]),
        _ => call(ir, it, &format!("match.all.sync.{suffix}p"), &args, &[Type::I32, Type::BOOL]),
    };
    results.truncate(it.destinations().len());
    Ok(results)
}

fn reduce(ir: &mut Cursor<'_>, it: &mut Instruction<'_>) -> Results {
    it.one_of(&["sync"])?;
    let operation = it.one_of(&["add", "min", "max", "and", "or", "xor"])?;
    let is_extremum = matches!(operation, "min" | "max");
    let (prefix, ty) = match it.one_of(&["b32", "u32", "s32", "f32"])? {
        "f32" => ("f", Type::F32),
        "u32" if is_extremum => ("u", Type::I32),
        _ => ("", Type::I32),
    };
    let mut name = format!("redux.sync.{prefix}{operation}");
    for modifier in ["abs", "NaN"] {
        if it.flag(modifier) {
            name += &format!(".{modifier}");
        }
    }
    let args = [it.source(ir, ty)?, it.source(ir, Type::I32)?];
    Ok(call(ir, it, &name, &args, &[ty]))
}

fn elect(ir: &mut Cursor<'_>, it: &mut Instruction<'_>) -> Results {
    it.one_of(&["sync"])?;
    let members = it.source(ir, Type::I32)?;
    Ok(call(ir, it, "elect.sync", &[members], &[Type::I32, Type::BOOL]))
}

fn barrier(ir: &mut Cursor<'_>, it: &mut Instruction<'_>) -> Results {
    it.ignore(|word| word == "cta" || word == "aligned");
    let action = it.one_of(&["sync", "arrive", "red"])?;
    let reduces = action == "red";
    if !reduces {
        it.without_destination();
    }
    let mut args = vec![it.source(ir, Type::I32)?];
    if action == "sync" && it.flag("warp") {
        return Ok(call(ir, it, "bar.warp.sync", &args, &[]));
    }
    let has_count = it.sources_left() > usize::from(reduces);
    if has_count {
        args.push(it.source(ir, Type::I32)?);
    }
    let members = if has_count { "count" } else { "all" };
    if !reduces {
        return Ok(call(ir, it, &format!("barrier.cta.{action}.aligned.{members}"), &args, &[]));
    }
    let operation = it.one_of(&["popc", "and", "or"])?;
    let ty = it.require(&[if operation == "popc" { ("u32", Type::I32) } else { ("pred", Type::BOOL) }])?;
    args.push(it.source(ir, Type::BOOL)?);
    Ok(call(ir, it, &format!("barrier.cta.red.{operation}.aligned.{members}"), &args, &[ty]))
}

fn stop(ir: &mut Cursor<'_>, it: &mut Instruction<'_>, intrinsic: &str) -> Results {
    it.without_destination();
    it.callees.named(ir, intrinsic, &[], Type::VOID);
    Ok(Vec::new())
}

fn is_in_space(ir: &mut Cursor<'_>, it: &mut Instruction<'_>) -> Results {
    let space = it.one_of(&["global", "local", "const", "shared", "shared::cta"])?.trim_end_matches("::cta");
    let atom = it.next_atom()?;
    let address = it.untyped(ir, atom, Type::I64)?;
    let pointer = coerce(ir, address, Type::PTR, false)?;
    Ok(call(ir, it, &format!("isspacep.{space}"), &[pointer], &[Type::BOOL]))
}

//! AMD's code reads the sizes of its launch from two records in memory: the dispatch packet, and the implicit arguments.
//! Each such load becomes the builtins whose bytes it covers.
//!
//! Needs: flat pointers. Leaves: the address of a record only where it is used otherwise, which `imports` refuses.
//!
//! ```text
//! %record = call @llvm.amdgcn.implicitarg.ptr()
//! %y = load i16, (getelementptr i8, %record, 14)     =>     %y = trunc (extractelement (builtin WorkgroupSize), 1)
//! ```

use llspv_spirv::BuiltIn;

use super::calls::axis;
use super::strings::base_and_offset;
use crate::error::Result;
use crate::ir::{Body, Context, Cursor, Inst, Module, Op, Rewrite, Type, Value, remove_dead, rewrite};

/// How many selections between addresses may nest. Before LLVM 21, clang selects by the version of the code object.
const MOST_SELECTIONS: u32 = 3;

/// Three numbers in a row, one for each axis.
struct Field {
    offset: u64,
    /// The bytes of each.
    size: u64,
    /// `None` if they are zero.
    variable: Option<BuiltIn>,
}

const fn field(offset: u64, size: u64, variable: Option<BuiltIn>) -> Field {
    Field { offset, size, variable }
}

const DISPATCH: &[Field] = &[field(4, 2, Some(BuiltIn::WorkgroupSize)), field(12, 4, Some(BuiltIn::GlobalSize))];

/// The last two are the size of a partial block and the global offset, which HIP has neither of.
const IMPLICIT: &[Field] = &[
    field(0, 4, Some(BuiltIn::NumWorkgroups)),
    field(12, 2, Some(BuiltIn::WorkgroupSize)),
    field(18, 2, None),
    field(40, 8, None),
];

pub fn read_fields(module: &mut Context, body: &mut Body) -> Result<()> {
    if !body.all_insts().any(|inst| record(module, body, inst).is_some()) {
        return Ok(());
    }
    rewrite(module, body, |ir, inst| {
        let Op::Load { pointer, .. } = ir.inst(inst).op else { return Ok(Rewrite::Keep) };
        Ok(load(ir, pointer, 0, ir.inst(inst).ty, MOST_SELECTIONS).map_or(Rewrite::Keep, Rewrite::Replace))
    })?;
    remove_dead(body, |body, inst| {
        !matches!(body.insts[inst].op, Op::Gep { .. } | Op::Select { .. }) && record(module, body, inst).is_none()
    });
    Ok(())
}

/// The fields of the record whose address `inst` gives.
fn record(module: &Module, body: &Body, inst: Inst) -> Option<&'static [Field]> {
    match &*module.globals[body.named_callee(module, inst)?].name {
        b"llvm.amdgcn.dispatch.ptr" => Some(DISPATCH),
        b"llvm.amdgcn.implicitarg.ptr" => Some(IMPLICIT),
        _ => None,
    }
}

/// What lies `offset` bytes past `pointer`, if that is in a record's fields.
fn load(ir: &mut Cursor<'_>, pointer: Value, offset: u64, ty: Type, selections: u32) -> Option<Value> {
    let (base, step) = base_and_offset(ir.module, ir.body, pointer);
    let offset = offset.wrapping_add(step);
    match ir.body.op_of(base)? {
        Op::Select { condition, then, otherwise } if selections > 0 => {
            let then = load(ir, then, offset, ty, selections - 1)?;
            let otherwise = load(ir, otherwise, offset, ty, selections - 1)?;
            Some(ir.select(condition, then, otherwise))
        }
        // The optimizer makes one load of two, at an offset that it selects.
        Op::Gep { source, base, indices, .. } if selections > 0 && indices.len() == 1 => {
            let Op::Select { condition, then, otherwise } = ir.body.op_of(ir.body.pools.values[indices][0])? else {
                return None;
            };
            let mut load_at = |index: Value| {
                let step = ir.module.as_bits(index)?.wrapping_mul(ir.module.types.size(source));
                load(ir, base, offset.wrapping_add(step), ty, selections - 1)
            };
            let then = load_at(then)?;
            let otherwise = load_at(otherwise)?;
            Some(ir.select(condition, then, otherwise))
        }
        _ => gather(ir, record(ir.module, ir.body, base.as_inst()?)?, offset, ty),
    }
}

/// A value of whole numbers of the fields.
fn gather(ir: &mut Cursor<'_>, fields: &[Field], start: u64, ty: Type) -> Option<Value> {
    ir.module.types.int_bits(ty).filter(|bits| bits.is_multiple_of(8))?;
    let end = start.checked_add(ir.module.types.store_size(ty))?;
    let bits_type = ir.module.types_mut().int(8 * (end - start) as u32);
    let mut bits = None;
    let mut at = start;
    while at < end {
        let field = fields.iter().find(|field| (field.offset..field.offset + 3 * field.size).contains(&at))?;
        if !(at - field.offset).is_multiple_of(field.size) {
            return None;
        }
        if let Some(variable) = field.variable {
            let number = axis(ir, variable, ((at - field.offset) / field.size) as u32);
            let number = ir.resize(number, bits_type, false);
            let placed = if at == start { number } else { ir.shl(number, 8 * (at - start) as i64) };
            bits = Some(bits.map_or(placed, |low| ir.or(low, placed)));
        }
        at += field.size;
    }
    let bits = bits.unwrap_or_else(|| ir.zero(bits_type));
    Some(ir.bitcast(bits, ty))
}

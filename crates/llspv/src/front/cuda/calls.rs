//! Lowers the calls that `meanings` has a row for: ids, barriers, fences, atomics and their kin.
//!
//! A barrier becomes a call to OpenCL's, since the passes that ask who meets there know it in that form.
//!
//! Needs: flat pointers. Leaves: no such call, and no scope of a sub-group, which may be less than a warp.
//!
//! ```text
//! %x = call @llvm.nvvm.read.ptx.sreg.tid.x()     =>     %x = trunc (extractelement (builtin LocalInvocationId), 0)
//! call @llvm.amdgcn.s.barrier()                         call @_Z7barrierj(i32 3)
//! ```

use llspv_spirv::BuiltIn;

use super::declarations::{Declarations, device_variable, shared_variable};
use super::meanings::{self, Meaning};
use super::{packets, queries, strings};
use crate::error::{Error, Result};
use crate::ir::{
    Access, Align, Cfg, Cursor, Global, Inst, IntPredicate, Op, Ordering, Rewrite, RmwOp, SideTable, SyncScope, Type,
    TypeKind, Value, rewrite, tidy_blocks,
};
use crate::program::Program;

/// `CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE`.
const ALL_MEMORY: u32 = 3;

/// What the clock gains each time it is read. A loop that waits for it should take about as long as on a GPU.
const TICKS: i64 = 256;

pub fn lower(program: &mut Program<'_>) -> Result<()> {
    if !program.is_cuda {
        return Ok(());
    }
    let mut meanings = SideTable::<Global, Option<(Meaning, String)>>::default();
    for (global, data) in program.module.globals.iter().filter(|(_, data)| data.is_declaration()) {
        meanings[global] = meanings::find(&data.display_name()).map(|(meaning, rest)| (meaning, rest.to_owned()));
    }
    let mut lowering = Lowering::default();
    for function in program.definitions() {
        program.with_body(function, |module, body| {
            packets::read_fields(module, body)?;
            rewrite(module, body, |ir, inst| {
                widen_scope(ir, inst);
                let Some(callee) = ir.body.named_callee(ir.module, inst) else { return Ok(Rewrite::Keep) };
                let Some((meaning, rest)) = &meanings[callee] else { return Ok(Rewrite::Keep) };
                lowering.replace(ir, inst, *meaning, rest).ok_or_else(|| refusal(ir, callee, *meaning))
            })?;
            if std::mem::take(&mut lowering.has_exit) {
                tidy_blocks(body, &Cfg::of(body));
            }
            Ok(())
        })?;
    }
    Ok(())
}

#[cold]
fn refusal(ir: &Cursor<'_>, callee: Global, meaning: Meaning) -> Error {
    let name = ir.module.globals[callee].display_name();
    match meaning {
        Meaning::Exit => Error::unsupported(format!("`{name}` is supported only in a kernel's own body")),
        _ => Error::invalid(format!("the arguments or the result do not fit `{name}`")),
    }
}

fn widen_scope(ir: &mut Cursor<'_>, inst: Inst) {
    let scope = match &mut ir.body.insts[inst].op {
        Op::Fence { scope, .. } => scope,
        Op::Load { access, .. } | Op::Store { access, .. } => &mut access.scope,
        Op::AtomicRmw { access, .. } | Op::CmpXchg { access, .. } => &mut access.scope,
        _ => return,
    };
    if *scope == SyncScope::Subgroup {
        *scope = SyncScope::Workgroup;
    }
}

/// One axis of an id or a size, as a word.
pub fn axis(ir: &mut Cursor<'_>, variable: BuiltIn, axis: u32) -> Value {
    let ty = ir.module.types_mut().vector(Type::I64, 3);
    let vector = ir.push(Op::BuiltIn(variable), ty);
    let lane = ir.member(vector, axis);
    ir.resize(lane, Type::I32, false)
}

#[derive(Default)]
struct Lowering {
    declarations: Declarations,
    /// The word of shared memory in which a block combines its threads' values.
    total: Option<Value>,
    clock: Option<Value>,
    /// Whether the current body has been left with unreachable blocks.
    has_exit: bool,
}

impl Lowering {
    /// `None` if the call does not fit its meaning. `rest` is what the name has beyond its row.
    fn replace(&mut self, ir: &mut Cursor<'_>, call: Inst, meaning: Meaning, rest: &str) -> Option<Rewrite> {
        let Op::Call { args, .. } = ir.inst(call).op else { return None };
        let args = ir.values(args);
        let result = ir.inst(call).ty;
        match self.value(ir, meaning, rest, &args, result)? {
            _ if result == Type::VOID => Some(Rewrite::Remove),
            value if ir.type_of(value) == result => Some(Rewrite::Replace(value)),
            value if is_integer(ir, result) && is_integer(ir, ir.type_of(value)) => {
                Some(Rewrite::Replace(ir.resize(value, result, false)))
            }
            _ => None,
        }
    }

    fn value(
        &mut self,
        ir: &mut Cursor<'_>,
        meaning: Meaning,
        rest: &str,
        args: &[Value],
        result: Type,
    ) -> Option<Value> {
        let pointer = args.first().copied().filter(|&first| ir.type_of(first) == Type::PTR);
        Some(match meaning {
            Meaning::Axis(_) if rest == ".w" => ir.word(0),
            Meaning::Axis(variable) => axis(ir, variable, [".x", ".y", ".z"].iter().position(|&it| it == rest)? as u32),
            Meaning::Builtin(name) => self.declarations.call(ir, name, args, Type::I64),
            Meaning::Number(number) => ir.int(Type::I32, number),
            Meaning::Clock => self.read_clock(ir),
            Meaning::Barrier => self.barrier(ir),
            Meaning::Reduction(op) => self.reduce(ir, op, *args.first().filter(|&&it| ir.type_of(it) == Type::I32)?),
            Meaning::Census(op) => {
                let predicate = *args.last().filter(|&&it| is_integer(ir, ir.type_of(it)))?;
                let holds = ir.icmp(IntPredicate::Ne, predicate, 0);
                let word = ir.resize(holds, Type::I32, false);
                self.reduce(ir, op, word)
            }
            Meaning::Fence(scope) => ir.push(Op::Fence { ordering: Ordering::SeqCst, scope }, Type::VOID),
            Meaning::Atomic(op) => {
                let value = *args.get(1)?;
                let access = atomic_access(ir, op.is_float(), value, rest, args.len() > 2)?;
                ir.push(Op::AtomicRmw { op, pointer: pointer?, value, access }, ir.type_of(value))
            }
            Meaning::CompareAndSwap => {
                let &[_, expected, desired] = args else { return None };
                let access =
                    atomic_access(ir, false, desired, rest, false).filter(|_| ir.type_of(expected) == result)?;
                let pair = ir.module.types_mut().structure(&[result, Type::BOOL], false);
                let op = Op::CmpXchg { pointer: pointer?, expected, desired, access, failure: Ordering::Monotonic };
                let outcome = (ir.type_of(desired) == result).then(|| ir.push(op, pair))?;
                ir.member(outcome, 0)
            }
            Meaning::Load if ir.module.types.is_sized(result) => {
                let align = Align::of_offset(ir.module.as_bits(*args.get(1)?)?.max(1));
                ir.load(result, pointer?, Access::aligned(align))
            }
            Meaning::Load => return None,
            Meaning::IsIn(space) => {
                let space = ir.word(space.0);
                self.declarations.call(ir, queries::QUERY, &[pointer?, space], Type::BOOL)
            }
            Meaning::Same => *args.first()?,
            Meaning::Nothing => ir.word(0),
            Meaning::Exit => self.exit(ir)?,
            Meaning::Reflect => reflect(ir, pointer?),
        })
    }

    fn barrier(&mut self, ir: &mut Cursor<'_>) -> Value {
        let flags = ir.word(ALL_MEMORY);
        self.declarations.call(ir, "_Z7barrierj", &[flags], Type::VOID)
    }

    /// No thread has a part of its own in this, since any may have returned.
    fn reduce(&mut self, ir: &mut Cursor<'_>, op: RmwOp, value: Value) -> Value {
        let pointer = *self.total.get_or_insert_with(|| shared_variable(ir.module, "llspv.block_total", Type::I32));
        let plain = Access { volatile: true, ..Access::aligned(Align::WORD) };
        let identity = ir.int(Type::I32, if op == RmwOp::And { -1 } else { 0 });
        ir.store(pointer, identity, plain);
        self.barrier(ir);
        let access = relaxed(Align::WORD, SyncScope::Workgroup);
        ir.push(Op::AtomicRmw { op, pointer, value, access }, Type::I32);
        self.barrier(ir);
        let total = ir.load(Type::I32, pointer, plain);
        self.barrier(ir);
        total
    }

    fn read_clock(&mut self, ir: &mut Cursor<'_>) -> Value {
        let pointer = *self.clock.get_or_insert_with(|| device_variable(ir.module, "llspv.clock", Type::I32));
        let value = ir.word(1);
        let access = relaxed(Align::WORD, SyncScope::Device);
        let readings = ir.push(Op::AtomicRmw { op: RmwOp::Add, pointer, value, access }, Type::I32);
        let readings = ir.resize(readings, Type::I64, false);
        ir.mul(readings, TICKS)
    }

    fn exit(&mut self, ir: &mut Cursor<'_>) -> Option<Value> {
        let data = &ir.module.globals[ir.body.function];
        ir.module
            .types
            .signature(data.value_type)
            .filter(|signature| data.is_entry_point() && signature.0 == Type::VOID)?;
        let rest = ir.body.create_block();
        ir.continue_in(Op::Return(None), rest);
        self.has_exit = true;
        Some(ir.word(0))
    }
}

fn is_integer(ir: &Cursor<'_>, ty: Type) -> bool {
    matches!(ir.module.types.kind(ty), TypeKind::Int(_))
}

fn relaxed(align: Align, scope: SyncScope) -> Access {
    Access { ordering: Some(Ordering::Monotonic), scope, ..Access::aligned(align) }
}

/// `None` unless an atomic operation can take `value`. The strongest order serves for any that `is_ordered` by arguments.
fn atomic_access(ir: &Cursor<'_>, is_float: bool, value: Value, rest: &str, is_ordered: bool) -> Option<Access> {
    let types = &ir.module.types;
    let ty = ir.type_of(value);
    let suits = if is_float { types.float_kind(ty).is_some() } else { is_integer(ir, ty) };
    let scope = if rest.starts_with(".cta") { SyncScope::Workgroup } else { SyncScope::Device };
    let mut access = relaxed(Align::covering(types.store_size(ty)), scope);
    if is_ordered {
        access.ordering = Some(Ordering::SeqCst);
    }
    (suits && matches!(types.bits(ty), 16 | 32 | 64)).then_some(access)
}

/// NVIDIA's library asks for the architecture, and for options that are all off here.
fn reflect(ir: &mut Cursor<'_>, question: Value) -> Value {
    const AMPERE: u32 = 800;
    match strings::literal(ir.module, ir.body, question).as_deref() {
        Some(b"__CUDA_ARCH") => ir.word(AMPERE),
        Some(b"__CUDA_PREC_SQRT" | b"__CUDA_PREC_DIV") => ir.word(1),
        _ => ir.word(0),
    }
}

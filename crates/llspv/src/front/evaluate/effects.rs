//! The instructions that touch memory. Nothing else runs meanwhile, so an atomic one is a plain one.

use llspv_spirv::Op as Opcode;

use super::memory::Memory;
use super::operations;
use super::values::{Datum, Outcome};
use crate::ir::{BinaryOp, Body, Context, Op, RmwOp, Type};

/// `None` if `op` does not touch memory. `args` are its operands, and `ty` is the type of its result.
pub fn perform(
    memory: &mut Memory,
    module: &mut Context,
    body: &Body,
    op: Op,
    args: &[Datum],
    ty: Type,
) -> Outcome<Option<Datum>> {
    let type_of = |value| body.type_of(module, value);
    let nothing = |()| Datum::default();
    let result = match (op, args) {
        (Op::Alloca { allocated, .. }, [count]) => {
            let size = module.types.size(allocated).saturating_mul(count.number()?.try_into().unwrap_or(u64::MAX));
            memory.allocate(size).map(Datum::Scalar)
        }
        (Op::Load { .. } | Op::Spirv { opcode: Opcode::AtomicLoad, .. }, [pointer, ..]) => {
            memory.load(module, pointer.scalar()?, ty)
        }
        (Op::Store { value, .. }, [datum, pointer]) => {
            let ty = type_of(value);
            memory.store(module, pointer.scalar()?, ty, datum).map(nothing)
        }
        (Op::Spirv { opcode: Opcode::AtomicStore, args }, [pointer, _, _, datum]) => {
            let ty = type_of(body.pools.values[args][3]);
            memory.store(module, pointer.scalar()?, ty, datum).map(nothing)
        }
        (Op::Copy { .. }, [target, source, size]) => {
            memory.copy(module, target.scalar()?, source.scalar()?, size.number()? as u64).map(nothing)
        }
        (Op::AtomicRmw { op, .. }, [pointer, operand]) => update(memory, module, op, pointer, operand, ty),
        (Op::Spirv { opcode: Opcode::AtomicIIncrement, .. }, [pointer, ..]) => {
            update(memory, module, RmwOp::Add, pointer, &1.into(), ty)
        }
        (Op::Spirv { opcode: Opcode::AtomicIAdd, .. }, [pointer, .., operand]) => {
            update(memory, module, RmwOp::Add, pointer, operand, ty)
        }
        (Op::Spirv { opcode: Opcode::AtomicExchange, .. }, [pointer, .., operand]) => {
            update(memory, module, RmwOp::Xchg, pointer, operand, ty)
        }
        (Op::CmpXchg { desired: value, .. }, [pointer, expected, desired]) => {
            let ty = type_of(value);
            let old = memory.load(module, pointer.scalar()?, ty)?;
            let is_equal = old.scalar()? == expected.scalar()?;
            if is_equal {
                memory.store(module, pointer.scalar()?, ty, desired)?;
            }
            Ok(Datum::Members([old, u128::from(is_equal).into()].into()))
        }
        (Op::Fence { .. } | Op::Spirv { opcode: Opcode::MemoryBarrier, .. }, _) => Ok(Datum::default()),
        _ => return Ok(None),
    };
    result.map(Some)
}

/// Gives the old value.
fn update(
    memory: &mut Memory,
    module: &mut Context,
    op: RmwOp,
    pointer: &Datum,
    operand: &Datum,
    ty: Type,
) -> Outcome<Datum> {
    let old = memory.load(module, pointer.scalar()?, ty)?;
    // The plain operations have the same names in both instructions.
    let new = match BinaryOp::from_keyword(op.keyword().as_bytes()) {
        Some(op) => operations::binary(&module.types, op, &[old.clone(), operand.clone()], ty)?,
        None if op == RmwOp::Xchg => operand.clone(),
        None => return Err(format!("it has an `atomicrmw {}`", op.keyword())),
    };
    memory.store(module, pointer.scalar()?, ty, &new)?;
    Ok(old)
}

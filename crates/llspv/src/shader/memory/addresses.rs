//! What a constant comes to, as a variable's address and a number that is added to it.

use crate::error::{Error, Result};
use crate::ir::analysis::sign_extend;
use crate::ir::{BinaryOp, CastOp, Const, ConstKind, Expr, Global, Module, Offset, Value, print};
use crate::shader::interface::Data;

/// How deep the right-hand operands of expressions may nest. The left-hand ones have no limit.
const MOST_DEPTH: u32 = 64;

#[derive(Clone, Copy)]
pub struct Address {
    pub base: Option<Global>,
    pub addend: u64,
}

impl Address {
    pub fn of(module: &Module, data: &Data, constant: Const) -> Result<Self> {
        evaluate(module, data, constant, 0).ok_or_else(|| {
            let constant = print::constant(module, constant);
            Error::unsupported(format!("on Vulkan the value of `{constant}` cannot be known before the launch"))
        })
    }
}

fn evaluate(module: &Module, data: &Data, mut constant: Const, depth: u32) -> Option<Address> {
    let constants = &module.constants;
    let types = &module.types;
    let mut steps = Vec::new();
    let mut value = loop {
        let first = match constants.kind(constant) {
            ConstKind::Bits(addend) => break Address { base: None, addend },
            ConstKind::Null | ConstKind::Undef | ConstKind::Poison => break Address { base: None, addend: 0 },
            ConstKind::Global(global) => break Address { base: Some(global), addend: 0 },
            ConstKind::Expr(
                Expr::Cast { value, .. } | Expr::Gep { base: value, .. } | Expr::Binary { lhs: value, .. },
            ) => value,
            _ => return None,
        };
        steps.push((constant, constants.ty(first)));
        constant = first;
    };
    for (step, from) in steps.into_iter().rev() {
        let (ConstKind::Expr(expr), ty) = (constants.kind(step), constants.ty(step)) else { return None };
        let from_bits = types.bits(from);
        let bits = types.bits(ty);
        let keeps_bits = |op| matches!(op, CastOp::Bitcast | CastOp::AddrSpace | CastOp::PtrToInt | CastOp::IntToPtr);
        value = match expr {
            _ if !types.is_scalar(ty) || !types.is_scalar(from) || bits > 64 || depth > MOST_DEPTH => return None,
            Expr::Cast { op, .. } if keeps_bits(op) && (bits == from_bits || value.base.is_none()) => value,
            Expr::Cast { op: CastOp::Trunc | CastOp::ZExt, .. } if value.base.is_none() => value,
            Expr::Cast { op: CastOp::SExt, .. } if value.base.is_none() => {
                Address { addend: sign_extend(value.addend, from_bits as u32) as u64, ..value }
            }
            Expr::Gep { source, indices, .. } => {
                let indices: Vec<Value> = constants.list(indices).iter().map(|&index| index.into()).collect();
                let offset = Offset::constant(module, source, &indices)?;
                Address { addend: value.addend.wrapping_add(offset), ..value }
            }
            Expr::Binary { op, rhs, .. } => combine(data, op, value, evaluate(module, data, rhs, depth + 1)?)?,
            _ => return None,
        };
        if value.base.is_none() && bits < 64 {
            value.addend &= (1 << bits) - 1;
        }
    }
    Some(value)
}

fn combine(data: &Data, op: BinaryOp, lhs: Address, rhs: Address) -> Option<Address> {
    let (base, addend) = match (op, lhs.base, rhs.base) {
        (BinaryOp::Add, base, None) | (BinaryOp::Add, None, base) => (base, lhs.addend.wrapping_add(rhs.addend)),
        (BinaryOp::Sub, base, None) => (base, lhs.addend.wrapping_sub(rhs.addend)),
        (BinaryOp::Sub, Some(one), Some(other)) => {
            let distance = match (data.places[one], data.places[other]) {
                _ if one == other => 0,
                (Some((home, one)), Some((other_home, other))) if home == other_home => {
                    u64::from(one).wrapping_sub(other.into())
                }
                _ => return None,
            };
            (None, distance.wrapping_add(lhs.addend).wrapping_sub(rhs.addend))
        }
        // These give the same low bits at any width.
        (BinaryOp::Mul | BinaryOp::And | BinaryOp::Or | BinaryOp::Xor, None, None) => {
            (None, op.evaluate(lhs.addend.into(), rhs.addend.into(), u64::BITS)? as u64)
        }
        _ => return None,
    };
    Some(Address { base, addend })
}

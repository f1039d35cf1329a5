//! Raises the alignment of loads and stores to what their offsets prove.
//!
//! HLSL's structs are packed, so clang promises no alignment for their members. Taken at its word, a shader would move
//! them byte by byte, which needs features that it has no other use for.
//!
//! Needs: copies are spelled out. Leaves: the same instructions.
//!
//! ```text
//! %p = phi [%start + 12], [%start + 28]     =>     ...
//! %x = load float, %p, align 1                     %x = load float, %p, align 4
//! ```

use super::declared::{ROW_BYTES, start_at};
use crate::ir::{Align, BinaryOp, Body, CastOp, Definition, Inst, Module, Offset, Op, SideTable, Value};

/// Each round takes what is known of a loop's phis one step further. Few bodies need more than two.
const MOST_ROUNDS: u32 = 8;

/// For an integer the power of two that divides it, and for a pointer the one that divides its offset in its region.
/// `None` until the first round comes to it.
type Factors = SideTable<Inst, Option<Align>>;

pub fn raise(module: &Module, body: &mut Body) {
    let Some(factors) = find_factors(module, body) else { return };
    for inst in body.all_insts().collect::<Vec<_>>() {
        if let Op::Load { pointer, access } | Op::Store { pointer, access, .. } = &mut body.insts[inst].op {
            access.align = access.align.max(factor(module, &factors, *pointer));
        }
    }
}

fn find_factors(module: &Module, body: &Body) -> Option<Factors> {
    let mut factors = Factors::default();
    for _ in 0..MOST_ROUNDS {
        let mut has_changed = false;
        for inst in body.all_insts() {
            let found = Some(factor_of_result(module, body, &factors, inst).min(most()));
            has_changed |= std::mem::replace(&mut factors[inst], found) != found;
        }
        if !has_changed {
            return Some(factors);
        }
    }
    None
}

fn most() -> Align {
    Align::of_offset(ROW_BYTES)
}

fn factor(module: &Module, factors: &Factors, value: Value) -> Align {
    let found = match value.definition() {
        Definition::Inst(inst) => factors[inst].unwrap_or(most()),
        Definition::Const(_) => match module.as_global(value).and_then(|global| module.globals[global].variable()) {
            Some(variable) => variable.align.unwrap_or(Align::ONE),
            None => module.as_bits(value).map_or(Align::ONE, Align::of_offset),
        },
    };
    found.min(most())
}

fn factor_of_result(module: &Module, body: &Body, factors: &Factors, inst: Inst) -> Align {
    let of = |value| factor(module, factors, value);
    let times = |value, other: u64| Align::of_offset(of(value).bytes().wrapping_mul(other));
    match body.insts[inst].op {
        _ if !module.types.is_scalar(body.insts[inst].ty) => Align::ONE,
        Op::Alloca { align, .. } => align,
        Op::Spirv { .. } if start_at(module, body, inst).is_some() => most(),
        Op::Gep { source, base, indices, .. } => {
            let offset = Offset::new(module, source, &body.pools.values[indices]);
            let steps = offset.scaled.iter().map(|&(index, stride)| times(index, stride));
            steps.fold(of(base).at_offset(offset.bytes), Align::min)
        }
        Op::Cast { op: CastOp::AddrSpace | CastOp::ZExt | CastOp::SExt | CastOp::Trunc, value, .. } => of(value),
        Op::Select { then: lhs, otherwise: rhs, .. }
        | Op::Binary { op: BinaryOp::Add | BinaryOp::Sub | BinaryOp::Or, lhs, rhs, .. } => of(lhs).min(of(rhs)),
        Op::Binary { op: BinaryOp::And, lhs, rhs, .. } => of(lhs).max(of(rhs)),
        Op::Binary { op: BinaryOp::Mul, lhs, rhs, .. } => times(lhs, of(rhs).bytes()),
        Op::Binary { op: BinaryOp::Shl, lhs, rhs, .. } => times(lhs, 1 << module.as_bits(rhs).unwrap_or(0).min(8)),
        Op::Phi(incoming) => body.pools.edges[incoming].iter().map(|edge| of(edge.value)).fold(most(), Align::min),
        _ => Align::ONE,
    }
}

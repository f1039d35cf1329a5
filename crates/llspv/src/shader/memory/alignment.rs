//! Gives the loads and stores of a shader the alignment that their offsets have, whatever they state.
//!
//! HLSL's structs are packed, and clang errs both ways. It promises nothing for a struct's members, which would then move
//! byte by byte. And it promises an array's elements their natural alignment, wherever the array lies. So what it states
//! counts only for an offset that the shader gives in bytes, and then up to a word.
//!
//! Needs: copies are spelled out. Leaves: the same instructions, and no atomic one that is known to be misaligned.
//!
//! ```text
//! %x = load float, (%start + 12 * %i), align 1        =>     ..., align 4
//! %v = load <4 x i16>, (%start + 10), align 8                ..., align 2
//! ```

use super::declared::{ROW_BYTES, start_at};
use super::sites::Site;
use crate::error::{Error, Result};
use crate::ir::{Align, BinaryOp, Body, CastOp, Definition, Inst, Module, Offset, Op, SideTable, Value};

/// Each round takes what is known of a loop's phis one step further. Few bodies need more than two.
const MOST_ROUNDS: u32 = 16;

pub fn correct(module: &Module, body: &mut Body) -> Result<()> {
    let proven = Factors::find(module, body, Align::ONE);
    let possible = Factors::find(module, body, most());
    for inst in body.all_insts().collect::<Vec<_>>() {
        let Some(site) = Site::at(module, body, inst) else { continue };
        let [proven, possible] =
            [&proven, &possible].map(|factors| factors.as_ref().map(|it| it.of(module, site.pointer)));
        if site.access.ordering.is_some()
            && possible.is_some_and(|align| align.bytes() < module.types.store_size(site.ty))
        {
            let error = Error::unsupported("an atomic operation needs an offset that is a multiple of its size");
            return Err(error.at_inst(body.insts[inst].origin));
        }
        if let Op::Load { access, .. } | Op::Store { access, .. } = &mut body.insts[inst].op {
            let trusted = access.align.min(Align::WORD).min(possible.unwrap_or(Align::ONE));
            access.align = trusted.max(proven.unwrap_or(Align::ONE));
        }
    }
    Ok(())
}

/// No access has a use for more. The start of each object is as aligned as any access to it needs.
fn most() -> Align {
    Align::of_offset(ROW_BYTES)
}

/// For an integer the power of two that divides it, and for a pointer the one that divides its offset in its object.
struct Factors {
    /// `None` until the first round comes to it.
    found: SideTable<Inst, Option<Align>>,
    /// What is assumed of an offset in bytes, and of a pointer from memory.
    unknown: Align,
}

impl Factors {
    fn find(module: &Module, body: &Body, unknown: Align) -> Option<Self> {
        let mut this = Self { found: SideTable::default(), unknown };
        for _ in 0..MOST_ROUNDS {
            let mut has_changed = false;
            for inst in body.all_insts() {
                let factor = Some(this.of_result(module, body, inst).min(most()));
                has_changed |= std::mem::replace(&mut this.found[inst], factor) != factor;
            }
            if !has_changed {
                return Some(this);
            }
        }
        None
    }

    fn of(&self, module: &Module, value: Value) -> Align {
        match value.definition() {
            Definition::Inst(inst) => self.found[inst].unwrap_or(most()),
            Definition::Const(_) if module.as_global(value).is_some() || module.is_undefined(value) => most(),
            Definition::Const(_) => module.as_bits(value).map_or(Align::ONE, Align::of_offset).min(most()),
        }
    }

    fn of_result(&self, module: &Module, body: &Body, inst: Inst) -> Align {
        let of = |value| self.of(module, value);
        let times = |value, other: u64| Align::of_offset(of(value).bytes().wrapping_mul(other));
        let ty = body.insts[inst].ty;
        match body.insts[inst].op {
            _ if !module.types.is_scalar(ty) => Align::ONE,
            Op::Alloca { .. } => most(),
            Op::Spirv { .. } if start_at(module, body, inst).is_some() => most(),
            Op::Gep { source, base, indices, .. } => {
                let offset = Offset::new(module, source, &body.pools.values[indices]);
                let step = |&(index, stride): &(Value, u64)| match stride {
                    1 => of(index).max(self.unknown),
                    _ => times(index, stride),
                };
                offset.scaled.iter().map(step).fold(of(base).at_offset(offset.bytes), Align::min)
            }
            Op::Cast { op: CastOp::AddrSpace | CastOp::ZExt | CastOp::SExt | CastOp::Trunc, value, .. } => of(value),
            Op::Select { then: lhs, otherwise: rhs, .. }
            | Op::Binary { op: BinaryOp::Add | BinaryOp::Sub | BinaryOp::Or, lhs, rhs, .. } => of(lhs).min(of(rhs)),
            Op::Binary { op: BinaryOp::And, lhs, rhs, .. } => of(lhs).max(of(rhs)),
            Op::Binary { op: BinaryOp::Mul, lhs, rhs, .. } => times(lhs, of(rhs).bytes()),
            Op::Binary { op: BinaryOp::Shl, lhs, rhs, .. } => times(lhs, 1 << module.as_bits(rhs).unwrap_or(0).min(8)),
            Op::Phi(incoming) => body.pools.edges[incoming].iter().map(|edge| of(edge.value)).fold(most(), Align::min),
            _ if module.types.is_pointer(ty) => self.unknown,
            _ => Align::ONE,
        }
    }
}

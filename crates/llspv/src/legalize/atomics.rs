//! The atomic operations that SPIR-V lacks.
//!
//! A value of any type goes as the integer of its size. One of 8 or 16 bits is a field of the aligned word around it.
//! An operation that has no instruction becomes a compare-exchange loop.
//!
//! Needs: no calls to builtins, some of which become atomic operations.
//! Leaves: atomic loads, stores and exchanges of 32- and 64-bit integers and floats, compare-exchanges and SPIR-V's own
//! operations on those integers, and float operations whose extension is enabled.
//!
//! ```text
//! %old = atomicrmw nand %p, %x   =>   %first = load atomic %p
//!                                     again:
//!                                       %old = phi %first, %seen
//!                                       %seen, %won = cmpxchg %p, %old, not(and %old, %x)
//!                                       br %won, done, again
//! ```

use super::intrinsics::{Extremum, NanRule, float_extremum, integer_extremum, saturating};
use crate::error::{Error, Result};
use crate::ir::{
    Access, Align, BinaryOp, Body, CastOp, Context, Cursor, Flags, IntPredicate, Op, Ordering, Rewrite, RmwOp, Type,
    Value, rewrite,
};
use crate::options::Options;

pub fn expand(module: &mut Context, body: &mut Body, options: &Options) -> Result<()> {
    rewrite(module, body, |ir, inst| {
        let (op, ty) = (ir.inst(inst).op, ir.inst(inst).ty);
        let is_word = |ty: Type| matches!(ty, Type::I32 | Type::I64);
        let is_movable = |ty: Type| is_word(ty) || matches!(ty, Type::F32 | Type::F64);
        Ok(match op {
            Op::Load { pointer, access } if access.ordering.is_some() && !is_movable(ty) => {
                let place = Place::new(ir, pointer, ty, access)?;
                let word = ir.load(place.word, place.pointer, place.access);
                Rewrite::Replace(place.extract(ir, word))
            }
            Op::Store { pointer, value, access } if access.ordering.is_some() && !is_movable(ir.type_of(value)) => {
                Place::new(ir, pointer, ir.type_of(value), access)?.store(ir, value)?;
                Rewrite::Remove
            }
            Op::AtomicRmw { op, .. } if has_vector_instruction(ir, op, ty, options) => Rewrite::Keep,
            Op::AtomicRmw { op, pointer, value, access } if access.elementwise => {
                let lanes = (0..).zip(ir.lanes(value)).map(|(index, lane)| {
                    let offset = index * ir.module.types.store_size(ir.type_of(lane));
                    let pointer = ir.byte_address(pointer, offset as i64);
                    let access = access.at_offset(offset);
                    update(ir, op, [pointer, lane], Access { elementwise: false, ..access }, options)
                });
                let lanes = lanes.collect::<Result<Vec<_>>>()?;
                Rewrite::Replace(ir.construct(ty, &lanes))
            }
            Op::AtomicRmw { op, pointer, value, access } if !has_instruction(op, ty, options) => {
                Rewrite::Replace(update(ir, op, [pointer, value], access, options)?)
            }
            Op::CmpXchg { pointer, expected, desired, access, failure } if !is_word(ir.type_of(desired)) => {
                let place = Place::new(ir, pointer, ir.type_of(desired), access)?;
                let (word, success) = place.compare_exchange(ir, expected, desired, failure)?;
                let old = place.extract(ir, word);
                Rewrite::Replace(ir.construct(ty, &[old, success]))
            }
            _ => Rewrite::Keep,
        })
    })
}

/// An `atomicrmw`, by SPIR-V's own instruction if there is one.
fn update(
    ir: &mut Cursor<'_>,
    op: RmwOp,
    [pointer, value]: [Value; 2],
    access: Access,
    options: &Options,
) -> Result<Value> {
    let ty = ir.type_of(value);
    if has_instruction(op, ty, options) {
        return Ok(ir.push(Op::AtomicRmw { op, pointer, value, access }, ty));
    }
    Place::new(ir, pointer, ty, access)?.modify(ir, op, value)
}

fn has_instruction(op: RmwOp, ty: Type, options: &Options) -> bool {
    use RmwOp::*;
    let enables = |extension: &str| options.abilities().float_atomics && options.extensions.enables(extension);
    match (op, ty) {
        (Xchg, Type::F32 | Type::F64) => true,
        (Xchg | Add | Sub | And | Or | Xor | Max | Min | UMax | UMin, Type::I32 | Type::I64) => true,
        (FAdd | FSub, Type::F16) => enables("SPV_EXT_shader_atomic_float16_add"),
        (FAdd | FSub, Type::F32 | Type::F64) => enables("SPV_EXT_shader_atomic_float_add"),
        (FMin | FMax, Type::F16 | Type::F32 | Type::F64) => enables("SPV_EXT_shader_atomic_float_min_max"),
        _ => false,
    }
}

fn has_vector_instruction(ir: &Cursor<'_>, op: RmwOp, ty: Type, options: &Options) -> bool {
    matches!(op, RmwOp::FAdd | RmwOp::FSub | RmwOp::FMin | RmwOp::FMax)
        && matches!((ir.module.types.scalar(ty), ir.module.types.lanes(ty)), (Type::F16, Some(2 | 4)))
        && options.abilities().kernel_extensions
        && options.extensions.names("SPV_NV_shader_atomic_fp16_vector")
}

/// Where an atomic value lies: in a word of 32 or 64 bits, or in a part of one.
struct Place {
    ty: Type,
    /// The integer as wide as `ty`.
    integer: Type,
    word: Type,
    pointer: Value,
    access: Access,
    field: Option<Field>,
}

#[derive(Clone, Copy)]
struct Field {
    shift: Value,
    /// The bits of the word that belong to its neighbours.
    others: Value,
}

impl Place {
    fn new(ir: &mut Cursor<'_>, pointer: Value, ty: Type, access: Access) -> Result<Self> {
        let bits = ir.module.types.bits(ty);
        if !matches!(bits, 8 | 16 | 32 | 64) || ir.module.types.is_aggregate(ty) {
            return Err(Error::unsupported(format!("SPIR-V has no atomic operations on {bits} bits")));
        }
        let integer = ir.module.types_mut().int(bits as u32);
        if bits >= 32 {
            return Ok(Self { ty, integer, word: integer, pointer, access, field: None });
        }
        if access.align.bytes() < bits / 8 {
            return Err(Error::unsupported("an atomic value is less aligned than its size"));
        }
        let word = Type::I32;
        let align = Align::covering(4);
        let (pointer, shift) = if access.align >= align {
            (pointer, ir.zero(word))
        } else {
            let address = ir.cast(CastOp::PtrToInt, pointer, word);
            let offset = ir.and(address, 3);
            let zero = ir.zero(word);
            let back = ir.sub(zero, offset);
            (ir.byte_address(pointer, back), ir.shl(offset, 3))
        };
        let own = ir.bits(word, (1 << bits) - 1);
        let own = ir.shl(own, shift);
        let field = Some(Field { shift, others: ir.not(own) });
        Ok(Self { ty, integer, word, pointer, access: Access { align, ..access }, field })
    }

    /// The value that `word` holds.
    fn extract(&self, ir: &mut Cursor<'_>, word: Value) -> Value {
        let word = self.field.map_or(word, |field| ir.lshr(word, field.shift));
        let bits = ir.resize(word, self.integer, false);
        if ir.module.types.space(self.ty).is_none() {
            return ir.bitcast(bits, self.ty);
        }
        let addresses = self.addresses(ir);
        let addresses = ir.bitcast(bits, addresses);
        ir.cast(CastOp::IntToPtr, addresses, self.ty)
    }

    /// The word that holds `value`, with zeros around it.
    fn position(&self, ir: &mut Cursor<'_>, mut value: Value) -> Value {
        if ir.module.types.space(self.ty).is_some() {
            let addresses = self.addresses(ir);
            value = ir.cast(CastOp::PtrToInt, value, addresses);
        }
        let bits = ir.bitcast(value, self.integer);
        let word = ir.resize(bits, self.word, false);
        self.field.map_or(word, |field| ir.shl(word, field.shift))
    }

    /// The type of a pointer, or of a vector of them, as integers.
    fn addresses(&self, ir: &mut Cursor<'_>) -> Type {
        let types = ir.module.types_mut();
        let address = types.int(types.bits(types.scalar(self.ty)) as u32);
        types.shaped_like(self.ty, address)
    }

    /// `word` with the field of `positioned`.
    fn merge(&self, ir: &mut Cursor<'_>, word: Value, positioned: Value) -> Value {
        let Some(field) = self.field else { return positioned };
        let others = ir.and(word, field.others);
        ir.or(others, positioned)
    }

    fn store(&self, ir: &mut Cursor<'_>, value: Value) -> Result<()> {
        if self.field.is_some() {
            return self.modify(ir, RmwOp::Xchg, value).map(drop);
        }
        let word = self.position(ir, value);
        ir.store(self.pointer, word, self.access);
        Ok(())
    }

    /// Gives the old value.
    fn modify(&self, ir: &mut Cursor<'_>, op: RmwOp, value: Value) -> Result<Value> {
        let for_whole_word = match (op, self.field) {
            (RmwOp::Xchg, None) | (RmwOp::Or | RmwOp::Xor, _) => Some(self.position(ir, value)),
            (RmwOp::And, Some(field)) => {
                let positioned = self.position(ir, value);
                Some(ir.or(positioned, field.others))
            }
            _ => None,
        };
        let old = match for_whole_word {
            Some(value) => ir.push(Op::AtomicRmw { op, pointer: self.pointer, value, access: self.access }, self.word),
            None => self.retry(ir, |ir, guess| {
                let old = self.extract(ir, guess);
                let new = updated_by(ir, op, old, value);
                let new = self.position(ir, new);
                let new = self.merge(ir, guess, new);
                let (found, success) = self.try_exchange(ir, guess, new, Ordering::Monotonic);
                (found, ir.not(success))
            })?,
        };
        Ok(self.extract(ir, old))
    }

    /// Gives the word that was found, and whether it was replaced.
    fn compare_exchange(
        &self,
        ir: &mut Cursor<'_>,
        expected: Value,
        desired: Value,
        failure: Ordering,
    ) -> Result<(Value, Value)> {
        let operands = [expected, desired].map(|value| self.position(ir, value));
        let Some(field) = self.field else { return Ok(self.try_exchange(ir, operands[0], operands[1], failure)) };
        // A failure counts only if the field differs: otherwise a neighbour changed, and the exchange is tried again.
        let holds_expected = |ir: &mut Cursor<'_>, word: Value| {
            let others = ir.and(word, field.others);
            let own = ir.xor(word, others);
            ir.icmp(IntPredicate::Eq, own, operands[0])
        };
        let found = self.retry(ir, |ir, guess| {
            let [expected, desired] = operands.map(|operand| self.merge(ir, guess, operand));
            let (found, success) = self.try_exchange(ir, expected, desired, failure);
            let failed = ir.not(success);
            let matched = holds_expected(ir, found);
            (found, ir.and(failed, matched))
        })?;
        Ok((found, holds_expected(ir, found)))
    }

    /// Runs `attempt` on the word as last seen, until it no longer asks to go again. Gives the word that it last found.
    fn retry(
        &self,
        ir: &mut Cursor<'_>,
        attempt: impl FnOnce(&mut Cursor<'_>, Value) -> (Value, Value),
    ) -> Result<Value> {
        let first = ir.load(self.word, self.pointer, Access { ordering: Some(Ordering::Monotonic), ..self.access });
        let last = ir.repeat(&[first], |ir, guess| {
            let (found, again) = attempt(ir, guess[0]);
            Ok((vec![found], again))
        })?;
        Ok(last[0])
    }

    fn try_exchange(&self, ir: &mut Cursor<'_>, expected: Value, desired: Value, failure: Ordering) -> (Value, Value) {
        let pair = ir.module.types_mut().structure(&[self.word, Type::BOOL], false);
        let pair =
            ir.push(Op::CmpXchg { pointer: self.pointer, expected, desired, access: self.access, failure }, pair);
        (ir.member(pair, 0), ir.member(pair, 1))
    }
}

/// What an `atomicrmw` leaves in memory.
pub fn updated_by(ir: &mut Cursor<'_>, op: RmwOp, old: Value, value: Value) -> Value {
    use Extremum::{Max, Min};
    let float = |ir: &mut Cursor<'_>, which, rule| float_extremum(ir, which, rule, [old, value], Flags::empty());
    match op {
        RmwOp::Xchg => value,
        RmwOp::Add => ir.add(old, value),
        RmwOp::Sub => ir.sub(old, value),
        RmwOp::And => ir.and(old, value),
        RmwOp::Or => ir.or(old, value),
        RmwOp::Xor => ir.xor(old, value),
        RmwOp::Nand => {
            let both = ir.and(old, value);
            ir.not(both)
        }
        RmwOp::Max | RmwOp::UMax => integer_extremum(ir, Max, op == RmwOp::Max, [old, value]),
        RmwOp::Min | RmwOp::UMin => integer_extremum(ir, Min, op == RmwOp::Min, [old, value]),
        RmwOp::UIncWrap => {
            let below = ir.icmp(IntPredicate::Ult, old, value);
            let next = ir.add(old, 1);
            ir.select(below, next, 0)
        }
        RmwOp::UDecWrap => {
            // Zero wraps to the greatest number, which is not below any value either.
            let previous = ir.sub(old, 1);
            integer_extremum(ir, Min, false, [previous, value])
        }
        RmwOp::USubCond => {
            let fits = ir.icmp(IntPredicate::Uge, old, value);
            let difference = ir.sub(old, value);
            ir.select(fits, difference, old)
        }
        RmwOp::USubSat => saturating(ir, BinaryOp::Sub, false, [old, value]),
        RmwOp::FAdd => ir.binary(BinaryOp::FAdd, old, value),
        RmwOp::FSub => ir.binary(BinaryOp::FSub, old, value),
        RmwOp::FMax | RmwOp::FMaximumNum => float(ir, Max, NanRule::Ignore),
        RmwOp::FMin | RmwOp::FMinimumNum => float(ir, Min, NanRule::Ignore),
        RmwOp::FMaximum => float(ir, Max, NanRule::Propagate),
        RmwOp::FMinimum => float(ir, Min, NanRule::Propagate),
    }
}

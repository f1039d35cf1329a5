//! Atomics: those of OpenCL C 2.0, which take an order and a scope, and those of 1.2, which order nothing.

use llspv_spirv::{MemorySemantics as Semantics, Op as Opcode};

use super::barriers::{old_fence, order, scope, semantics};
use crate::ir::atomics::ORDERED_MEMORY;
use crate::ir::{AddressSpace, Type, Value};
use crate::options::BuiltinNames;
use crate::reverse::call::Call;
use crate::reverse::mangle::Qualifier;

/// Each instruction, with what follows `atomic_` in OpenCL C 2.0 and in 1.2.
const NAMES: [(Opcode, &str, Option<&str>); 21] = [
    (Opcode::AtomicLoad, "load", Some("add")),
    (Opcode::AtomicStore, "store", Some("xchg")),
    (Opcode::AtomicExchange, "exchange", Some("xchg")),
    (Opcode::AtomicCompareExchange, "compare_exchange_strong", Some("cmpxchg")),
    // The caller sees only the old value, so a failure for no reason would look like a success.
    (Opcode::AtomicCompareExchangeWeak, "compare_exchange_strong", Some("cmpxchg")),
    (Opcode::AtomicIIncrement, "fetch_add", Some("inc")),
    (Opcode::AtomicIDecrement, "fetch_sub", Some("dec")),
    (Opcode::AtomicIAdd, "fetch_add", Some("add")),
    (Opcode::AtomicISub, "fetch_sub", Some("sub")),
    (Opcode::AtomicSMin, "fetch_min", Some("min")),
    (Opcode::AtomicUMin, "fetch_min", Some("min")),
    (Opcode::AtomicSMax, "fetch_max", Some("max")),
    (Opcode::AtomicUMax, "fetch_max", Some("max")),
    (Opcode::AtomicAnd, "fetch_and", Some("and")),
    (Opcode::AtomicOr, "fetch_or", Some("or")),
    (Opcode::AtomicXor, "fetch_xor", Some("xor")),
    (Opcode::AtomicFlagTestAndSet, "flag_test_and_set", Some("xchg")),
    (Opcode::AtomicFlagClear, "flag_clear", Some("xchg")),
    (Opcode::AtomicFAddEXT, "fetch_add", None),
    (Opcode::AtomicFMinEXT, "fetch_min", None),
    (Opcode::AtomicFMaxEXT, "fetch_max", None),
];

/// The operands of an atomic instruction.
struct Atomic<'a> {
    opcode: Opcode,
    pointer: Value,
    scope: Value,
    /// For a comparison, also those of a failure.
    semantics: &'a [Value],
    /// For a comparison, the desired value and then the expected one.
    values: &'a [Value],
    /// What the cell holds.
    ty: Type,
    unsigned: bool,
}

pub fn lower(call: &mut Call<'_, '_>, opcode: Opcode) -> Option<Value> {
    let &(_, name, old_name) = NAMES.iter().find(|row| row.0 == opcode)?;
    let &[pointer, scope, ref rest @ ..] = call.args else { return None };
    let (semantics, values) = rest.split_at_checked(if rest.len() == 4 { 2 } else { 1 })?;
    let ty = match (opcode, values.first()) {
        (Opcode::AtomicFlagTestAndSet | Opcode::AtomicFlagClear, _) => Type::I32,
        (_, Some(&value)) => call.type_of(value),
        (_, None) => call.result,
    };
    let unsigned = matches!(opcode, Opcode::AtomicUMin | Opcode::AtomicUMax);
    let atomic = Atomic { opcode, pointer, scope, semantics, values, ty, unsigned };
    match (ty, old_name.filter(|_| call.options.builtins == BuiltinNames::OpenCl1_2)) {
        (Type::I32 | Type::I64 | Type::F32 | Type::F64, Some(name)) => atomic.between_fences(call, name),
        (Type::I32 | Type::I64 | Type::F16 | Type::F32 | Type::F64, _) => atomic.explicit(call, name),
        _ => None,
    }
}

impl Atomic<'_> {
    fn explicit(&self, call: &mut Call<'_, '_>, name: &str) -> Option<Value> {
        let cell = call.base(self.ty, self.unsigned);
        // Global and local memory keep their overloads of OpenCL C 3.0. Intel's runtime lacks the generic ones for a
        // program in OpenCL C 1.2, and a device without that address space has no others.
        let space = call.types().space(call.type_of(self.pointer));
        let is_named = matches!(space, Some(AddressSpace::GLOBAL | AddressSpace::LOCAL));
        let pointer = if is_named { self.pointer } else { call.generic(self.pointer)? };
        let mut args = vec![call.pointer_to(pointer, cell, Qualifier::Atomic)?];
        let mut expected_at = None;
        match (self.opcode, self.values) {
            (Opcode::AtomicIIncrement | Opcode::AtomicIDecrement, _) => {
                let one = call.ir.int(self.ty, 1);
                args.push(call.signed(one));
            }
            (_, &[desired, expected]) => {
                let slot = *expected_at.insert(call.spill(expected));
                let slot = if is_named { slot } else { call.generic(slot)? };
                args.extend([call.pointer_to(slot, cell, Qualifier::None)?, call.signed(desired)]);
            }
            (_, values) => args.extend(values.iter().map(|&value| call.with_sign(value, self.unsigned))),
        }
        args.extend(self.semantics.iter().map(|&semantics| order(call, semantics)));
        args.push(scope(call, self.scope));
        let name = format!("atomic_{name}_explicit");
        let Some(slot) = expected_at else { return call.opencl(&name, &args, call.result) };
        // Whether it succeeds or not, the slot then holds the old value.
        call.opencl(&name, &args, Type::BOOL)?;
        Some(call.ir.load(call.result, slot, call.natural(self.ty)))
    }

    fn between_fences(&self, call: &mut Call<'_, '_>, name: &str) -> Option<Value> {
        let semantics = self.semantics.iter().fold(Semantics::None, |all, &each| all | semantics(call, each));
        let both = Semantics::AcquireRelease | Semantics::SequentiallyConsistent;
        if semantics.0 & (Semantics::Release | both).0 != 0 {
            old_fence(call, ORDERED_MEMORY)?;
        }
        let value = self.relaxed(call, name)?;
        if semantics.0 & (Semantics::Acquire | both).0 != 0 {
            old_fence(call, ORDERED_MEMORY)?;
        }
        Some(value)
    }

    /// A float goes as its bits. A load adds zero, and a store is an exchange.
    fn relaxed(&self, call: &mut Call<'_, '_>, name: &str) -> Option<Value> {
        let (prefix, bits) = if call.types().bits(self.ty) == 64 { ("atom", Type::I64) } else { ("atomic", Type::I32) };
        let values: Vec<Value> = match self.opcode {
            Opcode::AtomicLoad | Opcode::AtomicFlagClear => vec![call.ir.zero(bits)],
            Opcode::AtomicFlagTestAndSet => vec![call.ir.word(1)],
            _ => self.values.iter().rev().map(|&value| call.ir.bitcast(value, bits)).collect(),
        };
        let mut args = vec![call.pointer_to(self.pointer, call.base(bits, self.unsigned), Qualifier::Volatile)?];
        args.extend(values.into_iter().map(|value| call.with_sign(value, self.unsigned)));
        let old = call.opencl(&format!("{prefix}_{name}"), &args, bits)?;
        match call.result {
            Type::VOID => Some(old),
            Type::BOOL => call.converted(old, Type::BOOL),
            result => Some(call.ir.bitcast(old, result)),
        }
    }
}

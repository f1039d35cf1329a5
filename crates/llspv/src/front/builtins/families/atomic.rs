//! Atomics, old and new. They become the IR's own atomic instructions, so that one pass emulates what a target lacks.

use llspv_spirv::{MemorySemantics, Op as Opcode};

use super::{barrier, find};
use crate::front::builtins::call::{Call, Lowered, Refusal, require};
use crate::front::builtins::table::{ByType, Family, by_sign, by_type};
use crate::ir::atomics::exchange_orderings;
use crate::ir::operations::shape::Class;
use crate::ir::{Access, AddressSpace, CastOp, FloatKind, IntPredicate, Op, Ordering, RmwOp, SyncScope, Type, Value};

#[derive(Clone, Copy)]
pub struct Atomic {
    operation: Operation,
    /// One of OpenCL C 1.2's, which orders nothing.
    is_legacy: bool,
}

#[derive(Clone, Copy)]
enum Operation {
    Init,
    Load,
    Store,
    Modify(ByType<RmwOp>),
    /// Adds or subtracts one.
    Step(RmwOp),
    /// Gives the old value.
    CompareAndSwap,
    /// Gives whether it succeeded, and if not writes the old value back.
    CompareExchange,
    TestAndSet,
    Clear,
}

const EXCHANGE: Operation = Operation::Modify(by_sign(RmwOp::Xchg, RmwOp::Xchg));

fn parse_modify(name: &str) -> Option<Operation> {
    const ROWS: &[(&str, ByType<RmwOp>)] = &[
        ("add", by_type(RmwOp::FAdd, RmwOp::Add, RmwOp::Add)),
        ("sub", by_type(RmwOp::FSub, RmwOp::Sub, RmwOp::Sub)),
        ("min", by_type(RmwOp::FMin, RmwOp::Min, RmwOp::UMin)),
        ("max", by_type(RmwOp::FMax, RmwOp::Max, RmwOp::UMax)),
        ("and", by_sign(RmwOp::And, RmwOp::And)),
        ("or", by_sign(RmwOp::Or, RmwOp::Or)),
        ("xor", by_sign(RmwOp::Xor, RmwOp::Xor)),
    ];
    find(ROWS, name).map(Operation::Modify)
}

/// Reads what follows `atom_`.
pub fn parse_legacy(name: &str) -> Option<Family> {
    let operation = match name {
        "inc" => Operation::Step(RmwOp::Add),
        "dec" => Operation::Step(RmwOp::Sub),
        "xchg" => EXCHANGE,
        "cmpxchg" => Operation::CompareAndSwap,
        _ => parse_modify(name)?,
    };
    Some(Family::Atomic(Atomic { operation, is_legacy: true }))
}

/// Reads what follows `atomic_`.
pub fn parse(name: &str) -> Option<Family> {
    let operation = match name.strip_suffix("_explicit").unwrap_or(name) {
        "init" => Operation::Init,
        "load" => Operation::Load,
        "store" => Operation::Store,
        "exchange" => EXCHANGE,
        "compare_exchange_strong" | "compare_exchange_weak" => Operation::CompareExchange,
        "flag_test_and_set" => Operation::TestAndSet,
        "flag_clear" => Operation::Clear,
        stem => match stem.strip_prefix("fetch_") {
            Some(operation) => parse_modify(operation)?,
            None => return parse_legacy(name),
        },
    };
    Some(Family::Atomic(Atomic { operation, is_legacy: false }))
}

/// The memory that one atomic operation works on, and how.
#[derive(Clone, Copy)]
struct Cell {
    pointer: Value,
    scope: SyncScope,
    ordering: Ordering,
    /// The order of a comparison that fails.
    failure: Ordering,
}

pub fn lower(call: &mut Call<'_, '_>, Atomic { operation, is_legacy }: Atomic) -> Lowered {
    let (value_count, order_count) = match operation {
        Operation::Load | Operation::Step(_) | Operation::TestAndSet | Operation::Clear => (0, 1),
        Operation::Init | Operation::Store | Operation::Modify(_) => (1, 1),
        Operation::CompareAndSwap | Operation::CompareExchange => (2, 2),
    };
    let (&pointer, rest) = call.args.split_first().ok_or(Refusal::Misfit)?;
    // A runtime has more atomics for a named address space than for the generic one.
    let pointer = Some(call.uncast(pointer)).filter(|&origin| call.is_writable(origin)).unwrap_or(pointer);
    let (values, explicit) = rest.split_at_checked(value_count).ok_or(Refusal::Misfit)?;
    require(explicit.is_empty() || !is_legacy && (order_count..=order_count + 1).contains(&explicit.len()))?;
    let implied = if is_legacy { Ordering::Monotonic } else { Ordering::SeqCst };
    let order = |at: usize| explicit.get(at).map_or(Ok(implied), |&order| barrier::order(call, order));
    let scope = match explicit.get(order_count) {
        Some(&scope) => barrier::scope(call, scope)?,
        None if call.space_of(pointer)? == AddressSpace::LOCAL => SyncScope::Workgroup,
        None => SyncScope::Device,
    };
    let cell = Cell { pointer, scope, ordering: order(0)?, failure: order(order_count - 1)? };
    match operation {
        Operation::Init => call.store(pointer, values[0]),
        Operation::Modify(ops) => {
            // The difference that is added to an `atomic_uintptr_t` is signed, so the cell's type decides.
            let op = ops.choose(call, 1, 0)?;
            cell.modify(call, op, values[0])
        }
        _ => cell.apply(call, operation, values),
    }
}

/// `__spirv_Atomic*`. Its semantics may name more memory than the IR's atomics can, so OpenCL takes it as it is,
/// unless its type needs emulating or its order does not suit it.
pub fn instruction(call: &mut Call<'_, '_>, opcode: Opcode, args: &[Value]) -> Lowered {
    let opcode = if opcode == Opcode::AtomicCompareExchangeWeak { Opcode::AtomicCompareExchange } else { opcode };
    let &[pointer, scope, semantics, ref rest @ ..] = args else { return Err(Refusal::Misfit) };
    let scope = barrier::scope_from_spirv(call, scope)?;
    let ordering = barrier::order_from_spirv(call, semantics)?;
    let mut cell = Cell { pointer, scope, ordering, failure: ordering };
    let op = RMW_INSTRUCTIONS.iter().find(|row| row.0 == opcode).map(|row| row.1);
    let is_native = match (op, rest) {
        (Some(op), &[value]) if op.is_float() => has_float_extension(call, op, call.type_of(value)),
        (_, &[failure, _, _]) => {
            cell.failure = barrier::order_from_spirv(call, failure)?;
            let orderings = (ordering, cell.failure);
            call.types().int_bits(call.result).is_some() && exchange_orderings(ordering, cell.failure) == orderings
        }
        _ if opcode == Opcode::AtomicLoad => for_reading(ordering) == ordering,
        _ => !matches!(opcode, Opcode::AtomicStore | Opcode::AtomicFlagClear) || for_writing(ordering) == ordering,
    };
    let is_narrow = |ty: Type| matches!(call.types().int_bits(ty), Some(8 | 16));
    let is_narrow = is_narrow(rest.last().map_or(call.result, |&value| call.type_of(value)));
    let is_flag = opcode == Opcode::AtomicFlagTestAndSet;
    if is_native && (is_flag || !is_narrow) && call.options.abilities().atomic_instructions {
        return call.instruction(opcode, args);
    }
    match (opcode, op, rest) {
        (_, Some(op), &[value]) => cell.modify(call, op, value),
        (Opcode::AtomicCompareExchange, _, &[_, desired, expected]) => {
            cell.apply(call, Operation::CompareAndSwap, &[expected, desired])
        }
        (Opcode::AtomicLoad, ..) => cell.apply(call, Operation::Load, rest),
        (Opcode::AtomicStore, ..) => cell.apply(call, Operation::Store, rest),
        (Opcode::AtomicIIncrement, ..) => cell.apply(call, Operation::Step(RmwOp::Add), rest),
        (Opcode::AtomicIDecrement, ..) => cell.apply(call, Operation::Step(RmwOp::Sub), rest),
        (Opcode::AtomicFlagTestAndSet, ..) => cell.apply(call, Operation::TestAndSet, rest),
        (Opcode::AtomicFlagClear, ..) => cell.apply(call, Operation::Clear, rest),
        _ => Err(Refusal::Misfit),
    }
}

const RMW_INSTRUCTIONS: [(Opcode, RmwOp); 13] = [
    (Opcode::AtomicExchange, RmwOp::Xchg),
    (Opcode::AtomicIAdd, RmwOp::Add),
    (Opcode::AtomicISub, RmwOp::Sub),
    (Opcode::AtomicSMin, RmwOp::Min),
    (Opcode::AtomicUMin, RmwOp::UMin),
    (Opcode::AtomicSMax, RmwOp::Max),
    (Opcode::AtomicUMax, RmwOp::UMax),
    (Opcode::AtomicAnd, RmwOp::And),
    (Opcode::AtomicOr, RmwOp::Or),
    (Opcode::AtomicXor, RmwOp::Xor),
    (Opcode::AtomicFAddEXT, RmwOp::FAdd),
    (Opcode::AtomicFMinEXT, RmwOp::FMin),
    (Opcode::AtomicFMaxEXT, RmwOp::FMax),
];

fn has_float_extension(call: &Call<'_, '_>, op: RmwOp, ty: Type) -> bool {
    let lanes = call.types().lanes(ty);
    call.options.extensions.allows(match (op, ty) {
        _ if matches!(lanes, Some(2 | 4)) && call.types().scalar(ty) == Type::F16 => "SPV_NV_shader_atomic_fp16_vector",
        _ if lanes.is_some() => return false,
        _ if call.types().float_kind(ty) == Some(FloatKind::BFloat) => "SPV_INTEL_16bit_atomics",
        (RmwOp::FMin | RmwOp::FMax, _) => "SPV_EXT_shader_atomic_float_min_max",
        (_, Type::F16) => "SPV_EXT_shader_atomic_float16_add",
        _ => "SPV_EXT_shader_atomic_float_add",
    })
}

/// What is left of an order for an operation that only reads.
fn for_reading(ordering: Ordering) -> Ordering {
    find(&[(Ordering::Release, Ordering::Monotonic), (Ordering::AcqRel, Ordering::Acquire)], ordering)
        .unwrap_or(ordering)
}

fn for_writing(ordering: Ordering) -> Ordering {
    find(&[(Ordering::Acquire, Ordering::Monotonic), (Ordering::AcqRel, Ordering::Release)], ordering)
        .unwrap_or(ordering)
}

/// The integer as wide as a cell's type.
fn bits_of(call: &mut Call<'_, '_>, ty: Type) -> Type {
    let types = call.cursor.module.types_mut();
    types.int(types.bits(ty) as u32)
}

impl Cell {
    fn access(self, call: &Call<'_, '_>, ty: Type, ordering: Ordering) -> Lowered<Access> {
        let types = call.types();
        let is_cell =
            Class::Lanes(&Class::Number, 1, 1).admits(types, ty) && matches!(types.bits(ty), 8 | 16 | 32 | 64);
        require(is_cell && call.is_writable(self.pointer))?;
        Ok(Access { ordering: Some(ordering), scope: self.scope, ..Access::aligned(types.align(ty)) })
    }

    fn apply(self, call: &mut Call<'_, '_>, operation: Operation, values: &[Value]) -> Lowered {
        let pointer = self.pointer;
        let result = call.result;
        match (operation, values) {
            (Operation::Load, []) => {
                // Runtimes may read by adding zero, which they cannot do to a float.
                let access = self.access(call, result, for_reading(self.ordering))?;
                let bits = bits_of(call, result);
                let loaded = call.cursor.load(bits, pointer, access);
                Ok(call.cursor.bitcast(loaded, result))
            }
            (Operation::Store, &[value]) => {
                let access = self.access(call, call.type_of(value), for_writing(self.ordering))?;
                Ok(call.cursor.push(Op::Store { pointer, value, access }, Type::VOID))
            }
            (Operation::Step(op), []) if call.types().int_bits(result).is_some() => {
                let one = call.cursor.int(result, 1);
                self.modify(call, op, one)
            }
            (Operation::TestAndSet, []) if call.options.abilities().atomic_instructions => {
                self.instruction(call, Opcode::AtomicFlagTestAndSet, &[])
            }
            (Operation::Clear, []) if call.options.abilities().atomic_instructions => {
                Self { ordering: for_writing(self.ordering), ..self }.instruction(call, Opcode::AtomicFlagClear, &[])
            }
            (Operation::TestAndSet, []) => {
                let set = call.word(1);
                let old = self.modify(call, RmwOp::Xchg, set)?;
                Ok(call.cursor.icmp(IntPredicate::Ne, old, 0))
            }
            (Operation::Clear, []) => {
                let clear = call.word(0);
                self.apply(call, Operation::Store, &[clear])
            }
            (Operation::CompareAndSwap, &[expected, desired]) => Ok(self.compare_and_swap(call, expected, desired)?.0),
            (Operation::CompareExchange, &[expected_at, desired]) => {
                require(call.is_writable(expected_at) && matches!(result, Type::BOOL | Type::I8 | Type::I32))?;
                let expected = call.load(call.type_of(desired), expected_at)?;
                let (old, succeeded) = self.compare_and_swap(call, expected, desired)?;
                // Success may publish the memory at `expected_at`, so a store then would be a race.
                let failed = call.cursor.not(succeeded);
                let access = Access::aligned(call.types().align(call.type_of(old)));
                call.cursor.when(failed, &[], |cursor| {
                    cursor.store(expected_at, old, access);
                    Ok(Vec::new())
                })?;
                Ok(succeeded)
            }
            _ => Err(Refusal::Misfit),
        }
    }

    fn modify(self, call: &mut Call<'_, '_>, op: RmwOp, mut value: Value) -> Lowered {
        let ty = call.type_of(value);
        let access = self.access(call, ty, self.ordering)?;
        require(op == RmwOp::Xchg || op.is_float() == call.is_float(value))?;
        if !op.is_float() || !has_float_extension(call, op, ty) || !call.options.abilities().atomic_instructions {
            return Ok(call.cursor.push(Op::AtomicRmw { op, pointer: self.pointer, value, access }, ty));
        }
        if op == RmwOp::FSub {
            value = call.cursor.push(Op::FNeg { flags: call.flags, value }, ty);
        }
        let opcode = RMW_INSTRUCTIONS.iter().find(|row| row.1 == op).map_or(Opcode::AtomicFAddEXT, |row| row.0);
        self.instruction(call, opcode, &[value])
    }

    /// One of SPIR-V's own atomic instructions.
    fn instruction(self, call: &mut Call<'_, '_>, opcode: Opcode, values: &[Value]) -> Lowered {
        let memory = MemorySemantics::WorkgroupMemory | MemorySemantics::CrossWorkgroupMemory;
        let [scope, semantics] = barrier::operands(call, self.scope, self.ordering, memory);
        call.instruction(opcode, &[&[self.pointer, scope, semantics], values].concat())
    }

    /// Compares bits, floats included. Gives the old value, and whether it was the expected one.
    fn compare_and_swap(self, call: &mut Call<'_, '_>, expected: Value, desired: Value) -> Lowered<(Value, Value)> {
        let ty = call.type_of(desired);
        let access = self.access(call, ty, self.ordering)?;
        require(call.type_of(expected) == ty)?;
        let bits = bits_of(call, ty);
        let cursor = &mut *call.cursor;
        let outcome = cursor.module.types_mut().structure(&[bits, Type::BOOL], false);
        let [expected, desired] = [expected, desired].map(|value| cursor.cast(CastOp::Bitcast, value, bits));
        let failure = for_reading(self.failure);
        let outcome = cursor.push(Op::CmpXchg { pointer: self.pointer, expected, desired, access, failure }, outcome);
        let old = cursor.member(outcome, 0);
        Ok((cursor.bitcast(old, ty), cursor.member(outcome, 1)))
    }
}

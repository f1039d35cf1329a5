//! Loads, stores, atomic operations and fences. Every pointer is flat, so a state space only says how wide an address is.

use super::address;
use super::instruction::{Instruction, Results, Row, effect, is_storable, pure};
use super::kind::{BFLOAT, Kind, coerce};
use crate::error::Result;
use crate::front::device_library::folded::*;
use crate::ir::{Access, Align, Cursor, FloatKind, Op, Ordering, RmwOp, SyncScope, Type, TypeKind, Value};

pub const ROWS: &[Row] = &[
    effect("ld", load),
    effect("ldu", load),
    effect("st", store),
    effect("atom", atomic),
    effect("red", reduction),
    effect("cp", copy),
    effect("fence", fence),
    effect("membar", fence),
    pure("cvta", convert_address),
    pure("createpolicy", |ir, it| hint(it).map(|_| vec![ir.zero(Type::I64)])),
    pure("prefetch", |_, it| hint(it)),
    pure("prefetchu", |_, it| hint(it)),
    pure("applypriority", |_, it| hint(it)),
    pure("discard", |_, it| hint(it)),
];

/// Each with whether it is shared memory.
const SPACES: [(&str, bool); 5] =
    [("global", false), ("local", false), ("const", false), ("shared", true), ("shared::cta", true)];

#[rustfmt::skip]
const SCOPES: [(&str, SyncScope); 5] = [
    ("cta", SyncScope::Workgroup), ("cluster", SyncScope::Device), ("gpu", SyncScope::Device), ("gl", SyncScope::Device),
    ("sys", SyncScope::System),
];

const RELAXED: (&str, Ordering) = ("relaxed", Ordering::Monotonic);
const ACQUIRE: (&str, Ordering) = ("acquire", Ordering::Acquire);
const RELEASE: (&str, Ordering) = ("release", Ordering::Release);
const BOTH_WAYS: (&str, Ordering) = ("acq_rel", Ordering::AcqRel);

/// Programs count on these to pass by the cache of their own multiprocessor, and so to see what other blocks write.
const UNCACHED: [&str; 5] = ["volatile", "mmio", "cg", "cv", "wt"];
const CACHE_HINTS: [&str; 6] = ["weak", "ca", "cs", "lu", "wb", "nc"];

/// For unsigned and for signed integers.
#[rustfmt::skip]
const UPDATES: [(&str, [RmwOp; 2]); 9] = {
    use RmwOp::*;
    [
        ("add", [Add; 2]), ("and", [And; 2]), ("or", [Or; 2]), ("xor", [Xor; 2]), ("exch", [Xchg; 2]), ("inc", [UIncWrap; 2]),
        ("dec", [UDecWrap; 2]), ("min", [UMin, Min]), ("max", [UMax, Max]),
    ]
};
const FLOAT_UPDATES: [(&str, RmwOp); 3] = [("add", RmwOp::FAdd), ("min", RmwOp::FMin), ("max", RmwOp::FMax)];

/// The elements that an instruction reaches.
struct Place {
    pointer: Value,
    kind: Kind,
    len: u32,
    /// That of the first element, which is aligned as the whole.
    access: Access,
    has_cache_policy: bool,
}

impl Place {
    fn of(ir: &mut Cursor<'_>, it: &mut Instruction<'_>, orderings: &[(&str, Ordering)]) -> Result<Self> {
        let kind = it.kind(is_storable)?;
        let len = it.choose(&[("v2", 2), ("v4", 4), ("v8", 8)]).unwrap_or(1);
        let is_shared = it.choose(&SPACES).unwrap_or(false);
        let mut access = Access::aligned(Align::covering((kind.bits * kind.lanes / 8 * len).into()));
        access.ordering = it.choose(orderings);
        access.scope = it.choose(&SCOPES).unwrap_or(SyncScope::Device);
        access.volatile = UNCACHED.iter().filter(|name| it.flag(name)).count() > 0;
        let has_cache_policy = ignore_cache_hints(it);
        Ok(Self { pointer: it.address(ir, is_shared)?, kind, len, access, has_cache_policy })
    }

    fn element(&self, ir: &mut Cursor<'_>, index: u32) -> (Value, Access) {
        let offset = self.kind.bits * self.kind.lanes / 8 * index;
        (ir.byte_address(self.pointer, i64::from(offset)), self.access.at_offset(offset.into()))
    }

    /// An atomic access to a vector is one to each element.
    fn vector_type(&self, ir: &mut Cursor<'_>) -> Option<Type> {
        let element = self.kind.ty(ir);
        (self.len > 1 && self.access.ordering.is_none()).then(|| ir.module.types_mut().vector(element, self.len))
    }

    fn skip_cache_policy(&self, it: &mut Instruction<'_>) -> Result<()> {
        if self.has_cache_policy { it.next_operand().map(drop) } else { Ok(()) }
    }
}

/// Tells whether the last operand is a cache policy.
fn ignore_cache_hints(it: &mut Instruction<'_>) -> bool {
    let has_policy = it.flag("L2::cache_hint");
    it.ignore(|word| CACHE_HINTS.contains(&word) || word.starts_with("L1::") || word.starts_with("L2::"));
    has_policy
}

fn load(ir: &mut Cursor<'_>, it: &mut Instruction<'_>) -> Results {
    let place = Place::of(ir, it, &[RELAXED, ACQUIRE])?;
    place.skip_cache_policy(it)?;
    if let Some(ty) = place.vector_type(ir) {
        let vector = ir.load(ty, place.pointer, place.access);
        return Ok(ir.lanes(vector));
    }
    let ty = place.kind.ty(ir);
    let element = |index| {
        let (pointer, access) = place.element(ir, index);
        ir.load(ty, pointer, access)
    };
    Ok((0..place.len).map(element).collect())
}

fn store(ir: &mut Cursor<'_>, it: &mut Instruction<'_>) -> Results {
    it.without_destination();
    let place = Place::of(ir, it, &[RELAXED, RELEASE])?;
    let ty = place.kind.ty(ir);
    let mut values = it.source_list(ir, ty, place.len as usize)?;
    place.skip_cache_policy(it)?;
    if let Some(ty) = place.vector_type(ir) {
        values = vec![ir.construct(ty, &values)];
    }
    for (index, value) in (0..).zip(values) {
        let (pointer, access) = place.element(ir, index);
        ir.store(pointer, value, access);
    }
    Ok(Vec::new())
}

fn reduction(ir: &mut Cursor<'_>, it: &mut Instruction<'_>) -> Results {
    it.without_destination();
    atomic(ir, it).map(|_| Vec::new())
}

fn atomic(ir: &mut Cursor<'_>, it: &mut Instruction<'_>) -> Results {
    let mut place = Place::of(ir, it, &[RELAXED, ACQUIRE, RELEASE, BOTH_WAYS])?;
    let ordering = *place.access.ordering.get_or_insert(Ordering::Monotonic);
    let kind = place.kind;
    if kind.is_integer() && kind.lanes == 1 && it.flag("cas") {
        let [expected, desired] = it.sources_of(ir, kind)?;
        let acquires = matches!(ordering, Ordering::Acquire | Ordering::AcqRel);
        let failure = if acquires { Ordering::Acquire } else { Ordering::Monotonic };
        let fields = [ir.type_of(expected), Type::BOOL];
        let pair = ir.module.types_mut().structure(&fields, false);
        let both =
            ir.push(Op::CmpXchg { pointer: place.pointer, expected, desired, access: place.access, failure }, pair);
        return Ok(vec![ir.member(both, 0)]);
    }
    let op = match kind {
        _ if kind.is_real() => it.require(&FLOAT_UPDATES)?,
        _ if kind.is_integer() && kind.lanes == 1 => it.require(&UPDATES)?[usize::from(kind.is_signed())],
        _ => return Err(it.refusal()),
    };
    it.flag("noftz");
    let register_type = kind.ty(ir);
    let ty = atomic_type(ir, kind);
    let values = it.source_list(ir, register_type, place.len as usize)?;
    place.skip_cache_policy(it)?;
    let update = |(index, value)| {
        let (pointer, access) = place.element(ir, index);
        let value = coerce(ir, value, ty, false)?;
        Ok(ir.push(Op::AtomicRmw { op, pointer, value, access }, ty))
    };
    (0..).zip(values).map(update).collect()
}

fn atomic_type(ir: &mut Cursor<'_>, kind: Kind) -> Type {
    let element = match kind.class {
        BFLOAT => ir.module.types_mut().intern(TypeKind::Float(FloatKind::BFloat)),
        _ if kind.is_half() => Type::F16,
        _ => kind.number_type(ir),
    };
    if kind.lanes == 1 { element } else { ir.module.types_mut().vector(element, kind.lanes) }
}

/// `cp.async`, which is complete at once. Where the source is shorter, zeros follow it.
fn copy(ir: &mut Cursor<'_>, it: &mut Instruction<'_>) -> Results {
    it.without_destination();
    it.one_of(&["async"])?;
    if it.one_of(&["commit_group", "wait_group", "wait_all"]).is_ok() {
        return hint(it);
    }
    it.one_of(&["ca", "cg"])?;
    it.one_of(&["shared", "shared::cta"])?;
    it.one_of(&["global"])?;
    let policies = usize::from(ignore_cache_hints(it));
    let target = it.address(ir, true)?;
    let source = it.address(ir, false)?;
    let size = it.literal(ir)?;
    let ty = match size {
        4 => Type::I32,
        8 | 16 => ir.module.types_mut().vector(Type::I32, size as u32 / 4),
        _ => return Err(it.misfit()),
    };
    let access = Access::aligned(Align::covering(size));
    let mut available = ir.word(size as u32);
    if it.sources_left() > policies {
        let atom = it.next_atom()?;
        let number = it.read(ir, atom, Type::I32)?;
        available = if it.is_predicate(atom) { formula!(ir, select(eq(number, 0), available, 0)) } else { number };
    }
    (0..policies).try_for_each(|_| it.next_operand().map(drop))?;

    let is_whole = eq(ir, available, size as i64);
    let zeros = ir.zero(ty);
    let contents = match ir.module.as_bits(is_whole) {
        Some(1) => ir.load(ty, source, access),
        _ => ir.when(is_whole, &[zeros], |ir| Ok(vec![ir.load(ty, source, access)]))?[0],
    };
    ir.store(target, contents, access);
    let is_part = formula!(ir, ult(sub(available, 1), { size as i64 - 1 }));
    if !ir.is_zero(is_part) {
        ir.when(is_part, &[], |ir| {
            let args = [target, source, available, ir.zero(Type::BOOL)];
            it.callees.named(ir, "llvm.memcpy.p0.p0.i32", &args, Type::VOID);
            Ok(Vec::new())
        })?;
    }
    Ok(Vec::new())
}

fn fence(ir: &mut Cursor<'_>, it: &mut Instruction<'_>) -> Results {
    it.without_destination();
    let scope = it.require(&SCOPES)?;
    let ordering = it.choose(&[ACQUIRE, RELEASE, BOTH_WAYS, ("sc", Ordering::SeqCst)]).unwrap_or(Ordering::SeqCst);
    ir.push(Op::Fence { ordering, scope }, Type::VOID);
    Ok(Vec::new())
}

fn convert_address(ir: &mut Cursor<'_>, it: &mut Instruction<'_>) -> Results {
    let kind = it.integer()?;
    let is_shared = !it.flag("param") && it.require(&SPACES)?;
    let to_generic = !it.flag("to");
    let atom = it.next_atom()?;
    let mut value = it.untyped(ir, atom, Type::I64)?;
    if is_shared && to_generic {
        value = address::pointer(ir, it.callees, value, true)?;
    }
    Ok(vec![if kind.bits == 64 { value } else { coerce(ir, value, Type::I32, false)? }])
}

/// An instruction that changes no result, whatever it says.
pub fn hint(it: &mut Instruction<'_>) -> Results {
    it.without_destination();
    it.ignore(|_| true);
    while it.sources_left() > 0 {
        it.next_operand()?;
    }
    Ok(Vec::new())
}

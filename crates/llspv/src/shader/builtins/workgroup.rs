//! Work-group collectives, which Vulkan lacks, through local memory and barriers.

use llspv_spirv::{BuiltIn, GroupOperation, MemorySemantics, Op as Opcode, Scope};

use super::find;
use super::glsl::min;
use super::operator::Operator;
use crate::error::Result;
use crate::ir::formula::*;
use crate::ir::numbers::{to_bits, width};
use crate::ir::{Access, AddressSpace, Cursor, Global, GlobalData, GlobalKind, Linkage, Op, Type, Value, Variable};

/// The host chooses the size of a work-group, so one that is larger than this takes several turns at the memory.
const SLOTS: i64 = 128;

pub fn own_id(ir: &mut Cursor<'_>) -> Value {
    let ty = ir.module.types_mut().size_type();
    let id = ir.push(Op::BuiltIn(BuiltIn::LocalInvocationIndex), ty);
    to_word(ir, id)
}

fn extents(ir: &mut Cursor<'_>, variable: BuiltIn) -> [Value; 3] {
    let size_type = ir.module.types_mut().size_type();
    let ty = ir.module.types_mut().vector(size_type, 3);
    let sizes = ir.push(Op::BuiltIn(variable), ty);
    [0, 1, 2].map(|axis| {
        let size = ir.member(sizes, axis);
        to_word(ir, size)
    })
}

/// The number of invocations in a group whose extents are in `variable`.
pub fn size(ir: &mut Cursor<'_>, variable: BuiltIn) -> Value {
    let [x, y, z] = extents(ir, variable);
    formula!(ir, mul(mul(x, y), z))
}

pub fn barrier(ir: &mut Cursor<'_>, scope: Scope, memory: MemorySemantics) {
    let args = [scope.0, scope.0, (MemorySemantics::AcquireRelease | memory).0].map(|word| ir.word(word));
    ir.spirv(Opcode::ControlBarrier, &args, Type::VOID);
}

fn synchronize(ir: &mut Cursor<'_>) {
    barrier(ir, Scope::Workgroup, MemorySemantics::WorkgroupMemory);
}

/// The local arrays that all collectives share, one for each type. Each collective ends with a barrier, which frees it.
#[derive(Default)]
pub struct Scratch(Vec<(Type, Global)>);

/// An array that holds scalars of type `ty`, as `cell`.
#[derive(Clone, Copy)]
struct Slots {
    base: Value,
    cell: Type,
    ty: Type,
}

impl Slots {
    fn load(self, ir: &mut Cursor<'_>, index: Value) -> Value {
        let pointer = ir.element_address(self.cell, self.base, index);
        let cell = ir.load(self.cell, pointer, Access::aligned(ir.module.types.align(self.cell)));
        match ir.module.types.bits(self.ty) {
            1 => ne(ir, cell, 0),
            bits @ ..32 => {
                let narrow = ir.module.types_mut().int(bits as u32);
                formula!(ir, reinterpret(resize(cell, narrow, false), { self.ty }))
            }
            _ => ir.bitcast(cell, self.ty),
        }
    }

    fn store_if(self, ir: &mut Cursor<'_>, condition: Value, index: Value, x: Value) -> Result<()> {
        let cell = if width(ir, x) <= 32 { formula!(ir, to_word(to_bits(x))) } else { x };
        let store = |ir: &mut Cursor<'_>| {
            let pointer = ir.element_address(self.cell, self.base, index);
            ir.store(pointer, cell, Access::aligned(ir.module.types.align(self.cell)));
            Ok(Vec::new())
        };
        ir.when(condition, &[], store).map(drop)
    }
}

impl Scratch {
    fn slots(&mut self, ir: &mut Cursor<'_>, ty: Type) -> Slots {
        let module = &mut *ir.module;
        let cell = if module.types.bits(ty) <= 32 { Type::I32 } else { ty };
        let global = find(&self.0, cell).unwrap_or_else(|| {
            let array = module.types_mut().array(cell, SLOTS as u64);
            let initializer = Some(module.undef(array));
            let kind = GlobalKind::Variable(Variable { initializer, ..Variable::default() });
            let data = GlobalData::new(b"llspv.collective", AddressSpace::LOCAL, array, kind);
            let global = module.add_global(GlobalData { linkage: Linkage::Internal, ..data });
            self.0.push((cell, global));
            global
        });
        Slots { base: module.address_of(global).into(), cell, ty }
    }

    /// The value of the invocation whose local id, of one to three dimensions, is `id`.
    pub fn broadcast(&mut self, ir: &mut Cursor<'_>, x: Value, id: Value) -> Result<Value> {
        let coordinates = ir.lanes(id);
        let extents = extents(ir, BuiltIn::WorkgroupSize);
        let mut linear = ir.word(0);
        for (coordinate, extent) in coordinates.into_iter().zip(extents).rev() {
            linear = formula!(ir, add(mul(linear, extent), to_word(coordinate)));
        }
        let is_sender = formula!(ir, eq(own_id(), linear));
        let slots = self.slots(ir, element_of(ir, x));
        let lanes = ir.lanes(x);
        let places: Vec<Value> = (0..lanes.len() as u32).map(|place| ir.word(place)).collect();
        places.iter().zip(lanes).try_for_each(|(&place, lane)| slots.store_if(ir, is_sender, place, lane))?;
        synchronize(ir);
        let received: Vec<Value> = places.iter().map(|&place| slots.load(ir, place)).collect();
        synchronize(ir);
        Ok(ir.construct(ir.type_of(x), &received))
    }

    /// A reduction or a scan.
    pub fn combine(
        &mut self,
        ir: &mut Cursor<'_>,
        operator: Operator,
        operation: GroupOperation,
        x: Value,
    ) -> Result<Value> {
        let slots = self.slots(ir, element_of(ir, x));
        let lanes = ir.lanes(x).into_iter().map(|lane| scan(ir, slots, operator, operation, lane));
        let lanes = lanes.collect::<Result<Vec<_>>>()?;
        Ok(ir.construct(ir.type_of(x), &lanes))
    }
}

/// Scans as many invocations at a time as there are slots, and carries their total to the next.
fn scan(ir: &mut Cursor<'_>, slots: Slots, operator: Operator, operation: GroupOperation, x: Value) -> Result<Value> {
    let id = own_id(ir);
    let size = size(ir, BuiltIn::WorkgroupSize);
    let identity = operator.identity(ir, x);
    let place = and(ir, id, SLOTS - 1);
    let initial = [identity, identity, ir.word(0)];
    let last = ir.repeat(&initial, |ir, state| {
        let total = state[0];
        let result = state[1];
        let start = state[2];
        let takes_part = formula!(ir, eq(sub(id, place), start));
        let count = formula!(ir, min(sub(size, start), SLOTS, false));
        // The sum of the places up to the one that lies `distance` before, if there is one.
        let before = |ir: &mut Cursor<'_>, distance: Value| {
            let index = formula!(ir, and(sub(place, distance), { SLOTS - 1 }));
            let sum = slots.load(ir, index);
            formula!(ir, select(ult(place, distance), identity, sum))
        };
        slots.store_if(ir, takes_part, place, x)?;
        synchronize(ir);
        let one = ir.word(1);
        let sums = ir.repeat(&[x, one], |ir, state| {
            let earlier = before(ir, state[1]);
            let sum = operator.apply(ir, earlier, state[0]);
            let distance = shl(ir, state[1], 1);
            synchronize(ir);
            slots.store_if(ir, takes_part, place, sum)?;
            synchronize(ir);
            Ok((vec![sum, distance], ult(ir, distance, count)))
        })?;
        let own = if operation == GroupOperation::ExclusiveScan { before(ir, one) } else { sums[0] };
        let own = operator.apply(ir, total, own);
        let last_place = sub(ir, count, 1);
        let all = slots.load(ir, last_place);
        synchronize(ir);
        let next = add(ir, start, SLOTS);
        Ok((vec![operator.apply(ir, total, all), select(ir, takes_part, own, result), next], ult(ir, next, size)))
    })?;
    Ok(if operation == GroupOperation::Reduce { last[0] } else { last[1] })
}

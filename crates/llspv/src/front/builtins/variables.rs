//! Built-in variables: the globals named `__spirv_BuiltIn*`, whose loads become [`Op::BuiltIn`].
//!
//! Needs: no constant expression in the body. Leaves: no use of such a global.

use llspv_spirv::BuiltIn;

use crate::error::{Error, Result};
use crate::ir::{
    Access, AddressSpace, Body, CastOp, Context, Cursor, Global, Inst, Module, Offset, Op, Rewrite, SideTable, Type,
    Types, Value, rewrite, rewrite_where,
};

/// The type that SPIR-V gives a built-in variable of a kernel.
pub fn type_of(variable: BuiltIn, types: &mut Types) -> Option<Type> {
    let size = types.size_type();
    Some(match variable {
        _ if (BuiltIn::NumWorkgroups..=BuiltIn::GlobalInvocationId).contains(&variable) => types.vector(size, 3),
        BuiltIn::GlobalSize | BuiltIn::EnqueuedWorkgroupSize | BuiltIn::GlobalOffset => types.vector(size, 3),
        BuiltIn::LocalInvocationIndex | BuiltIn::GlobalLinearId => size,
        BuiltIn::WorkDim => Type::I32,
        _ if (BuiltIn::SubgroupSize..=BuiltIn::SubgroupLocalInvocationId).contains(&variable) => Type::I32,
        _ if (BuiltIn::SubgroupEqMask..=BuiltIn::SubgroupLtMask).contains(&variable) => types.vector(Type::I32, 4),
        _ => return None,
    })
}

/// Reads a whole variable as `ty`, whose integers may have another width than its own, or be an array.
pub fn read(cursor: &mut Cursor<'_>, variable: BuiltIn, ty: Type) -> Option<Value> {
    let types = cursor.module.types_mut();
    let own = type_of(variable, types).unwrap_or(ty);
    let element = types.member(ty, 0).unwrap_or(ty);
    let is_list = types.fields(ty).is_empty() && types.member_count(ty) == types.member_count(own);
    types.int_bits(own).and(types.int_bits(element)).filter(|_| is_list && types.is_scalar(element))?;
    let whole = cursor.push(Op::BuiltIn(variable), own);
    if !cursor.module.types.is_aggregate(ty) {
        return Some(cursor.resize(whole, ty, false));
    }
    let lanes: Vec<_> = cursor.lanes(whole).into_iter().map(|lane| cursor.resize(lane, element, false)).collect();
    Some(cursor.construct(ty, &lanes))
}

/// The built-in variables that a module declares.
pub struct Variables(SideTable<Global, Option<BuiltIn>>);

/// An address within a variable.
#[derive(Clone, Copy)]
struct Place {
    global: Global,
    /// In bytes. `None` if the offset or the variable is known only at run time.
    offset: Option<u64>,
}

impl Variables {
    pub fn find(module: &Module) -> Self {
        let mut variables = SideTable::default();
        for (global, data) in module.globals.iter().filter(|(_, data)| data.variable().is_some()) {
            let name = data.name.strip_prefix(b"__spirv_BuiltIn").and_then(|name| str::from_utf8(name).ok());
            if let Some(variable) = name.and_then(BuiltIn::from_name) {
                variables.cover(module.globals.len());
                variables[global] = Some(variable);
            }
        }
        Self(variables)
    }

    pub fn has(&self, global: Global) -> bool {
        self.0[global].is_some()
    }

    pub fn lower(&self, module: &mut Context, body: &mut Body) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let mut uses = Uses { variables: self, places: SideTable::default() };
        let mut used = Vec::new();
        let mut is_direct = true;
        for &block in &body.layout {
            for &inst in body.block(block) {
                let op = &body.insts[inst].op;
                // The most frequent operations take no pointer.
                if matches!(op, Op::Binary { .. } | Op::FCmp { .. } | Op::Shuffle { .. } | Op::ExtractElement { .. }) {
                    continue;
                }
                let mut first = None;
                op.for_each_operand(&body.pools, |operand| {
                    if let Some(place) = uses.place(module, operand) {
                        first.get_or_insert(place);
                        used.extend((!used.contains(&place.global)).then_some(place.global));
                    }
                });
                is_direct &= first.is_none_or(|place| uses.follow(module, body, inst, place));
            }
        }
        if used.is_empty() {
            return Ok(());
        }
        if is_direct {
            let concerns = |module: &Module, body: &Body, inst: Inst| match body.insts[inst].op {
                Op::Load { pointer, .. } => uses.place(module, pointer).is_some(),
                _ => uses.places[inst].is_some(),
            };
            return rewrite_where(module, body, concerns, |cursor, inst| uses.read_directly(cursor, inst));
        }
        let mut copies = Copies::default();
        rewrite(module, body, |cursor, inst| {
            // They are all copied before the function's first instruction.
            for global in used.drain(..) {
                let value = self.read(cursor, global)?;
                copies.add(cursor, global, value);
            }
            Ok(copies.redirect(cursor, inst))
        })?;
        copies.check(module, body)
    }

    fn read(&self, cursor: &mut Cursor<'_>, global: Global) -> Result<Value> {
        let ty = cursor.module.globals[global].value_type;
        self.0[global].and_then(|variable| read(cursor, variable, ty)).ok_or_else(|| {
            let name = cursor.module.globals[global].display_name();
            Error::invalid(format!("the built-in variable `{name}` has the wrong type"))
        })
    }
}

/// The usual case: each use is a load of a whole variable, or of one lane at a constant offset.
struct Uses<'a> {
    variables: &'a Variables,
    places: SideTable<Inst, Option<Place>>,
}

impl Uses<'_> {
    #[inline]
    fn place(&self, module: &Module, value: Value) -> Option<Place> {
        match module.as_global(value) {
            Some(global) => self.variables.0[global].map(|_| Place { global, offset: Some(0) }),
            None => self.places[value.as_inst()?],
        }
    }

    /// Notes an instruction that uses `place`, and gives whether the use is of the usual kind.
    fn follow(&mut self, module: &Module, body: &Body, inst: Inst, place: Place) -> bool {
        let offset = match body.insts[inst].op {
            Op::Load { .. } => return lane_at(module, place, body.insts[inst].ty).is_some(),
            Op::Cast { op: CastOp::AddrSpace | CastOp::Bitcast, .. } => place.offset,
            Op::Gep { source, indices, .. } => {
                let within = Offset::constant(module, source, &body.pools.values[indices]);
                place.offset.zip(within).map(|(base, within)| base.wrapping_add(within))
            }
            _ => return false,
        };
        self.places[inst] = Some(Place { offset, ..place });
        offset.is_some()
    }

    /// Addresses are dropped as they come. Their uses, which follow, still name them.
    fn read_directly(&self, cursor: &mut Cursor<'_>, inst: Inst) -> Result<Rewrite> {
        if self.places[inst].is_some() {
            return Ok(Rewrite::Remove);
        }
        let Op::Load { pointer, .. } = cursor.inst(inst).op else { return Ok(Rewrite::Keep) };
        let Some(place) = self.place(cursor.module, pointer) else { return Ok(Rewrite::Keep) };
        let first_new = cursor.body.insts.next_key();
        let whole = self.variables.read(cursor, place.global)?;
        let lane = lane_at(cursor.module, place, cursor.inst(inst).ty).flatten();
        let value = lane.map_or(whole, |lane| cursor.member(whole, lane));
        Ok(cursor.in_place(inst, first_new, Rewrite::Replace(value)))
    }
}

/// The lane that a load of `ty` reads, or `Some(None)` if it reads the whole variable.
fn lane_at(module: &Module, place: Place, ty: Type) -> Option<Option<u32>> {
    let (types, whole, offset) = (&module.types, module.globals[place.global].value_type, place.offset?);
    if offset == 0 && ty == whole {
        return Some(None);
    }
    let lane = offset.checked_div(types.size(ty)).filter(|&lane| lane < types.member_count(whole).min(4))?;
    (types.member(whole, lane) == Some(ty) && types.offset(whole, lane) == offset).then_some(Some(lane as u32))
}

/// The general case: each variable is copied to private memory, and the addresses within it move there too.
#[derive(Default)]
struct Copies {
    slots: Vec<(Global, Value)>,
    moved: SideTable<Inst, bool>,
}

impl Copies {
    fn is_moved(&self, value: Value) -> bool {
        value.as_inst().is_some_and(|inst| self.moved[inst])
    }

    fn add(&mut self, cursor: &mut Cursor<'_>, global: Global, value: Value) {
        let ty = cursor.type_of(value);
        let access = Access::aligned(cursor.module.types.align(ty));
        let slot = cursor.temporary(ty, access.align);
        cursor.store(slot, value, access);
        self.slots.push((global, slot));
        if let Some(inst) = slot.as_inst() {
            self.moved[inst] = true;
        }
    }

    fn redirect(&mut self, cursor: &mut Cursor<'_>, inst: Inst) -> Rewrite {
        let (mut op, mut uses_copy) = (cursor.inst(inst).op, false);
        op.map_operands(&mut cursor.body.pools, |operand| {
            let global = cursor.module.as_global(operand);
            let operand = self.slots.iter().find(|slot| Some(slot.0) == global).map_or(operand, |slot| slot.1);
            uses_copy |= self.is_moved(operand);
            operand
        });
        cursor.set_op(inst, op);
        if uses_copy {
            match op {
                Op::Cast { op: CastOp::AddrSpace | CastOp::Bitcast, value, .. }
                    if cursor.module.types.space(cursor.inst(inst).ty) != Some(AddressSpace::GENERIC) =>
                {
                    return Rewrite::Replace(value);
                }
                Op::Gep { .. } | Op::Select { .. } | Op::Phi(_)
                    if cursor.module.types.is_pointer(cursor.inst(inst).ty) =>
                {
                    cursor.body.insts[inst].ty = Type::PTR;
                    self.moved[inst] = true;
                }
                _ => {}
            }
        }
        Rewrite::Keep
    }

    /// A moved address must not meet one that stayed, nor leave the function.
    fn check(&self, module: &Module, body: &Body) -> Result<()> {
        for inst in body.all_insts() {
            let op = body.insts[inst].op;
            let (mut any_moved, mut all_moved) = (false, true);
            op.for_each_operand(&body.pools, |operand| {
                any_moved |= self.is_moved(operand);
                all_moved &= self.is_moved(operand) || module.types.space(body.type_of(module, operand)).is_none();
            });
            let is_sound = match op {
                Op::Load { .. } | Op::Cast { .. } => true,
                Op::Store { pointer, value, .. } => {
                    self.slots.iter().any(|it| it.1 == pointer) && !self.is_moved(value)
                }
                Op::Gep { .. } | Op::Select { .. } | Op::Phi(_) => all_moved && self.moved[inst],
                Op::ICmp { .. } => all_moved,
                Op::Call { callee, .. } => {
                    module.as_global(callee).is_some_and(|it| module.globals[it].name.starts_with(b"llvm.mem"))
                }
                _ => false,
            };
            if any_moved && !is_sound {
                let error = Error::unsupported("the address of a built-in variable can only be read through");
                return Err(error.at_inst(body.insts[inst].origin));
            }
        }
        Ok(())
    }
}

//! Finds the results that depend on whether two buffer arguments are one buffer, which a shader cannot see.
//!
//! They come from comparing or subtracting two addresses, as pointers or as integers. Such integers are followed within
//! a function. Where those of two buffers go further, any later result may depend on it. An integer that is loaded from
//! where pointers were stored may be an address too, and the launch tells by its region's number.

use rustc_hash::{FxHashMap, FxHashSet};

use super::abi_types::AbiTypes;
use super::analysis::Analysis;
use super::regions::Place;
use super::sites::SiteKind;
use super::targets::{Region, Targets};
use super::{foreign, versions};
use crate::error::Result;
use crate::ir::{
    AddressSpace, Attribute, BinaryOp, Body, CastOp, Context, Global, Growth, Inst, Instruction, Module, Op, SideTable,
    Type, Value,
};
use crate::program::Program;
use crate::shader::calls::Calls;
use crate::shader::interface::{Argument, Interface};

/// A mask or a cast to no more than so many bits leaves nothing of a region's number.
const OFFSET_BITS: u32 = 16;
/// How many pointers are looked through, to tell that two come from one.
const MOST_STEPS: usize = 32;

pub type Dependences = FxHashMap<(Global, Inst), Dependence>;

#[derive(Clone)]
pub enum Dependence {
    /// Any result will do if the buffers are two, so it may be computed as if they were one.
    Harmless,
    /// It matters if the operands turn out to be in different ones of these buffers.
    Between([Side; 2]),
    /// It makes an integer of an address, and what becomes of that is not known.
    Unknown,
}

#[derive(Clone)]
pub struct Side {
    pub buffers: Vec<Region>,
    pub is_negated: bool,
}

/// Needs: a function that inspects the address of an argument belongs to one kernel.
pub fn find(
    program: &mut Program<'_>,
    calls: &Calls,
    interface: &Interface,
    analysis: &Analysis,
    abi_types: &mut AbiTypes,
) -> Result<Dependences> {
    let stored = Stored::new(program, calls, analysis, abi_types)?;
    let mut by_kernel = vec![Vec::new(); calls.kernels.len()];
    for &function in &calls.order {
        if let Some(kernel) = calls.owner(function) {
            by_kernel[kernel].push(function);
        }
    }
    let mut found = Dependences::default();
    for (number, functions) in by_kernel.into_iter().enumerate() {
        let inspects_buffer = |&function: &Global| {
            let mut pointers = analysis.of(function).inspected.iter();
            stored.buffers.has_buffers() || pointers.any(|&pointer| analysis.targets(function, pointer).has_buffers())
        };
        if !functions.iter().any(inspects_buffer) {
            continue;
        }
        let mut search = Search::new(&program.module, analysis, &stored, interface, number, &functions);
        for function in functions.into_iter().filter(inspects_buffer) {
            let (module, body) = program.body_mut(function)?;
            search.function(module, body, &mut found).map_err(|error| error.in_global(function))?;
        }
        let lost = Targets::union_of(search.with_partner(&search.lost, &search.lost), &analysis.objects);
        let casts = search.casts.into_iter().filter(|(_, targets)| targets.meets(&lost));
        found.extend(casts.map(|(cast, _)| (cast, Dependence::Unknown)));
    }
    Ok(found)
}

/// The buffers whose addresses are stored as pointers, and the places where a load of an integer may find them.
#[derive(Default)]
struct Stored {
    buffers: Targets,
    places: FxHashSet<Place>,
}

impl Stored {
    fn new(program: &mut Program<'_>, calls: &Calls, analysis: &Analysis, abi_types: &mut AbiTypes) -> Result<Self> {
        let mut this = Self::default();
        // In 32 bits, most numbers look like an address.
        if program.module.types.layout().pointer_bits(AddressSpace::GLOBAL) < 64 {
            return Ok(this);
        }
        for &function in &calls.order {
            let body = program.body(function)?;
            for site in &analysis.of(function).sites {
                if let Op::Store { value, .. } = body.insts[site.inst].op {
                    this.buffers.add_buffers(analysis.targets(function, value));
                }
            }
        }
        if this.buffers.has_buffers() {
            this.places = foreign::places_with_pointers(program, calls, analysis, abi_types)?;
        }
        Ok(this)
    }
}

/// A pointer into a buffer, or an integer that is near one or near its negation.
#[derive(Clone, Copy)]
struct Address {
    buffers: Targets,
    /// The pointer that it comes from, if that is one.
    pointer: Option<Value>,
    is_negated: bool,
}

/// The search through one kernel.
struct Search<'a> {
    analysis: &'a Analysis,
    stored: &'a Stored,
    kernel: usize,
    /// The buffers that are `restrict` or `constant`.
    unique: Targets,
    written: Targets,
    /// The buffers whose addresses, as integers, go where they are not followed.
    lost: Targets,
    casts: Vec<((Global, Inst), Targets)>,
}

impl<'a> Search<'a> {
    fn new(
        module: &Module,
        analysis: &'a Analysis,
        stored: &'a Stored,
        interface: &Interface,
        number: usize,
        functions: &[Global],
    ) -> Self {
        let kernel = &interface.kernels[number];
        let mut written = Targets::default();
        for &function in functions {
            let writes =
                analysis.of(function).sites.iter().filter(|it| matches!(it.kind, SiteKind::Write | SiteKind::Typed));
            writes.for_each(|site| written.add_buffers(analysis.targets(function, site.pointer)));
        }
        let params =
            module.types.signature(module.globals[kernel.function].value_type).map_or(&[][..], |(_, params)| params);
        let positions = (0..params.len()).filter(|&at| matches!(kernel.arguments[at], Argument::Buffer { .. }));
        let is_unique = |at: usize| {
            module.attributes_of(kernel.function).param(at).has(Attribute::NoAlias)
                || module.types.space(params[at]) == Some(AddressSpace::CONSTANT)
        };
        let unique =
            positions.zip(0..=u8::MAX).filter(|&(at, _)| is_unique(at)).map(|(_, number)| Region::Buffer(number));
        let unique = Targets::union_of(unique, &analysis.objects);
        Self { analysis, stored, kernel: number, unique, written, lost: Targets::default(), casts: Vec::new() }
    }

    /// Those of `own` that may be one buffer with another among `others`. `restrict` rules that out only for memory
    /// that is written.
    fn with_partner(&self, own: &Targets, others: &Targets) -> Vec<Region> {
        let may_be_one = |one: Region, other: Region| {
            let has_either = |set: &Targets| set.has(one) || set.has(other);
            one != other && !(has_either(&self.unique) && has_either(&self.written))
        };
        let objects = &self.analysis.objects;
        own.regions(objects).filter(|&one| others.regions(objects).any(|other| may_be_one(one, other))).collect()
    }

    fn function(&mut self, module: &mut Context, body: &Body, found: &mut Dependences) -> Result<()> {
        let mut integers = FxHashMap::<Value, Address>::default();
        let mut other_uses: Option<SideTable<Inst, bool>> = None;
        for inst in body.all_insts() {
            let followed = self.follow(module, body, inst, &mut integers);
            let Some([lhs, rhs]) = followed.or_else(|| self.reread(module, body, inst, &integers)) else { continue };
            if lhs.pointer.zip(rhs.pointer).is_some_and(|(lhs, rhs)| have_one_base(body, lhs, rhs)) {
                continue;
            }
            let [left, right] = [lhs, rhs].map(|side| side.buffers.regions(&self.analysis.objects).count());
            module.budget().spend_steps(Growth::Accesses, left * right)?;
            let side = |own: Address, other: Address| Side {
                buffers: self.with_partner(&own.buffers, &other.buffers),
                is_negated: own.is_negated,
            };
            let sides = [side(lhs, rhs), side(rhs, lhs)];
            if !sides[0].buffers.is_empty() {
                let matters =
                    followed.is_none() || other_uses.get_or_insert_with(|| versions::other_uses(module, body))[inst];
                found.insert(
                    (body.function, inst),
                    if matters { Dependence::Between(sides) } else { Dependence::Harmless },
                );
            }
        }
        // What comes back around a loop was not yet known to its phi.
        for &phi in body.layout.iter().flat_map(|&block| body.phis(block)) {
            let known = integers.get(&phi.into()).map_or_else(Targets::default, |address| address.buffers);
            body.insts[phi].op.for_each_operand(&body.pools, |operand| {
                let Some(address) = integers.get(&operand) else { return };
                if address.is_negated || address.buffers.regions(&self.analysis.objects).any(|it| !known.has(it)) {
                    self.lost.add_buffers(&address.buffers);
                }
            });
        }
        Ok(())
    }

    fn pointer(&self, body: &Body, pointer: Value) -> Option<Address> {
        let mut buffers = Targets::default();
        buffers.add_buffers(self.analysis.targets(body.function, pointer));
        buffers.has_buffers().then_some(Address { buffers, pointer: Some(pointer), is_negated: false })
    }

    /// The two addresses that `inst` brings together, if the integers that it takes from memory are stored pointers.
    fn reread(
        &self,
        module: &Module,
        body: &Body,
        inst: Inst,
        integers: &FxHashMap<Value, Address>,
    ) -> Option<[Address; 2]> {
        let (Op::ICmp { lhs, rhs, .. } | Op::Binary { op: BinaryOp::Sub | BinaryOp::Xor, lhs, rhs, .. }) =
            body.insts[inst].op
        else {
            return None;
        };
        if body.type_of(module, lhs) != Type::I64 {
            return None;
        }
        let loaded = |value| {
            let Op::Load { pointer, .. } = foreign::origin(body, value)? else { return None };
            let mut regions = self.analysis.targets(body.function, pointer).regions(&self.analysis.objects);
            let has_pointers =
                regions.any(|region| self.stored.places.contains(&Place::new(region, Some(self.kernel))));
            has_pointers.then_some(Address { buffers: self.stored.buffers, pointer: None, is_negated: false })
        };
        let address = |value| integers.get(&value).copied().or_else(|| loaded(value));
        Some([address(lhs)?, address(rhs)?])
    }

    /// Notes whether `inst` gives an address. If it brings two together, gives those.
    fn follow(
        &mut self,
        module: &Module,
        body: &Body,
        inst: Inst,
        integers: &mut FxHashMap<Value, Address>,
    ) -> Option<[Address; 2]> {
        use BinaryOp::{Add, And, Or, Sub, Xor};
        let Instruction { op, ty, .. } = body.insts[inst];
        let of = |value: Value| integers.get(&value).copied();
        let negated = |address: Address| Address { is_negated: !address.is_negated, ..address };
        let bits = |ty| module.types.bits(ty);
        // The number of a region is in the high word of 64 bits.
        let is_cut = |value| bits(ty) <= u64::from(OFFSET_BITS).max(bits(body.type_of(module, value)) / 2);
        let is_all_ones =
            |value: Value| value.as_const().and_then(|it| module.constants.as_signed(&module.types, it)) == Some(-1);
        let result = match op {
            Op::ICmp { lhs, rhs, .. } if module.types.is_pointer(body.type_of(module, lhs)) => {
                return Some([self.pointer(body, lhs)?, self.pointer(body, rhs)?]);
            }
            Op::ICmp { lhs, rhs, .. } => return Some([of(lhs)?, of(rhs)?]),
            Op::Cast { op: CastOp::PtrToInt | CastOp::Trunc, value, .. } if is_cut(value) => return None,
            Op::Cast { op: CastOp::PtrToInt, value, .. } => {
                let address = self.pointer(body, value)?;
                self.casts.push(((body.function, inst), address.buffers));
                if bits(ty) != bits(body.type_of(module, value)) {
                    self.lost.add_buffers(&address.buffers);
                    return None;
                }
                address
            }
            Op::Cast { op: CastOp::IntToPtr, .. } => return None,
            Op::Freeze(value) => of(value)?,
            Op::Binary { op: And, rhs, .. } if module.as_bits(rhs).is_some_and(|mask| mask >> OFFSET_BITS == 0) => {
                return None;
            }
            Op::Binary { op: op @ (Add | Sub | And | Or | Xor), lhs, rhs, .. } => match (of(lhs), of(rhs)) {
                (Some(mut both), Some(other)) if matches!(op, And | Or) => {
                    both.buffers.add_buffers(&other.buffers);
                    Address { pointer: None, ..both }
                }
                (Some(lhs), Some(rhs)) => return Some([lhs, rhs]),
                (Some(address), None) if op == Xor && is_all_ones(rhs) => negated(address),
                (None, Some(address)) if op == Sub => negated(address),
                (lhs, rhs) => lhs.or(rhs)?,
            },
            _ => {
                let is_choice = matches!(op, Op::Phi(_) | Op::Select { .. });
                let mut buffers = Targets::default();
                op.for_each_operand(&body.pools, |operand| match of(operand) {
                    Some(address) if is_choice && !address.is_negated => buffers.add_buffers(&address.buffers),
                    Some(address) => self.lost.add_buffers(&address.buffers),
                    None => {}
                });
                buffers.has_buffers().then_some(Address { buffers, pointer: None, is_negated: false })?
            }
        };
        integers.insert(inst.into(), result);
        None
    }
}

/// Whether both pointers are stepped from one, as far as a short look can tell.
fn have_one_base(body: &Body, one: Value, other: Value) -> bool {
    let earlier = |&pointer: &Value| sources(body, pointer).first().copied();
    let mut bases = std::iter::successors(Some(one), earlier).take(MOST_STEPS);
    bases.any(|base| comes_from(body, one, base) && comes_from(body, other, base))
}

fn comes_from(body: &Body, pointer: Value, base: Value) -> bool {
    let mut seen = vec![base];
    let mut pending = vec![pointer];
    while let Some(pointer) = pending.pop() {
        if seen.contains(&pointer) {
            continue;
        }
        seen.push(pointer);
        let sources = sources(body, pointer);
        if sources.is_empty() || seen.len() > MOST_STEPS {
            return false;
        }
        pending.extend(sources);
    }
    true
}

/// The pointers that `pointer` is stepped from, or chosen among. A step from itself adds nothing.
fn sources(body: &Body, pointer: Value) -> Vec<Value> {
    match body.op_of(pointer) {
        Some(Op::Gep { base, .. } | Op::Cast { op: CastOp::AddrSpace | CastOp::Bitcast, value: base, .. }) => {
            vec![base]
        }
        Some(Op::Select { then, otherwise, .. }) => vec![then, otherwise],
        Some(Op::Phi(incoming)) if incoming.len() <= MOST_STEPS => {
            let mut values: Vec<Value> = body.pools.edges[incoming].iter().map(|edge| edge.value).collect();
            let is_step = |value: &Value| matches!(body.op_of(*value), Some(Op::Gep { base, .. }) if base == pointer);
            values.retain(|value| !is_step(value));
            values
        }
        _ => Vec::new(),
    }
}

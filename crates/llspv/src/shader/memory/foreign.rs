//! Finds the pointers that a host or an earlier launch may have written. Under logical pointers they mean nothing.
//!
//! A pointer is foreign, and refused, if it is made of a kernel's values, or is loaded from an argument's bytes or a
//! copy of them where the kernel has stored no pointer. An address that itself came from memory may seem to point
//! anywhere, so a load through it counts only if each of its places is of that kind. Any other that may come from
//! outside is suspect, and is checked where it is followed.
//!
//! That check cannot tell two launches of one kernel apart. But a work-item that takes nothing from the others can only
//! find pointers that it has stored itself, so any that it finds before it has stored one is stale.

use rustc_hash::{FxHashMap, FxHashSet};

use super::abi_types::AbiTypes;
use super::analysis::Analysis;
use super::regions::Place;
use super::sites::{Site, SiteKind};
use super::targets::{Doubts, Region};
use crate::error::Result;
use crate::ir::analysis::{Effect, effect};
use crate::ir::{Body, CastOp, Global, Inst, Module, Op, SideTable, Type, Value};
use crate::program::Program;
use crate::shader::calls::Calls;
use crate::shader::interface::Data;

/// How many casts and sums are looked through, between a pointer and an integer.
const MOST_STEPS: usize = 8;

pub fn mark(program: &mut Program<'_>, calls: &Calls, analysis: &mut Analysis, abi_types: &mut AbiTypes) -> Result<()> {
    if !analysis.recovers_pointers {
        return Ok(());
    }
    let facts = Facts::gather(program, calls, analysis, abi_types)?;
    let keeps_arguments = analysis.escaped().has_arguments();
    let doubts = facts.judge(calls, keeps_arguments);
    analysis.distrust(&doubts);
    Ok(())
}

/// The places that a pointer is stored in, and all that they are copied to.
pub fn places_with_pointers(
    program: &mut Program<'_>,
    calls: &Calls,
    analysis: &Analysis,
    abi_types: &mut AbiTypes,
) -> Result<FxHashSet<Place>> {
    let facts = Facts::gather(program, calls, analysis, abi_types)?;
    Ok(facts.with_copies(facts.with_pointers.iter().copied()))
}

/// By kernel: whether it follows a suspect pointer, and its work-items have no way to hand one to each other.
pub fn solitary_kernels(program: &Program<'_>, calls: &Calls, analysis: &Analysis, data: &Data) -> Result<Vec<bool>> {
    let module = &program.module;
    let objects = &analysis.objects;
    let mut follows = SideTable::<Global, bool>::default();
    let mut communicates = SideTable::<Global, bool>::default();
    if !analysis.recovers_pointers || module.types.store_size(Type::PTR) < 8 {
        return Ok(vec![false; calls.kernels.len()]);
    }
    let is_shared = |region| match region {
        Region::Merged(object) => objects.all[object].variable.is_some(),
        Region::Data(bank) => !data.banks[usize::from(bank)].is_for_printf,
        _ => true,
    };
    for &function in &calls.order {
        let body = program.body(function)?;
        communicates[function] = body.all_insts().any(|inst| match body.insts[inst].op {
            Op::Spirv { .. } => effect(body.insts[inst].op) == Effect::Convergent,
            op => matches!(op, Op::Fence { .. }),
        });
        for site in &analysis.of(function).sites {
            let targets = analysis.targets(function, site.pointer);
            follows[function] |= targets.doubts.contains(Doubts::SUSPECT);
            communicates[function] |=
                (site.is_typed() || site.access.volatile) && targets.regions(objects).any(is_shared);
        }
    }
    calls.spread_to_callers(&mut follows);
    calls.spread_to_callers(&mut communicates);
    Ok(calls.kernels.iter().map(|&kernel| follows[kernel] && !communicates[kernel]).collect())
}

#[derive(Clone, Copy)]
struct Scope<'a> {
    analysis: &'a Analysis,
    body: &'a Body,
    kernel: Option<usize>,
}

impl Scope<'_> {
    fn places(self, pointer: Value) -> Vec<Place> {
        let regions = self.analysis.targets(self.body.function, pointer).regions(&self.analysis.objects);
        regions.map(|region| Place::new(region, self.kernel)).collect()
    }
}

/// A pointer that comes from memory.
struct Recovered {
    function: Global,
    inst: Inst,
    places: Vec<Place>,
    /// Whether the address of those places itself came from memory.
    is_vague: bool,
}

#[derive(Default)]
struct Facts {
    recovered: Vec<Recovered>,
    /// What is known of other pointers without a look at memory.
    doubts: Vec<(Global, Inst, Doubts)>,
    /// The places that each store of a loaded value writes, and for each place the stores whose value comes from it.
    copies: Vec<Vec<Place>>,
    copies_from: FxHashMap<Place, Vec<usize>>,
    with_pointers: Vec<Place>,
    /// The places that get a computed integer as wide as a pointer, and whether the host gives any such.
    with_integers: Vec<Place>,
    has_host_integers: bool,
    /// The kernels that leave the address of an argument in a program-scope variable, and the banks that have one.
    keepers: FxHashSet<usize>,
    kept_in: FxHashSet<u8>,
}

impl Facts {
    fn gather(program: &mut Program<'_>, calls: &Calls, analysis: &Analysis, abi_types: &mut AbiTypes) -> Result<Self> {
        let mut facts = Self::default();
        for &function in &calls.order {
            let (module, body) = program.body_mut(function)?;
            let context = Scope { analysis, body, kernel: calls.owner(function) };
            for site in &analysis.of(function).sites {
                let holds_pointers = abi_types.holds_pointers(module.types_mut(), site.ty);
                facts.note_site(module, context, site, holds_pointers);
            }
            let is_kernel = calls.entry_point(function).is_some();
            body.all_insts().for_each(|inst| facts.note_cast(module, context, inst, is_kernel));
            facts.has_host_integers |=
                is_kernel && body.params.iter().any(|&it| could_be_address(module, body.insts[it].ty));
        }
        Ok(facts)
    }

    fn note_site(&mut self, module: &Module, cx: Scope<'_>, site: &Site, holds_pointers: bool) {
        let stored = match cx.body.insts[site.inst].op {
            Op::Store { value, .. } | Op::AtomicRmw { value, .. } | Op::CmpXchg { desired: value, .. } => value,
            _ if site.kind != SiteKind::Read => return,
            _ if holds_pointers => return self.note_recovered(cx, site.inst, site.pointer),
            _ => {
                let is_wide = could_be_address(module, site.ty);
                self.has_host_integers |=
                    is_wide && cx.analysis.targets(cx.body.function, site.pointer).has_arguments();
                return;
            }
        };
        let places = cx.places(site.pointer);
        match origin(cx.body, stored) {
            Some(Op::Load { pointer, .. }) => {
                for source in cx.places(pointer) {
                    self.copies_from.entry(source).or_default().push(self.copies.len());
                }
                self.copies.push(places);
            }
            Some(Op::Cast { op: CastOp::PtrToInt, value, .. }) => self.note_stored(cx, value, places),
            _ if holds_pointers => self.note_stored(cx, stored, places),
            _ if stored.as_inst().is_some() && could_be_address(module, site.ty) => self.with_integers.extend(places),
            _ => {}
        }
    }

    fn note_stored(&mut self, cx: Scope<'_>, pointer: Value, places: Vec<Place>) {
        let keeper = cx.kernel.filter(|_| cx.analysis.targets(cx.body.function, pointer).has_arguments());
        for place in &places {
            if let (Region::Data(number), Some(kernel)) = (place.region, keeper) {
                self.keepers.insert(kernel);
                self.kept_in.insert(number);
            }
        }
        self.with_pointers.extend(places);
    }

    fn note_cast(&mut self, module: &Module, cx: Scope<'_>, inst: Inst, is_kernel: bool) {
        let Op::Cast { op: CastOp::IntToPtr, value, .. } = cx.body.insts[inst].op else { return };
        let doubts = match origin(cx.body, value) {
            Some(Op::Cast { op: CastOp::PtrToInt, .. }) => return,
            Some(Op::Load { pointer, .. }) => {
                self.note_recovered(cx, inst, pointer);
                Doubts::SUSPECT
            }
            _ if module.as_bits(value).is_some() => return,
            _ if is_kernel && is_from_values(cx.body, value, MOST_STEPS) => Doubts::FOREIGN,
            _ => Doubts::SUSPECT,
        };
        self.doubts.push((cx.body.function, inst, doubts));
    }

    fn note_recovered(&mut self, cx: Scope<'_>, inst: Inst, address: Value) {
        let function = cx.body.function;
        let is_vague = cx.analysis.targets(function, address).doubts.contains(Doubts::RECOVERED);
        self.recovered.push(Recovered { function, inst, places: cx.places(address), is_vague });
    }

    /// `keeps_arguments` says that the address of some argument goes to memory, where it may outlast its launch.
    fn judge(mut self, calls: &Calls, keeps_arguments: bool) -> Vec<(Global, Inst, Doubts)> {
        let is_argument = |place: &Place| matches!(place.region, Region::Values | Region::Buffer(_));
        let is_data = |place: &Place| matches!(place.region, Region::Data(_));
        let is_exposed = |place: &Place| is_argument(place) || (is_data(place) && keeps_arguments);
        let sources = || self.copies_from.keys().copied();
        let from_host = self.with_copies(sources().filter(is_argument));
        let with_pointers = self.with_copies(sources().filter(is_data).chain(self.with_pointers.iter().copied()));
        let with_host_integers = self.with_integers.iter().copied().filter(|_| self.has_host_integers);
        let exposed = self.with_copies(sources().filter(is_exposed).chain(with_host_integers));
        for Recovered { function, inst, places, is_vague } in &self.recovered {
            let is_stale =
                !self.keepers.is_empty() && calls.owner(*function).is_none_or(|own| !self.keepers.contains(&own));
            let is_foreign = |place: &Place| match place.region {
                Region::Data(number) => is_stale && self.kept_in.contains(&number),
                _ => (is_argument(place) || from_host.contains(place)) && !with_pointers.contains(place),
            };
            let count = places.iter().filter(|place| is_foreign(place)).count();
            if count > 0 && (count == places.len() || !is_vague) {
                self.doubts.push((*function, *inst, Doubts::FOREIGN));
            } else if places.iter().any(|place| is_exposed(place) || exposed.contains(place)) {
                self.doubts.push((*function, *inst, Doubts::SUSPECT));
            }
        }
        self.doubts
    }

    /// These places, and all that they are copied to.
    fn with_copies(&self, places: impl Iterator<Item = Place>) -> FxHashSet<Place> {
        let mut pending: Vec<Place> = places.collect();
        let mut reached = FxHashSet::default();
        let mut is_followed = vec![false; self.copies.len()];
        while let Some(place) = pending.pop() {
            if !reached.insert(place) {
                continue;
            }
            for &copy in self.copies_from.get(&place).into_iter().flatten() {
                if !std::mem::replace(&mut is_followed[copy], true) {
                    pending.extend(&self.copies[copy]);
                }
            }
        }
        reached
    }
}

/// Whether a value of type `ty` has integers enough for an address.
fn could_be_address(module: &Module, ty: Type) -> bool {
    let types = &module.types;
    (types.is_aggregate(ty) || types.int_bits(ty).is_some()) && types.store_size(ty) >= types.store_size(Type::PTR)
}

/// Whether an integer of a kernel's is computed from its parameters, its ids and constants alone.
fn is_from_values(body: &Body, value: Value, steps: usize) -> bool {
    let is_part = |part| steps > 0 && is_from_values(body, part, steps - 1);
    match body.op_of(value) {
        None | Some(Op::Param(_) | Op::BuiltIn(_)) => true,
        Some(Op::Cast { op: CastOp::PtrToInt, .. }) => false,
        Some(Op::Cast { value, .. } | Op::ExtractElement { vector: value, .. }) => is_part(value),
        Some(Op::Binary { lhs, rhs, .. }) => is_part(lhs) && is_part(rhs),
        Some(_) => false,
    }
}

/// The operation that an integer comes from, as far as a short look can tell.
pub fn origin(body: &Body, mut value: Value) -> Option<Op> {
    for _ in 0..MOST_STEPS {
        value = match body.op_of(value)? {
            op @ Op::Cast { op: CastOp::PtrToInt | CastOp::IntToPtr, .. } => return Some(op),
            Op::Cast { value, .. } | Op::ExtractValue { aggregate: value, .. } => value,
            Op::ExtractElement { vector, .. } => vector,
            Op::Binary { lhs, rhs, .. } if rhs.as_const().is_some() => lhs,
            Op::Binary { lhs, rhs, .. } => {
                let is_address = |op: &Op| matches!(op, Op::Cast { op: CastOp::PtrToInt, .. });
                return [lhs, rhs].into_iter().filter_map(|operand| body.op_of(operand)).find(is_address);
            }
            op => return Some(op),
        };
    }
    None
}

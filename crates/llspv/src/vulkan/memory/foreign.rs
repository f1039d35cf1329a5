//! Finds the pointers that a host or an earlier launch may have written. Under logical pointers they mean nothing.
//!
//! Such a pointer is loaded from an argument's bytes, or from a copy of them, where the kernel has stored no pointer.
//! An address that itself came from memory may seem to point anywhere, so a load through it counts only if each of its
//! places is of that kind. Otherwise no pointer could lead to another, as they do in any unoptimized code.

use rustc_hash::{FxHashMap, FxHashSet};

use super::analysis::Analysis;
use super::carriers::Carriers;
use super::regions::Place;
use super::sites::SiteKind;
use super::targets::{Doubts, Region};
use crate::error::Result;
use crate::ir::{Body, CastOp, Global, Inst, Op, Value};
use crate::program::Program;
use crate::vulkan::calls::Calls;

/// How many casts and sums are looked through, between a pointer and an integer.
const MOST_STEPS: usize = 8;

pub fn mark(program: &mut Program<'_>, calls: &Calls, analysis: &mut Analysis, carriers: &mut Carriers) -> Result<()> {
    let mut facts = Facts::default();
    let mut foreign: Vec<(Global, Inst)> = Vec::new();
    // Each pointer that comes from memory, and where from.
    let mut recovered = Vec::new();
    for &function in &calls.order {
        let ((module, body), kernel) = (program.body_mut(function)?, calls.owner(function));
        let places = |pointer| -> Vec<Place> {
            analysis
                .targets(function, pointer)
                .regions(&analysis.objects)
                .map(|region| Place::new(region, kernel))
                .collect()
        };
        for site in &analysis.of(function).sites {
            let holds_pointers = carriers.holds_pointers(&mut module.types, site.ty);
            let stored = match body.insts[site.inst].op {
                Op::Store { value, .. } | Op::AtomicRmw { value, .. } | Op::CmpXchg { desired: value, .. } => value,
                _ if holds_pointers && site.kind == SiteKind::Read => {
                    recovered.push((function, site.inst, site.pointer, places(site.pointer)));
                    continue;
                }
                _ => continue,
            };
            let address = match origin(body, stored) {
                Some(Op::Load { pointer, .. }) => {
                    let targets = places(site.pointer);
                    places(pointer)
                        .into_iter()
                        .for_each(|source| facts.copies.entry(source).or_default().extend(&targets));
                    continue;
                }
                Some(Op::Cast { op: CastOp::PtrToInt, value, .. }) => value,
                _ if holds_pointers => stored,
                _ => continue,
            };
            facts.store(places(site.pointer), kernel.filter(|_| analysis.targets(function, address).has_arguments()));
        }
        for inst in body.all_insts() {
            let Op::Cast { op: CastOp::IntToPtr, value, .. } = body.insts[inst].op else { continue };
            match origin(body, value) {
                Some(Op::Load { pointer, .. }) => recovered.push((function, inst, pointer, places(pointer))),
                Some(Op::Param(_)) if calls.depth(function) == 0 => foreign.push((function, inst)),
                _ => {}
            }
        }
    }
    let is_from_host = |place: &Place| matches!(place.region, Region::Values | Region::Buffer(_));
    let from_host = facts.with_copies(facts.copies.keys().copied().filter(is_from_host).collect());
    let is_data = |place: &Place| matches!(place.region, Region::Data(_));
    let initialized = facts.copies.keys().copied().filter(is_data);
    let with_pointers = facts.with_copies(initialized.chain(facts.with_pointers.iter().copied()).collect());
    for (function, inst, address, places) in recovered {
        let is_stale =
            !facts.keepers.is_empty() && calls.owner(function).is_none_or(|own| !facts.keepers.contains(&own));
        let is_foreign = |place: &Place| match place.region {
            Region::Data(number) => is_stale && facts.kept_in.contains(&number),
            _ => (is_from_host(place) || from_host.contains(place)) && !with_pointers.contains(place),
        };
        let is_vague = analysis.targets(function, address).doubts.contains(Doubts::RECOVERED);
        let count = places.iter().filter(|place| is_foreign(place)).count();
        foreign.extend((count > 0 && (count == places.len() || !is_vague)).then_some((function, inst)));
    }
    analysis.distrust(&foreign);
    Ok(())
}

#[derive(Default)]
struct Facts {
    /// Where what is loaded from each place is stored.
    copies: FxHashMap<Place, Vec<Place>>,
    with_pointers: Vec<Place>,
    /// The kernels that leave the address of an argument in a program-scope variable, and the buffers that have one.
    keepers: FxHashSet<usize>,
    kept_in: FxHashSet<u8>,
}

impl Facts {
    /// `kernel` is the one whose argument the stored pointer may point into.
    fn store(&mut self, places: Vec<Place>, kernel: Option<usize>) {
        for place in &places {
            if let (Region::Data(number), Some(kernel)) = (place.region, kernel) {
                self.keepers.insert(kernel);
                self.kept_in.insert(number);
            }
        }
        self.with_pointers.extend(places);
    }

    /// These places, and all that they are copied to.
    fn with_copies(&self, mut pending: Vec<Place>) -> FxHashSet<Place> {
        let mut reached = FxHashSet::default();
        while let Some(place) = pending.pop() {
            if reached.insert(place) {
                pending.extend(self.copies.get(&place).into_iter().flatten());
            }
        }
        reached
    }
}

/// The operation that an integer comes from, as far as a short look can tell.
fn origin(body: &Body, mut value: Value) -> Option<Op> {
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

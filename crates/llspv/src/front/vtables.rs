//! Finds the slots that virtual functions have in C++'s vtables, and the slot that a call reads.
//!
//! A vtable is a row of pointers for each base class. An object holds the address of one place in a row, its *address
//! point*, and a virtual call loads what lies at a constant offset from there. That offset is the slot.

use super::uses;
use crate::ir::{Body, CastOp, Const, ConstKind, Expr, Global, Module, Offset, Op, SideTable, Value};
use crate::program::Program;

/// How the names of vtables start, and of those that serve during construction.
const PREFIXES: [&[u8]; 2] = [b"_ZTV", b"_ZTC"];

/// How many casts and offsets are seen through.
const DEPTH: usize = 8;

#[derive(Default)]
pub struct Slots {
    slots: SideTable<Global, Vec<i64>>,
    /// Whether a function's address may be found anywhere but in its slots.
    is_loose: SideTable<Global, bool>,
}

/// A function in a vtable. Offsets count from the start of the table.
struct Entry {
    function: Global,
    table: Global,
    offset: u64,
    row: std::ops::Range<u64>,
}

impl Slots {
    pub fn find(program: &Program<'_>) -> Self {
        let (module, mut this) = (&program.module, Self::default());
        let (mut entries, mut others) = (Vec::new(), uses::data_operands(program));
        for (global, data) in module.globals.iter() {
            let Some(initializer) = data.data_initializer() else { continue };
            let is_constant = data.variable().is_some_and(|variable| variable.is_constant);
            if is_constant && PREFIXES.iter().any(|prefix| data.name.starts_with(prefix)) {
                read_table(module, global, initializer, &mut entries, &mut others);
            } else {
                others.push(initializer);
            }
        }
        let mut points = SideTable::<Global, Vec<u64>>::default();
        let mut is_seen = SideTable::<Const, bool>::default();
        while let Some(constant) = others.pop() {
            if std::mem::replace(&mut is_seen[constant], true) {
                continue;
            }
            match address(module, constant) {
                Some((global, _)) if module.globals[global].function().is_some() => this.is_loose[global] = true,
                Some((global, offset)) => points[global].push(offset),
                None => module.constants.for_each_part(module.constants.kind(constant), |part| others.push(part)),
            }
        }
        module.globals.keys().for_each(|global| sort_uniquely(&mut points[global]));
        for Entry { function, table, offset, row } in entries {
            let points = &points[table];
            let [first, end] = [row.start, row.end].map(|bound| points.partition_point(|&point| point <= bound));
            match points[first..end.max(first)] {
                // No row starts with its address point, so that of this table is computed at run time.
                _ if points.first() == Some(&0) => this.is_loose[function] = true,
                [] => {}
                [point] => this.slots[function].push(offset.wrapping_sub(point) as i64),
                _ => this.is_loose[function] = true,
            }
        }
        module.globals.keys().for_each(|global| sort_uniquely(&mut this.slots[global]));
        this
    }

    /// `None` if a call may find `function` anywhere.
    pub fn of(&self, function: Global) -> Option<&[i64]> {
        (!self.is_loose[function]).then(|| &self.slots[function][..])
    }
}

fn sort_uniquely<T: Ord + Copy>(numbers: &mut Vec<T>) {
    numbers.sort_unstable();
    numbers.dedup();
}

/// Adds each function of a vtable to `entries`, and all else that it holds to `others`.
fn read_table(module: &Module, table: Global, initializer: Const, entries: &mut Vec<Entry>, others: &mut Vec<Const>) {
    let (types, constants) = (&module.types, &module.constants);
    let members = |aggregate: Const| match constants.kind(aggregate) {
        ConstKind::Aggregate(members) => constants.list(members),
        _ => &[],
    };
    for (index, &row) in (0..).zip(members(initializer)) {
        let (start, ty) = (types.offset(constants.ty(initializer), index), constants.ty(row));
        if members(row).is_empty() {
            others.push(row);
        }
        for (index, &member) in (0..).zip(members(row)) {
            match address(module, member) {
                Some((function, 0)) if module.globals[function].function().is_some() => entries.push(Entry {
                    function,
                    table,
                    offset: start.wrapping_add(types.offset(ty, index)),
                    row: start..start.saturating_add(types.size(ty)),
                }),
                _ => others.push(member),
            }
        }
    }
}

/// The global that a constant points into, and its offset there.
fn address(module: &Module, mut constant: Const) -> Option<(Global, u64)> {
    let mut offset = 0u64;
    for _ in 0..DEPTH {
        constant = match module.constants.kind(constant) {
            ConstKind::Global(global) => return Some((global, offset)),
            ConstKind::Expr(Expr::Cast { op: CastOp::AddrSpace | CastOp::PtrToInt | CastOp::IntToPtr, value }) => value,
            ConstKind::Expr(Expr::Gep { source, base, indices, .. }) => {
                let indices: Vec<Value> = module.constants.list(indices).iter().map(|&index| index.into()).collect();
                let step = Offset::new(module, source, &indices);
                offset = offset.wrapping_add(step.scaled.is_empty().then_some(step.bytes)?);
                base
            }
            _ => return None,
        };
    }
    None
}

/// The slot that `callee` is loaded from, should it come from a vtable at all.
pub fn slot_read(module: &Module, body: &Body, callee: Value) -> Option<i64> {
    let Op::Load { pointer, .. } = body.op_of(uncast(body, callee))? else { return None };
    let (table, slot) = match body.op_of(uncast(body, pointer))? {
        Op::Gep { source, base, indices, .. } => {
            let offset = Offset::new(module, source, &body.pools.values[indices]);
            (base, offset.scaled.is_empty().then_some(offset.bytes)?)
        }
        _ => (pointer, 0),
    };
    // Any arithmetic but the one offset could have moved on from the address point.
    let is_unmoved = |value: Value| matches!(body.op_of(uncast(body, value)), None | Some(Op::Load { .. }));
    let is_address_point = match body.op_of(uncast(body, table)) {
        Some(Op::Select { then, otherwise, .. }) => is_unmoved(then) && is_unmoved(otherwise),
        Some(Op::Phi(edges)) => edges.len() <= DEPTH && body.pools.edges[edges].iter().all(|it| is_unmoved(it.value)),
        _ => is_unmoved(table),
    };
    is_address_point.then_some(slot as i64)
}

fn uncast(body: &Body, mut value: Value) -> Value {
    for _ in 0..DEPTH {
        let Some(Op::Cast { op: CastOp::AddrSpace | CastOp::Bitcast, value: inner, .. }) = body.op_of(value) else {
            break;
        };
        value = inner;
    }
    value
}

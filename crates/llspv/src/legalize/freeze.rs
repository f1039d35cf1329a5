//! `freeze` must give one value, while each use of an `OpUndef` may see another.
//!
//! So whatever a frozen value is computed from is made definite: undefined constants and lanes become zeros, shifts
//! stay in range, and promises that could make poison are dropped. Then the `freeze` itself has nothing to do.
//!
//! Leaves: no `freeze`.

use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::ir::{
    BinaryOp, Body, Const, ConstKind, Cursor, Features, Flags, Inst, Module, Op, Rewrite, SideTable, UNDEFINED_LANE,
    Value, rewrite,
};

pub fn remove(module: &mut Module, body: &mut Body) -> Result<()> {
    let frozen = frozen_instructions(body);
    let mut definite = Definite::default();
    rewrite(module, body, |ir, inst| {
        if !frozen[inst] {
            return Ok(Rewrite::Keep);
        }
        let mut op = ir.inst(inst).op;
        op.map_operands(&mut ir.body.pools, |operand| {
            operand.as_const().map_or(operand, |constant| definite.of(ir.module, constant).into())
        });
        if let Op::Freeze(value) = op {
            return Ok(Rewrite::Replace(value));
        }
        prevent_poison(ir, &mut op);
        ir.set_op(inst, op);
        Ok(Rewrite::Keep)
    })
}

/// Each `freeze`, and the instructions that it is computed from, back to loads and calls.
fn frozen_instructions(body: &Body) -> SideTable<Inst, bool> {
    let mut pending: Vec<Inst> =
        body.all_insts().filter(|&inst| matches!(body.insts[inst].op, Op::Freeze(_))).collect();
    let mut frozen = SideTable::<Inst, bool>::default();
    while let Some(inst) = pending.pop() {
        let op = body.insts[inst].op;
        let reads_memory = matches!(op, Op::Load { .. } | Op::AtomicRmw { .. } | Op::CmpXchg { .. });
        if !reads_memory && !std::mem::replace(&mut frozen[inst], true) && !matches!(op, Op::Call { .. }) {
            op.for_each_operand(&body.pools, |operand| pending.extend(operand.as_inst()));
        }
    }
    frozen
}

fn prevent_poison(ir: &mut Cursor<'_>, op: &mut Op) {
    const HARMLESS: Flags = Flags::FAST.difference(Flags::NO_NANS).difference(Flags::NO_INFS);
    match op {
        Op::Binary { op: BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr, flags, rhs, .. } => {
            (*flags, *rhs) = (Flags::empty(), shift_in_range(ir, *rhs));
        }
        Op::FNeg { flags, .. }
        | Op::Binary { flags, .. }
        | Op::FCmp { flags, .. }
        | Op::Cast { flags, .. }
        | Op::Gep { flags, .. }
        | Op::Math { flags, .. } => *flags &= HARMLESS,
        Op::Shuffle { mask, .. } => {
            let lanes = ir.body.pools.numbers[*mask].iter().map(|&lane| if lane == UNDEFINED_LANE { 0 } else { lane });
            let lanes: Vec<u32> = lanes.collect();
            *mask = ir.body.pools.numbers.add(&lanes);
        }
        _ => {}
    }
}

fn shift_in_range(ir: &mut Cursor<'_>, amount: Value) -> Value {
    let width = super::numbers::width(ir, amount);
    match super::numbers::uniform_bits(ir, amount) {
        Some(bits) if bits < width.into() => amount,
        _ => super::numbers::modulo(ir, amount, width),
    }
}

/// Constants with zeros in place of their undefined parts.
#[derive(Default)]
struct Definite(FxHashMap<Const, Const>);

impl Definite {
    /// Recurses no deeper than types nest.
    fn of(&mut self, module: &mut Module, constant: Const) -> Const {
        let ty = module.constants.ty(constant);
        match module.constants.kind(constant) {
            // Most handles have no zero, and none has bits that could differ.
            ConstKind::Undef | ConstKind::Poison if !module.types.features(ty).contains(Features::HANDLE) => {
                module.constants.zero(&module.types, ty)
            }
            ConstKind::Aggregate(members) => self.0.get(&constant).copied().unwrap_or_else(|| {
                let mut members = module.constants.list(members).to_vec();
                members.iter_mut().for_each(|member| *member = self.of(module, *member));
                let definite = module.constants.aggregate(&module.types, ty, &members);
                self.0.insert(constant, definite);
                definite
            }),
            _ => constant,
        }
    }
}

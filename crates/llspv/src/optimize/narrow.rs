//! Computes 64-bit integers in 32 bits wherever the high word is unused, or follows from the low one.
//!
//! Needs: tidy blocks. Leaves: casts that do nothing, for `simplify` to remove.
//!
//! ```text
//! %wide = zext i32 %id to i64       =>     %r = mul i32 %id, 3
//! %product = mul i64 %wide, 3
//! %r = trunc i64 %product to i32
//! ```

use super::ranges::{Range, Ranges};
use crate::ir::BinaryOp::{AShr, Add, And, LShr, Mul, Or, SDiv, SRem, Shl, Sub, UDiv, URem, Xor};
use crate::ir::{Body, CastOp, Const, Context, Flags, Inst, Instruction, Module, Op, SideTable, Type, Value};

/// Tells whether anything changed.
pub fn narrow(module: &mut Context, body: &mut Body) -> bool {
    if !body.layout.iter().any(|&block| body.block(block).iter().any(|&inst| computes_wide(module, body, inst))) {
        return false;
    }
    let mut involved = Vec::new();
    for &block in &body.layout {
        for &inst in body.block(block) {
            if involves_wide(module, body, inst) {
                involved.push(inst);
            }
        }
    }
    let ranges = Ranges::new(module, body, &involved);
    let plan = Plan::new(module, body, &ranges, &involved);
    let mut narrower = Narrower { module, body, ranges, plan, converted: SideTable::default() };
    if !involved
        .iter()
        .any(|&inst| narrower.plan.narrowed[inst].is_some() && computes_wide(narrower.module, narrower.body, inst))
    {
        return false;
    }
    involved.iter().for_each(|&inst| narrower.retype(inst));
    involved.iter().for_each(|&inst| narrower.convert_operands(inst));
    narrower.place_conversions();
    true
}

/// Whether narrowing `inst` would gain anything. A cast alone would only be put back.
#[inline(always)]
fn computes_wide(module: &Module, body: &Body, inst: Inst) -> bool {
    let Instruction { ref op, ty, .. } = body.insts[inst];
    let is_wide_value = |value: Value| is_wide(module, body.type_of(module, value));
    match *op {
        Op::Binary { .. } | Op::Phi(_) | Op::Select { .. } | Op::Shuffle { .. } => is_wide(module, ty),
        Op::ICmp { lhs, .. } => is_wide_value(lhs),
        Op::ExtractElement { index, .. } | Op::InsertElement { index, .. } => {
            is_wide(module, ty) || index.as_inst().is_some() && is_wide_value(index)
        }
        _ => false,
    }
}

/// Whether the result of `inst`, or an operand of it, is a 64-bit integer or a vector of them.
#[inline(always)]
fn involves_wide(module: &Module, body: &Body, inst: Inst) -> bool {
    let Instruction { ref op, ty, .. } = body.insts[inst];
    let mut involved = is_wide(module, ty);
    // These have operands of their own type, or addresses.
    if !involved && !matches!(op, Op::Binary { .. } | Op::Phi(_) | Op::Load { .. }) {
        op.for_each_operand(&body.pools, |operand| involved |= is_wide(module, body.type_of(module, operand)));
    }
    involved
}

#[inline(always)]
pub fn is_wide(module: &Module, ty: Type) -> bool {
    ty != Type::I32 && module.types.scalar(ty) == Type::I64
}

struct Plan {
    /// The operation that each narrowed instruction becomes. It takes the low words of its operands, and gives the low
    /// word of its result.
    narrowed: SideTable<Inst, Option<Op>>,
}

impl Plan {
    fn new(module: &Module, body: &Body, ranges: &Ranges, involved: &[Inst]) -> Self {
        let mut plan = Self { narrowed: SideTable::default() };
        plan.narrowed.reset(body.insts.len());
        let mut stay_wide = Vec::new();
        for &inst in involved {
            plan.narrowed[inst] = narrow_form(module, body, ranges, inst);
            if plan.narrowed[inst].is_none() {
                stay_wide.push(inst);
            }
        }
        while let Some(inst) = stay_wide.pop() {
            body.insts[inst].op.for_each_operand(&body.pools, |operand| {
                if let Some(used) = operand.as_inst()
                    && plan.narrowed[used].is_some()
                    && is_wide(module, body.insts[used].ty)
                    && ranges.of(module, operand).extension().is_none()
                {
                    plan.narrowed[used] = None;
                    stay_wide.push(used);
                }
            });
        }
        plan
    }
}

fn narrow_form(module: &Module, body: &Body, ranges: &Ranges, inst: Inst) -> Option<Op> {
    let Instruction { op, ty, .. } = body.insts[inst];
    let range = |value: Value| ranges.of(module, value);
    let width = |ty: Type| module.types.int_bits(ty);
    let flags = Flags::empty();
    Some(match op {
        Op::Binary { op: op @ (Add | Sub | Mul | And | Or | Xor), lhs, rhs, .. } => Op::Binary { op, flags, lhs, rhs },
        Op::Binary { op, lhs, rhs, .. } => {
            let left = range(lhs);
            let right = range(rhs);
            let both = left.union(right);
            let shifts_within = right.is_within(Range::new(0, 31));
            let op = match op {
                Shl if shifts_within => op,
                // The low word is zero.
                Shl if right.is_within(Range::new(32, 63)) => {
                    return Some(Op::Binary { op: Xor, flags, lhs, rhs: lhs });
                }
                LShr | AShr if shifts_within && left.is_within(Range::UNSIGNED) => LShr,
                AShr if shifts_within && left.is_within(Range::SIGNED) => AShr,
                UDiv | SDiv if both.is_within(Range::UNSIGNED) => UDiv,
                URem | SRem if both.is_within(Range::UNSIGNED) => URem,
                // The least number divided by -1 overflows in 32 bits alone.
                SDiv | SRem if both.is_within(Range::SIGNED) && (left.least > i32::MIN.into() || right.least >= 0) => {
                    op
                }
                _ => return None,
            };
            Op::Binary { op, flags, lhs, rhs }
        }
        Op::ICmp { predicate, lhs, rhs } => match range(lhs).union(range(rhs)).extension()? {
            CastOp::ZExt => Op::ICmp { predicate: predicate.unsigned(), lhs, rhs },
            _ => op,
        },
        Op::Cast { op, value, .. } => {
            let op = match op {
                CastOp::ZExt | CastOp::SExt if width(body.type_of(module, value)) == Some(32) => CastOp::Bitcast,
                CastOp::Trunc if width(ty) == Some(32) => CastOp::Bitcast,
                CastOp::ZExt | CastOp::SExt | CastOp::Trunc => op,
                CastOp::UiToFp | CastOp::SiToFp if range(value).is_within(Range::UNSIGNED) => CastOp::UiToFp,
                CastOp::SiToFp if range(value).is_within(Range::SIGNED) => op,
                _ => return None,
            };
            Op::Cast { op, flags, value }
        }
        Op::Phi(_) | Op::Select { .. } | Op::Shuffle { .. } => op,
        Op::Construct(_) if is_wide(module, ty) => op,
        Op::ExtractElement { .. } | Op::InsertElement { .. } => op,
        _ => return None,
    })
}

struct Narrower<'a> {
    module: &'a mut Context,
    body: &'a mut Body,
    ranges: Ranges,
    plan: Plan,
    /// For a value that some use needs at the other width, the cast that is to follow it.
    converted: SideTable<Inst, Option<Inst>>,
}

impl Narrower<'_> {
    fn retype(&mut self, inst: Inst) {
        let Some(op) = self.plan.narrowed[inst] else { return };
        let Instruction { ty, .. } = &mut self.body.insts[inst];
        if is_wide(self.module, *ty) {
            *ty = self.module.types_mut().shaped_like(*ty, Type::I32);
        }
        self.body.insts[inst].op = op;
    }

    fn convert_operands(&mut self, inst: Inst) {
        let mut op = self.body.insts[inst].op;
        let wants_low = self.plan.narrowed[inst].is_some();
        let mut pools = std::mem::take(&mut self.body.pools);
        op.map_operands(&mut pools, |operand| if wants_low { self.low(operand) } else { self.whole(operand) });
        (self.body.insts[inst].op, self.body.pools) = (op, pools);
    }

    fn low(&mut self, value: Value) -> Value {
        let ty = self.body.type_of(self.module, value);
        match (value.as_inst(), value.as_const()) {
            (Some(inst), _) if is_wide(self.module, ty) => self.convert(inst, CastOp::Trunc, Type::I32),
            (_, Some(constant)) if is_wide(self.module, ty) => low_word(self.module, constant).into(),
            _ => value,
        }
    }

    fn whole(&mut self, value: Value) -> Value {
        // Only what was 64 bits wide has a range.
        match (value.as_inst(), self.ranges.of(self.module, value).extension()) {
            (Some(inst), Some(extension)) if self.plan.narrowed[inst].is_some() => {
                self.convert(inst, extension, Type::I64)
            }
            _ => value,
        }
    }

    fn convert(&mut self, inst: Inst, op: CastOp, element: Type) -> Value {
        let cast = self.converted[inst].get_or_insert_with(|| {
            let Instruction { ty, origin, .. } = self.body.insts[inst];
            let op = Op::Cast { op, flags: Flags::empty(), value: inst.into() };
            self.body.insts.push(Instruction { op, ty: self.module.types_mut().shaped_like(ty, element), origin })
        });
        (*cast).into()
    }

    fn place_conversions(&mut self) {
        let body = &mut *self.body;
        let mut waiting: Vec<Inst> = body.params.iter().filter_map(|&param| self.converted[param]).collect();
        for &block in &body.layout {
            let insts = body.blocks[block];
            if waiting.is_empty() && body.order[insts].iter().all(|&inst| self.converted[inst].is_none()) {
                continue;
            }
            let start = body.order.mark();
            for at in 0..insts.len() {
                let inst = body.order[insts][at];
                if !matches!(body.insts[inst].op, Op::Phi(_)) {
                    waiting.drain(..).for_each(|cast| body.order.push(cast));
                }
                body.order.push(inst);
                waiting.extend(self.converted[inst]);
            }
            body.blocks[block] = body.order.since(start);
        }
    }
}

fn low_word(module: &mut Context, constant: Const) -> Const {
    let wide = module.constants.ty(constant);
    let ty = module.types_mut().shaped_like(wide, Type::I32);
    let (types, constants) = module.constants_mut();
    if constants.is_undefined(constant) {
        return constants.undef(types, ty);
    }
    let Some(len) = types.lanes(ty) else { return constants.bits(types, ty, constants.word(constant, 0)) };
    let lanes: Vec<Const> = (0..len).filter_map(|lane| constants.member(types, constant, lane.into())).collect();
    let lanes: Vec<Const> = lanes.into_iter().map(|lane| low_word(module, lane)).collect();
    module.aggregate(ty, &lanes)
}

//! Runs integer functions, so that they can be compared before and after a pass. A vector is its string of bits.

use rustc_hash::FxHashMap;

use crate::ir::{BinaryOp, Bodies, Body, CastOp, Const, ConstKind, Inst, IntPredicate, Module, Op, Type, Value};

pub struct Machine<'a> {
    module: &'a Module,
    bodies: &'a Bodies,
    memory: Vec<u8>,
}

impl<'a> Machine<'a> {
    pub fn new(module: &'a Module, bodies: &'a Bodies) -> Self {
        Self { module, bodies, memory: vec![0; 16] }
    }

    /// The first 16 bytes of memory, where a null pointer leads, after a call.
    pub fn output(mut self, body: &Body, args: &[u128]) -> Vec<u8> {
        self.call(body, args);
        self.memory[..16].to_vec()
    }

    fn call(&mut self, body: &Body, args: &[u128]) -> u128 {
        let mut values: FxHashMap<Inst, u128> = body.params.iter().copied().zip(args.iter().copied()).collect();
        let mut previous = body.layout[0];
        let mut block = body.layout[0];
        loop {
            let enter = |&phi: &Inst| {
                let Op::Phi(incoming) = body.insts[phi].op else { unreachable!() };
                let edge = body.pools.edges[incoming].iter().find(|edge| edge.block == previous).unwrap();
                (phi, self.read(&values, edge.value))
            };
            values.extend(body.phis(block).iter().map(enter).collect::<Vec<_>>());
            previous = block;
            for &inst in &body.block(block)[body.phis(block).len()..] {
                let mut operands = Vec::new();
                body.insts[inst].op.for_each_operand(&body.pools, |operand| operands.push(self.read(&values, operand)));
                match body.insts[inst].op {
                    Op::Return(_) => return operands.pop().unwrap_or(0),
                    Op::Jump(target) => block = target,
                    Op::Branch { then, otherwise, .. } => block = if operands[0] == 1 { then } else { otherwise },
                    _ => {
                        let result = self.compute(body, inst, &operands);
                        values.insert(inst, result & ones(self.bits(body.insts[inst].ty)));
                    }
                }
            }
        }
    }

    fn compute(&mut self, body: &Body, inst: Inst, x: &[u128]) -> u128 {
        let types = &self.module.types;
        let ty = body.insts[inst].ty;
        let width = |value: Value| types.bits(body.type_of(self.module, value)) as u32;
        let signed = |bits: u128, like: Value| (bits << (128 - width(like))) as i128 >> (128 - width(like));
        let lane = self.bits(types.scalar(ty));
        let at = x.first().map_or(0, |&address| address as usize);
        match body.insts[inst].op {
            Op::Binary { op, lhs, .. } => match op {
                BinaryOp::Add => x[0] + x[1],
                BinaryOp::Sub => x[0].wrapping_sub(x[1]),
                BinaryOp::Mul => x[0] * x[1],
                BinaryOp::UDiv => x[0] / x[1],
                BinaryOp::URem => x[0] % x[1],
                BinaryOp::SDiv => (signed(x[0], lhs) / signed(x[1], lhs)) as u128,
                BinaryOp::SRem => (signed(x[0], lhs) % signed(x[1], lhs)) as u128,
                BinaryOp::And => x[0] & x[1],
                BinaryOp::Or => x[0] | x[1],
                BinaryOp::Xor => x[0] ^ x[1],
                _ if x[1] >= lane.into() => panic!("a shift is out of range"),
                BinaryOp::Shl => x[0] << x[1],
                BinaryOp::LShr => x[0] >> x[1],
                _ => (signed(x[0], lhs) >> x[1]) as u128,
            },
            Op::ICmp { predicate, lhs, .. } => {
                let order =
                    if predicate.is_signed() { signed(x[0], lhs).cmp(&signed(x[1], lhs)) } else { x[0].cmp(&x[1]) };
                let name = predicate.keyword();
                let is_strict = order.is_lt() && name.contains('l') || order.is_gt() && name.contains('g');
                u128::from(if predicate == IntPredicate::Ne {
                    order.is_ne()
                } else {
                    is_strict || order.is_eq() && name.contains('e')
                })
            }
            Op::Cast { op: CastOp::SExt, value, .. } => signed(x[0], value) as u128,
            Op::Cast { .. } => x[0],
            Op::Select { .. } => x[2 - at],
            Op::ExtractElement { .. } => x[0] >> (x[1] as u32 * lane),
            Op::Construct(_) => x.iter().rfold(0, |bits, member| bits << lane | member),
            Op::Gep { source, .. } => x[0] + x[1] * u128::from(types.size(source)),
            Op::Alloca { allocated, .. } => {
                self.memory.extend(std::iter::repeat_n(0xaa, types.size(allocated) as usize));
                self.memory.len() as u128 - u128::from(types.size(allocated))
            }
            Op::Load { .. } => self.memory[at..][..types.store_size(ty) as usize]
                .iter()
                .rfold(0, |bits, &byte| bits << 8 | u128::from(byte)),
            Op::Store { value, .. } => {
                let size = width(value) as usize / 8;
                self.memory[x[1] as usize..][..size].copy_from_slice(&x[0].to_le_bytes()[..size]);
                0
            }
            Op::Copy { .. } => {
                self.memory.copy_within(x[1] as usize..(x[1] + x[2]) as usize, at);
                0
            }
            Op::Call { callee, .. } => {
                self.call(self.bodies[self.module.as_global(callee).unwrap()].as_ref().unwrap(), &x[1..])
            }
            op => panic!("the model lacks {op:?}"),
        }
    }

    fn bits(&self, ty: Type) -> u32 {
        self.module.types.bits(ty) as u32
    }

    fn read(&self, values: &FxHashMap<Inst, u128>, value: Value) -> u128 {
        value.as_const().map_or_else(|| values[&value.as_inst().unwrap()], |constant| self.constant(constant))
    }

    fn constant(&self, constant: Const) -> u128 {
        let constants = &self.module.constants;
        match constants.kind(constant) {
            ConstKind::Bits(bits) => bits.into(),
            ConstKind::Aggregate(lanes) => {
                let lanes = constants.list(lanes).iter();
                lanes.rfold(0, |bits, &lane| bits << self.bits(constants.ty(lane)) | self.constant(lane))
            }
            ConstKind::Undef => (u128::MAX / 3) & ones(self.bits(constants.ty(constant))),
            _ => 0,
        }
    }
}

fn ones(bits: u32) -> u128 {
    u128::MAX.checked_shr(128 - bits).unwrap_or(0)
}

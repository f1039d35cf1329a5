//! Mends SSA after edges were added, so that each value reaches its uses again.
//!
//! Needs: `cfg` is that of `body`, whose blocks are all reachable. Leaves: each definition dominates its uses. Along a
//! new edge that goes round a definition, its value is undefined.
//!
//! ```text
//! a: br %c, b, join          a: br %c, b, join
//! b: %x = ...          =>    b: %x = ...
//! join: use %x               join: %y = phi [undef, a], [%x, b]; use %y
//! ```

use super::{Lifetime, Variable, Variables};
use crate::error::Result;
use crate::ir::{Block, Body, Cfg, Context, Edge, Inst, Module, Op, SideTable, Value};

pub fn repair_dominance(module: &mut Context, body: &mut Body, cfg: &Cfg) -> Result<()> {
    let mut variables = Variables::default();
    carry_values(module, body, cfg, &mut variables);
    variables.resolve(module, body, cfg)
}

/// The same where a new loop lies between a definition and its use, so that the value must last through its rounds.
pub fn repair_dominance_in_loops(module: &mut Context, body: &mut Body, cfg: &Cfg) -> Result<()> {
    let mut variables = Variables::default();
    carry(module, body, cfg, &mut variables, Lifetime::Function);
    variables.resolve(module, body, cfg)
}

/// The first half of the repair, for a caller that has other `variables` to resolve too.
pub fn carry_values(module: &Module, body: &mut Body, cfg: &Cfg, variables: &mut Variables) {
    carry(module, body, cfg, variables, Lifetime::Accesses);
}

fn carry(module: &Module, body: &mut Body, cfg: &Cfg, variables: &mut Variables, lifetime: Lifetime) {
    let mut carrier = Carrier { homes: SideTable::default(), carriers: SideTable::default(), variables, lifetime };
    for &block in &body.layout {
        body.block(block).iter().for_each(|&inst| carrier.homes[inst] = Some(block));
    }
    let mut operands = Vec::new();
    for block in body.layout.clone() {
        for at in 0..body.block(block).len() {
            let inst = body.block(block)[at];
            let mut op = body.insts[inst].op;
            if let Op::Phi(incoming) = op {
                for at in 0..incoming.len() {
                    let Edge { block, value } = body.pools.edges[incoming][at];
                    body.pools.edges[incoming][at].value = carrier.available(module, body, cfg, value, block);
                }
                continue;
            }
            let mut is_local = true;
            op.for_each_operand(&body.pools, |operand| {
                is_local &= operand.as_inst().and_then(|used| carrier.homes[used]).is_none_or(|home| home == block);
            });
            if is_local {
                continue;
            }
            op.for_each_operand(&body.pools, |operand| operands.push(operand));
            for operand in &mut operands {
                *operand = carrier.available(module, body, cfg, *operand, block);
            }
            let mut carried = operands.drain(..);
            op.map_operands(&mut body.pools, |operand| carried.next().unwrap_or(operand));
            body.insts[inst].op = op;
        }
    }
}

struct Carrier<'a> {
    homes: SideTable<Inst, Option<Block>>,
    /// The variable that takes an instruction's value to the uses that it no longer dominates.
    carriers: SideTable<Inst, Option<Variable>>,
    variables: &'a mut Variables,
    lifetime: Lifetime,
}

impl Carrier<'_> {
    /// `value`, under a name that `block` may use.
    fn available(&mut self, module: &Module, body: &mut Body, cfg: &Cfg, value: Value, block: Block) -> Value {
        let Some(inst) = value.as_inst() else { return value };
        let Some(home) = self.homes[inst].filter(|&home| !cfg.dominates(home, block)) else { return value };
        let ty = body.insts[inst].ty;
        let variable = *self.carriers[inst].get_or_insert_with(|| {
            let variable = self.variables.declare(ty, self.lifetime);
            self.variables.write(variable, home, value);
            variable
        });
        let carried = body.create(module, Op::Forward, ty, None);
        self.variables.read(variable, block, carried);
        carried.into()
    }
}

//! Keeps what convergence tokens say of which lanes run a wave operation together.
//!
//! A call before a `break` is in no cycle of the graph, yet each iteration runs it apart. Only its token tells, so that
//! becomes an instruction, which lasts until the structurizer. Also, lanes that take one branch of a `switch` must run it
//! together, but Vulkan promises that only for those with one value.
//!
//! Needs: the bodies as they were read. Leaves: an `Op::Token` at the start of each loop that has a token, and one after
//! each call that names it. If there are wave operations, each target of a `switch` has one value.
//!
//! ```text
//! head:  %t = call @convergence.loop()          =>     head:  %t = token
//!        br %found, %last, %head                              br %found, %last, %head
//! last:  call @wave.reduce.sum(%x) [%t]                last:  call @wave.reduce.sum(%x)
//!                                                             token %t
//! ```

use rustc_hash::FxHashMap;

use crate::error::{Error, Result};
use crate::ir::{
    Block, Body, Cfg, Context, Cursor, Edge, GlobalData, Inst, Module, Op, Rewrite, SideTable, Type, Value, rewrite,
};
use crate::program::Program;

const LOOP: &[u8] = b"llvm.experimental.convergence.loop";
const WAVE_OPERATIONS: [&[u8]; 3] = [b"llvm.spv.wave.", b"llvm.spv.quad.", b"llvm.spv.subgroup."];

pub fn keep(program: &mut Program<'_>) -> Result<()> {
    let has_waves = program.module.globals.iter().any(|(_, data)| is_wave_operation(data));
    for function in program.definitions() {
        program.with_body(function, |module, body| {
            if has_waves && !body.source.tokens.is_empty() {
                refuse_lost_tokens(module, body)?;
                rewrite(module, body, |ir, inst| Ok(one_value_for_each_target(ir, inst)))?;
            }
            mark_iterations(module, body)
        })?;
    }
    Ok(())
}

fn is_wave_operation(data: &GlobalData) -> bool {
    WAVE_OPERATIONS.iter().any(|start| data.name.starts_with(start))
}

/// LLVM deletes a loop that only decides when each lane leaves, and puts `poison` for its token.
fn refuse_lost_tokens(module: &Module, body: &Body) -> Result<()> {
    for &(call, _) in body.source.tokens.iter().filter(|(_, token)| token.is_none()) {
        let Some(callee) = body.named_callee(module, call).map(|callee| &module.globals[callee]) else { continue };
        if is_wave_operation(callee) || *callee.name == *LOOP || !callee.is_declaration() {
            let message = "LLVM's optimizer has deleted the loop whose iterations run this call apart, and left it no \
                           convergence token; compile with `-O0`";
            return Err(Error::invalid(message).at_inst(call));
        }
    }
    Ok(())
}

fn starts_iteration(module: &Module, body: &Body, inst: Inst) -> bool {
    body.named_callee(module, inst).is_some_and(|callee| *module.globals[callee].name == *LOOP)
}

fn mark_iterations(module: &mut Context, body: &mut Body) -> Result<()> {
    let mut loops = SideTable::<Inst, Option<Inst>>::default();
    for (call, token) in std::mem::take(&mut body.source.tokens) {
        if token.is_some_and(|token| starts_iteration(module, body, token)) {
            loops[call] = token;
        }
    }
    if loops.is_empty() {
        return Ok(());
    }
    let mut starts = SideTable::<Block, Vec<Inst>>::default();
    for &block in &body.layout {
        starts[block] = body.block(block).iter().copied().filter(|&it| starts_iteration(module, body, it)).collect();
    }
    let mut marks = Marks { cfg: Cfg::of(body), loops, of_starts: SideTable::default() };
    rewrite(module, body, |ir, inst| {
        if matches!(ir.inst(inst).op, Op::Phi(_)) {
            return Ok(Rewrite::Keep);
        }
        // At the very start, they stay in the header whatever splits it.
        for start in std::mem::take(&mut starts[ir.block()]) {
            marks.of_starts[start] = Some((marks.push(ir, start)?, ir.block()));
        }
        if marks.loops[inst].is_none() || marks.of_starts[inst].is_some() {
            return Ok(Rewrite::Keep);
        }
        ir.body.order.push(inst);
        marks.push(ir, inst)?;
        Ok(Rewrite::Remove)
    })
}

struct Marks {
    cfg: Cfg,
    /// For a call, the start of the iteration whose token it names.
    loops: SideTable<Inst, Option<Inst>>,
    of_starts: SideTable<Inst, Option<(Value, Block)>>,
}

impl Marks {
    fn push(&self, ir: &mut Cursor<'_>, call: Inst) -> Result<Value> {
        let around = match self.loops[call].map(|start| self.of_starts[start]) {
            None => None,
            Some(Some((mark, block))) if self.cfg.dominates(block, ir.block()) => Some(mark),
            Some(_) => return Err(Error::invalid("a convergence token does not dominate its use")),
        };
        Ok(ir.push(Op::Token(around), Type::I32))
    }
}

/// Has a `switch` choose by the number of its target.
fn one_value_for_each_target(ir: &mut Cursor<'_>, inst: Inst) -> Rewrite {
    let Op::Switch { value, default, cases } = ir.inst(inst).op else { return Rewrite::Keep };
    let mut selector = ir.word(0);
    let mut numbers = FxHashMap::from_iter([(default, selector)]);
    let mut targets = Vec::new();
    for at in 0..cases.len() {
        let Edge { block, value: case } = ir.body.pools.edges[cases][at];
        let number = *numbers.entry(block).or_insert_with(|| {
            let number = ir.word(targets.len() as u32 + 1);
            targets.push(Edge { block, value: number });
            number
        });
        let is_taken = ir.eq(value, case);
        selector = ir.select(is_taken, number, selector);
    }
    let cases = ir.body.pools.edges.add(&targets);
    ir.set_op(inst, Op::Switch { value: selector, default, cases });
    Rewrite::Keep
}

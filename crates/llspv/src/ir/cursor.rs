//! How passes change a body: they walk it once, and write a fresh sequence of instructions for each block.

use super::{Align, Block, Body, Context, Edge, Growth, Inst, Instruction, List, Module, Op, SideTable, Type, Value};
use crate::error::Result;

/// What becomes of an instruction, after whatever was pushed for it.
#[derive(Clone, Copy, Debug)]
pub enum Rewrite {
    Keep,
    /// Its uses take this value instead.
    Replace(Value),
    /// It has no uses, or the pass rewrites them all. A terminator must have been pushed in place of one.
    Remove,
}

/// Appends instructions to the block being rewritten. `build.rs` has the shorthands.
pub struct Cursor<'a> {
    pub module: &'a mut Context,
    pub body: &'a mut Body,
    block: Block,
    /// Where `block` starts in the body's order.
    start: usize,
    origin: Option<Inst>,
    layout: Vec<Block>,
    entry_insts: Vec<Inst>,
}

/// Calls `visit` on each instruction in the order of the layout, with its operands' replacements already in place.
/// Needs: blocks come after their dominators, so that only a phi can see an operand that is yet to be visited.
///
/// What is pushed is not visited. Pushing may split a block; the phis that name it are put right. An error is given
/// the instruction as its place. What the body grows by is taken from the module's budget.
pub fn rewrite(
    module: &mut Context,
    body: &mut Body,
    mut visit: impl FnMut(&mut Cursor<'_>, Inst) -> Result<Rewrite>,
) -> Result<()> {
    walk(module, body, Growth::Lowering, None, &mut visit)
}

/// As [`rewrite`], for a pass that the budget's refusal names.
pub fn expand(
    module: &mut Context,
    body: &mut Body,
    cause: Growth,
    mut visit: impl FnMut(&mut Cursor<'_>, Inst) -> Result<Rewrite>,
) -> Result<()> {
    walk(module, body, cause, None, &mut visit)
}

/// As [`rewrite`], but visits only the instructions that it `concerns`, and keeps the others at almost no cost. The
/// operands of an instruction that is asked about may still be aliases, which have their values' types.
pub fn rewrite_where(
    module: &mut Context,
    body: &mut Body,
    concerns: impl Fn(&Module, &Body, Inst) -> bool,
    visit: impl FnMut(&mut Cursor<'_>, Inst) -> Result<Rewrite>,
) -> Result<()> {
    expand_where(module, body, Growth::Lowering, concerns, visit)
}

/// As [`rewrite_where`], for a pass that the budget's refusal names.
pub fn expand_where(
    module: &mut Context,
    body: &mut Body,
    cause: Growth,
    concerns: impl Fn(&Module, &Body, Inst) -> bool,
    mut visit: impl FnMut(&mut Cursor<'_>, Inst) -> Result<Rewrite>,
) -> Result<()> {
    let count_kept = |module: &Module, body: &Body, insts: &[Inst]| {
        insts.iter().position(|&inst| concerns(module, body, inst)).unwrap_or(insts.len())
    };
    walk(module, body, cause, Some(&count_kept), &mut visit)
}

/// As [`rewrite`], but visits only calls.
pub fn rewrite_calls(
    module: &mut Context,
    body: &mut Body,
    mut visit: impl FnMut(&mut Cursor<'_>, Inst) -> Result<Rewrite>,
) -> Result<()> {
    walk(module, body, Growth::Lowering, Some(&count_before_call), &mut visit)
}

fn count_before_call(_: &Module, body: &Body, insts: &[Inst]) -> usize {
    insts.iter().position(|&inst| matches!(body.insts[inst].op, Op::Call { .. })).unwrap_or(insts.len())
}

/// Tells how many instructions come before the next one to visit.
type Filter<'a> = &'a dyn Fn(&Module, &Body, &[Inst]) -> usize;

type Visitor<'a> = &'a mut dyn FnMut(&mut Cursor<'_>, Inst) -> Result<Rewrite>;

/// How many instructions a walk may make between two looks at the budget.
const UNSETTLED: usize = 64;

/// All passes share this one loop, which keeps the program small and the loop in the cache.
fn walk(
    module: &mut Context,
    body: &mut Body,
    cause: Growth,
    filter: Option<Filter<'_>>,
    visit: Visitor<'_>,
) -> Result<()> {
    module.budget().settle(cause, body)?;
    let mut settle_at = body.insts.len() + UNSETTLED;
    let (first_new, mut expected_aliases) = (body.insts.next_key(), body.alias_count);
    let old_layout = std::mem::take(&mut body.layout);
    let Some(&entry) = old_layout.first() else { return Ok(()) };
    let layout = Vec::with_capacity(old_layout.len());
    let mut cursor = Cursor { module, body, block: entry, start: 0, origin: None, layout, entry_insts: Vec::new() };
    let mut last_piece = SideTable::<Block, Option<Block>>::default();
    let count_kept = |cursor: &Cursor<'_>, rest: List<Inst>| {
        filter.map_or(0, |filter| filter(cursor.module, cursor.body, &cursor.body.order[rest]))
    };
    for &block in &old_layout {
        let mut rest = cursor.body.blocks[block];
        let mut kept = count_kept(&cursor, rest);
        if kept == rest.len() {
            cursor.body.resolve_run(rest);
            cursor.layout.push(block);
            continue;
        }
        cursor.open(block);
        loop {
            cursor.keep(rest.take(kept));
            rest = rest.skip(kept);
            let Some(&inst) = cursor.body.order[rest].first() else { break };
            rest = rest.skip(1);
            cursor.body.resolve_operands(inst);
            let origin = cursor.body.insts[inst].origin;
            cursor.origin = Some(origin);
            match visit(&mut cursor, inst).map_err(|error| error.at_inst(origin))? {
                Rewrite::Replace(value) if value != inst.into() => {
                    cursor.body.alias(inst, value);
                    expected_aliases += 1;
                }
                Rewrite::Keep | Rewrite::Replace(_) => cursor.body.order.push(inst),
                Rewrite::Remove => {}
            }
            if cursor.body.insts.len() > settle_at {
                cursor.settle(cause).map_err(|error| error.at_inst(origin))?;
                settle_at = cursor.body.insts.len() + UNSETTLED;
            }
            kept = count_kept(&cursor, rest);
        }
        cursor.close();
        if cursor.block != block {
            last_piece[block] = Some(cursor.block);
        }
    }
    let Cursor { module, body, layout, mut entry_insts, .. } = cursor;
    body.layout = layout;
    if !entry_insts.is_empty() {
        entry_insts.extend_from_slice(body.block(entry));
        body.set_block(entry, &entry_insts);
    }
    if !last_piece.is_empty() {
        old_layout.iter().for_each(|&block| body.rename_in_phis(block, &last_piece));
    }
    // A pass that makes aliases by itself may make one of what was used before.
    if body.alias_count == expected_aliases {
        body.resolve_late_aliases(first_new)
    } else {
        body.resolve_aliases()
    }
    module.budget().settle(cause, body)
}

impl Cursor<'_> {
    #[inline]
    pub fn inst(&self, inst: Inst) -> Instruction {
        self.body.insts[inst]
    }

    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self.body.type_of(self.module, value)
    }

    pub fn values(&self, list: List<Value>) -> Vec<Value> {
        self.body.pools.values[list].to_vec()
    }

    #[inline]
    pub fn push(&mut self, op: Op, ty: Type) -> Value {
        let inst = self.body.create(self.module, op, ty, self.origin);
        self.body.order.push(inst);
        inst.into()
    }

    /// Puts an instruction at the start of the function, after those put there before.
    pub fn push_at_entry(&mut self, op: Op, ty: Type) -> Value {
        let inst = self.body.create(self.module, op, ty, self.origin);
        self.entry_insts.push(inst);
        inst.into()
    }

    /// Private memory for one value, for the whole run of the function.
    pub fn temporary(&mut self, allocated: Type, align: Align) -> Value {
        let count = self.int(Type::I32, 1);
        self.push_at_entry(Op::Alloca { allocated, count, align }, Type::PTR)
    }

    /// Changes the operation of an instruction in place.
    pub fn set_op(&mut self, inst: Inst, op: Op) {
        self.body.features |= self.body.features_of(self.module, &op, self.body.insts[inst].ty);
        self.body.insts[inst].op = op;
    }

    /// Has `inst` become its replacement, if that was made for it last, from `first_new` on. A body with no replaced
    /// instruction is spared the search for uses. Needs: the pass remembers no such value.
    pub fn in_place(&mut self, inst: Inst, first_new: Inst, rewrite: Rewrite) -> Rewrite {
        let Rewrite::Replace(value) = rewrite else { return rewrite };
        let Some(made) = value.as_inst().filter(|&made| made >= first_new) else { return rewrite };
        let before = self.body.order.mark() - 1;
        let Instruction { op, ty, .. } = self.inst(made);
        let is_last = self.body.order[self.body.order.since(before)] == [made];
        if !is_last || ty != self.inst(inst).ty || matches!(op, Op::Phi(_)) {
            return rewrite;
        }
        self.body.order.truncate(before);
        self.body.insts[inst].op = op;
        Rewrite::Keep
    }

    /// Pays for what has been pushed. A pass needs this only where one instruction may become very many.
    pub fn settle(&mut self, cause: Growth) -> Result<()> {
        self.module.budget().settle(cause, self.body)
    }

    /// The block that is being written.
    pub fn block(&self) -> Block {
        self.block
    }

    /// Ends the current block with `terminator`, and goes on in `next`, a new block.
    pub fn continue_in(&mut self, terminator: Op, next: Block) {
        self.push(terminator, Type::VOID);
        self.close();
        self.open(next);
    }

    pub fn phi(&mut self, ty: Type, incoming: &[Edge]) -> Value {
        let incoming = self.body.pools.edges.add(incoming);
        self.push(Op::Phi(incoming), ty)
    }

    /// Gives what `then` computes if `condition` holds, and otherwise `skipped`, without running it.
    pub fn when(
        &mut self,
        condition: Value,
        skipped: &[Value],
        then: impl FnOnce(&mut Self) -> Result<Vec<Value>>,
    ) -> Result<Vec<Value>> {
        let (before, inside, after) = (self.block, self.body.create_block(), self.body.create_block());
        self.continue_in(Op::Branch { condition, then: inside, otherwise: after }, inside);
        let results = then(self)?;
        let inside = self.block;
        self.continue_in(Op::Jump(after), after);
        let join = |(&skipped, result)| {
            let incoming = [Edge { block: before, value: skipped }, Edge { block: inside, value: result }];
            self.phi(self.type_of(skipped), &incoming)
        };
        Ok(skipped.iter().zip(results).map(join).collect())
    }

    /// A loop that runs at least once. `step` maps a state to the next, and to whether the loop goes on.
    /// Gives the last state; all else that `step` computed is usable afterwards too.
    pub fn repeat(
        &mut self,
        initial: &[Value],
        step: impl FnOnce(&mut Self, &[Value]) -> Result<(Vec<Value>, Value)>,
    ) -> Result<Vec<Value>> {
        let (before, header, after) = (self.block, self.body.create_block(), self.body.create_block());
        self.continue_in(Op::Jump(header), header);
        let enter = |&value| self.phi(self.type_of(value), &[Edge { block: before, value }; 2]);
        let state: Vec<Value> = initial.iter().map(enter).collect();
        let (next, condition) = step(self, &state)?;
        for (&phi, &value) in state.iter().zip(&next) {
            if let Some(Op::Phi(incoming)) = self.body.op_of(phi) {
                self.body.pools.edges[incoming][1] = Edge { block: self.block, value };
            }
        }
        self.continue_in(Op::Branch { condition, then: header, otherwise: after }, after);
        Ok(next)
    }

    fn open(&mut self, block: Block) {
        self.layout.push(block);
        self.block = block;
        self.start = self.body.order.mark();
    }

    /// Keeps a run of the old order without a visit.
    #[inline]
    fn keep(&mut self, run: List<Inst>) {
        if !run.is_empty() {
            self.body.resolve_run(run);
            self.body.order.push_again(run);
        }
    }

    /// A block that has not changed stays where it was, so that a walk touches no new memory for it.
    fn close(&mut self) {
        let written = self.body.order.since(self.start);
        let (new, old) = (&self.body.order[written], self.body.block(self.block));
        // With no early exit, many are compared at once.
        if new.len() == old.len() && new.iter().zip(old).fold(true, |same, (new, old)| same & (new == old)) {
            self.body.order.truncate(self.start);
        } else {
            self.body.blocks[self.block] = written;
        }
    }
}

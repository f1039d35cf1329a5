//! A structured body as a tree of WGSL's statements. The analysis of uniformity and the emitter both walk it.
//!
//! ```text
//! head:  %i = phi [0, entry], [%n, next]          i = 0;
//!        br %done, exit, next            =>       loop {
//! next:  %n = add %i, 1                             if done { break; }
//!        br head                                    let n = i + 1; i = n;
//!                                                 }
//! ```

use rustc_hash::FxHashMap;

use crate::error::{Error, Result};
use crate::ir::{Block, Body, Inst, Op, Value};
use crate::shader::structurize::{Construct, Structure};

/// Tint's limit. It counts a statement and each of its blocks, and the body of the function.
const MOST_DEPTH: u32 = 127;

pub enum Statement {
    /// The instructions between a block's phis and its terminator.
    Block(Block),
    /// What an edge gives the phis of its target, all at once.
    Copies(Vec<Copy>),
    If {
        condition: Value,
        arms: [Vec<Statement>; 2],
    },
    Switch {
        value: Value,
        cases: Vec<Case>,
        leaves_loop: bool,
    },
    /// `continuing` is empty unless the body has a `Continue`.
    Loop {
        body: Vec<Statement>,
        continuing: Vec<Statement>,
        has_break: bool,
    },
    /// Leaves the innermost loop or switch.
    Break,
    /// Leaves the innermost switch, and then the loop around it. WGSL takes a flag for that.
    BreakBoth,
    /// Ends `continuing`. `arms` are the copies for a true and a false condition.
    BreakIf {
        condition: Value,
        when: bool,
        arms: [Vec<Statement>; 2],
    },
    Continue,
    Return(Option<Value>),
}

#[derive(Clone, Copy)]
pub struct Copy {
    pub phi: Inst,
    pub value: Value,
}

#[derive(Default)]
pub struct Case {
    pub values: Vec<Value>,
    pub is_default: bool,
    pub body: Vec<Statement>,
}

/// The blocks at which a sequence of statements ends.
#[derive(Clone, Copy, Default)]
struct Exits {
    /// The one that it may simply fall into.
    end: Option<Block>,
    loop_merge: Option<Block>,
    continue_target: Option<Block>,
    /// Only of a switch within that loop.
    switch_merge: Option<Block>,
    depth: u32,
}

impl Exits {
    fn nested(self, end: Option<Block>, levels: u32) -> Result<Self> {
        if self.depth + levels > MOST_DEPTH {
            return Err(Error::limit("on WebGPU, the nesting of statements and their blocks", MOST_DEPTH));
        }
        Ok(Self { end, depth: self.depth + levels, ..self })
    }

    fn is_abrupt(self, target: Block) -> bool {
        [self.loop_merge, self.continue_target, self.switch_merge].contains(&Some(target))
    }
}

/// Which jumps the innermost loop has so far.
#[derive(Default)]
struct Jumps {
    has_break: bool,
    has_continue: bool,
    breaks_through_switch: usize,
}

struct Builder<'a> {
    body: &'a Body,
    structure: &'a Structure,
    copies: FxHashMap<(Block, Block), Vec<Copy>>,
    jumps: Jumps,
}

pub fn build(body: &Body, structure: &Structure) -> Result<Vec<Statement>> {
    let mut builder = Builder { body, structure, copies: copies_by_edge(body), jumps: Jumps::default() };
    let mut statements = Vec::new();
    // A loop that nothing leaves gains an `if`, and so does a switch that leaves its loop.
    builder.sequence(Some(body.layout[0]), Exits { depth: 3, ..Exits::default() }, &mut statements)?;
    Ok(statements)
}

fn copies_by_edge(body: &Body) -> FxHashMap<(Block, Block), Vec<Copy>> {
    let mut all = FxHashMap::<_, Vec<Copy>>::default();
    for &block in &body.layout {
        for &phi in body.phis(block) {
            let Op::Phi(incoming) = body.insts[phi].op else { continue };
            for edge in body.pools.edges[incoming].iter().filter(|edge| edge.value != phi.into()) {
                let copies = all.entry((edge.block, block)).or_default();
                if copies.last().is_none_or(|last| last.phi != phi) {
                    copies.push(Copy { phi, value: edge.value });
                }
            }
        }
    }
    all
}

impl Builder<'_> {
    fn sequence(&mut self, mut next: Option<Block>, exits: Exits, out: &mut Vec<Statement>) -> Result<()> {
        while let Some(block) = next.filter(|&block| Some(block) != exits.end) {
            next = match self.structure[block] {
                Some(Construct::Loop { merge, continue_target, .. }) => {
                    out.push(self.whole_loop(block, merge, continue_target, exits)?);
                    Some(merge)
                }
                Some(Construct::Selection { merge }) => self.block(block, Some(merge), exits, out)?,
                None => self.block(block, None, exits, out)?,
            };
        }
        Ok(())
    }

    fn terminator(&self, block: Block) -> Op {
        self.body.terminator(block).map_or(Op::Unreachable, |last| self.body.insts[last].op)
    }

    /// Gives the block that comes next in the same sequence.
    fn block(
        &mut self,
        block: Block,
        merge: Option<Block>,
        exits: Exits,
        out: &mut Vec<Statement>,
    ) -> Result<Option<Block>> {
        out.push(Statement::Block(block));
        match (self.terminator(block), merge) {
            (Op::Return(value), _) => out.push(Statement::Return(value)),
            (Op::Jump(target) | Op::Switch { default: target, .. }, None) => {
                return Ok(self.edge(block, target, exits, out));
            }
            (Op::Switch { value, default, cases }, Some(merge)) => {
                out.push(self.switch(block, value, default, &self.body.pools.edges[cases], merge, exits)?);
            }
            (Op::Branch { condition, then, otherwise }, _) if then != otherwise => {
                return self.branch(block, condition, [then, otherwise], merge, exits, out);
            }
            (Op::Jump(target) | Op::Branch { then: target, .. }, _) => {
                let inner = Exits { end: merge.or(exits.end), ..exits };
                let next = self.edge(block, target, inner, out);
                if merge.is_none() {
                    return Ok(next);
                }
                self.sequence(next, inner.nested(merge, 1)?, out)?;
            }
            _ => {}
        }
        Ok(merge)
    }

    fn branch(
        &mut self,
        block: Block,
        condition: Value,
        targets: [Block; 2],
        merge: Option<Block>,
        exits: Exits,
        out: &mut Vec<Statement>,
    ) -> Result<Option<Block>> {
        let leaves = |&arm: &usize| {
            exits.is_abrupt(targets[arm]) && (Some(targets[arm]) != exits.end || !exits.is_abrupt(targets[1 - arm]))
        };
        let mut arms = [Vec::new(), Vec::new()];
        // After `if c { break; }` the other way goes on at the same depth.
        if let Some(leaving) = (0..2).find(leaves).filter(|_| merge.is_none()) {
            self.edge(block, targets[leaving], exits.nested(None, 2)?, &mut arms[leaving]);
            out.push(Statement::If { condition, arms });
            return Ok(self.edge(block, targets[1 - leaving], exits, out));
        }
        let inner = exits.nested(merge.or(exits.end), 2)?;
        for (arm, target) in arms.iter_mut().zip(targets) {
            let first = self.edge(block, target, inner, arm);
            self.sequence(first, inner, arm)?;
        }
        out.push(Statement::If { condition, arms });
        Ok(merge)
    }

    fn switch(
        &mut self,
        block: Block,
        value: Value,
        default: Block,
        edges: &[crate::ir::Edge],
        merge: Block,
        exits: Exits,
    ) -> Result<Statement> {
        let mut cases = vec![(default, Case { is_default: true, ..Case::default() })];
        let mut places = FxHashMap::from_iter([(default, 0)]);
        for edge in edges.iter().filter(|edge| edge.block != default) {
            let place = *places.entry(edge.block).or_insert_with(|| {
                cases.push((edge.block, Case::default()));
                cases.len() - 1
            });
            cases[place].1.values.push(edge.value);
        }
        cases.rotate_left(1);
        let inner = Exits { switch_merge: Some(merge), ..exits.nested(Some(merge), 3)? };
        let breaks_before = self.jumps.breaks_through_switch;
        for (target, case) in &mut cases {
            let first = self.edge(block, *target, inner, &mut case.body);
            self.sequence(first, inner, &mut case.body)?;
        }
        let leaves_loop = self.jumps.breaks_through_switch > breaks_before;
        Ok(Statement::Switch { value, cases: cases.into_iter().map(|(_, case)| case).collect(), leaves_loop })
    }

    fn whole_loop(&mut self, header: Block, merge: Block, continue_target: Block, exits: Exits) -> Result<Statement> {
        let inner = Exits {
            loop_merge: Some(merge),
            continue_target: Some(continue_target),
            switch_merge: None,
            ..exits.nested(Some(continue_target), 2)?
        };
        let outer_jumps = std::mem::take(&mut self.jumps);
        let mut body = Vec::new();
        let first = self.block(header, None, inner, &mut body)?;
        self.sequence(first, inner, &mut body)?;

        let mut continuing = Vec::new();
        if self.jumps.has_continue {
            self.continuing(continue_target, header, &mut continuing);
        } else {
            let last = Exits { end: Some(header), continue_target: None, ..inner };
            self.block(continue_target, None, last, &mut body)?;
        }
        let has_break = std::mem::replace(&mut self.jumps, outer_jumps).has_break;
        Ok(Statement::Loop { body, continuing, has_break })
    }

    /// A continue target is one block, which repeats its loop or leaves it.
    fn continuing(&mut self, block: Block, header: Block, out: &mut Vec<Statement>) {
        out.push(Statement::Block(block));
        match self.terminator(block) {
            Op::Branch { condition, then, otherwise } if then != otherwise => {
                let arms = [then, otherwise].map(|target| Vec::from_iter(self.copies(block, target)));
                out.push(Statement::BreakIf { condition, when: otherwise == header, arms });
                self.jumps.has_break = true;
            }
            _ => out.extend(self.copies(block, header)),
        }
    }

    fn copies(&mut self, from: Block, to: Block) -> Option<Statement> {
        self.copies.remove(&(from, to)).map(Statement::Copies)
    }

    /// Gives `to`, unless the edge ends the sequence.
    fn edge(&mut self, from: Block, to: Block, exits: Exits, out: &mut Vec<Statement>) -> Option<Block> {
        out.extend(self.copies(from, to));
        let target = Some(to);
        if target == exits.end {
            return None;
        }
        let jump = if target == exits.continue_target {
            self.jumps.has_continue = true;
            Statement::Continue
        } else if target == exits.switch_merge {
            Statement::Break
        } else if target == exits.loop_merge {
            self.jumps.has_break = true;
            self.jumps.breaks_through_switch += usize::from(exits.switch_merge.is_some());
            if exits.switch_merge.is_some() { Statement::BreakBoth } else { Statement::Break }
        } else {
            return target;
        };
        out.push(jump);
        None
    }
}

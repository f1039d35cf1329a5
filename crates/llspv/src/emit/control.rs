//! Phis and terminators.

use llspv_spirv::{LoopControl, Op as Opcode};

use super::{Dialect, Emitter};
use crate::error::Result;
use crate::ir::{Block, Body, Edge, Inst, Metadata, Op, Value};

impl<D: Dialect> Emitter<'_, D> {
    pub(super) fn phi(&mut self, body: &Body, inst: Inst, incoming: &[Edge]) -> Result<()> {
        let fill = |e: &mut Self, words: &mut Vec<u32>| {
            incoming.iter().try_for_each(|edge| {
                words.extend([e.id_of(edge.value)?.word(), e.label(edge.block).word()]);
                Ok(())
            })
        };
        self.with_words(fill, |e, words| e.define(body, inst, Opcode::Phi, words))
    }

    pub(super) fn terminator(&mut self, body: &Body, inst: Inst) -> Result<()> {
        match body.insts[inst].op {
            Op::Return(_) | Op::Unreachable if std::mem::take(&mut self.has_aborted) => {}
            _ if self.has_aborted => return Err(self.not_legal(body, inst)),
            Op::Return(None) => self.builder.effect(Opcode::Return, ()),
            Op::Return(Some(value)) => {
                let value = self.operand(body, value)?;
                self.builder.effect(Opcode::ReturnValue, value);
            }
            Op::Jump(target) => self.jump(target),
            // SPIR-V 1.6 forbids a conditional branch with one target.
            Op::Branch { then, otherwise, .. } if then == otherwise => self.jump(then),
            Op::Branch { condition, then, otherwise } => {
                let operands = [self.id_of(condition)?.word(), self.label(then).word(), self.label(otherwise).word()];
                self.builder.emit_words(Opcode::BranchConditional, operands);
            }
            Op::Switch { value, default, cases } => self.switch(body, value, default, &body.pools.edges[cases])?,
            Op::Unreachable => self.builder.effect(Opcode::Unreachable, ()),
            _ => return Err(self.not_legal(body, inst)),
        }
        Ok(())
    }

    /// What a loop's `llvm.loop` node says of unrolling, with the count if there is one.
    pub fn unrolling(&self, hints: Metadata) -> Option<(LoopControl, Option<u32>)> {
        let metadata = &self.module.metadata;
        metadata.tuple(hints).iter().copied().flatten().find_map(|hint| {
            let count = metadata.operand(hint, 1).and_then(|count| self.module.metadata_number(count));
            match (metadata.string(metadata.operand(hint, 0)?)?.strip_prefix(b"llvm.loop.unroll.")?, count) {
                (b"disable", _) | (b"count", Some(1)) => Some((LoopControl::DontUnroll, None)),
                (b"count", Some(count)) if self.builder.wants_hint(LoopControl::PartialCount) => {
                    Some((LoopControl::PartialCount, Some(count as u32)))
                }
                (b"enable" | b"full" | b"count", _) => Some((LoopControl::Unroll, None)),
                _ => None,
            }
        })
    }

    fn jump(&mut self, target: Block) {
        let target = self.label(target);
        self.builder.emit_words(Opcode::Branch, [target.word()]);
    }

    fn switch(&mut self, body: &Body, value: Value, default: Block, cases: &[Edge]) -> Result<()> {
        let words_per_case = self.module.types.bits(body.type_of(self.module, value)).div_ceil(32) as usize;
        let head = (self.id_of(value)?, self.label(default));
        let fill = |e: &mut Self, words: &mut Vec<u32>| {
            for (case, block) in cases.iter().filter_map(|case| Some((case.value.as_const()?, case.block))) {
                let half = |at: usize| (e.module.constants.word(case, at / 2) >> (at % 2 * 32)) as u32;
                words.extend((0..words_per_case).map(half));
                words.push(e.label(block).word());
            }
            Ok(())
        };
        self.with_words(fill, |e, words| {
            e.builder.effect(Opcode::Switch, (head, words));
            Ok(())
        })
    }
}

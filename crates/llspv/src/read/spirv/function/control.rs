//! Blocks, branches, phis, and the hints of loops.

use llspv_spirv::grammar::OperandKind;
use llspv_spirv::{LoopControl, Op as Opcode};

use super::calls::{Argument, Code};
use super::{FunctionReader, Outcome};
use crate::error::{Error, Result};
use crate::ir::{Block, Edge, Flags, Metadata, Op, Type, Value};
use crate::read::spirv::binary::Instruction;
use crate::read::spirv::ids::{Entry, defined_twice, is_not};
use crate::read::spirv::lines::Position;
use crate::read::spirv::{constants, nodes};

/// The controls that LLVM has a hint for, less `llvm.loop.`. A control's parameter is the hint's number.
const HINTS: [(LoopControl, &str); 13] = [
    (LoopControl::Unroll, "unroll.enable"),
    (LoopControl::DontUnroll, "unroll.disable"),
    (LoopControl::DependencyInfinite, "ivdep.enable"),
    (LoopControl::DependencyLength, "ivdep.safelen"),
    (LoopControl::PartialCount, "unroll.count"),
    (LoopControl::InitiationIntervalALTERA, "ii.count"),
    (LoopControl::MaxConcurrencyALTERA, "max_concurrency.count"),
    (LoopControl::PipelineEnableALTERA, "intel.pipelining.enable"),
    (LoopControl::LoopCoalesceALTERA, "coalesce.count"),
    (LoopControl::MaxInterleavingALTERA, "max_interleaving.count"),
    (LoopControl::SpeculatedIterationsALTERA, "intel.speculated.iterations.count"),
    (LoopControl::NoFusionALTERA, "fusion.disable"),
    (LoopControl::MaxReinvocationDelayALTERA, "intel.max_reinvocation_delay.count"),
];

/// These have more parameters than the grammar says, so those of later controls cannot be found.
const IRREGULAR: [LoopControl; 2] = [LoopControl::DependencyArrayALTERA, LoopControl::LoopCountALTERA];

impl<'a> FunctionReader<'a, '_> {
    #[inline]
    fn block(&mut self, id: u32) -> Result<Block> {
        match self.tables.ids.get(id) {
            Entry::Label(block) => Ok(block),
            Entry::Unknown => {
                let block = self.builder.body.create_block();
                self.tables.ids.replace_local(id, Entry::Label(block))?;
                Ok(block)
            }
            _ => Err(is_not(id, "a label")),
        }
    }

    pub(super) fn label(&mut self, mut instruction: Instruction<'_>) -> Result<()> {
        if self.builder.in_block() {
            return Err(Error::invalid("a block ends without a terminator"));
        }
        let id = instruction.word()?;
        let block = self.block(id)?;
        if !self.builder.body.block(block).is_empty() {
            return Err(defined_twice(id));
        }
        self.builder.begin_block(block);
        Ok(())
    }

    pub(super) fn phi(&mut self, instruction: Instruction<'a>, outcome: Outcome) -> Result<Value> {
        let (pairs, []) = instruction.rest.as_chunks() else { return Err(Error::invalid("a phi has half an edge")) };
        let start = self.builder.body.pools.edges.mark();
        for &[value, label] in pairs {
            let edge = Edge { value: self.value_ahead(value, outcome.declared)?, block: self.block(label)? };
            self.builder.body.pools.edges.push(edge);
        }
        Ok(self.push(Op::Phi(self.builder.body.pools.edges.since(start)), outcome.ty))
    }

    pub(super) fn terminator(&mut self, mut instruction: Instruction<'a>) -> Result<()> {
        let op = match instruction.op {
            Opcode::Branch => Op::Jump(self.block(instruction.word()?)?),
            Opcode::BranchConditional => {
                let [condition, then, otherwise] = instruction.words()?;
                Op::Branch {
                    condition: self.value(condition)?,
                    then: self.block(then)?,
                    otherwise: self.block(otherwise)?,
                }
            }
            Opcode::Switch => self.switch(instruction)?,
            Opcode::Return => Op::Return(None),
            Opcode::ReturnValue => Op::Return(Some(self.value(instruction.word()?)?)),
            Opcode::AbortKHR => {
                let [_type, message] = instruction.words()?;
                let args = [Argument::plain(self.value(message)?)];
                self.operation(Code::Instruction(Opcode::AbortKHR), &args, Type::VOID, Flags::empty());
                Op::Unreachable
            }
            _ => Op::Unreachable,
        };
        let inst = self.push_inst(op, Type::VOID);

        // LLVM keeps a loop's hints on the branches that go back to its header.
        if !self.loops.is_empty() {
            let mut hints = None;
            op.for_each_successor(&self.builder.body.pools, |target| hints = hints.or(self.loops[target]));
            if let Some(hints) = hints {
                self.attach(inst, "llvm.loop", hints);
            }
        }
        self.position = Position::default();
        self.location = None;
        Ok(())
    }

    fn switch(&mut self, mut instruction: Instruction<'a>) -> Result<Op> {
        let [value] = self.operands(&mut instruction)?;
        let default = self.block(instruction.word()?)?;
        let ty = self.type_of(value);
        let width = self.types().int_bits(ty).unwrap_or(1).div_ceil(32) as usize;
        let start = self.builder.body.pools.edges.mark();
        for case in instruction.rest.chunks(width + 1) {
            let (literal, label) = case.split_at(case.len() - 1);
            let value = constants::literal(self.builder.module, ty, literal)?.into();
            let edge = Edge { block: self.block(label[0])?, value };
            self.builder.body.pools.edges.push(edge);
        }
        Ok(Op::Switch { value, default, cases: self.builder.body.pools.edges.since(start) })
    }

    /// `OpLoopMerge` or `OpLoopControlINTEL`, in a loop's header.
    pub(super) fn loop_hints(&mut self, mut instruction: Instruction<'_>) -> Result<()> {
        if instruction.op == Opcode::LoopMerge {
            let [_merge, _continue_target] = instruction.words()?;
        }
        let mask = LoopControl(instruction.word()?);
        let mut hints = Vec::new();
        for control in OperandKind::LoopControl.split(mask.0).map(LoopControl) {
            let Some(info) = control.info().filter(|_| !IRREGULAR.contains(&control)) else { break };
            let number = if info.operands().is_empty() { None } else { Some(instruction.word()?) };
            let is_implied = control == LoopControl::Unroll && mask.contains(LoopControl::PartialCount);
            if let Some((_, name)) = HINTS.iter().find(|row| row.0 == control && !is_implied) {
                hints.push(self.hint(name, number));
            }
        }
        if let Some(&header) = self.builder.body.layout.last().filter(|_| !hints.is_empty()) {
            self.loops[header] = Some(nodes::unique_tuple(self.builder.module, &hints));
        }
        Ok(())
    }

    fn hint(&mut self, name: &str, number: Option<u32>) -> Metadata {
        let module = &mut *self.builder.module;
        let mut operands = vec![nodes::string(module, format!("llvm.loop.{name}").as_bytes())];
        operands.extend(number.map(|number| nodes::word(module, number)));
        nodes::tuple(module, &operands)
    }
}

//! The values that ids stand for: also those that come further on, and the constants that a function must compute.

use llspv_spirv::{Decoration, Op as Opcode};

use super::calls::{Argument, Code};
use super::{FunctionReader, Outcome};
use crate::error::{Error, Result};
use crate::ir::{Flags, Handle, Op, Type, Types, Value};
use crate::read::spirv::binary::Instruction;
use crate::read::spirv::constants;
use crate::read::spirv::ids::{Entry, Typed, is_not};

/// The instructions that an `OpSpecConstantOp` may be, as ranges of opcodes.
const CONSTANT_OPERATIONS: [(Opcode, Opcode); 10] = [
    (Opcode::AccessChain, Opcode::PtrAccessChain),
    (Opcode::InBoundsPtrAccessChain, Opcode::InBoundsPtrAccessChain),
    (Opcode::VectorExtractDynamic, Opcode::CompositeInsert),
    (Opcode::ConvertFToU, Opcode::GenericCastToPtr),
    (Opcode::Bitcast, Opcode::FMod),
    (Opcode::LogicalEqual, Opcode::Not),
    (Opcode::PtrEqual, Opcode::PtrDiff),
    (Opcode::UntypedAccessChainKHR, Opcode::UntypedInBoundsAccessChainKHR),
    (Opcode::UntypedPtrAccessChainKHR, Opcode::UntypedInBoundsPtrAccessChainKHR),
    (Opcode::PtrCastToCrossWorkgroupINTEL, Opcode::CrossWorkgroupCastToPtrINTEL),
];

impl<'a> FunctionReader<'a, '_> {
    #[inline]
    pub(super) fn types(&self) -> &Types {
        &self.builder.module.types
    }

    #[inline]
    pub(super) fn type_of(&self, value: Value) -> Type {
        self.builder.type_of(value)
    }

    /// An integer, or a vector with it in each lane.
    pub(super) fn int(&mut self, ty: Type, number: i64) -> Value {
        let module = &mut *self.builder.module;
        module.constants.int(&module.types, ty, number).into()
    }

    pub(super) fn word(&mut self, word: u32) -> Value {
        self.int(Type::I32, word.into())
    }

    pub(super) fn undef(&mut self, ty: Type) -> Value {
        self.builder.module.context().undef(ty).into()
    }

    #[inline]
    pub(super) fn typed(&mut self, id: u32) -> Result<Typed> {
        match self.tables.ids.get(id) {
            Entry::Value(typed) => Ok(typed),
            _ => self.uncommon(id),
        }
    }

    #[inline]
    pub(super) fn value(&mut self, id: u32) -> Result<Value> {
        Ok(self.typed(id)?.value)
    }

    #[inline]
    pub(super) fn operands<const N: usize>(&mut self, instruction: &mut Instruction<'_>) -> Result<[Value; N]> {
        let ids: [u32; N] = instruction.words()?;
        let mut values = [self.value(ids[0])?; N];
        for at in 1..N {
            values[at] = self.value(ids[at])?;
        }
        Ok(values)
    }

    /// Lends `build` an empty list. Reading an operand may add to the body's own pool, so a list cannot grow there.
    #[inline]
    pub(super) fn with_values<T>(&mut self, build: impl FnOnce(&mut Self, &mut Vec<Value>) -> Result<T>) -> Result<T> {
        let mut values = std::mem::take(&mut self.values);
        values.clear();
        let built = build(self, &mut values);
        self.values = values;
        built
    }

    #[inline(never)]
    fn uncommon(&mut self, id: u32) -> Result<Typed> {
        if matches!(self.tables.ids.get(id), Entry::Unknown) && !std::mem::replace(&mut self.has_looked_ahead, true) {
            self.look_ahead()?;
        }
        match self.tables.ids.get(id) {
            Entry::Deferred(_) => self.deferred(id),
            Entry::Ahead { declared, .. } => Ok(Typed { value: self.value_ahead(id, declared)?, declared }),
            Entry::Function(global) => Ok(Typed { value: self.builder.module.address_of(global).into(), declared: 0 }),
            _ => Err(is_not(id, "a value")),
        }
    }

    /// A value of the type `declared`, which may be defined further on.
    pub(super) fn value_ahead(&mut self, id: u32, declared: u32) -> Result<Value> {
        match self.tables.ids.get(id) {
            Entry::Ahead { stand_in: Some(stand_in), .. } => Ok(stand_in.into()),
            Entry::Ahead { stand_in: None, .. } | Entry::Unknown => {
                let stand_in = self.builder.forward(self.tables.ids.ty(declared)?);
                self.tables.ids.replace_local(id, Entry::Ahead { declared, stand_in: Some(stand_in) })?;
                Ok(stand_in.into())
            }
            _ => self.value(id),
        }
    }

    /// Notes the types of the values in the rest of the function. Only a phi may use one before it is defined, but the
    /// translator has long left blocks in LLVM's order, where a block need not come after its dominators.
    fn look_ahead(&mut self) -> Result<()> {
        let tables = &mut *self.tables;
        for instruction in tables.binary.instructions_from(self.next).take_while(|it| it.op != Opcode::FunctionEnd) {
            if let &[declared, id, ..] = instruction.rest
                && instruction.op.info().is_some_and(|info| info.has_result_type())
                && let Entry::Unknown = tables.ids.get(id)
            {
                tables.ids.replace_local(id, Entry::Ahead { declared, stand_in: None })?;
            }
        }
        Ok(())
    }

    /// Computes a constant and those that it is made of. They nest to any depth, so this keeps a stack of its own.
    fn deferred(&mut self, root: u32) -> Result<Typed> {
        let binary = self.tables.binary;
        let mut stack = vec![root];
        while let Some(&id) = stack.last() {
            let Entry::Deferred(at) = self.tables.ids.get(id) else {
                stack.pop();
                continue;
            };
            let whole = binary.instruction(at);
            let mut parts = constants::parts(binary, Instruction { rest: &whole.rest[2..], ..whole });
            self.tables
                .allowance
                .spend((whole.rest.len() + parts.len()) as u64 + self.tables.decorations.weight(id))?;
            parts.retain(|&part| matches!(self.tables.ids.get(part), Entry::Deferred(_)));
            if parts.is_empty() {
                let value = self.constant(whole).map_err(|error| whole.place(error))?;
                self.tables.ids.note_computed(id, at, value);
            }
            stack.extend(parts);
        }
        self.typed(root)
    }

    /// Pushes to the prologue what computes a constant, none of whose parts is deferred.
    pub(super) fn constant(&mut self, mut instruction: Instruction<'a>) -> Result<Typed> {
        let outcome = self.outcome(&mut instruction)?;
        let was_in_prologue = std::mem::replace(&mut self.is_in_prologue, true);
        let value = self.constant_value(instruction, outcome)?;
        self.is_in_prologue = was_in_prologue;
        if self.type_of(value) != outcome.ty {
            return Err(Error::invalid("a constant has a value of another type"));
        }
        Ok(Typed { value, declared: outcome.declared })
    }

    fn constant_value(&mut self, mut instruction: Instruction<'a>, outcome: Outcome) -> Result<Value> {
        use Opcode as O;
        match instruction.op {
            O::SpecConstant | O::SpecConstantTrue | O::SpecConstantFalse => {
                let spec_id = self.tables.decorations.word(outcome.id, Decoration::SpecId)?.unwrap_or(0);
                let default = constants::scalar(self.builder.module, outcome.ty, instruction)?;
                let args = [self.word(spec_id), default.into()].map(Argument::plain);
                Ok(self.operation(Code::Instruction(O::SpecConstant), &args, outcome.ty, Flags::empty()))
            }
            O::SpecConstantOp => {
                instruction.op = Opcode(instruction.word()?);
                if !CONSTANT_OPERATIONS.iter().any(|&(first, last)| (first..=last).contains(&instruction.op)) {
                    return Err(Error::unsupported(format!("`{}` cannot be a constant", instruction.op)));
                }
                self.compute(instruction, outcome)
            }
            O::ConstantSampler => self.by_grammar(instruction, outcome),
            // It has no builtin, so nothing else would check it.
            O::ConstantPipeStorage => {
                let is_storage = |name| self.types().name(name) == b"spirv.PipeStorage";
                if !matches!(self.types().handle(outcome.ty), Some(Handle::Other { name, .. }) if is_storage(name)) {
                    return Err(is_not(outcome.declared, "an `OpTypePipeStorage`"));
                }
                let args = instruction.words::<3>()?.map(|word| self.word(word));
                let args = self.builder.body.pools.values.add(&args);
                Ok(self.push(Op::Spirv { opcode: instruction.op, args }, outcome.ty))
            }
            _ => self.composite(instruction, outcome),
        }
    }
}

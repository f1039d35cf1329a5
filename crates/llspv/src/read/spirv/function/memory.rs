//! Variables, addresses, loads, stores and copies.

use llspv_spirv::{MemoryAccess, Op as Opcode};

use super::calls::{Argument, Code};
use super::{FunctionReader, Outcome};
use crate::error::{Error, Result};
use crate::ir::{Access, Align, BinaryOp, CastOp, Flags, Handle, Inst, Metadata, Op, Type, TypeKind, Value};
use crate::read::spirv::binary::Instruction;
use crate::read::spirv::ids::{Entry, Pointee, Typed, unspecialized};
use crate::read::spirv::{nodes, variables};

/// What the memory operands of an instruction say.
#[derive(Clone, Copy, Default)]
struct Operands {
    mask: MemoryAccess,
    align: Option<Align>,
    /// The lists of scopes that it is in, and that it does not alias.
    scopes: [Option<Metadata>; 2],
}

impl Operands {
    fn is_volatile(self) -> bool {
        self.mask.contains(MemoryAccess::Volatile)
    }
}

const SCOPE_LISTS: [(MemoryAccess, &str); 2] =
    [(MemoryAccess::AliasScopeINTELMask, "alias.scope"), (MemoryAccess::NoAliasINTELMask, "noalias")];

const KNOWN_OPERANDS: MemoryAccess = MemoryAccess(
    MemoryAccess::Volatile.0
        | MemoryAccess::Aligned.0
        | MemoryAccess::Nontemporal.0
        | MemoryAccess::AliasScopeINTELMask.0
        | MemoryAccess::NoAliasINTELMask.0,
);

/// What a pointer steps by if it has no pointee.
const BYTES: Pointee = Pointee { ty: Type::I8, length: None };

impl<'a> FunctionReader<'a, '_> {
    /// Reads those for an access through `pointer`.
    #[inline]
    fn memory_operands(&self, instruction: &mut Instruction<'_>, pointer: u32) -> Result<Operands> {
        let mask = MemoryAccess(instruction.optional().unwrap_or(0));
        if !KNOWN_OPERANDS.contains(mask) {
            return Err(Error::unsupported(format!("the memory operands `{mask}` are not supported in a kernel")));
        }
        let mut operands = Operands { mask, ..Operands::default() };
        if self.tables.decorations.is_volatile(pointer) {
            operands.mask |= MemoryAccess::Volatile;
        }
        if mask.contains(MemoryAccess::Aligned) {
            let bytes = instruction.word()?;
            operands.align = (bytes != 0).then(|| Align::of_offset(bytes.into()));
        }
        for (list, (bit, _)) in operands.scopes.iter_mut().zip(SCOPE_LISTS) {
            if mask.contains(bit)
                && let Entry::Aliasing(Opcode::AliasScopeListDeclINTEL, node) = self.tables.ids.get(instruction.word()?)
            {
                *list = Some(node);
            }
        }
        Ok(operands)
    }

    #[inline]
    fn access(&self, ty: Type, operands: Operands) -> Access {
        let align = operands.align.unwrap_or_else(|| self.types().align(ty));
        Access { volatile: operands.is_volatile(), ..Access::aligned(align) }
    }

    #[inline]
    fn attach_hints(&mut self, inst: Inst, operands: Operands) {
        if operands.mask.contains(MemoryAccess::Nontemporal) {
            let one = nodes::word(self.builder.module, 1);
            let node = nodes::tuple(self.builder.module, &[one]);
            self.attach(inst, "nontemporal", node);
        }
        for (list, (_, name)) in operands.scopes.into_iter().zip(SCOPE_LISTS) {
            if let Some(list) = list {
                self.attach(inst, name, list);
            }
        }
    }

    pub(super) fn load(&mut self, mut instruction: Instruction<'a>, outcome: Outcome) -> Result<Value> {
        let address = instruction.word()?;
        let pointer = self.value(address)?;
        let operands = self.memory_operands(&mut instruction, address)?;
        let inst = self.push_inst(Op::Load { pointer, access: self.access(outcome.ty, operands) }, outcome.ty);
        self.attach_hints(inst, operands);
        Ok(inst.into())
    }

    pub(super) fn store(&mut self, mut instruction: Instruction<'a>) -> Result<()> {
        let [address, object] = instruction.words()?;
        let pointer = self.value(address)?;
        let value = self.value(object)?;
        let operands = self.memory_operands(&mut instruction, address)?;
        let access = self.access(self.type_of(value), operands);
        let inst = self.push_inst(Op::Store { pointer, value, access }, Type::VOID);
        self.attach_hints(inst, operands);
        Ok(())
    }

    /// The type that the first typed one of some pointers points to, for a use that needs its size.
    fn sized_pointee(&self, pointers: &[Typed]) -> Result<Option<Type>> {
        let Some(pointee) = pointers.iter().find_map(|pointer| self.tables.ids.pointee(pointer.declared)) else {
            return Ok(None);
        };
        match pointee.whole()? {
            ty if self.types().is_sized(ty) => Ok(Some(ty)),
            _ => Err(Error::invalid("a pointer leads to a type with no size")),
        }
    }

    pub(super) fn copy(&mut self, mut instruction: Instruction<'a>) -> Result<()> {
        let [target, source] = instruction.words()?;
        let ends = [self.typed(target)?, self.typed(source)?];
        let (size, natural) = if instruction.op == Opcode::CopyMemorySized {
            (self.value(instruction.word()?)?, Align::ONE)
        } else {
            let ty = self.sized_pointee(&ends)?.ok_or_else(|| Error::invalid("a copy has no type"))?;
            let size_type = self.builder.module.types.size_type();
            (self.int(size_type, self.types().store_size(ty) as i64), self.types().align(ty))
        };
        // One set of operands is for both ends.
        let mut shared = instruction;
        let for_target = self.memory_operands(&mut instruction, target)?;
        let for_source =
            self.memory_operands(if instruction.rest.is_empty() { &mut shared } else { &mut instruction }, source)?;
        let aligns = [for_target, for_source].map(|operands| operands.align.unwrap_or(natural));
        let is_volatile = for_target.is_volatile() || for_source.is_volatile();
        self.memcpy(ends.map(|end| end.value), size, aligns, is_volatile)
    }

    pub(super) fn variable(&mut self, mut instruction: Instruction<'a>, outcome: Outcome) -> Result<Value> {
        let _class = instruction.word()?;
        let contents = variables::contents(&self.tables.ids, outcome.declared, &mut instruction)?;
        let count = match contents.length {
            Some(length) => self.value(length)?,
            None => self.word(1),
        };
        let pointer = self.alloca(contents.ty, count, outcome)?;
        if let Some(initializer) = instruction.optional() {
            let value = self.value(initializer)?;
            if self.type_of(value) != contents.whole()? {
                return Err(Error::invalid("a variable has an initializer of another type"));
            }
            let Some(Op::Alloca { align, .. }) = self.builder.body.op_of(pointer) else { return Ok(pointer) };
            self.push(Op::Store { pointer, value, access: Access::aligned(align) }, Type::VOID);
        }
        Ok(pointer)
    }

    /// An array whose length is known only at run time.
    pub(super) fn long_variable(&mut self, mut instruction: Instruction<'a>, outcome: Outcome) -> Result<Value> {
        let element = match instruction.op {
            Opcode::UntypedVariableLengthArrayINTEL => self.tables.ids.ty(instruction.word()?)?,
            _ => self.tables.ids.pointee(outcome.declared).unwrap_or(BYTES).whole()?,
        };
        let [count] = self.operands(&mut instruction)?;
        self.alloca(element, count, outcome)
    }

    fn alloca(&mut self, allocated: Type, count: Value, outcome: Outcome) -> Result<Value> {
        if outcome.ty != Type::PTR {
            return Err(Error::invalid("a variable of a function is not in the storage class `Function`"));
        }
        // An access that states no alignment counts on its type's, so a lower one cannot be kept.
        let stated = self.tables.alignment(self.builder.module, outcome.id)?.unwrap_or(Align::ONE);
        let align = stated.max(self.types().align(allocated));
        Ok(self.push(Op::Alloca { allocated, count, align }, outcome.ty))
    }

    pub(super) fn access_chain(&mut self, mut instruction: Instruction<'a>, outcome: Outcome) -> Result<Value> {
        use Opcode as O;
        let (is_typed, steps_pointer, flags) = match instruction.op {
            O::AccessChain => (true, false, Flags::empty()),
            O::InBoundsAccessChain => (true, false, Flags::IN_BOUNDS),
            O::PtrAccessChain => (true, true, Flags::empty()),
            O::InBoundsPtrAccessChain => (true, true, Flags::IN_BOUNDS),
            O::UntypedAccessChainKHR => (false, false, Flags::empty()),
            O::UntypedInBoundsAccessChainKHR => (false, false, Flags::IN_BOUNDS),
            O::UntypedPtrAccessChainKHR => (false, true, Flags::empty()),
            _ => (false, true, Flags::IN_BOUNDS),
        };
        let named = if is_typed { None } else { self.tables.ids.pointed(instruction.word()?) };
        let base = self.typed(instruction.word()?)?;
        let Pointee { ty: source, length } = named.or_else(|| self.tables.ids.pointee(base.declared)).unwrap_or(BYTES);

        let mut first = if steps_pointer { self.value(instruction.word()?)? } else { self.word(0) };
        let is_still = first.as_const().is_some_and(|first| self.builder.module.constants.is_zero(first));
        // An array of unknown length is read as its first element.
        if length.is_some() {
            if !is_still {
                return Err(unspecialized("the size of a type"));
            }
            if let Some(index) = instruction.optional() {
                first = self.value(index)?;
            }
        } else if is_still && instruction.rest.is_empty() && !self.types().is_sized(source) {
            return Ok(base.value);
        }

        self.with_values(|reader, indices| {
            indices.push(first);
            let reached = reader.follow(source, &mut instruction, indices)?;
            let indices = reader.builder.body.pools.values.add(indices);
            let address = reader.push(Op::Gep { flags, source, base: base.value, indices }, outcome.ty);
            let Some(index) = instruction.optional() else { return Ok(address) };
            let args = [Argument { value: address, pointee: Some(reached) }, Argument::plain(reader.value(index)?)];
            Ok(reader.operation(Code::Instruction(O::AccessChain), &args, outcome.ty, Flags::empty()))
        })
    }

    /// Adds the indices that are left of `instruction`, but for one into a matrix. Gives the type that they lead to.
    #[inline]
    fn follow(&mut self, mut ty: Type, instruction: &mut Instruction<'_>, indices: &mut Vec<Value>) -> Result<Type> {
        let stray = || Error::invalid("the indices of an access chain do not lead to a member");
        loop {
            let kind = self.types().kind(ty);
            if matches!(kind, TypeKind::Handle(Handle::CooperativeMatrix { .. })) && instruction.rest.len() == 1 {
                return Ok(ty);
            }
            let Some(id) = instruction.optional() else { return Ok(ty) };
            let mut index = self.value(id)?;
            let mut field = 0;
            if let TypeKind::Struct { .. } = kind {
                field = self.builder.module.as_bits(index).ok_or_else(stray)?;
                // LLVM takes no other width for a field.
                if self.type_of(index) != Type::I32 {
                    index = self.word(field as u32);
                }
            }
            ty = self.types().member(ty, field).ok_or_else(stray)?;
            indices.push(index);
        }
    }

    /// `OpSizeOf` and `OpPtrDiff`.
    pub(super) fn measure(&mut self, mut instruction: Instruction<'a>, outcome: Outcome) -> Result<Value> {
        let first = self.typed(instruction.word()?)?;
        let bytes = self.sized_pointee(&[first])?.map_or(1, |ty| self.types().size(ty));
        if instruction.op == Opcode::SizeOf {
            return Ok(self.int(outcome.ty, bytes as i64));
        }
        let [second] = self.operands(&mut instruction)?;
        let size_type = self.builder.module.types.size_type();
        let [lhs, rhs] = [first.value, second].map(|pointer| self.cast(CastOp::PtrToInt, pointer, size_type));
        let distance = self.binary(BinaryOp::Sub, lhs, rhs);
        let stride = self.int(size_type, bytes.max(1) as i64);
        let elements = self.binary(BinaryOp::SDiv, distance, stride);
        Ok(self.resize(elements, outcome.ty, true))
    }
}

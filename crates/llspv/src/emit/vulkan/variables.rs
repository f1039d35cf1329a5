//! Declares variables as they are first used, and makes the access chains into them.

use llspv_spirv::{Capability, Decoration, Id, Op as Opcode, StorageClass};
use rustc_hash::FxHashMap;

use super::VulkanEmitter;
use crate::emit::name_if_any;
use crate::error::{Error, Result};
use crate::ir::{Body, Inst, Op, Type, Value};
use crate::shader::interface::{Home, Qualifiers, Slot, Variable, Variables};

#[derive(Default)]
pub struct Declared {
    /// By the variables' numbers, as are the types of the pointers to their elements.
    ids: Vec<Option<Id>>,
    element_pointers: Vec<Option<Id>>,
    /// For the current kernel's blocks: the words that it reads, each of which is a member.
    members: FxHashMap<u32, Vec<u32>>,
    /// The struct around the elements of a buffer, or around the one at an address.
    wrappers: FxHashMap<(Type, Wrapper), Id>,
}

impl Declared {
    pub fn new(variables: &Variables) -> Self {
        let none = vec![None; variables.len()];
        Self { ids: none.clone(), element_pointers: none, ..Self::default() }
    }

    /// Each variable's number, with its id.
    pub fn in_order(&self) -> Vec<(u32, Id)> {
        (0..).zip(&self.ids).filter_map(|(number, &id)| Some((number, id?))).collect()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Wrapper {
    Array(Qualifiers),
    Coherent,
}

fn class_of(home: Home) -> StorageClass {
    match home {
        Home::Buffer { .. } | Home::Declared { .. } => StorageClass::StorageBuffer,
        Home::Address { .. } => StorageClass::PhysicalStorageBuffer,
        Home::Pushed { .. } => StorageClass::PushConstant,
        Home::Uniform { .. } => StorageClass::Uniform,
        Home::LocalArgument { .. } | Home::Workgroup { .. } => StorageClass::Workgroup,
        Home::Private { is_shared: false, .. } => StorageClass::Function,
        Home::Private { .. } | Home::Table { .. } | Home::Mirror { .. } => StorageClass::Private,
    }
}

impl VulkanEmitter<'_> {
    /// A kernel's blocks have only the words that it reads, so they never reach past what the host provides.
    pub(super) fn declare_blocks(&mut self, body: &Body) -> Result<()> {
        let members = &mut self.dialect.variables.members;
        members.clear();
        for inst in body.all_insts() {
            if let Op::Element { variable, index } = body.insts[inst].op
                && let Home::Pushed { .. } | Home::Uniform { .. } = self.dialect.interface.variables.get(variable).home
            {
                let word =
                    self.module.as_bits(index).ok_or_else(|| Error::internal("a value has no constant offset"))?;
                members.entry(variable).or_default().push(word as u32);
            }
        }
        for words in members.values_mut() {
            words.sort_unstable();
            words.dedup();
        }
        Ok(())
    }

    pub(super) fn element(&mut self, body: &Body, inst: Inst, number: u32, index: Value) -> Result<()> {
        let Variable { home, element } = self.dialect.interface.variables.get(number);
        if let Home::Declared { resource, qualifiers } = home {
            return self.declared_block(inst, resource, qualifiers, element, index);
        }
        let ty = match self.dialect.variables.element_pointers[number as usize] {
            Some(ty) => ty,
            None => self.declare_element_pointer(number)?,
        };
        let indices = match home {
            Home::Address { is_coherent } => return self.at_address(body, inst, ty, element, index, is_coherent),
            Home::Buffer { .. } => (self.int(Type::I32, 0)?, Some(self.id_of(index)?)),
            Home::Pushed { .. } | Home::Uniform { .. } => {
                let word = self.module.as_bits(index).unwrap_or_default() as u32;
                let member =
                    self.dialect.variables.members.get(&number).and_then(|words| words.binary_search(&word).ok());
                let member = member.ok_or_else(|| Error::internal("a called function reads a kernel's values"))?;
                (self.number_id(member as u32), None)
            }
            _ => (self.id_of(index)?, None),
        };
        let variable = self.variable(number)?;
        let result = self.result_id(inst);
        match indices {
            (index, None) => self.builder.emit_words(Opcode::AccessChain, [ty, result, variable, index].map(Id::word)),
            (member, Some(index)) => {
                self.builder.emit_words(Opcode::AccessChain, [ty, result, variable, member, index].map(Id::word));
            }
        }
        Ok(())
    }

    fn declare_element_pointer(&mut self, number: u32) -> Result<Id> {
        let Variable { home, element } = self.dialect.interface.variables.get(number);
        // Before the type, which needs no capability of its own once this one is there.
        if matches!(home, Home::Buffer { .. } | Home::Address { .. }) {
            self.declare_narrow_storage(element);
        }
        let pointee = self.ty(element)?;
        let ty = self.builder.type_pointer(class_of(home), pointee);
        self.dialect.variables.element_pointers[number as usize] = Some(ty);
        Ok(ty)
    }

    /// Only a member of a block can be coherent.
    fn at_address(
        &mut self,
        body: &Body,
        inst: Inst,
        ty: Id,
        element: Type,
        address: Value,
        is_coherent: bool,
    ) -> Result<()> {
        let opcode =
            if body.type_of(self.module, address) == Type::I64 { Opcode::ConvertUToPtr } else { Opcode::Bitcast };
        let address = self.id_of(address)?;
        if !is_coherent {
            self.define_as(ty, inst, opcode, address);
            return Ok(());
        }
        let block = self.wrapper(element, Wrapper::Coherent)?;
        let block = self.builder.type_pointer(StorageClass::PhysicalStorageBuffer, block);
        let operands = (self.builder.value(opcode, block, address), self.builder.constant_u32(0));
        self.define_as(ty, inst, Opcode::AccessChain, operands);
        Ok(())
    }

    #[inline]
    pub(super) fn variable(&mut self, number: u32) -> Result<Id> {
        match self.dialect.variables.ids[number as usize] {
            Some(id) => Ok(id),
            None => self.declare_variable(number),
        }
    }

    fn declare_variable(&mut self, number: u32) -> Result<Id> {
        let Variable { home, element } = self.dialect.interface.variables.get(number);
        let id = match home {
            Home::Table { bank } => self.table(bank, element)?,
            _ => {
                let ty = self.variable_type(number, home, element)?;
                self.builder.variable_of(ty, class_of(home), None)
            }
        };
        match home {
            Home::Buffer { slot, qualifiers } => {
                self.bind(id, slot);
                if qualifiers.contains(Qualifiers::RESTRICT) {
                    self.builder.decorate(id, Decoration::Restrict, ());
                } else if !qualifiers.contains(Qualifiers::CONSTANT) {
                    self.builder.decorate(id, Decoration::Aliased, ());
                }
            }
            Home::Uniform { slot, .. } => self.bind(id, slot),
            Home::Pushed { kernel } => {
                let interface = &self.dialect.interface;
                name_if_any(
                    &mut self.builder,
                    id,
                    interface.resources.declared.pushed_name(interface.kernels[kernel].function),
                )
            }
            Home::Workgroup { name, .. } => name_if_any(&mut self.builder, id, &self.module.globals[name].name),
            _ => {}
        }
        self.dialect.variables.ids[number as usize] = Some(id);
        Ok(id)
    }

    fn variable_type(&mut self, number: u32, home: Home, element: Type) -> Result<Id> {
        let len = match home {
            Home::Buffer { qualifiers, .. } | Home::Declared { qualifiers, .. } => {
                return self.buffer_block(element, qualifiers);
            }
            Home::Pushed { .. } | Home::Uniform { .. } => {
                let words = self.dialect.variables.members.get(&number).cloned().unwrap_or_default();
                let word = self.ty(element)?;
                return Ok(self.block(words.into_iter().map(|at| (word, at * 4)).collect()));
            }
            Home::LocalArgument { spec_id, counts_bytes } => {
                let size = if counts_bytes { self.module.types.size(element) } else { 1 };
                self.rounded_length(spec_id, size)?
            }
            Home::Workgroup { len, .. } | Home::Private { len, .. } | Home::Mirror { len } => {
                self.builder.constant_u32(len)
            }
            Home::Address { .. } | Home::Table { .. } => {
                return Err(Error::internal("this memory has no plain variable"));
            }
        };
        let element = self.ty(element)?;
        Ok(self.builder.type_array(element, len))
    }

    pub(super) fn buffer_block(&mut self, element: Type, qualifiers: Qualifiers) -> Result<Id> {
        self.declare_narrow_storage(element);
        self.wrapper(element, Wrapper::Array(qualifiers - Qualifiers::RESTRICT))
    }

    /// The specialization constant, divided by `size` and rounded up.
    fn rounded_length(&mut self, spec_id: u32, size: u64) -> Result<Id> {
        let ty = self.ty(Type::I32)?;
        let count = self.specialized(spec_id, Type::I32, 1)?;
        if size == 1 {
            return Ok(count);
        }
        Ok(*self.dialect.rounded_lengths.entry((spec_id, size)).or_insert_with(|| {
            let [slack, size] = [size - 1, size].map(|number| self.builder.constant_u32(number as u32));
            let padded = self.builder.spec_constant_op(ty, Opcode::IAdd, (count, slack));
            self.builder.spec_constant_op(ty, Opcode::UDiv, (padded, size))
        }))
    }

    fn wrapper(&mut self, element: Type, wrapper: Wrapper) -> Result<Id> {
        if let Some(&id) = self.dialect.variables.wrappers.get(&(element, wrapper)) {
            return Ok(id);
        }
        let mut member = self.ty(element)?;
        let mut qualifiers = Qualifiers::COHERENT;
        if let Wrapper::Array(own) = wrapper {
            (member, qualifiers) = (self.builder.type_runtime_array_unique(member), own);
            self.builder.decorate(member, Decoration::ArrayStride, self.module.types.size(element) as u32);
        }
        if self.dialect.device.vulkan_memory_model {
            qualifiers -= Qualifiers::COHERENT;
        }
        let id = self.block(vec![(member, 0)]);
        for (qualifier, decoration) in
            [(Qualifiers::CONSTANT, Decoration::NonWritable), (Qualifiers::COHERENT, Decoration::Coherent)]
        {
            if qualifiers.contains(qualifier) {
                self.builder.member_decorate(id, 0, decoration, ());
            }
        }
        self.dialect.variables.wrappers.insert((element, wrapper), id);
        Ok(id)
    }

    /// A block with these members, each at its offset.
    pub(super) fn block(&mut self, members: Vec<(Id, u32)>) -> Id {
        let (types, offsets): (Vec<Id>, Vec<u32>) = members.into_iter().unzip();
        let id = self.builder.type_struct_unique(&types);
        self.builder.decorate(id, Decoration::Block, ());
        for (offset, member) in offsets.into_iter().zip(0..) {
            self.builder.member_decorate(id, member, Decoration::Offset, offset);
        }
        id
    }

    pub(super) fn set_and_binding(&self, slot: Slot) -> [u32; 2] {
        [self.dialect.sets.partition_point(|&set| set < slot.set) as u32, slot.binding]
    }

    pub(super) fn bind(&mut self, variable: Id, slot: Slot) {
        let [set, binding] = self.set_and_binding(slot);
        self.builder.decorate(variable, Decoration::DescriptorSet, set);
        self.builder.decorate(variable, Decoration::Binding, binding);
    }

    fn declare_narrow_storage(&mut self, element: Type) {
        match self.module.types.size(self.module.types.scalar(element)) {
            _ if self.dialect.device.clvk => {}
            1 => self.builder.capability(Capability::StorageBuffer8BitAccess),
            2 => self.builder.capability(Capability::StorageBuffer16BitAccess),
            _ => {}
        }
    }
}

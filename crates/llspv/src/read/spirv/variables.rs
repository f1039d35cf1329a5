//! The variables of the module. A built-in one is a declaration named `__spirv_BuiltIn*`, as in SYCL's IR.

use llspv_spirv::{BuiltIn, Decoration, LinkageType, Op as Opcode, StorageClass};

use super::binary::Instruction;
use super::constants::cast_address;
use super::ids::{Entry, Ids, Pointee, Typed, is_not};
use super::{ModuleReader, nodes, symbols};
use crate::error::{Error, Result};
use crate::ir::{AddressSpace, AttributeList, Const, Global, GlobalData, GlobalKind, Linkage, Type, Variable};

/// The arrays by which LLVM's own tools find things, and which its linker joins.
const LISTS: [&[u8]; 5] =
    [b"llvm.used", b"llvm.compiler.used", b"llvm.global_ctors", b"llvm.global_dtors", b"llvm.global.annotations"];

/// What an `OpVariable` or an `OpUntypedVariableKHR` of the pointer type `declared` holds. `instruction` is read up to
/// its storage class, and then up to its initializer.
pub fn contents(ids: &Ids, declared: u32, instruction: &mut Instruction<'_>) -> Result<Pointee> {
    let pointee = match instruction.op {
        Opcode::UntypedVariableKHR => ids.pointed(instruction.word()?),
        _ => ids.pointee(declared),
    };
    pointee.ok_or_else(|| Error::invalid("a variable has no type to hold"))
}

impl ModuleReader<'_> {
    pub(super) fn variable(&mut self, mut instruction: Instruction<'_>) -> Result<()> {
        let [declared, id, class] = instruction.words()?;
        let pointer = self.tables.ids.ty(declared)?;
        let space = self.module.types.space(pointer).ok_or_else(|| is_not(declared, "the type of a pointer"))?;
        let ty = contents(&self.tables.ids, declared, &mut instruction)?.whole()?;

        let global = match self.tables.decorations.word(id, Decoration::BuiltIn)? {
            Some(number) => self.built_in(BuiltIn(number), space, ty)?,
            None => {
                let initializer = instruction.optional().map(|id| self.initializer(id)).transpose()?;
                self.own_variable(
                    id,
                    StorageClass(class),
                    GlobalData::new(b"", space, ty, GlobalKind::IFunc),
                    initializer,
                )?
            }
        };
        let address = self.module.address_of(global);
        let value = cast_address(&mut self.module, address, pointer).into();
        self.tables.ids.define(id, Entry::Value(Typed { value, declared }))
    }

    fn initializer(&self, id: u32) -> Result<Const> {
        if let Entry::Deferred(at) = self.tables.ids.get(id)
            && let opcode @ (Opcode::ConstantSampler | Opcode::ConstantPipeStorage) =
                self.tables.binary.instruction(at).op
        {
            return Err(Error::unsupported(format!("an `{opcode}` cannot be the initializer of a global variable")));
        }
        self.tables.ids.constant(id, "the initializer of a global variable")
    }

    fn built_in(&mut self, built_in: BuiltIn, space: AddressSpace, ty: Type) -> Result<Global> {
        let unknown = || Error::unsupported(format!("the built-in variable {} is not supported", built_in.0));
        let name = format!("__spirv_BuiltIn{}", built_in.name().ok_or_else(unknown)?);
        let kind = GlobalKind::Variable(Variable { is_constant: true, ..Variable::default() });
        Ok(self.add_linked(GlobalData::new(name.as_bytes(), space, ty, kind)))
    }

    /// `data` has only its address space and its type so far.
    fn own_variable(
        &mut self,
        id: u32,
        class: StorageClass,
        mut data: GlobalData,
        given: Option<Const>,
    ) -> Result<Global> {
        let linkage = self.tables.decorations.linkage(id)?;
        let is_import = linkage.as_ref().is_some_and(|linkage| linkage.1 == LinkageType::Import);
        let types = &self.module.types;
        let initializer = match given {
            None if is_import || !types.is_sized(data.value_type) => None,
            None if class == StorageClass::Workgroup => Some(self.module.constants.undef(types, data.value_type)),
            None => Some(self.module.constants.zero(types, data.value_type)),
            given => given,
        };
        let is_constant =
            class == StorageClass::UniformConstant || self.tables.decorations.has(id, Decoration::Constant);
        let align = self.tables.alignment(&self.module, id)?;
        let mut variable = Variable { initializer, is_constant, align, ..Variable::default() };
        if class == StorageClass::Private {
            let mut attributes = AttributeList::default();
            attributes.function.add_string(b"VCGlobalVariable", b"");
            variable.attributes = self.module.attributes.push(attributes);
        }
        data.kind = GlobalKind::Variable(variable);

        let global = match linkage {
            Some((name, _)) if LISTS.contains(&&name[..]) && initializer.is_some() => {
                data.linkage = Linkage::Appending;
                data.name = name.into();
                self.add_linked(data)
            }
            Some((name, linkage)) => {
                data.linkage = symbols::linkage(linkage, initializer.is_some())?;
                data.name = name.into();
                self.add_linked(data)
            }
            None if initializer.is_none() => return Err(Error::invalid("a variable has a type with no size")),
            None => self.add_local(id, data),
        };
        let decorations = self.tables.passed_on(&mut self.module, id, |_| true);
        if !decorations.is_empty() {
            nodes::attach_tuple(&mut self.module, global, "spirv.Decorations", &decorations);
        }
        Ok(global)
    }
}

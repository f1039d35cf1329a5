//! Types. A pointer loses its pointee and an integer its sign; what instructions need of either stays with the id.

use llspv_spirv::grammar::Category;
use llspv_spirv::{Decoration, FPEncoding, Op as Opcode, StorageClass};

use super::ModuleReader;
use super::binary::Instruction;
use super::ids::{Detail, Entry, is_not};
use super::outline::MemberOffset;
use crate::error::{Error, Result};
use crate::ir::{AddressSpace, FloatKind, Handle, Type, TypeKind};

/// The opaque types of core SPIR-V that a kernel may have.
const HANDLES: [Opcode; 9] = [
    Opcode::TypeImage,
    Opcode::TypeSampler,
    Opcode::TypeEvent,
    Opcode::TypeDeviceEvent,
    Opcode::TypeReserveId,
    Opcode::TypeQueue,
    Opcode::TypePipe,
    Opcode::TypePipeStorage,
    Opcode::TypeNamedBarrier,
];

/// The floats that the IR holds in integers, each with its width.
const ENCODINGS: [(FPEncoding, u32); 3] =
    [(FPEncoding::Float8E4M3EXT, 8), (FPEncoding::Float8E5M2EXT, 8), (FPEncoding::Float4E2M1EXT, 4)];

/// The IR has functions where it has private memory, as SPIR does.
fn address_space(class: StorageClass) -> Result<AddressSpace> {
    Ok(match class {
        StorageClass::Function | StorageClass::Private | StorageClass::CodeSectionINTEL => AddressSpace::PRIVATE,
        StorageClass::CrossWorkgroup => AddressSpace::GLOBAL,
        StorageClass::UniformConstant => AddressSpace::CONSTANT,
        StorageClass::Workgroup => AddressSpace::LOCAL,
        StorageClass::Generic => AddressSpace::GENERIC,
        StorageClass::DeviceOnlyINTEL => AddressSpace::GLOBAL_DEVICE,
        StorageClass::HostOnlyINTEL => AddressSpace::GLOBAL_HOST,
        StorageClass::Input => AddressSpace::INPUT,
        _ => return Err(Error::unsupported(format!("the storage class `{class}` is not supported in a kernel"))),
    })
}

impl ModuleReader<'_> {
    pub(super) fn ty(&mut self, mut instruction: Instruction<'_>) -> Result<()> {
        let id = instruction.word()?;
        // Some producers promise a pointer twice, or after they have declared it.
        if instruction.op == Opcode::TypeForwardPointer && matches!(self.tables.ids.get(id), Entry::Type(..)) {
            return Ok(());
        }
        let (kind, detail) = self.kind(id, instruction)?;
        let ty = self.module.types.checked(kind)?;
        self.check_stride(id, ty, detail)?;
        self.tables.ids.define(id, Entry::Type(ty, detail))
    }

    fn kind(&mut self, id: u32, mut instruction: Instruction<'_>) -> Result<(TypeKind, Detail)> {
        use Opcode as O;
        let ids = &self.tables.ids;
        let first = instruction.rest.first().copied().unwrap_or(0);
        let inherited = ids.encoding(first).map_or(Detail::None, Detail::Encoding);
        let kind = match instruction.op {
            O::TypeVoid => TypeKind::Void,
            O::TypeBool => TypeKind::Int(1),
            O::TypeInt => TypeKind::Int(instruction.word()?),
            O::TypeFloat => return float(instruction.word()?, instruction.optional().map(FPEncoding)),
            O::TypeVector | O::TypeVectorIdEXT => {
                let [element, mut len] = instruction.words()?;
                if instruction.op == O::TypeVectorIdEXT {
                    len = ids.word(&self.module, len, "the length of a vector")?;
                }
                return Ok((TypeKind::Vector { element: ids.ty(element)?, len }, inherited));
            }
            O::TypeArray => {
                let [element, length] = instruction.words()?;
                let element = ids.ty(element)?;
                if let Entry::Deferred(_) = ids.get(length) {
                    return Ok((self.module.types.kind(element), Detail::Length(length)));
                }
                TypeKind::Array { element, len: ids.number(&self.module, length, "the length of an array")? }
            }
            O::TypeRuntimeArray => TypeKind::Array { element: ids.ty(instruction.word()?)?, len: 0 },
            O::TypeStruct => {
                let fields = self.types_of(&self.tables.binary.members(instruction))?;
                TypeKind::Struct {
                    fields: self.module.types.intern_list(&fields),
                    packed: self.tables.decorations.has(id, Decoration::CPacked),
                    name: self.module.types.intern_name(&self.tables.decorations.name(id)?),
                }
            }
            O::TypeOpaque => TypeKind::Opaque(self.module.types.intern_name(&instruction.text()?)),
            O::TypePointer | O::TypeForwardPointer | O::TypeUntypedPointerKHR => {
                let kind = TypeKind::Pointer(address_space(StorageClass(instruction.word()?))?);
                let detail = match instruction.op {
                    O::TypePointer => Detail::Pointee(instruction.word()?),
                    O::TypeForwardPointer => Detail::Forward,
                    _ => Detail::None,
                };
                return Ok((kind, detail));
            }
            O::TypeFunction => {
                let result = ids.ty(instruction.word()?)?;
                let params = self.types_of(instruction.rest)?;
                TypeKind::Function { result, params: self.module.types.intern_list(&params), variadic: false }
            }
            O::TypeSampledImage => match self.module.types.handle(ids.ty(instruction.word()?)?) {
                Some(Handle::Image(image)) => TypeKind::Handle(Handle::SampledImage(image)),
                _ => return Err(is_not(first, "the type of an image")),
            },
            O::TypeCooperativeMatrixKHR => return Ok((TypeKind::Handle(self.handle(instruction)?), inherited)),
            opcode if HANDLES.contains(&opcode) || opcode > O::PtrDiff => TypeKind::Handle(self.handle(instruction)?),
            _ => return Err(instruction.unsupported()),
        };
        Ok((kind, Detail::None))
    }

    fn types_of(&self, ids: &[u32]) -> Result<Vec<Type>> {
        ids.iter().map(|&id| self.tables.ids.ty(id)).collect()
    }

    /// `OpTypeX` is `target("spirv.X", TYPES..., NUMBERS...)`.
    fn handle(&mut self, mut instruction: Instruction<'_>) -> Result<Handle> {
        let info = instruction.info()?;
        let ids = &self.tables.ids;
        let mut params = Vec::new();
        let mut numbers = Vec::new();
        for spec in info.operands() {
            let Some(word) = instruction.optional() else { break };
            match ids.get(word) {
                _ if spec.kind.category() != Category::Id => numbers.push(word),
                Entry::Type(..) => params.push(ids.ty(word)?),
                _ => numbers.push(ids.word(&self.module, word, "the shape of a type")?),
            }
        }
        let name = format!("spirv.{}", info.name().strip_prefix("Type").unwrap_or(info.name()));
        let handle = Handle::from_target(name.as_bytes(), &params, &numbers, &mut self.module.types);
        let has_own_form =
            matches!(instruction.op, Opcode::TypeImage | Opcode::TypePipe | Opcode::TypeCooperativeMatrixKHR);
        if has_own_form && matches!(handle, Handle::Other { .. }) {
            return Err(Error::invalid("a type has operands that no kernel can have"));
        }
        Ok(handle)
    }

    /// A kernel's types lie as OpenCL C's do. A decoration that says otherwise cannot be honoured.
    fn check_stride(&self, id: u32, ty: Type, detail: Detail) -> Result<()> {
        let Some(stride) = self.tables.decorations.word(id, Decoration::ArrayStride)? else { return Ok(()) };
        let element = match detail {
            Detail::Pointee(pointee) => self.tables.ids.ty(pointee).ok(),
            Detail::Length(_) => Some(ty),
            _ => self.module.types.member(ty, 0),
        };
        if element.is_none_or(|element| self.module.types.size(element) != u64::from(stride)) {
            return Err(Error::unsupported("an `ArrayStride` is not the size of an element"));
        }
        Ok(())
    }

    pub(super) fn check_offsets(&self, offsets: &[MemberOffset]) -> Result<()> {
        for &MemberOffset { structure, member, bytes } in offsets {
            let own = self.module.types.field_offsets(self.tables.ids.ty(structure)?).get(member as usize);
            if own != Some(&bytes.into()) {
                let message = format!("the `Offset` of member {member} of %{structure} is not where OpenCL C puts it");
                return Err(Error::unsupported(message));
            }
        }
        Ok(())
    }
}

fn float(bits: u32, encoding: Option<FPEncoding>) -> Result<(TypeKind, Detail)> {
    let format = match (bits, encoding) {
        (16, None) => FloatKind::Half,
        (32, None) => FloatKind::Float,
        (64, None) => FloatKind::Double,
        (16, Some(FPEncoding::BFloat16KHR)) => FloatKind::BFloat,
        (_, Some(encoding)) if ENCODINGS.contains(&(encoding, bits)) => {
            return Ok((TypeKind::Int(bits), Detail::Encoding(encoding)));
        }
        (_, Some(encoding)) => {
            return Err(Error::unsupported(format!(
                "a float of {bits} bits in the encoding `{encoding}` is not supported"
            )));
        }
        (_, None) => return Err(Error::unsupported(format!("a float of {bits} bits is not supported"))),
    };
    Ok((TypeKind::Float(format), Detail::None))
}

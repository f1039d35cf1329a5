//! The interface of a module that describes itself in `NonSemantic.ClspvReflection`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::index::{Index, text};
use super::{
    Constants, Datum, DescriptorType, Error, Interface, Kernel, Need, Parameter, ParameterKind, Place, PrintfFormat,
    Quantity, Relocation, Resource, Slot, type_names,
};
use crate::{ClspvReflection as Note, ExecutionModel, Op};

const STORAGE: DescriptorType = DescriptorType::StorageBuffer;
const UNIFORM: DescriptorType = DescriptorType::UniformBuffer;

/// Far above any real kernel's. It bounds what a damaged count can allocate.
const MAX_PARAMETERS: u32 = 4096;

/// Returns nothing if the module does not import the instruction set.
pub(super) fn read(module: &Index<'_>) -> Result<Option<Interface>, Error> {
    let is_reflection = |name: String| name.starts_with("NonSemantic.ClspvReflection.");
    let imports = module.all(Op::ExtInstImport).filter(|&import| text(import, 0).is_some_and(is_reflection));
    let sets: FxHashSet<u32> = imports.filter_map(|import| Some(import.result()?.into())).collect();
    if sets.is_empty() {
        return Ok(None);
    }

    let mut reader = Reader::default();
    for instruction in module.all(Op::ExtInst) {
        let (Some(id), &[set, number, ref ids @ ..]) = (instruction.result(), instruction.operands()) else { continue };
        if sets.contains(&set) {
            let note = Note(number);
            let read = reader.read(id.into(), note, &mut Operands { module, ids });
            read.ok_or_else(|| Error(format!("the reflection's {note} ({id}) is malformed or unknown")))?;
        }
    }

    let compute = module.source.entry_points().filter(|entry| entry.model == ExecutionModel::GLCompute);
    let entry_points: FxHashSet<_> = compute.map(|entry| entry.name).collect();
    match reader.interface.kernels.iter().find(|kernel| !entry_points.contains(kernel.name.as_bytes())) {
        Some(kernel) => Err(Error(format!("the reflection's kernel `{}` is no entry point", kernel.name))),
        None => Ok(Some(Interface { is_reflected: true, ..reader.interface })),
    }
}

/// The operands of one instruction, which are read from left to right.
struct Operands<'a> {
    module: &'a Index<'a>,
    ids: &'a [u32],
}

impl Operands<'_> {
    fn id(&mut self) -> Option<u32> {
        self.ids.split_off_first().copied()
    }

    fn number(&mut self) -> Option<u32> {
        self.module.number(self.id()?, &Constants::new())
    }

    fn string(&mut self) -> Option<String> {
        self.module.string(self.id()?)
    }

    fn hexadecimal(&mut self) -> Option<Vec<u8>> {
        let digit = |byte: u8| char::from(byte).to_digit(16);
        self.string()?
            .as_bytes()
            .chunks(2)
            .map(|pair| Some((digit(pair[0])? << 4 | digit(*pair.get(1)?)?) as u8))
            .collect()
    }

    fn slot(&mut self) -> Option<Slot> {
        Some(Slot { set: self.number()?, binding: self.number()? })
    }

    /// A place in a buffer of type `kind`, or with none, in the push constants.
    fn place(&mut self, kind: Option<DescriptorType>) -> Option<Place> {
        let buffer = match kind {
            Some(kind) => Some((self.slot()?, kind)),
            None => None,
        };
        Some(Place { buffer, offset: self.number()?, size: Some(self.number()?) })
    }
}

/// The buffer that holds what `note` describes, unless that is pushed.
fn home(note: Note) -> Option<DescriptorType> {
    match note {
        Note::ArgumentPodStorageBuffer => Some(STORAGE),
        Note::ArgumentPodUniform
        | Note::ArgumentPointerUniform
        | Note::ImageArgumentInfoChannelOrderUniform
        | Note::ImageArgumentInfoChannelDataTypeUniform => Some(UNIFORM),
        _ => None,
    }
}

/// The arguments that have a descriptor of their own.
const DESCRIPTORS: [(Note, DescriptorType); 7] = [
    (Note::ArgumentStorageBuffer, STORAGE),
    (Note::ArgumentUniform, UNIFORM),
    (Note::ArgumentSampledImage, DescriptorType::SampledImage),
    (Note::ArgumentStorageImage, DescriptorType::StorageImage),
    (Note::ArgumentUniformTexelBuffer, DescriptorType::UniformTexelBuffer),
    (Note::ArgumentStorageTexelBuffer, DescriptorType::StorageTexelBuffer),
    (Note::ArgumentSampler, DescriptorType::Sampler),
];

const PUSHED: [(Note, Quantity); 6] = [
    (Note::PushConstantGlobalOffset, Quantity::GlobalOffset),
    (Note::PushConstantGlobalSize, Quantity::GlobalSize),
    (Note::PushConstantEnqueuedLocalSize, Quantity::EnqueuedLocalSize),
    (Note::PushConstantNumWorkgroups, Quantity::GroupCount),
    (Note::PushConstantRegionOffset, Quantity::RegionOffset),
    (Note::PushConstantRegionGroupOffset, Quantity::RegionGroupOffset),
];

/// With the number of components of each.
const SPECIALIZED: [(Note, Quantity, usize); 4] = [
    (Note::SpecConstantWorkgroupSize, Quantity::RegionLocalSize, 3),
    (Note::SpecConstantGlobalOffset, Quantity::GlobalOffset, 3),
    (Note::SpecConstantWorkDim, Quantity::Dimensions, 1),
    (Note::SpecConstantSubgroupMaxSize, Quantity::SubgroupSize, 1),
];

/// Each method returns nothing if the instruction is malformed.
#[derive(Default)]
struct Reader {
    interface: Interface,
    /// The place in the interface of each `Kernel` instruction.
    kernels: FxHashMap<u32, usize>,
    /// The name that each `ArgumentInfo` instruction gives, and the type.
    arguments: FxHashMap<u32, (String, Option<String>)>,
}

impl Reader {
    fn read(&mut self, id: u32, note: Note, operands: &mut Operands<'_>) -> Option<()> {
        match note {
            Note::Kernel => self.kernel(id, operands)?,
            Note::ArgumentInfo => {
                let (name, type_name) = (operands.string()?, operands.string().unwrap_or_default());
                self.arguments.insert(id, (name, type_names::recorded(&type_name)));
            }
            Note::PropertyRequiredWorkgroupSize => {
                let kernel = &mut self.interface.kernels[*self.kernels.get(&operands.id()?)?];
                let size = [operands.number()?, operands.number()?, operands.number()?];
                kernel.required_local_size = Some(size.map(|side| side as usize));
            }
            Note::PrintfInfo => {
                let (id, text) = (operands.number()?, operands.string()?);
                let argument_sizes = (0..operands.ids.len()).map(|_| operands.number()).collect::<Option<_>>()?;
                self.interface.printf_formats.insert(id, PrintfFormat { text, argument_sizes });
            }
            Note::ProgramScopeVariablePointerRelocation => {
                let relocation = Relocation { target: operands.number()?, pointer: operands.number()? };
                (operands.number()? == 8).then(|| self.interface.relocations.push(relocation))?;
            }
            // Only for hosts that report a kernel's use of local memory.
            Note::WorkgroupVariableSize => {}
            _ if operands.ids.first().is_some_and(|id| self.kernels.contains_key(id)) => {
                self.argument(note, operands)?
            }
            _ => self.module_need(note, operands)?,
        }
        Some(())
    }

    fn kernel(&mut self, id: u32, operands: &mut Operands<'_>) -> Option<()> {
        let (_function, name) = (operands.id()?, operands.string()?);
        // Before the fifth revision there is no count, and the last argument that is described sets it.
        let count = Some(operands.number().unwrap_or(0)).filter(|&count| count <= MAX_PARAMETERS)?;
        let _flags = operands.id();
        let attributes = operands.string().unwrap_or_default();
        self.kernels.insert(id, self.interface.kernels.len());
        self.interface.kernels.push(Kernel {
            parameters: vec![UNUSED; count as usize],
            required_sub_group_size: sub_group_size(&attributes),
            ..Kernel::new(name, ExecutionModel::GLCompute)
        });
        Some(())
    }

    fn argument(&mut self, note: Note, operands: &mut Operands<'_>) -> Option<()> {
        let kernel = &mut self.interface.kernels[*self.kernels.get(&operands.id()?)?];
        let position = operands.number().filter(|&position| position < MAX_PARAMETERS)? as usize;
        let (need, mut kind) = argument_need(note, position, operands)?;
        let info = operands.id().and_then(|id| self.arguments.get(&id));
        // The slot of a vector of three may lack the padding that the argument comes with.
        if let (ParameterKind::Value(Some(size)), Some((_, Some(type_name)))) = (&mut kind, info)
            && type_name.ends_with('3')
            && matches!(size, 3 | 6 | 12 | 24)
        {
            *size += *size / 3;
        }

        let parameters = &mut kernel.parameters;
        parameters.resize(parameters.len().max(position + 1), UNUSED);
        let parameter = &mut parameters[position];
        if ![ParameterKind::Unused, kind].contains(&parameter.kind) {
            return None;
        }
        parameter.kind = kind;
        parameter.name = parameter.name.take().or(info.map(|(name, _)| name.clone())).filter(|name| !name.is_empty());
        parameter.type_name = parameter.type_name.take().or(info.and_then(|(_, type_name)| type_name.clone()));
        kernel.needs.push(need);
        Some(())
    }

    fn module_need(&mut self, note: Note, operands: &mut Operands<'_>) -> Option<()> {
        if let Some(&(_, quantity, components)) = SPECIALIZED.iter().find(|row| row.0 == note) {
            for axis in 0..components {
                self.interface.needs.push(Need::Specialize { id: operands.number()?, quantity, axis });
            }
            return Some(());
        }
        let need = match note {
            Note::LiteralSampler => {
                Need::Bind(operands.slot()?, DescriptorType::Sampler, Resource::Sampler(operands.number()?))
            }
            Note::ConstantDataUniform => Need::Bind(operands.slot()?, UNIFORM, self.buffer(note, operands)?),
            Note::ConstantDataStorageBuffer
            | Note::ProgramScopeVariablesStorageBuffer
            | Note::PrintfBufferStorageBuffer => Need::Bind(operands.slot()?, STORAGE, self.buffer(note, operands)?),
            Note::ConstantDataPointerPushConstant
            | Note::ProgramScopeVariablePointerPushConstant
            | Note::PrintfBufferPointerPushConstant => {
                Need::Write(operands.place(None)?, Datum::Address(self.buffer(note, operands)?))
            }
            _ => Need::Write(operands.place(None)?, Datum::Quantity(PUSHED.iter().find(|row| row.0 == note)?.1)),
        };
        self.interface.needs.push(need);
        Some(())
    }

    /// Declares the buffer that the last operand describes.
    fn buffer(&mut self, note: Note, operands: &mut Operands<'_>) -> Option<Resource> {
        if matches!(note, Note::PrintfBufferStorageBuffer | Note::PrintfBufferPointerPushConstant) {
            self.interface.printf_buffer_size = Some(operands.number()?);
            return Some(Resource::Printf);
        }
        let index = self.interface.buffers.len();
        self.interface.buffers.push(operands.hexadecimal()?);
        if matches!(note, Note::ProgramScopeVariablesStorageBuffer | Note::ProgramScopeVariablePointerPushConstant) {
            self.interface.writable_buffers.insert(index);
            self.interface.variables = Some(index);
        }
        Some(Resource::Module(index))
    }
}

/// Reads it from a kernel's attributes, which are spelled as in the source.
fn sub_group_size(attributes: &str) -> Option<u32> {
    let (_, rest) = attributes.split_once("intel_reqd_sub_group_size")?;
    let (size, _) = rest.trim_start().strip_prefix('(')?.split_once(')')?;
    size.trim().parse().ok()
}

const UNUSED: Parameter = Parameter { name: None, kind: ParameterKind::Unused, type_name: None };

/// Reads the operands between the argument's position and its `ArgumentInfo`.
fn argument_need(note: Note, position: usize, operands: &mut Operands<'_>) -> Option<(Need, ParameterKind)> {
    if let Some(&(_, descriptor)) = DESCRIPTORS.iter().find(|row| row.0 == note) {
        return Some((
            Need::Bind(operands.slot()?, descriptor, Resource::Argument(position)),
            descriptor.parameter_kind(),
        ));
    }
    if note == Note::ArgumentWorkgroup {
        let (id, element_size) = (operands.number()?, operands.number().filter(|&size| size > 0)?);
        return Some((Need::LocalLength { id, argument: position, element_size }, ParameterKind::Local));
    }
    let place = operands.place(home(note))?;
    let (datum, kind) = match note {
        Note::ArgumentPodPushConstant | Note::ArgumentPodUniform | Note::ArgumentPodStorageBuffer => {
            (Datum::Value(position), ParameterKind::Value(place.size.map(|size| size as usize)))
        }
        Note::ArgumentPointerPushConstant | Note::ArgumentPointerUniform => {
            (Datum::Address(Resource::Argument(position)), ParameterKind::Buffer)
        }
        Note::ImageArgumentInfoChannelOrderPushConstant | Note::ImageArgumentInfoChannelOrderUniform => {
            (Datum::ChannelOrder(position), ParameterKind::Image)
        }
        Note::ImageArgumentInfoChannelDataTypePushConstant | Note::ImageArgumentInfoChannelDataTypeUniform => {
            (Datum::ChannelType(position), ParameterKind::Image)
        }
        Note::NormalizedSamplerMaskPushConstant => (Datum::SamplerMask(position), ParameterKind::Sampler),
        _ => return None,
    };
    Some((Need::Write(place, datum), kind))
}

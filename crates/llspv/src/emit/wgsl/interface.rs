//! What a host does to launch each entry point. Unlike Vulkan's, it lists only the bindings that the entry point uses,
//! since an automatic layout has no others.

use std::collections::BTreeMap;

use llspv_spirv::ExecutionModel;
use llspv_spirv::interface::{
    self as host, Datum, DescriptorType, Need, ParameterKind, Place, PrintfFormat, Quantity, Resource,
};

use super::entry_points::VOTE_BYTES;
use super::limits::{Limit, Limits};
use super::{Texture, Use, Writer};
use crate::emit::printable;
use crate::error::{Error, Result};
use crate::front::cuda;
use crate::shader::builtins::Fact;
use crate::shader::interface::{Argument, Home, Kernel, Pushed, Set, Slot, ValuesHome};

pub struct Reflected {
    pub interface: host::Interface,
    /// In the order of the kernels.
    pub entry_points: Vec<EntryPoint>,
    pub features: Vec<&'static str>,
    pub limits: BTreeMap<&'static str, u64>,
}

pub struct EntryPoint {
    pub name: String,
    /// By the position of the argument.
    pub textures: BTreeMap<usize, Texture>,
}

const QUANTITIES: [(Pushed, Quantity); 6] = [
    (Pushed::RegionOffset, Quantity::RegionOffset),
    (Pushed::RegionGroupOffset, Quantity::RegionGroupOffset),
    (Pushed::GlobalOffset, Quantity::GlobalOffset),
    (Pushed::GlobalSize, Quantity::GlobalSize),
    (Pushed::EnqueuedLocalSize, Quantity::EnqueuedLocalSize),
    (Pushed::NumWorkgroups, Quantity::GroupCount),
];

impl Writer<'_> {
    pub(super) fn reflect(&self, uses: &[Vec<Use>], names: Vec<String>, mut limits: Limits) -> Result<Reflected> {
        let mut interface = host::Interface::default();
        interface.is_reflected = true;
        self.reflect_data(&mut interface);
        let reports_failures = interface.printf_formats.values().any(|format| format.failure_message().is_some());
        let mut entry_points = Vec::new();
        for ((kernel, uses), name) in self.interface.kernels.iter().zip(uses).zip(names) {
            let own_name = String::from_utf8_lossy(&self.module.globals[kernel.function].name).into_owned();
            let mut reflected = host::Kernel::new(own_name, ExecutionModel::GLCompute);
            let mut entry_point = EntryPoint { name, textures: BTreeMap::new() };
            reflected.parameters =
                (0..kernel.arguments.len()).map(|position| self.parameter(kernel, position)).collect();
            reflected.required_local_size = kernel.required_size.map(|size| size.map(|side| side as usize));
            reflected.needs = self.needs(kernel, uses, &mut entry_point);
            let prints = |need: &Need| matches!(need, Need::Bind(_, _, Resource::Printf));
            reflected.reports_failures = reports_failures && reflected.needs.iter().any(prints);
            let checked = self.check_limits(kernel, uses, &reflected.needs, &mut limits);
            checked.map_err(|error| error.in_global(kernel.function))?;
            interface.kernels.push(reflected);
            entry_points.push(entry_point);
        }
        let mut notes = self.interface.data.place_notes(self.module);
        notes.extend(cuda::interface::notes(self.module).map(|note| String::from_utf8_lossy(note).into_owned()));
        host::cuda::apply_notes(&notes, &mut interface);
        Ok(Reflected { interface, entry_points, features: self.features(), limits: limits.raised })
    }

    fn reflect_data(&self, interface: &mut host::Interface) {
        for (number, bank) in self.interface.data.banks.iter().enumerate() {
            if bank.is_for_printf {
                interface.printf_buffer_size = self.interface.abi.printf_bytes;
                continue;
            }
            interface.buffers.push(bank.bytes.clone());
            interface.writable_buffers.extend(bank.is_writable.then_some(number));
        }
        for (id, format) in (0..).zip(&self.interface.resources.printer.formats.items) {
            let mut reflected = PrintfFormat::default();
            reflected.text = String::from_utf8_lossy(&format.text).into_owned();
            reflected.argument_sizes = format.argument_sizes.clone();
            interface.printf_formats.insert(id, reflected);
        }
    }

    fn recorded(&self, kernel: &Kernel, list: &str, position: usize) -> Option<&[u8]> {
        let metadata = &self.module.metadata;
        metadata.string(metadata.operand(self.module.attachment(kernel.function, list)?, position)?)
    }

    /// It may be empty.
    pub(super) fn argument_name<'s>(&'s self, kernel: &'s Kernel, position: usize) -> &'s [u8] {
        self.recorded(kernel, "kernel_arg_name", position).unwrap_or(&kernel.parameters[position].name)
    }

    pub(super) fn argument_stem(&self, kernel: &Kernel, position: usize) -> Vec<u8> {
        match self.argument_name(kernel, position) {
            b"" => format!("argument{position}").into(),
            name => name.into(),
        }
    }

    fn parameter(&self, kernel: &Kernel, position: usize) -> host::Parameter {
        let text = |bytes| String::from_utf8_lossy(printable(bytes)).into_owned();
        let kind = match kernel.arguments[position] {
            Argument::Buffer { .. } | Argument::Address { .. } => ParameterKind::Buffer,
            Argument::Image { .. } => ParameterKind::Image,
            Argument::Sampler { .. } => ParameterKind::Sampler,
            Argument::Local { .. } => ParameterKind::Local,
            Argument::Value { size, .. } => ParameterKind::Value(Some(size as usize)),
        };
        let name = Some(text(self.argument_name(kernel, position))).filter(|name| !name.is_empty());
        let recorded = self.recorded(kernel, "kernel_arg_type", position).map(text);
        let type_name = recorded.or_else(|| kernel.parameters[position].type_name.clone());
        host::Parameter::new(name, kind, type_name.as_deref())
    }

    pub(super) fn numbered(&self, slot: Slot) -> host::Slot {
        // Nearly every kernel has values in the first group, and no module has samplers.
        let has_data = self.interface.data.banks.iter().any(|bank| !bank.is_for_printf);
        let set = match slot.set {
            Set::Samplers | Set::Arguments => 0,
            Set::Data => 1,
            Set::Printf => 1 + u32::from(has_data),
        };
        host::Slot { set, binding: slot.binding }
    }

    fn needs(&self, kernel: &Kernel, uses: &[Use], entry_point: &mut EntryPoint) -> Vec<Need> {
        let mut needs = Vec::new();
        let sizes = self.interface.group_size_ids.iter().flatten().enumerate();
        needs.extend(sizes.map(|(axis, &id)| Need::Specialize { id, quantity: Quantity::RegionLocalSize, axis }));
        let dimensions = self.interface.work_dim_id.filter(|&id| self.has_override(id));
        needs.extend(dimensions.map(|id| Need::Specialize { id, quantity: Quantity::Dimensions, axis: 0 }));
        for &used in uses {
            match used {
                Use::Variable(place) => self.add_needs_of(kernel, self.variables.all[place].variable.home, &mut needs),
                Use::Image(place) => {
                    let image = &self.images.all[place];
                    let kind =
                        if image.is_sampled { DescriptorType::SampledImage } else { DescriptorType::StorageImage };
                    needs.push(Need::Bind(
                        self.numbered(image.slot),
                        kind,
                        Resource::Argument(image.position as usize),
                    ));
                    entry_point.textures.insert(image.position as usize, image.texture.clone());
                }
                Use::BuiltIn(_) | Use::Vote => {}
            }
        }
        needs.sort_by_key(Need::argument);
        needs
    }

    fn add_needs_of(&self, kernel: &Kernel, home: Home, needs: &mut Vec<Need>) {
        let mut arguments = kernel.arguments.iter().copied().enumerate();
        match home {
            Home::Pushed { .. } | Home::Uniform { .. } => {
                let block =
                    self.interface.uniform_slot(home).map(|slot| (self.numbered(slot), DescriptorType::UniformBuffer));
                let is_pushed = matches!(home, Home::Pushed { .. });
                if is_pushed {
                    self.add_pushed_words(kernel, block, needs);
                }
                if is_pushed == (kernel.values == ValuesHome::Pushed) {
                    add_values(kernel, block, needs);
                }
            }
            Home::Buffer { slot, .. } => {
                let bound = (self.numbered(slot), DescriptorType::StorageBuffer);
                let argument =
                    arguments.position(|(_, argument)| argument == Argument::Buffer { binding: slot.binding });
                let resource = match (slot.set, argument) {
                    (Set::Printf, _) => Resource::Printf,
                    (Set::Data, _) => Resource::Module(slot.binding as usize),
                    (_, Some(position)) => Resource::Argument(position),
                    (_, None) => return add_values(kernel, Some(bound), needs),
                };
                needs.push(Need::Bind(bound.0, bound.1, resource));
            }
            Home::LocalArgument { spec_id: id, .. } => {
                needs.extend(arguments.find_map(|(argument, kind)| match kind {
                    Argument::Local { spec_id, element_size } if spec_id == id => {
                        Some(Need::LocalLength { id, argument, element_size })
                    }
                    _ => None,
                }))
            }
            _ => {}
        }
    }

    fn add_pushed_words(&self, kernel: &Kernel, block: Block, needs: &mut Vec<Need>) {
        for &(pushed, word) in &self.interface.pushed.entries {
            let place = Place::new(block, word * 4, pushed.words() * 4);
            needs.extend(
                QUANTITIES.iter().find(|row| row.0 == pushed).map(|row| Need::Write(place, Datum::Quantity(row.1))),
            );
        }
        for (fact, position, word) in self.interface.facts(kernel.function) {
            let datum = match fact {
                Fact::ChannelOrder => Datum::ChannelOrder(position as usize),
                Fact::ChannelType => Datum::ChannelType(position as usize),
                Fact::SamplerBits => Datum::SamplerMask(position as usize),
            };
            needs.push(Need::Write(Place::new(block, word * 4, 4), datum));
        }
    }

    fn check_limits(&self, kernel: &Kernel, uses: &[Use], needs: &[Need], limits: &mut Limits) -> Result<()> {
        if self.has_sub_groups && self.module.attachment(kernel.function, "intel_reqd_sub_group_size").is_some() {
            return Err(Error::unsupported("WebGPU has no way to require a size of sub-group"));
        }
        let count =
            |kind| needs.iter().filter(|need| matches!(need, Need::Bind(_, own, _) if *own == kind)).count() as u64;
        let has_stored_values = matches!(kernel.values, ValuesHome::Storage { .. });
        limits.need(Limit::StorageBuffers, count(DescriptorType::StorageBuffer) + u64::from(has_stored_values))?;
        limits.need(Limit::SampledTextures, count(DescriptorType::SampledImage))?;
        limits.need(Limit::StorageTextures, count(DescriptorType::StorageImage))?;
        limits.need(Limit::LocalBytes, uses.iter().map(|&used| self.local_bytes(used)).sum())?;
        if let Some(size) = kernel.required_size.map(|size| size.map(u64::from)) {
            limits.need(Limit::GroupItems, size.into_iter().fold(1, u64::saturating_mul))?;
            for (limit, side) in [Limit::GroupSizeX, Limit::GroupSizeY, Limit::GroupSizeZ].into_iter().zip(size) {
                limits.need(limit, side)?;
            }
        }
        Ok(())
    }

    fn local_bytes(&self, used: Use) -> u64 {
        let Use::Variable(place) = used else { return if used == Use::Vote { VOTE_BYTES } else { 0 } };
        let variable = self.variables.all[place].variable;
        match variable.home {
            Home::Workgroup { len, .. } => {
                (u64::from(len) * self.module.types.size(variable.element)).next_multiple_of(16)
            }
            _ => 0,
        }
    }
}

/// A buffer that holds values.
type Block = Option<(host::Slot, DescriptorType)>;

fn add_values(kernel: &Kernel, block: Block, needs: &mut Vec<Need>) {
    for (position, argument) in kernel.arguments.iter().enumerate() {
        if let Argument::Value { offset, size } = *argument {
            needs.push(Need::Write(Place::new(block, offset, size), Datum::Value(position)));
        }
    }
}

//! Descriptor sets and push constants, which every stage sees.

use std::collections::BTreeMap;

use ash::vk::{self, DescriptorType as Kind};
use llspv_run::During;

use crate::recording::Recording;
use crate::transfer::LAYOUT;
use crate::{Result, Slot};

const STAGES: vk::ShaderStageFlags = vk::ShaderStageFlags::ALL;

#[derive(Clone, Copy)]
pub(crate) enum Descriptor {
    Buffer(vk::Buffer),
    Texels(vk::BufferView),
    Image(vk::ImageView),
    Sampler(vk::Sampler),
}

/// The elements of each binding of a set.
type Set = BTreeMap<u32, Vec<(Kind, Descriptor)>>;

#[derive(Default)]
pub(crate) struct Bindings {
    sets: Vec<Set>,
    pushed: Vec<u8>,
}

impl Bindings {
    pub(crate) fn with_push_constants(bytes: &[u8]) -> Self {
        let mut pushed = bytes.to_vec();
        pushed.resize(bytes.len().next_multiple_of(4), 0);
        Self { sets: Vec::new(), pushed }
    }

    pub(crate) fn add(&mut self, slot: Slot, kind: Kind, descriptor: Descriptor) {
        let set = slot.set as usize;
        if self.sets.len() <= set {
            self.sets.resize_with(set + 1, Set::new);
        }
        self.sets[set].entry(slot.binding).or_default().push((kind, descriptor));
    }
}

impl Recording<'_> {
    /// Binds and pushes everything. Returns the layout that a pipeline must have to use it.
    pub(crate) fn bind(&mut self, bindings: &Bindings, point: vk::PipelineBindPoint) -> Result<vk::PipelineLayout> {
        let set_layouts = bindings.sets.iter().map(|set| self.set_layout(set)).collect::<Result<Vec<_>>>()?;
        let range = [vk::PushConstantRange::default().stage_flags(STAGES).size(bindings.pushed.len() as u32)];
        let mut layout = vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts);
        if !bindings.pushed.is_empty() {
            layout = layout.push_constant_ranges(&range);
        }
        let layout = self.create(&layout)?;

        for (number, set) in bindings.sets.iter().enumerate().filter(|(_, set)| !set.is_empty()) {
            let filled = [self.fill(set, set_layouts[number])?];
            // SAFETY: the buffer is recording, and the set has the layout's layout for this number.
            unsafe { self.device.cmd_bind_descriptor_sets(self.commands, point, layout, number as u32, &filled, &[]) };
        }
        if !bindings.pushed.is_empty() {
            // SAFETY: as above, and the layout has this range.
            unsafe { self.device.cmd_push_constants(self.commands, layout, STAGES, 0, &bindings.pushed) };
        }
        Ok(layout)
    }

    fn set_layout(&mut self, set: &Set) -> Result<vk::DescriptorSetLayout> {
        let mut bindings = Vec::new();
        for (&number, elements) in set {
            let binding = vk::DescriptorSetLayoutBinding::default().binding(number).stage_flags(STAGES);
            bindings.push(binding.descriptor_type(elements[0].0).descriptor_count(elements.len() as u32));
        }
        self.create(&vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings))
    }

    fn fill(&mut self, set: &Set, layout: vk::DescriptorSetLayout) -> Result<vk::DescriptorSet> {
        let room = |&(ty, _): &(Kind, Descriptor)| vk::DescriptorPoolSize { ty, descriptor_count: 1 };
        let sizes: Vec<_> = set.values().flatten().map(room).collect();
        let pool = self.create(&vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes))?;
        let layouts = [layout];
        let one = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
        // SAFETY: the pool is new, and has room for the set.
        let raw = unsafe { self.device.allocate_descriptor_sets(&one) }.during("allocate descriptors")?[0];

        for (&binding, elements) in set {
            for (element, &(kind, descriptor)) in (0..).zip(elements) {
                let place = vk::WriteDescriptorSet::default().dst_set(raw).dst_binding(binding);
                self.write(place.dst_array_element(element).descriptor_type(kind), descriptor);
            }
        }
        Ok(raw)
    }

    fn write(&self, place: vk::WriteDescriptorSet<'_>, descriptor: Descriptor) {
        // SAFETY: the set is not in use yet, and the write borrows all that it points to.
        let update = |write: vk::WriteDescriptorSet<'_>| unsafe { self.device.update_descriptor_sets(&[write], &[]) };
        let buffer = vk::DescriptorBufferInfo::default().range(vk::WHOLE_SIZE);
        let image = vk::DescriptorImageInfo::default().image_layout(LAYOUT);
        match descriptor {
            Descriptor::Buffer(raw) => update(place.buffer_info(&[buffer.buffer(raw)])),
            Descriptor::Texels(view) => update(place.texel_buffer_view(&[view])),
            Descriptor::Image(view) => update(place.image_info(&[image.image_view(view)])),
            Descriptor::Sampler(sampler) => update(place.image_info(&[image.sampler(sampler)])),
        }
    }
}

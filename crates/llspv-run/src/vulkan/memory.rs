//! Chooses and allocates device memory.

use std::sync::Arc;

use ash::vk::{self, MemoryPropertyFlags as Memory};

use super::device::{Device, Owned};
use crate::error::{Result, error};

/// Who reads and writes an allocation.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Home {
    /// The device alone.
    Device,
    /// Both, as on a device that has the host's memory.
    Shared,
    /// The host, and the device only to copy.
    Host,
}

impl Home {
    fn needed(self) -> Memory {
        if self == Self::Device { Memory::empty() } else { Memory::HOST_VISIBLE | Memory::HOST_COHERENT }
    }

    /// Lower is better. What a discrete GPU shows the host of its own memory may be small, and is slow to read.
    fn rank(self, memory: Memory) -> [bool; 2] {
        let is_local = memory.contains(Memory::DEVICE_LOCAL);
        match self {
            Self::Device => [!is_local, memory.contains(Memory::HOST_VISIBLE)],
            Self::Shared => [!is_local, !memory.contains(Memory::HOST_CACHED)],
            Self::Host => [!memory.contains(Memory::HOST_CACHED), is_local],
        }
    }

    /// The types of memory that may serve, the best first.
    fn types(self, memory: &vk::PhysicalDeviceMemoryProperties, requirements: vk::MemoryRequirements) -> Vec<u32> {
        // Any other property needs a feature, or suits only attachments.
        let plain = Memory::DEVICE_LOCAL | Memory::HOST_VISIBLE | Memory::HOST_COHERENT | Memory::HOST_CACHED;
        let serves = |&index: &u32| {
            let vk::MemoryType { property_flags, heap_index } = memory.memory_types[index as usize];
            requirements.memory_type_bits >> index & 1 != 0
                && property_flags.contains(self.needed())
                && plain.contains(property_flags)
                && requirements.size <= memory.memory_heaps[heap_index as usize].size
        };
        let mut types: Vec<_> = (0..memory.memory_type_count).filter(serves).collect();
        types.sort_by_key(|&index| self.rank(memory.memory_types[index as usize].property_flags));
        types
    }
}

/// Allocates the best memory that has room.
pub(super) fn allocate(
    device: &Arc<Device>,
    requirements: vk::MemoryRequirements,
    home: Home,
) -> Result<Owned<vk::DeviceMemory>> {
    let mut failure = error!(Unsupported, "the device has no memory for {} bytes", requirements.size);
    if requirements.size > device.properties.largest_allocation {
        return Err(failure);
    }
    for index in home.types(&device.memory, requirements) {
        let mut addressable = vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let mut info = vk::MemoryAllocateInfo::default().allocation_size(requirements.size).memory_type_index(index);
        if device.has_buffer_addresses() {
            info = info.push_next(&mut addressable);
        }
        // SAFETY: the size and the type are ones that the device asked for.
        match unsafe { device.create(&info) } {
            Ok(memory) => return Ok(memory),
            Err(error) => failure = error,
        }
    }
    Err(failure)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_discrete_gpu_keeps_buffers_in_its_own_memory_and_stages_them_in_the_hosts() {
        let visible = Memory::HOST_VISIBLE | Memory::HOST_COHERENT;
        let types = [
            (Memory::DEVICE_LOCAL | Memory::DEVICE_COHERENT_AMD, 0),
            (Memory::DEVICE_LOCAL | visible, 2),
            (visible, 1),
            (Memory::DEVICE_LOCAL, 0),
            (visible | Memory::HOST_CACHED, 1),
        ];
        let memory = vk::PhysicalDeviceMemoryProperties::default()
            .memory_types(&types.map(|(property_flags, heap_index)| vk::MemoryType { property_flags, heap_index }))
            .memory_heaps(&[8 << 30, 16 << 30, 256 << 20].map(|size| vk::MemoryHeap::default().size(size)));
        let of = |size| vk::MemoryRequirements { size, alignment: 4, memory_type_bits: u32::MAX };
        assert_eq!(Home::Device.types(&memory, of(64)), [3, 1, 2, 4]);
        assert_eq!(Home::Device.types(&memory, of(1 << 30)), [3, 2, 4]);
        assert_eq!(Home::Host.types(&memory, of(64)), [4, 2, 1]);
    }
}

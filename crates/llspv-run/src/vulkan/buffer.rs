//! Device memory, and buffers that the host can read and write.

use std::sync::Arc;

use ash::vk::{self, BufferUsageFlags as Usage, MemoryPropertyFlags as Memory};

use super::device::{Device, Owned};
use crate::error::{During, Result, error};

/// Allocates memory that has the properties `needed`, on the device itself if there is room.
pub(super) fn allocate(
    device: &Arc<Device>,
    requirements: vk::MemoryRequirements,
    needed: Memory,
) -> Result<Owned<vk::DeviceMemory>> {
    let mut kinds: Vec<_> = (0..)
        .zip(device.memory.memory_types_as_slice())
        .filter(|(index, kind)| requirements.memory_type_bits >> index & 1 != 0 && kind.property_flags.contains(needed))
        .collect();
    kinds.sort_by_key(|(_, kind)| !kind.property_flags.contains(Memory::DEVICE_LOCAL));

    let mut failure = error!(Unsupported, "the device has no {needed:?} memory");
    for (index, _) in kinds {
        let mut addressable = vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let mut info = vk::MemoryAllocateInfo::default().allocation_size(requirements.size).memory_type_index(index);
        if device.buffer_addresses {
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

/// A buffer of exactly the size of its contents, for every use.
pub(super) struct Buffer {
    pub(super) raw: Owned<vk::Buffer>,
    memory: Owned<vk::DeviceMemory>,
    device: Arc<Device>,
    size: usize,
}

impl Buffer {
    pub(super) fn new(device: &Arc<Device>, contents: &[u8]) -> Result<Self> {
        let mut buffer = Self::uninitialized(device, contents.len())?;
        buffer.write(0, contents)?;
        Ok(buffer)
    }

    pub(super) fn uninitialized(device: &Arc<Device>, size: usize) -> Result<Self> {
        let most = device.limits.max_storage_buffer_range as usize;
        if !(1..=most).contains(&size) {
            return Err(error!(Unsupported, "a buffer on this device has 1 to {most} bytes, not {size}"));
        }
        let mut usage = Usage::STORAGE_BUFFER | Usage::UNIFORM_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        usage |= Usage::STORAGE_TEXEL_BUFFER | Usage::UNIFORM_TEXEL_BUFFER;
        if device.buffer_addresses {
            usage |= Usage::SHADER_DEVICE_ADDRESS;
        }
        // SAFETY: the size is within the device's limits, and the memory is allocated to the buffer's requirements.
        unsafe {
            let raw = device.create(&vk::BufferCreateInfo::default().size(size as u64).usage(usage))?;
            let requirements = device.raw.get_buffer_memory_requirements(raw.handle);
            let memory = allocate(device, requirements, Memory::HOST_VISIBLE | Memory::HOST_COHERENT)?;
            device.raw.bind_buffer_memory(raw.handle, memory.handle, 0).during("give a buffer its memory")?;
            Ok(Self { raw, memory, device: Arc::clone(device), size })
        }
    }

    pub(super) fn size(&self) -> usize {
        self.size
    }

    pub(super) fn address(&self) -> Result<u64> {
        if !self.device.buffer_addresses {
            return Err(error!(Unsupported, "physical pointers need bufferDeviceAddress, which the device lacks"));
        }
        let info = vk::BufferDeviceAddressInfo::default().buffer(self.raw.handle);
        // SAFETY: with the feature, every buffer is created to have an address.
        Ok(unsafe { self.device.raw.get_buffer_device_address(&info) })
    }

    pub(super) fn write(&mut self, offset: usize, bytes: &[u8]) -> Result<()> {
        // SAFETY: the mapping is as long as `bytes`.
        self.map(offset, bytes.len(), |mapped| unsafe { mapped.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) })
    }

    pub(super) fn read(&mut self, offset: usize, bytes: &mut [u8]) -> Result<()> {
        let (to, length) = (bytes.as_mut_ptr(), bytes.len());
        // SAFETY: the mapping is as long as `bytes`.
        self.map(offset, length, |mapped| unsafe { mapped.copy_to_nonoverlapping(to, length) })
    }

    fn map(&mut self, offset: usize, length: usize, copy: impl FnOnce(*mut u8)) -> Result<()> {
        if offset.saturating_add(length) > self.size {
            return Err(error!(Module, "{length} bytes at {offset} lie outside a buffer of {}", self.size));
        }
        let (device, memory) = (&self.device.raw, self.memory.handle);
        // SAFETY: the memory is host-visible, and `&mut self` keeps it from being mapped twice.
        unsafe {
            let mapped = device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default()).during("map a buffer")?;
            copy(mapped.cast::<u8>().add(offset));
            device.unmap_memory(memory);
        }
        Ok(())
    }
}

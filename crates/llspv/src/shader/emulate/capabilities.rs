//! The last word on capabilities: no module leaves with one that Vulkan, `--without` or `--profile` rules out.

use llspv_spirv::{Capability as Cap, Op as Opcode};

use crate::error::{Error, Result};
use crate::options::abi::Widths;
use crate::shader::device::Device;

const HEADER_WORDS: usize = 5;

#[rustfmt::skip]
const KNOWN_TO_CLVK: &[Cap] = &[
    Cap::Shader, Cap::Sampled1D, Cap::Image1D, Cap::ImageQuery, Cap::ImageBuffer, Cap::SampledBuffer,
    Cap::Float16, Cap::Float64, Cap::Int8, Cap::Int16, Cap::Int64,
    Cap::StorageImageReadWithoutFormat, Cap::StorageImageWriteWithoutFormat,
    Cap::GroupNonUniform, Cap::GroupNonUniformVote, Cap::GroupNonUniformArithmetic, Cap::GroupNonUniformBallot,
    Cap::GroupNonUniformShuffle,
    Cap::VulkanMemoryModel, Cap::PhysicalStorageBufferAddresses, Cap::RoundingModeRTE,
    Cap::DotProduct, Cap::DotProductInput4x8BitPacked, Cap::DotProductInput4x8Bit, Cap::DotProductInputAll,
];

/// What an instruction that no pass knows may have brought in.
#[rustfmt::skip]
const FOR_KERNELS: &[Cap] = &[
    Cap::Kernel, Cap::Addresses, Cap::GenericPointer, Cap::Groups, Cap::NamedBarrier, Cap::PipeStorage,
    Cap::SubgroupDispatch,
];

pub fn check_capabilities(words: &[u32], device: &Device) -> Result<()> {
    let declarations = words.get(HEADER_WORDS..).unwrap_or_default().chunks_exact(2);
    for declaration in declarations.take_while(|words| words[0] & 0xffff == Opcode::Capability.0) {
        let capability = Cap(declaration[1]);
        if FOR_KERNELS.contains(&capability) || capability.name().is_some_and(|name| name.ends_with("ALTERA")) {
            return Err(Error::unsupported(format!(
                "the module needs the capability `{capability:?}`, which Vulkan lacks"
            )));
        }
        let option = match feature(device, capability) {
            _ if device.clvk && !KNOWN_TO_CLVK.contains(&capability) && !is_asked_for(device, capability) => {
                "--profile clvk".to_owned()
            }
            Some((name, false)) => format!("--without {name}"),
            _ => continue,
        };
        return Err(Error::forbidden(format!(
            "the module needs the capability `{capability:?}`, which `{option}` rules out"
        )));
    }
    Ok(())
}

/// A clvk that passes the option for one of these knows its capability.
fn is_asked_for(device: &Device, capability: Cap) -> bool {
    let widths = match capability {
        Cap::SignedZeroInfNanPreserve => device.float_modes.special_values,
        Cap::DenormPreserve => device.float_modes.kept_denormals,
        Cap::DenormFlushToZero => device.float_modes.flushed_denormals,
        Cap::FMAKHR => device.abi.fused,
        _ => Widths::NONE,
    };
    widths != Widths::NONE
}

/// The name of the feature that a capability needs, and whether the device has it.
fn feature(device: &Device, capability: Cap) -> Option<(&'static str, bool)> {
    Some(match capability {
        Cap::Int8 => ("int8", device.int8),
        Cap::Int16 => ("int16", device.int16),
        Cap::Int64 => ("int64", device.int64),
        Cap::Float16 => ("float16", device.float16),
        Cap::Float64 => ("float64", device.float64),
        Cap::StorageBuffer8BitAccess => ("storage8", device.storage8),
        Cap::StorageBuffer16BitAccess => ("storage16", device.storage16),
        Cap::Int64Atomics => ("int64-atomics", device.int64_atomics),
        Cap::AtomicFloat16AddEXT | Cap::AtomicFloat32AddEXT | Cap::AtomicFloat64AddEXT => {
            ("float-atomics", device.float_atomics)
        }
        Cap::AtomicFloat16MinMaxEXT | Cap::AtomicFloat32MinMaxEXT | Cap::AtomicFloat64MinMaxEXT => {
            ("float-atomics", device.float_atomics)
        }
        Cap::RoundingModeRTE => ("float-rounding", device.float_modes.rounding_to_even != Widths::NONE),
        Cap::SignedZeroInfNanPreserve | Cap::FloatControls2 => ("float-special-values", device.float_special_values),
        _ => return None,
    })
}

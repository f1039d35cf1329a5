//! What the devices that will load the module are known to have.

use llspv_spirv::Version;

use super::native::NativeBuiltins;
use crate::error::{Error, Result};
use crate::ir::{AddressSpace, Handle, Module, Type};
use crate::legalize::Native;
use crate::options::abi::{Abi, FloatModes, Widths};
use crate::options::{Feature, Options, Pointers, Profile, Target};

/// The one place that passes ask what they may use. A module declares a feature only if it does use it.
#[derive(Clone, Copy, Debug)]
pub struct Device {
    /// The minor version of Vulkan.
    pub minor: u8,
    /// Whether the entry points are shaders, which declare their own interface and have HLSL's arithmetic.
    pub is_shader: bool,
    /// Whether the module is WGSL. Each buffer then has one type, and none is null or overlaps one that is written.
    pub is_web: bool,
    /// Whether global memory is reached by address.
    pub physical: bool,
    /// Whether the host is clvk. It enables narrow storage by itself, but refuses a module that declares those
    /// capabilities, or has program-scope variables.
    pub clvk: bool,
    /// Arithmetic may use any integer, and `half`, until they are emulated. Memory and SPIR-V's own instructions may not.
    pub int8: bool,
    pub int16: bool,
    pub int64: bool,
    pub float16: bool,
    pub float64: bool,
    /// Whether buffers can be read and written in units of 8 and of 16 bits. Neither needs its integer.
    pub storage8: bool,
    pub storage16: bool,
    /// The floats that have `OpFmaKHR`, which always rounds once.
    pub fused_multiply_add: Widths,
    pub native_builtins: NativeBuiltins,
    pub int64_atomics: bool,
    pub float_atomics: bool,
    pub float_modes: FloatModes,
    /// Whether a module may ask that signed zeros, infinities and NaNs be kept.
    pub float_special_values: bool,
    /// Whether it may ask that of GLSL.std.450 too, by a fast-math mode on each instruction.
    pub fast_math_modes: bool,
    /// Whether the module uses Vulkan's own memory model, as one with cooperative matrices must.
    pub vulkan_memory_model: bool,
    pub abi: Abi,
    /// The newest SPIR-V that the options allow.
    newest_version: Version,
}

impl Device {
    pub fn new(options: &Options, module: &Module) -> Result<Self> {
        let minor = options.target.vulkan_minor().ok_or_else(|| Error::internal("the target is not Vulkan"))?;
        let physical = options.pointers == Pointers::Physical;
        let is_web = options.target == Target::WebGpu;
        if is_web && (physical || options.profile.is_some()) {
            return Err(Error::forbidden("WebGPU has neither physical pointers nor a `--profile`"));
        }
        if physical && minor < 2 {
            return Err(Error::forbidden("`--pointers physical` needs `--target vulkan1.2` or later"));
        }
        if physical && module.types.layout().pointer_bits(AddressSpace::GLOBAL) != 64 {
            return Err(Error::forbidden(
                "`--pointers physical` needs an input with 64-bit pointers, such as `spir64`",
            ));
        }
        let scalars = [Type::I16, Type::I32, Type::I64, Type::F16, Type::F32, Type::F64];
        if scalars.iter().any(|&ty| module.types.size(ty) != module.types.store_size(ty)) {
            return Err(Error::unsupported("on Vulkan, the data layout cannot align a number beyond its size"));
        }
        let has = |feature: Feature| !options.lacks(feature);
        let is_matrix = |ty| matches!(module.types.handle(ty), Some(Handle::CooperativeMatrix { .. }));
        let clvk = options.profile == Some(Profile::Clvk);
        // An address in two words is bitcast, which a pointer to a type that is only stored may not be.
        let has_storage_alone = !clvk && (!physical || has(Feature::Int64));
        let has_float_controls = has(Feature::FloatControls) && !clvk;
        let float_modes = options.abi.float_modes.unwrap_or(FloatModes {
            rounding_to_even: Widths::all_if(has_float_controls && has(Feature::FloatRounding)),
            special_values: Widths::all_if(has_float_controls && has(Feature::FloatSpecialValues)),
            ..FloatModes::default()
        });
        let float_special_values = float_modes.special_values != Widths::NONE;
        let newest_version = options.max_version.and_then(|(major, minor)| Version::new(major, minor));
        Ok(Self {
            minor,
            is_shader: module.is_shader(),
            is_web,
            physical,
            clvk,
            int8: has(Feature::Int8),
            int16: has(Feature::Int16),
            int64: has(Feature::Int64),
            // The bits of a `half` can be reached only as a 16-bit integer.
            float16: has(Feature::Float16) && (has(Feature::Int16) || is_web),
            float64: has(Feature::Float64),
            storage8: has(Feature::Storage8) && (has(Feature::Int8) || has_storage_alone),
            storage16: has(Feature::Storage16) && (has(Feature::Int16) || has_storage_alone),
            int64_atomics: has(Feature::Int64Atomics) && has(Feature::Int64) && !clvk,
            float_atomics: options.abilities().float_atomics,
            float_modes,
            float_special_values,
            fast_math_modes: float_special_values
                && !module.is_shader()
                && (minor >= 4 || options.extensions.names("SPV_KHR_float_controls2")),
            vulkan_memory_model: module.types.all().any(is_matrix),
            fused_multiply_add: if options.extensions.names("SPV_KHR_fma") && !is_web {
                Widths::ALL
            } else {
                options.abi.fused
            },
            native_builtins: NativeBuiltins::named(&options.native_builtins),
            abi: options.abi,
            newest_version: newest_version.unwrap_or(Version::LATEST),
        })
    }

    /// Whether constants lie in private arrays, since the host binds no buffer for them.
    pub fn embeds_constants(self) -> bool {
        self.is_shader || !self.abi.binds_constants
    }

    /// The types that the input is brought down to.
    pub fn native(self) -> Native {
        Native { max_lanes: 4, any_length: false, int4: false, int8: true, int16: true, int64: true, any_width: false }
    }

    /// Whether local and private memory can hold this integer or float.
    pub fn has_scalar(self, ty: Type) -> bool {
        let optional =
            [(Type::I8, self.int8), (Type::I16, self.int16), (Type::I64, self.int64), (Type::F16, self.float16)];
        !optional.contains(&(ty, false))
    }

    pub fn has_buffers_of(self, ty: Type) -> bool {
        match ty {
            Type::I8 => self.storage8,
            Type::I16 | Type::F16 => self.storage16,
            _ => self.has_scalar(ty),
        }
    }

    /// The integer of 1, 2 or 4 bytes, or a word if buffers cannot hold that.
    pub fn buffer_integer(self, bytes: u64) -> Type {
        match bytes {
            1 if self.storage8 => Type::I8,
            2 if self.storage16 => Type::I16,
            _ => Type::I32,
        }
    }

    /// The newest SPIR-V that every such device takes, and that the options allow.
    pub fn max_version(self) -> Version {
        self.newest_version.min(match self.minor {
            1 => Version::V1_3,
            2 => Version::V1_5,
            _ => Version::V1_6,
        })
    }

    /// Whether a sub-group's reductions take 64-bit integers.
    pub fn long_subgroup_data(self) -> bool {
        self.minor >= 2 && self.int64
    }

    /// WebGPU has none, and a uniform buffer takes their place.
    pub fn push_constant_bytes(self) -> u32 {
        if self.is_web {
            return self.abi.uniform_buffer_bytes;
        }
        self.abi.push_constant_bytes.unwrap_or(if self.minor < 4 { 128 } else { 256 })
    }
}

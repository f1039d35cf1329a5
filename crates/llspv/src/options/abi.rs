//! The terms between a Vulkan module and its host that clspv's options set. The defaults are llspv's own.

/// A set of the widths of floats. 16, 32 and 64 are each their own bit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Widths(pub u32);

impl Widths {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(16 | 32 | 64);

    pub fn all_if(condition: bool) -> Self {
        if condition { Self::ALL } else { Self::NONE }
    }

    pub fn has(self, width: u32) -> bool {
        self.0 & width != 0
    }
}

/// The floats for which a module may ask for each execution mode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FloatModes {
    pub rounding_to_even: Widths,
    pub special_values: Widths,
    pub kept_denormals: Widths,
    pub flushed_denormals: Widths,
}

/// Where a kernel's values go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Values {
    /// To the first that they fit in: the push constants, a uniform buffer, a storage buffer.
    WhereTheyFit,
    Pushed,
    Uniform,
}

/// How a kernel learns the global offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GlobalOffset {
    Pushed,
    Specialized,
    /// The host has none.
    Zero,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Abi {
    /// `None` for what the target's version guarantees.
    pub push_constant_bytes: Option<u32>,
    pub uniform_buffer_bytes: u32,
    pub values: Values,
    /// Whether one range may be several dispatches, so that the host pushes where each lies in the whole.
    pub splits_ranges: bool,
    pub global_offset: GlobalOffset,
    /// Whether the host makes a buffer for the module's constants.
    pub binds_constants: bool,
    /// The size of the buffer for `printf` and for the reports of failures. `None` if the host has none.
    pub printf_bytes: Option<u32>,
    /// `None` for what the other options allow.
    pub float_modes: Option<FloatModes>,
    /// The floats that have `OpFmaKHR`, though the options do not name its extension.
    pub fused: Widths,
    /// Whether the driver gets `OpUMulExtended` and `OpSMulExtended` right.
    pub has_extended_products: bool,
    /// Whether the host binds a buffer image in `CL_BGRA` as if it were in `CL_RGBA`.
    pub binds_bgra_as_rgba: bool,
}

impl Default for Abi {
    fn default() -> Self {
        Self {
            push_constant_bytes: None,
            // The range that every device allows.
            uniform_buffer_bytes: 1 << 14,
            values: Values::WhereTheyFit,
            splits_ranges: true,
            global_offset: GlobalOffset::Pushed,
            binds_constants: true,
            // The least that OpenCL's full profile allows.
            printf_bytes: Some(1 << 20),
            float_modes: None,
            fused: Widths::NONE,
            has_extended_products: true,
            binds_bgra_as_rgba: false,
        }
    }
}

//! The attributes and attachments of functions, parameters and variables that stand for a decoration or a mode.

use llspv_spirv::{Decoration as D, ExecutionMode as M, FunctionParameterAttribute, Id, NamedMaximumNumberOfRegisters};

use crate::emit::opencl::OpenClEmitter;
use crate::emit::opencl::kernels::Mode;
use crate::ir::{AttributeSet, Global, Metadata};

/// String attributes of functions, parameters and variables. The value, if any, is the parameter.
#[rustfmt::skip]
const ATTRIBUTES: [(&str, D); 11] = [
    ("referenced-indirectly", D::ReferencedIndirectlyINTEL),
    ("VCArgumentIOKind", D::FuncParamIOKindINTEL),
    ("VCByteOffset", D::GlobalVariableOffsetINTEL),
    ("VCCallable", D::VectorComputeCallableFunctionINTEL),
    ("VCFunction", D::VectorComputeFunctionINTEL),
    ("VCGlobalVariable", D::VectorComputeVariableINTEL),
    ("VCMediaBlockIO", D::MediaBlockIOINTEL),
    ("VCSIMTCall", D::SIMTCallINTEL),
    ("VCSingleElementVector", D::SingleElementVectorINTEL),
    ("VCStackCall", D::StackCallINTEL),
    ("VCVolatile", D::Volatile),
];

/// Attachments whose numbers, one after another, are the parameters. Without parameters, a zero means "no".
const ATTACHMENTS: [(&[&str], D); 7] = [
    (&["initiation_interval"], D::InitiationIntervalALTERA),
    (&["io_pipe_id"], D::IOPipeStorageALTERA),
    (&["max_concurrency"], D::MaxConcurrencyALTERA),
    (&["pipeline_kernel"], D::PipelineEnableALTERA),
    (&["prefer_dsp", "propagate_dsp_preference"], D::MathOpDSPModeALTERA),
    (&["stall_enable"], D::StallEnableALTERA),
    (&["stall_free"], D::StallFreeALTERA),
];

const KERNEL_ATTRIBUTES: [(&str, M); 2] =
    [("VCNamedBarrierCount", M::NamedBarrierCountINTEL), ("VCSLMSize", M::SharedLocalMemorySizeINTEL)];

/// `!ip_interface = !{!"KIND", !"OPTION"}`. The mode's parameter says whether the option is there.
const INTERFACES: [(&[u8], M); 2] =
    [(b"csr", M::RegisterMapInterfaceINTEL), (b"streaming", M::StreamingInterfaceINTEL)];

/// Each width of float, and the bit of `VCFloatControl` that keeps its subnormals.
const SUBNORMAL_BITS: [(u32, u32); 3] = [(16, 1 << 10), (32, 1 << 7), (64, 1 << 6)];

/// One setting of `VCFloatControl`: a kernel's mode, or another function's decoration with its parameter.
type FloatSetting = (M, D, u32);

const ROUNDINGS: [FloatSetting; 4] = [
    (M::RoundingModeRTE, D::FunctionRoundingModeINTEL, 0),
    (M::RoundingModeRTPINTEL, D::FunctionRoundingModeINTEL, 2),
    (M::RoundingModeRTNINTEL, D::FunctionRoundingModeINTEL, 3),
    (M::RoundingModeRTZ, D::FunctionRoundingModeINTEL, 1),
];
const SUBNORMALS: [FloatSetting; 2] =
    [(M::DenormFlushToZero, D::FunctionDenormModeINTEL, 1), (M::DenormPreserve, D::FunctionDenormModeINTEL, 0)];
const OPERATIONS: [FloatSetting; 2] = [
    (M::FloatingPointModeIEEEINTEL, D::FunctionFloatingPointModeINTEL, 0),
    (M::FloatingPointModeALTINTEL, D::FunctionFloatingPointModeINTEL, 1),
];

impl OpenClEmitter<'_> {
    pub(super) fn decorate_properties(&mut self, id: Id, global: Global) {
        let mut found = of_attributes(&self.module.attributes_of(global).function);
        for (names, decoration) in ATTACHMENTS {
            if self.module.attachment(global, names[0]).is_some() {
                let numbers: Vec<u32> = names.iter().flat_map(|name| self.attached_numbers(global, name)).collect();
                let is_flag = decoration.info().is_some_and(|info| info.operands().is_empty());
                found.extend((!is_flag || numbers != [0]).then_some((decoration, numbers)));
            }
        }
        self.decorate_enabled(id, found);
        if self.module.globals[global].function().is_some_and(|function| !function.is_entry_point()) {
            for (width, (_, decoration, setting)) in self.float_settings(global) {
                self.builder.decorate(id, decoration, (width, setting));
            }
        }
    }

    pub(in crate::emit::opencl) fn decorate_param_properties(&mut self, id: Id, function: Global, index: usize) {
        if !self.dialect.vendors.has_extensions {
            return;
        }
        let mut found = of_attributes(self.module.attributes_of(function).param(index));
        let number = |name| self.number_in(self.module.attachment(function, name)?, index);
        let location = number("kernel_arg_buffer_location").filter(|&location| location as i32 >= 0);
        found.extend(location.map(|location| (D::BufferLocationALTERA, vec![location])));
        if number("kernel_arg_runtime_aligned") == Some(1) {
            self.builder.decorate_hint(id, D::FuncParamAttr, FunctionParameterAttribute::RuntimeAlignedALTERA);
        }
        self.decorate_enabled(id, found);
    }

    /// The caller drops those whose extension is not enabled.
    pub(in crate::emit::opencl) fn vendor_modes(&self, kernel: Global) -> Vec<Mode> {
        if !self.dialect.vendors.has_extensions {
            return Vec::new();
        }
        let attributes = &self.module.attributes_of(kernel).function;
        let valued = |&(name, mode): &(&str, M)| Some((mode, vec![decimal(attributes.string(name)?)?]));
        let mut modes: Vec<Mode> = KERNEL_ATTRIBUTES.iter().filter_map(valued).collect();
        modes.extend(self.float_settings(kernel).map(|(width, (mode, ..))| (mode, vec![width])));
        let offset = self.module.attachment(kernel, "no_global_work_offset");
        modes.extend(
            offset.filter(|&node| self.number_in(node, 0) != Some(0)).map(|_| (M::NoGlobalOffsetINTEL, vec![])),
        );
        modes.extend(self.interface(kernel).into_iter().chain(self.register_limit(kernel)));
        modes
    }

    fn interface(&self, kernel: Global) -> Option<Mode> {
        let metadata = &self.module.metadata;
        let node = self.module.attachment(kernel, "ip_interface")?;
        let kind = metadata.string(metadata.operand(node, 0)?)?;
        Some((INTERFACES.iter().find(|row| row.0 == kind)?.1, vec![metadata.operand(node, 1).is_some().into()]))
    }

    /// `!MaximumRegisters` holds a number, a node with a number, or a name.
    fn register_limit(&self, kernel: Global) -> Option<Mode> {
        let metadata = &self.module.metadata;
        let node = self.module.attachment(kernel, "MaximumRegisters")?;
        let limit = metadata.operand(node, 0)?;
        if let Some(name) = metadata.string(limit) {
            let named = NamedMaximumNumberOfRegisters::from_name(str::from_utf8(name).ok()?)?;
            return Some((M::NamedMaximumRegistersINTEL, vec![named.0]));
        }
        Some((M::MaximumRegistersINTEL, vec![self.number_in(node, 0).or(self.number_in(limit, 0))?]))
    }

    /// What `VCFloatControl` says, for each width of float.
    fn float_settings(&self, function: Global) -> impl Iterator<Item = (u32, FloatSetting)> + use<> {
        let control = self.module.attributes_of(function).function.string("VCFloatControl").and_then(decimal);
        control.filter(|_| self.options.extensions.enables("SPV_INTEL_float_controls2")).into_iter().flat_map(
            |control| {
                SUBNORMAL_BITS.into_iter().flat_map(move |(width, bit)| {
                    let rounding = ROUNDINGS[(control >> 4 & 3) as usize];
                    let operation = OPERATIONS[(control & 1) as usize];
                    [rounding, SUBNORMALS[usize::from(control & bit != 0)], operation].map(|setting| (width, setting))
                })
            },
        )
    }

    fn attached_numbers(&self, global: Global, name: &str) -> impl Iterator<Item = u32> {
        let node = self.module.attachment(global, name);
        (0..).map_while(move |index| self.number_in(node?, index))
    }

    fn number_in(&self, tuple: Metadata, index: usize) -> Option<u32> {
        Some(self.module.metadata_number(self.module.metadata.operand(tuple, index)?)? as u32)
    }

    /// Gives each decoration as many parameters as the grammar says. Those that are missing are zero.
    fn decorate_enabled(&mut self, id: Id, decorations: Vec<(D, Vec<u32>)>) {
        for (decoration, mut words) in decorations {
            if let Some(info) = decoration.info().filter(|&info| self.is_enabled(info))
                && self.dialect.vendors.is_first(id, decoration)
            {
                words.resize(info.operands().len(), 0);
                self.builder.decorate(id, decoration, &words[..]);
            }
        }
    }
}

fn of_attributes(attributes: &AttributeSet) -> Vec<(D, Vec<u32>)> {
    let given =
        |&(name, decoration): &(&str, D)| Some((decoration, decimal(attributes.string(name)?).into_iter().collect()));
    ATTRIBUTES.iter().filter_map(given).collect()
}

fn decimal(text: &[u8]) -> Option<u32> {
    str::from_utf8(text).ok()?.parse().ok()
}

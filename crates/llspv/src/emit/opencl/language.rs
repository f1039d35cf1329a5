//! The `OpSource` instruction, by which runtimes choose their library of builtins.

use llspv_spirv::{BuiltIn, Capability, SourceLanguage};

use super::OpenClEmitter;

/// What Intel's runtime does not link unless the module names OpenCL C 2.0 or later.
const NEWER_VARIABLES: [BuiltIn; 3] =
    [BuiltIn::GlobalLinearId, BuiltIn::LocalInvocationIndex, BuiltIn::EnqueuedWorkgroupSize];
const NEWER_CAPABILITIES: [Capability; 3] = [Capability::Groups, Capability::Pipes, Capability::DeviceEnqueue];

impl OpenClEmitter<'_> {
    /// Writes the language that the input names, and tells whether it names one.
    pub(super) fn stated_language(&mut self) -> bool {
        let numbers = |name: &str| {
            let node = self.module.metadata.named(name).next()?;
            let number = |index| Some(self.module.metadata_number(self.module.metadata.operand(node, index)?)? as u32);
            number(0).zip(number(1))
        };
        let given = numbers("spirv.Source").map(|(language, version)| (SourceLanguage(language), version));
        let opencl = numbers("opencl.ocl.version").filter(|&(major, minor)| major < 10 && minor < 10);
        let opencl = opencl.map(|(major, minor)| (SourceLanguage::OpenCL_C, major * 100_000 + minor * 1000));
        let source = given.filter(|source| source.0.name().is_some()).or(opencl);
        source.inspect(|&(language, version)| self.builder.source(language, version, None, None)).is_some()
    }

    /// Needs: all functions are written.
    pub(super) fn implied_language(&mut self) {
        if NEWER_VARIABLES.iter().any(|&variable| self.builder.find_built_in(variable).is_some())
            || NEWER_CAPABILITIES.iter().any(|&capability| self.builder.is_free(capability))
        {
            self.builder.source(SourceLanguage::OpenCL_C, 200_000, None, None);
        }
    }
}

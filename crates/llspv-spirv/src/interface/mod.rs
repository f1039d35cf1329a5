//! What a module's entry points take, and what a host does to launch them.
//!
//! An OpenCL kernel is described by its parameters. A Vulkan module is described by its `NonSemantic.ClspvReflection`,
//! or failing that by its variables: each entry point then takes all of the module's descriptors, by set and binding,
//! and then the members of its push constants. [`Shader`] describes each stage of a pipeline by itself.
//!
//! ```
//! use llspv_spirv::interface::{Constants, Interface};
//! # use llspv_spirv::*;
//! # let mut b = Builder::new(Target::new(), AddressingModel::Physical64, MemoryModel::OpenCL);
//! # let (void, float) = (b.type_void(), b.type_float(32));
//! # let pointer = b.type_pointer(StorageClass::CrossWorkgroup, float);
//! # let (scale, signature) = (b.id(), b.type_function(void, &[pointer, float]));
//! # b.entry_point(ExecutionModel::Kernel, scale, "scale");
//! # b.function(scale, void, FunctionControl::None, signature);
//! # let numbers = b.function_parameter(pointer);
//! # b.name(numbers, "numbers");
//! # b.function_parameter(float);
//! # b.block();
//! # b.r#return();
//! # b.function_end();
//! # let module = Module::from_words(b.finish().unwrap()).unwrap();
//!
//! let interface = Interface::read(&module, &Constants::new())?;
//! assert_eq!(interface.kernels[0].to_string(), "scale(numbers: buffer of float, float)");
//! # Ok::<(), interface::Error>(())
//! ```

pub mod cuda;
pub mod failure;
mod index;
pub mod names;
mod needs;
mod parameters;
mod reflection;
mod shaders;
mod signature;
mod sizes;
mod type_names;
mod variables;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use rustc_hash::FxHashSet;

use crate::{ExecutionModel, Module};
use failure::CHECKED_PREFIX;
use index::Index;
pub use needs::{Datum, DescriptorType, Need, Place, PrintfFormat, Quantity, Relocation, Resource, Slot};
pub use shaders::{Descriptor, Port, Shader};
pub use signature::{Kernel, Parameter, ParameterKind};
pub use sizes::Sizes;

/// The bytes that a host gives to specialization constants, by their `SpecId`.
pub type Constants = BTreeMap<u32, Vec<u8>>;

/// The id of a 32-bit specialization constant. A host sets it to 1 if no two arguments of a launch share memory, and a
/// kernel that compares their addresses then has no failure to report.
pub const DISTINCT_BUFFERS_ID: u32 = 65_535;

/// The interface of a module.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Interface {
    /// The entry points, but for the twins that report [failures](failure).
    pub kernels: Vec<Kernel>,
    /// The specialization constants, by their `SpecId`.
    pub constants: BTreeMap<u32, SpecConstant>,
    /// Whether the module has the constant [`DISTINCT_BUFFERS_ID`]. It is the host's, and so not among `constants`.
    pub asks_for_distinct_buffers: bool,
    /// Whether the module has reflection, which accounts for each work-item function that a kernel calls.
    pub is_reflected: bool,
    /// What every kernel needs on Vulkan, besides its [own needs](Kernel::needs).
    pub needs: Vec<Need>,
    /// The first contents of the buffers that last as long as the program.
    pub buffers: Vec<Vec<u8>>,
    /// Which of `buffers` hold program-scope variables. The others are constant.
    pub writable_buffers: BTreeSet<usize>,
    /// The one of those that `relocations` apply to.
    pub variables: Option<usize>,
    /// The addresses that the host stores among the program-scope variables.
    pub relocations: Vec<Relocation>,
    /// The variables that a host may set and read by name.
    pub host_variables: Vec<cuda::Variable>,
    /// The size of [`Resource::Printf`], in bytes.
    pub printf_buffer_size: Option<u32>,
    /// What each id in that buffer stands for.
    pub printf_formats: BTreeMap<u32, PrintfFormat>,
}

/// A specialization constant.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SpecConstant {
    /// Its name, if the module keeps it.
    pub name: Option<String>,
    /// Its type, as OpenCL C spells it.
    pub type_name: Option<String>,
    /// Its size in bytes. A `bool` has none: OpenCL gives it one byte, and Vulkan four.
    pub size: Option<usize>,
}

impl Interface {
    /// Reads the interface that `module` has once `constants` have specialized it, which may set work-group sizes.
    pub fn read(module: &Module, constants: &Constants) -> Result<Self, Error> {
        let index = Index::new(module);
        let mut interface = reflection::read(&index)?.unwrap_or_default();
        let mut shared = None;
        for entry in module.entry_points() {
            let (parameters, needs) = match entry.model {
                ExecutionModel::Kernel => (parameters::read(&index, &entry)?, Vec::new()),
                ExecutionModel::GLCompute if interface.is_reflected => continue,
                _ => shared.get_or_insert_with(|| variables::read(&index)).clone()?,
            };
            interface.kernels.push(Kernel {
                parameters,
                required_local_size: index.local_size(entry.function, constants),
                required_sub_group_size: index.sub_group_size(entry.function),
                needs,
                ..Kernel::new(String::from_utf8_lossy(&entry.name).into_owned(), entry.model)
            });
        }
        interface.constants = index.spec_constants();
        interface.asks_for_distinct_buffers =
            interface.is_reflected && interface.constants.remove(&DISTINCT_BUFFERS_ID).is_some();
        interface.mark_kernels_that_report();
        cuda::read(&index, &mut interface);
        Ok(interface)
    }

    /// Also drops the twins, which are no kernels of their own.
    fn mark_kernels_that_report(&mut self) {
        let has_reports = self.printf_formats.values().any(|format| format.failure_message().is_some());
        let opencl_kernels = self.kernels.iter().filter(|kernel| kernel.model == ExecutionModel::Kernel);
        let names: FxHashSet<String> = opencl_kernels.map(|kernel| kernel.name.clone()).collect();
        self.kernels
            .retain(|kernel| !kernel.name.strip_prefix(CHECKED_PREFIX).is_some_and(|name| names.contains(name)));
        for kernel in &mut self.kernels {
            kernel.reports_failures = has_reports || names.contains(&format!("{CHECKED_PREFIX}{}", kernel.name));
        }
    }
}

/// Why a module's interface cannot be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

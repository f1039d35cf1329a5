//! The `__device__` and `__constant__` variables of a program from CUDA or HIP.

use bytemuck::{NoUninit, Pod};
use llspv_spirv::interface::names;

use crate::error::{Result, error};
use crate::program::Loaded;
use crate::{Arg, Program, Variable};

impl Program {
    /// The variables that the host may set and read. They keep their values from one launch to the next.
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// Writes `values` into the variable `name`, from the byte `offset` on, as `cudaMemcpyToSymbol` does.
    ///
    /// The name is its symbol, or what the source calls it.
    pub fn write_variable<T: NoUninit>(&self, name: &str, offset: usize, values: &[T]) -> Result<()> {
        let bytes: &[u8] = bytemuck::cast_slice(values);
        let variable = self.variable_with_room(name, offset, bytes.len())?;
        match &self.loaded {
            _ if bytes.is_empty() => Ok(()),
            Loaded::OpenCl(program) => program.copy_variable(variable, offset, Arg::Input(bytes)),
            Loaded::Vulkan(program) => program.write_variable(variable, offset, bytes),
        }
    }

    /// Fills `values` from the variable `name`, from the byte `offset` on, as `cudaMemcpyFromSymbol` does.
    pub fn read_variable<T: Pod>(&self, name: &str, offset: usize, values: &mut [T]) -> Result<()> {
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(values);
        let variable = self.variable_with_room(name, offset, bytes.len())?;
        match &self.loaded {
            _ if bytes.is_empty() => Ok(()),
            Loaded::OpenCl(program) => program.copy_variable(variable, offset, Arg::Buffer(bytes)),
            Loaded::Vulkan(program) => program.read_variable(variable, offset, bytes),
        }
    }

    fn variable_with_room(&self, name: &str, offset: usize, length: usize) -> Result<&Variable> {
        let symbols: Vec<&str> = self.variables.iter().map(|variable| variable.name.as_str()).collect();
        let variable = &self.variables[find("variable", &symbols, name)?];
        if offset.saturating_add(length) > variable.size {
            return Err(error!(Launch, "`{name}` has {} bytes, and so not {length} from {offset} on", variable.size));
        }
        Ok(variable)
    }
}

/// The position of the one symbol that `name` stands for.
pub(crate) fn find(kind: &str, symbols: &[&str], name: &str) -> Result<usize> {
    match names::matching(symbols.iter().copied(), name)[..] {
        [only] => Ok(only),
        [] if symbols.is_empty() => Err(error!(Launch, "no {kind} is named `{name}`; the module has none")),
        [] => Err(error!(Launch, "no {kind} is named `{name}`; the module has: {}", symbols.join(", "))),
        ref several => {
            let several: Vec<&str> = several.iter().map(|&position| symbols[position]).collect();
            Err(error!(Launch, "several {kind}s are named `{name}`: {}", several.join(", ")))
        }
    }
}

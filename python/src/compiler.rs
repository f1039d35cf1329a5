//! The compiler, and the command `llspv`.

use std::ffi::OsString;
use std::path::PathBuf;

use llspv::cli::Frontend;
use llspv::{Input, Options, Target};
use llspv_spirv::Module;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::errors::{Raised, Result, detached};

/// A name for messages, and IR.
type Named = (String, PyBackedBytes);

/// The options of one call, which are the command's own.
#[pyclass(frozen, module = "llspv._native")]
pub struct Compiler {
    arguments: Vec<OsString>,
    input_count: usize,
    options: Options,
}

#[pymethods]
impl Compiler {
    #[new]
    fn new(py: Python<'_>, arguments: Vec<OsString>, input_count: usize) -> PyResult<Self> {
        let options = detached(py, || Ok(Frontend::new(&arguments, input_count)?.options().clone()))?;
        Ok(Self { arguments, input_count, options })
    }

    fn is_source(&self, path: PathBuf) -> Result<bool> {
        Ok(self.frontend()?.is_source(&path))
    }

    /// Gives the IR of a source file, or nothing if clang refuses it, and what clang has said.
    fn run_clang(&self, py: Python<'_>, path: PathBuf) -> PyResult<(Option<Vec<u8>>, String)> {
        detached(py, || {
            let frontend = self.frontend()?;
            let ir = frontend.read(&path);
            let diagnostics = frontend.take_diagnostics();
            match ir {
                Err(failure) if diagnostics.is_empty() => Err(failure.into()),
                _ => Ok((ir.ok(), diagnostics)),
            }
        })
    }

    fn link(&self, py: Python<'_>, inputs: Vec<Named>) -> PyResult<Vec<u8>> {
        detached(py, || {
            if self.options.target == Target::WebGpu {
                return Err(Raised::usage("WebGPU takes no SPIR-V: call `llspv.wgsl`".into()));
            }
            let words = self.with_inputs(&inputs, llspv::link)?;
            Ok(words.iter().flat_map(|word| word.to_le_bytes()).collect())
        })
    }

    fn wgsl(&self, py: Python<'_>, inputs: Vec<Named>) -> PyResult<(String, String)> {
        detached(py, || self.with_inputs(&inputs, llspv::wgsl).map(|module| (module.source, module.reflection)))
    }

    fn to_llvm_bitcode(&self, py: Python<'_>, module: &[u8]) -> PyResult<Vec<u8>> {
        detached(py, || llspv::to_llvm_bitcode(module, &self.options).map_err(in_module))
    }

    fn to_llvm_text(&self, py: Python<'_>, module: &[u8]) -> PyResult<String> {
        detached(py, || llspv::to_llvm_text(module, &self.options).map_err(in_module))
    }
}

impl Compiler {
    /// Each call has its own, since it collects diagnostics.
    fn frontend(&self) -> Result<Frontend> {
        Ok(Frontend::new(&self.arguments, self.input_count)?)
    }

    fn with_inputs<T>(
        &self,
        named: &[Named],
        compile: fn(&[Input<'_>], &Options) -> std::result::Result<T, llspv::Error>,
    ) -> Result<T> {
        let (first, _) = named.first().ok_or_else(|| Raised::usage("no input is given".into()))?;
        let inputs: Vec<Input> = named.iter().map(|(name, bytes)| Input::new(name, bytes)).collect();
        compile(&inputs, &self.options).map_err(|error| Raised::of_compiler(&error, first))
    }
}

#[pyfunction]
pub fn inspect(py: Python<'_>, module: &[u8]) -> PyResult<String> {
    detached(py, || Ok(llspv::cli::inspect(module)?))
}

#[pyfunction]
pub fn reflection(py: Python<'_>, module: &[u8]) -> PyResult<String> {
    detached(py, || llspv::reflection(read_module(module)?.words()).map_err(in_module))
}

#[pyfunction]
pub fn disassemble(py: Python<'_>, module: &[u8]) -> PyResult<String> {
    detached(py, || llspv_spirv::disassemble(read_module(module)?.words()).map_err(Raised::invalid))
}

/// Runs the command, and gives its exit status.
#[pyfunction]
pub fn compiler_main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| llspv::cli::main(arguments))
}

pub fn read_module(bytes: &[u8]) -> Result<Module> {
    Module::from_bytes(bytes).map_err(Raised::invalid)
}

fn in_module(error: llspv::Error) -> Raised {
    Raised::of_compiler(&error, "<module>")
}

//! What `src/compiler.ts` calls. A value that JavaScript gets from here must be freed.

use llspv::{Input, Target};
use llspv_spirv::Module;
use llspv_spirv::interface::{Constants, Interface};
use wasm_bindgen::prelude::wasm_bindgen;

/// The inputs of one compilation.
#[wasm_bindgen]
#[derive(Default)]
pub struct Compilation(Vec<(String, Vec<u8>)>);

/// A module, as WGSL or as SPIR-V.
#[wasm_bindgen(getter_with_clone)]
#[derive(Default)]
pub struct Compiled {
    /// For WebGPU.
    pub wgsl: Option<String>,
    /// For the other targets.
    pub spirv: Option<Vec<u32>>,
    /// JSON, unless the target is OpenCL.
    pub reflection: Option<String>,
}

/// Why there is no module.
#[wasm_bindgen(getter_with_clone)]
#[derive(Default)]
pub struct Refusal {
    /// The cause, without the place.
    pub message: String,
    /// The cause and the place, on several lines.
    pub report: String,
    /// The name of the input at fault.
    pub input: Option<String>,
    /// In a text, from 1.
    pub line: Option<usize>,
    /// Likewise.
    pub column: Option<usize>,
}

impl Refusal {
    fn plain(cause: impl ToString) -> Self {
        Self { message: cause.to_string(), report: cause.to_string(), ..Self::default() }
    }
}

impl From<llspv::Error> for Refusal {
    fn from(error: llspv::Error) -> Self {
        let (line, column) = error.line_and_column().unzip();
        let input = error.input().map(String::from);
        Self { message: error.message().into(), report: error.report("input"), input, line, column }
    }
}

#[wasm_bindgen]
impl Compilation {
    /// One with no input.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an input.
    pub fn add(&mut self, name: String, bytes: Vec<u8>) {
        self.0.push((name, bytes));
    }

    /// Compiles with the command's options.
    pub fn finish(self, flags: Vec<String>) -> Result<Compiled, Refusal> {
        let options = llspv::cli::options(flags).map_err(Refusal::plain)?;
        let inputs: Vec<Input> = self.0.iter().map(|(name, bytes)| Input::new(name, bytes)).collect();
        if options.target == Target::WebGpu {
            let module = llspv::wgsl(&inputs, &options)?;
            return Ok(Compiled { wgsl: Some(module.source), reflection: Some(module.reflection), spirv: None });
        }
        let words = llspv::link(&inputs, &options)?;
        let is_for_opencl =
            interface(words.clone())?.kernels.iter().all(|kernel| kernel.model == llspv_spirv::ExecutionModel::Kernel);
        let reflection = if is_for_opencl { None } else { Some(llspv::reflection(&words)?) };
        Ok(Compiled { spirv: Some(words), reflection, wgsl: None })
    }
}

fn interface(words: Vec<u32>) -> Result<Interface, Refusal> {
    let module = Module::from_words(words).map_err(Refusal::plain)?;
    Interface::read(&module, &Constants::new()).map_err(Refusal::plain)
}

/// A module's assembly.
#[wasm_bindgen]
pub fn disassemble(words: &[u32]) -> Result<String, Refusal> {
    llspv_spirv::disassemble(words).map_err(Refusal::plain)
}

/// Each entry point of a module, with what it takes.
#[wasm_bindgen]
pub fn signatures(words: Vec<u32>) -> Result<Vec<String>, Refusal> {
    Ok(interface(words)?.kernels.iter().map(ToString::to_string).collect())
}

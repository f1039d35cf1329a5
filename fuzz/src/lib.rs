//! What the fuzz targets share. `docs/fuzzing.md` says how to run them.

mod findings;
pub mod instructions;
pub mod mutate;
mod validator;

use std::collections::HashSet;
use std::ffi::CStr;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex};

use libfuzzer_sys::Corpus;
use llspv::{Error, ErrorKind, Feature, Options, Pointers, Target};
use llspv_spirv::{Module, Op};

/// Changes to an invalid input seldom get past the reader, so a corpus full of them would test little else.
const LONGEST_INVALID_SEED: usize = 512;

/// One way to compile each input.
struct Mode {
    name: &'static str,
    /// The validator's.
    environment: &'static CStr,
    configure: fn(&mut Options),
    /// The distinct modules that it has given.
    modules: AtomicUsize,
}

const fn mode(name: &'static str, environment: &'static CStr, configure: fn(&mut Options)) -> Mode {
    Mode { name, environment, configure, modules: AtomicUsize::new(0) }
}

static OPENCL: Mode = mode("OpenCL", c"spv1.6", |_| {});

static OTHERS: [Mode; 4] = [
    mode("OpenCL with every extension", c"spv1.6", |options| options.extensions.set("all", true)),
    mode("Vulkan 1.1", c"vulkan1.1", |options| options.target = Target::Vulkan1_1),
    mode("Vulkan 1.3 with physical pointers", c"vulkan1.3", |options| {
        options.target = Target::Vulkan1_3;
        options.pointers = Pointers::Physical;
    }),
    mode("Vulkan 1.1 on a small device", c"vulkan1.1", |options| {
        use Feature::*;
        options.target = Target::Vulkan1_1;
        options.without = vec![Int8, Int16, Int64, Float16, Storage8, Storage16, FloatAtomics, FloatControls];
    }),
];

/// Each mode must give a valid module or a refusal.
pub fn check_compilation(input: &[u8]) -> Corpus {
    let kernels = match OPENCL.check(input, &[]) {
        // No other options would make it valid.
        Err(error) if error.kind() == ErrorKind::Invalid => {
            return if input.len() <= LONGEST_INVALID_SEED { Corpus::Keep } else { Corpus::Reject };
        }
        Err(_) => Vec::new(),
        Ok(words) => Vec::from_iter(stand_in_kernel(words, input.len())),
    };
    if !kernels.is_empty() {
        _ = OPENCL.check(input, &kernels);
    }
    for mode in &OTHERS {
        let is_for_vulkan = mode.environment != OPENCL.environment;
        _ = mode.check(input, if is_for_vulkan { &kernels } else { &[] });
    }
    check_wgsl(input, kernels);
    Corpus::Keep
}

/// No validator reads the text, so this finds only faults.
fn check_wgsl(input: &[u8], kernels: Vec<String>) {
    let mut options = Options::default();
    options.kernels = kernels;
    if let Err(error) = llspv::wgsl(&[llspv::Input::new("", input)], &options)
        && error.kind() == ErrorKind::Internal
    {
        findings::report(input, &format!("{error}\nfor WebGPU\n"));
    }
}

/// Neither `-r` nor a compilation of its bitcode may meet a fault.
pub fn check_translation(input: &[u8]) {
    findings::prepare();
    let options = Options::default();
    let outcome = llspv::to_llvm_bitcode(input, &options).and_then(|bitcode| llspv::compile(&bitcode, &options));
    if let Err(error) = outcome
        && error.kind() == ErrorKind::Internal
    {
        findings::report(input, &format!("{error}\nfor `-r`\n"));
    }
}

/// Vulkan refuses an input with no kernel at once, so one of its functions is named as `--kernel` would.
fn stand_in_kernel(words: Vec<u32>, choice: usize) -> Option<String> {
    let module = Module::from_words(words).ok().filter(|module| module.entry_points().next().is_none())?;
    let is_function = |id| module.definition(id).is_some_and(|definition| definition.op() == Op::Function);
    let mut names: Vec<_> = module.names().filter(|entry| is_function(entry.0)).map(|entry| entry.1).collect();
    String::from_utf8(names.swap_remove(choice.checked_rem(names.len())?)).ok()
}

impl Mode {
    fn check(&self, input: &[u8], kernels: &[String]) -> Result<Vec<u32>, Error> {
        let mut options = Options::default();
        options.kernels = kernels.to_vec();
        (self.configure)(&mut options);
        findings::prepare();
        let compiled = llspv::compile(input, &options);
        let verdict = match &compiled {
            Ok(words) if is_new(words) => {
                self.count_module();
                check_module(words, self.environment)
            }
            Ok(_) => Ok(()),
            Err(error) if error.kind() == ErrorKind::Internal => Err(error.to_string()),
            Err(error) => {
                black_box(error.report("input"));
                Ok(())
            }
        };
        if let Err(fault) = verdict {
            findings::report(input, &format!("{fault}\nfor {}, with the kernels {kernels:?}\n", self.name));
        }
        compiled
    }

    /// Shows that inputs get as far as each emitter.
    fn count_module(&self) {
        let modules = self.modules.fetch_add(1, Ordering::Relaxed) + 1;
        if modules.is_multiple_of(100) {
            eprintln!("{modules} distinct modules for {}", self.name);
        }
    }
}

fn check_module(words: &[u32], environment: &CStr) -> Result<(), String> {
    match validator::validate(words, environment) {
        // SPV_INTEL_float_controls2 has these decorations once for each width of float, which the validator does not know.
        Err(objection) if objection.contains("ModeINTEL multiple times") => {}
        verdict => verdict.map_err(|objection| format!("invalid in {environment:?}: {objection}"))?,
    }
    llspv_spirv::disassemble(words).map(drop).map_err(|error| format!("no assembly: {error}"))
}

/// Most changes to an input leave its module as it was, and validation is the slow part.
fn is_new(words: &[u32]) -> bool {
    static SEEN: LazyLock<Mutex<HashSet<u64>>> = LazyLock::new(Mutex::default);
    let mut hasher = DefaultHasher::new();
    words.hash(&mut hasher);
    SEEN.lock().unwrap().insert(hasher.finish())
}

//! What the fuzz targets share. `docs/fuzzing.md` says how to run them.

mod findings;
pub mod mutate;
mod validator;

use std::collections::HashSet;
use std::ffi::CStr;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::hint::black_box;
use std::sync::{LazyLock, Mutex};

use llspv::{ErrorKind, Options, Pointers, Target};

/// The options that each input is compiled with, and the validator's environment for each.
static CONFIGURATIONS: LazyLock<[(Options, &CStr); 4]> = LazyLock::new(|| {
    let with = |change: fn(&mut Options)| {
        let mut options = Options::default();
        change(&mut options);
        options
    };
    [
        (Options::default(), c"spv1.6"),
        (with(|options| options.extensions.set("all", true)), c"spv1.6"),
        (with(|options| options.target = Target::Vulkan1_1), c"vulkan1.1"),
        (with(|options| (options.target, options.pointers) = (Target::Vulkan1_3, Pointers::Physical)), c"vulkan1.3"),
    ]
});

/// Each target must give a valid module or a refusal.
pub fn check_compilation(input: &[u8]) {
    for (options, environment) in &*CONFIGURATIONS {
        let mut is_invalid = false;
        findings::watch(input, || match llspv::compile(input, options) {
            Ok(words) if is_new(&words) => check_module(&words, environment),
            Ok(_) => Ok(()),
            Err(error) if error.kind() == ErrorKind::Internal => Err(error.to_string()),
            Err(error) => {
                is_invalid = error.kind() == ErrorKind::Invalid;
                black_box(error.report("input"));
                Ok(())
            }
        });
        // No other options would make it valid.
        if is_invalid {
            return;
        }
    }
}

fn check_module(words: &[u32], environment: &CStr) -> Result<(), String> {
    validator::validate(words, environment).map_err(|objection| format!("invalid in {environment:?}: {objection}"))?;
    llspv_spirv::disassemble(words).map(drop).map_err(|error| format!("no assembly: {error}"))
}

/// Most changes to an input leave its module as it was, and validation is the slow part.
fn is_new(words: &[u32]) -> bool {
    static SEEN: LazyLock<Mutex<HashSet<u64>>> = LazyLock::new(Mutex::default);
    let mut hasher = DefaultHasher::new();
    words.hash(&mut hasher);
    SEEN.lock().unwrap().insert(hasher.finish())
}

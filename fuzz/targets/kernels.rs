//! The reader of OpenCL's SPIR-V, and all that follows it in either direction.

#![no_main]

use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target, fuzzer_mutate};
use llspv_spirv::MAGIC;

fuzz_target!(|input: &[u8]| -> Corpus {
    if !input.starts_with(&MAGIC.to_le_bytes()) && !input.starts_with(&MAGIC.to_be_bytes()) {
        return Corpus::Reject;
    }
    llspv_fuzz::check_translation(input);
    llspv_fuzz::check_compilation(input)
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut random = fastrand::Rng::with_seed(seed.into());
    let by_instructions = (random.u8(..4) != 0).then(|| llspv_fuzz::instructions::mutate(&data[..size], &mut random));
    match by_instructions.flatten().filter(|changed| changed.len() <= max_size) {
        Some(changed) => {
            data[..changed.len()].copy_from_slice(&changed);
            changed.len()
        }
        None => fuzzer_mutate(data, size, max_size),
    }
});

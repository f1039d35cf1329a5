//! The bitcode reader, and all that follows it.

#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};

const MAGICS: [&[u8]; 2] = [b"BC\xc0\xde", b"\xde\xc0\x17\x0b"];

fuzz_target!(|input: &[u8]| -> Corpus {
    if !MAGICS.iter().any(|magic| input.starts_with(magic)) {
        return Corpus::Reject;
    }
    llspv_fuzz::check_compilation(input)
});

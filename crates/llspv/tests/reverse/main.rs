//! `llspv -r` as its clients use it.

mod command;
mod metadata;
mod names;
mod runtimes;

use llspv::{Options, cli};
use llspv_testkit::{llvm_as, llvm_dis, spirv_val};

const NAMINGS: [&str; 3] = ["--spirv-target-env=CL1.2", "--spirv-target-env=CL2.0", "--spirv-target-env=SPV-IR"];

fn options(arguments: &str) -> Options {
    cli::options(arguments.split_whitespace()).unwrap()
}

/// A valid module.
#[track_caller]
fn compile(ir: impl AsRef<[u8]>, arguments: &str) -> Vec<u32> {
    let words =
        llspv::compile(ir.as_ref(), &options(arguments)).unwrap_or_else(|error| panic!("{}", error.report("IR")));
    spirv_val(&words, "spv1.6");
    words
}

#[track_caller]
fn bitcode(words: &[u32], arguments: &str) -> Vec<u8> {
    let translated = llspv::to_llvm_bitcode(bytemuck::cast_slice(words), &options(arguments));
    translated.unwrap_or_else(|error| panic!("{}", error.report("SPIR-V")))
}

/// The text that llspv writes, once LLVM has verified both that and the bitcode.
#[track_caller]
fn text(words: &[u32], arguments: &str) -> String {
    llvm_as(llvm_dis(&bitcode(words, arguments)));
    let text = llspv::to_llvm_text(bytemuck::cast_slice(words), &options(arguments)).unwrap();
    llvm_as(&text);
    text
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no `{part}` in\n{text}"));
}

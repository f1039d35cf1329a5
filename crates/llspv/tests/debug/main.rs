//! Debug information: that it is valid, that it is the source's, and that it changes nothing else.

mod code;
mod languages;
mod records;
mod view;
mod vulkan;

use llspv::{DebugFormat, Options};
use llspv_testkit::spirv_val;

const FORMATS: [DebugFormat; 3] = [DebugFormat::OpenCl100, DebugFormat::Shader100, DebugFormat::Shader200];

const KERNEL: &str = include_str!("kernel.cl");

fn in_format(format: DebugFormat) -> Options {
    let mut options = Options::default();
    options.debug_format = format;
    options
}

/// A valid module.
#[track_caller]
fn compile(input: &[u8], options: &Options) -> Vec<u32> {
    let words = llspv::compile(input, options).unwrap_or_else(|error| panic!("{}", error.report("the test's input")));
    spirv_val(&words, if options.target == llspv::Target::default() { "spv1.6" } else { "vulkan1.3" });
    words
}

/// The number of the only line of `source` that has `text`.
#[track_caller]
fn line_of(source: &str, text: &str) -> usize {
    let lines: Vec<_> = source.lines().zip(1..).filter(|(line, _)| line.contains(text)).collect();
    assert_eq!(lines.len(), 1, "{text}");
    lines[0].1
}

//! The jobs that read SPIR-V for a runtime: `-r`, and `--spec-const-info`.

use std::fmt::Write;

use rustc_apfloat::Float;
use rustc_apfloat::ieee::{Double, Half, Single};

use super::failure::Failure;
use super::files::Stream;
use super::flags::Settings;
use super::output;
use crate::{Error, Options, SpecConstant};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Job {
    Translate,
    ListConstants,
}

pub struct Reversal {
    job: Job,
    pub input: Stream,
    output: Stream,
    as_text: bool,
    options: Options,
}

/// Link-time optimization lays out functions in the order that it reaches them, and it starts from statics. So what `-r`
/// runs lies together. Among the compiler's functions, mapping it into memory would be a third of a small job.
#[used]
static LAID_OUT_FIRST: fn(&Reversal) -> Result<(), Failure> = Reversal::write;

impl Reversal {
    pub fn new(job: Job, settings: Settings, inputs: Vec<Stream>) -> Result<Self, &'static str> {
        let Ok([input]) = <[Stream; 1]>::try_from(inputs) else {
            return Err("`-r` and `--spec-const-info` take one module");
        };
        let Settings { output, reflection, assembly: as_text, options, .. } = settings;
        if options.target.vulkan_minor().is_some() || reflection.is_some() || !options.kernels.is_empty() {
            return Err("`--target`, `--reflect` and `--kernel` are for compiling, and not for reading a module back");
        }
        let output = match (job, &input) {
            (Job::ListConstants, _) | (_, Stream::Standard) => output.unwrap_or(Stream::Standard),
            (_, Stream::File(path)) => {
                output.unwrap_or_else(|| Stream::File(path.with_extension(if as_text { "ll" } else { "bc" })))
            }
        };
        Ok(Self { job, input, output, as_text, options })
    }

    pub fn write(&self) -> Result<(), Failure> {
        let spirv = self.input.read().map_err(Failure::refusal)?;
        let written = self.written(spirv).map_err(|error| Failure::of_compiler(&error, &self.input.name("<stdin>")))?;
        output::write_all(&[(&self.output, &written)]).map_err(Failure::refusal)
    }

    fn written(&self, spirv: Vec<u8>) -> Result<Vec<u8>, Error> {
        Ok(match self.job {
            Job::ListConstants => listing(&crate::spec_constants(&spirv)?).into(),
            Job::Translate if self.as_text => crate::to_llvm_text(&spirv, &self.options)?.into(),
            Job::Translate => crate::reverse::bitcode_of(spirv.into(), &self.options)?,
        })
    }
}

/// PoCL and clvk parse this, so the words are llvm-spirv's.
fn listing(constants: &[SpecConstant]) -> String {
    let mut text = format!("Number of scalar specialization constants in the module = {}\n", constants.len());
    for constant in constants {
        let letter = if constant.is_float { 'f' } else { 'i' };
        let _ = writeln!(
            text,
            "Spec const id = {}, size in bytes = {}, type = {letter}{}",
            constant.id,
            constant.size(),
            constant.bits
        );
    }
    text
}

/// Reads `ID:TYPE:VALUE ID:TYPE:VALUE ...`.
pub fn spec_constants(options: &mut Options, list: &str) -> Result<(), String> {
    for item in list.split_whitespace() {
        let wrong = || format!("`{item}` is not ID:TYPE:VALUE, with one of i1, i8, i16, i32, i64, f16, f32 and f64");
        let [id, ty, value] = item.split(':').collect::<Vec<_>>().try_into().map_err(|_| wrong())?;
        let (width, bits) = match ty {
            "i1" | "i8" | "i16" | "i32" | "i64" => {
                let width = ty[1..].parse().map_err(|_| wrong())?;
                (width, integer(value, width))
            }
            "f16" => (16, float::<Half>(value)),
            "f32" => (32, float::<Single>(value)),
            "f64" => (64, float::<Double>(value)),
            _ => return Err(wrong()),
        };
        let bits = bits.ok_or_else(|| format!("`{value}` is no value of the type {ty}"))?;
        let bytes = bits.to_le_bytes()[..width.div_ceil(8) as usize].to_vec();
        options.spec_constants.push((id.parse().map_err(|_| wrong())?, bytes));
    }
    Ok(())
}

/// A number that fits in `width` bits, with a sign or without.
fn integer(text: &str, width: u32) -> Option<u64> {
    let number = match text.strip_prefix("0x") {
        Some(digits) => i128::from_str_radix(digits, 16).ok()?,
        None => text.parse().ok()?,
    };
    (-(1 << (width - 1))..1 << width).contains(&number).then_some(number as u64)
}

/// A decimal number, or after `0x` its bits.
fn float<F: Float>(text: &str) -> Option<u64> {
    if text.starts_with("0x") && !text.contains('p') {
        return integer(text, F::BITS as u32);
    }
    text.parse::<F>().ok().map(|number| number.to_bits() as u64)
}

/// Reads `FROM:TO,FROM:TO,...`.
pub fn address_spaces(options: &mut Options, list: &str) -> Result<(), String> {
    for item in list.split(',').filter(|item| !item.is_empty()) {
        let (from, to) = item.split_once(':').ok_or_else(|| format!("`{item}` is not FROM:TO"))?;
        options.reverse.address_spaces.push((address_space(from)?, address_space(to)?));
    }
    Ok(())
}

pub fn address_space(text: &str) -> Result<u32, String> {
    let named = ["private", "global", "constant", "local", "generic"].iter().position(|&name| name == text);
    named.map(|number| number as u32).or(text.parse().ok()).ok_or_else(|| format!("`{text}` is no address space"))
}

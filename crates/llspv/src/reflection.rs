//! The interface of a Vulkan module as JSON. `docs/reference/vulkan.md` describes the keys.
//!
//! It is read back from the module's own reflection, so the two cannot disagree. Hosts store it: within a version, keys
//! and names are only ever added.

use std::collections::BTreeMap;
use std::fmt::Write;

use llspv_spirv::Module;
use llspv_spirv::interface::{Constants, DISTINCT_BUFFERS_ID, Datum, Interface, Kernel, Need, Quantity, Resource};
use serde::Serialize;

use crate::description::shaders::{Constant, Shader};
use crate::description::{Argument, Location, Variable, to_json};
use crate::emit::wgsl;
use crate::error::{Error, Result};

const VERSION: u32 = 1;

const QUANTITIES: [(Quantity, &str); 9] = [
    (Quantity::Dimensions, "work_dim"),
    (Quantity::SubgroupSize, "sub_group_size"),
    (Quantity::GlobalOffset, "global_offset"),
    (Quantity::GlobalSize, "global_size"),
    (Quantity::EnqueuedLocalSize, "enqueued_local_size"),
    (Quantity::GroupCount, "group_count"),
    (Quantity::RegionLocalSize, "local_size"),
    (Quantity::RegionOffset, "region_offset"),
    (Quantity::RegionGroupOffset, "region_group_offset"),
];

#[derive(Serialize)]
struct Reflection<'a> {
    format: &'static str,
    version: u32,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    features: &'a [&'static str],
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    limits: BTreeMap<&'static str, u64>,
    kernels: Vec<ReflectedKernel<'a>>,
    buffers: Vec<Buffer>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    variables: Vec<Variable<'a>>,
    printf: Option<Printf<'a>>,
    distinct_buffers_id: Option<u32>,
    #[serde(flatten)]
    stages: Option<Stages<'a>>,
}

/// What a module of shaders has in place of kernels.
#[derive(Serialize)]
struct Stages<'a> {
    shaders: Vec<Shader>,
    specialization_constants: Vec<Constant<'a>>,
}

#[derive(Serialize)]
struct ReflectedKernel<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    entry_point: Option<&'a str>,
    required_local_size: Option<[usize; 3]>,
    required_sub_group_size: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    most_threads: Option<usize>,
    reports_failures: bool,
    push_constant_size: u64,
    arguments: Vec<Argument<'a>>,
    inputs: Vec<Input>,
}

/// What is passed, and then where to.
#[derive(Serialize)]
struct Input {
    #[serde(flatten)]
    subject: Subject,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    by_address: bool,
    to: String,
    #[serde(flatten)]
    location: Location,
    #[serde(flatten)]
    texture: Option<wgsl::Texture>,
}

#[derive(Serialize)]
#[serde(tag = "what", rename_all = "snake_case")]
enum Subject {
    Argument {
        argument: usize,
    },
    ChannelOrder {
        argument: usize,
    },
    ChannelType {
        argument: usize,
    },
    SamplerBits {
        argument: usize,
    },
    LocalLength {
        argument: usize,
        element_size: u32,
    },
    Buffer {
        buffer: usize,
    },
    PrintfBuffer,
    LiteralSampler {
        bits: u32,
    },
    #[serde(untagged)]
    Quantity {
        what: &'static str,
    },
    #[serde(untagged)]
    QuantityOnAxis {
        what: &'static str,
        axis: usize,
    },
}

#[derive(Serialize)]
struct Buffer {
    writable: bool,
    data: String,
    relocations: Vec<Relocation>,
}

#[derive(Serialize)]
struct Relocation {
    offset: u32,
    target: u32,
}

#[derive(Serialize)]
struct Printf<'a> {
    buffer_size: u32,
    formats: Vec<Format<'a>>,
}

#[derive(Serialize)]
struct Format<'a> {
    id: u32,
    text: &'a str,
    argument_sizes: &'a [u32],
    failure: Option<String>,
}

/// Describes, as JSON, what a host must bind, push and specialize to launch the kernels of a Vulkan module, or the
/// inputs, outputs and resources of its shaders.
///
/// ```
/// let ir = "define spir_kernel void @clear(ptr addrspace(1) %out) {
///             store i32 0, ptr addrspace(1) %out
///             ret void
///           }";
/// let mut options = llspv::Options::default();
/// options.target = llspv::Target::Vulkan1_1;
/// let json = llspv::reflection(&llspv::compile(ir.as_bytes(), &options)?)?;
/// assert!(json.contains(r#""to": "storage_buffer""#));
/// # Ok::<(), llspv::Error>(())
/// ```
pub fn reflection(words: &[u32]) -> Result<String, Error> {
    let module = Module::from_words(words.to_vec()).map_err(|error| Error::invalid(error.to_string()))?;
    let interface = Interface::read(&module, &Constants::new()).map_err(|error| Error::invalid(error.to_string()))?;
    let shaders = if interface.is_reflected { Vec::new() } else { Shader::all(&module) };
    if !interface.is_reflected && shaders.is_empty() {
        return Err(Error::invalid("the module was not compiled for Vulkan, and has no reflection"));
    }
    let kernels = if interface.is_reflected { &interface.kernels[..] } else { &[] };
    let stages = Stages { shaders, specialization_constants: Constant::all(&interface.constants) };
    Ok(to_json(&Reflection { stages: (!interface.is_reflected).then_some(stages), ..describe(&interface, kernels)? }))
}

pub(crate) fn for_webgpu(reflected: &wgsl::Reflected) -> Result<String> {
    let mut reflection = describe(&reflected.interface, &reflected.interface.kernels)?;
    reflection.features = &reflected.features;
    reflection.limits = reflected.limits.clone();
    for (kernel, entry_point) in reflection.kernels.iter_mut().zip(&reflected.entry_points) {
        kernel.entry_point = Some(&*entry_point.name).filter(|&name| name != kernel.name);
        for input in &mut kernel.inputs {
            if let Subject::Argument { argument } = input.subject {
                input.texture = entry_point.textures.get(&argument).cloned();
            }
        }
    }
    Ok(to_json(&reflection))
}

fn describe<'a>(interface: &'a Interface, kernels: &'a [Kernel]) -> Result<Reflection<'a>> {
    Ok(Reflection {
        format: "llspv-reflection",
        version: VERSION,
        features: &[],
        limits: BTreeMap::new(),
        kernels: kernels.iter().map(|each| kernel(each, interface)).collect::<Result<_>>()?,
        buffers: (0..interface.buffers.len()).map(|number| buffer(interface, number)).collect(),
        variables: interface.host_variables.iter().map(Variable::of).collect(),
        printf: interface.printf_buffer_size.map(|size| printf(interface, size)),
        distinct_buffers_id: interface.asks_for_distinct_buffers.then_some(DISTINCT_BUFFERS_ID),
        stages: None,
    })
}

fn kernel<'a>(kernel: &'a Kernel, interface: &Interface) -> Result<ReflectedKernel<'a>> {
    let needs = || interface.needs.iter().chain(&kernel.needs);
    let pushed_end = |need: &Need| match need {
        Need::Write(place, _) if place.buffer.is_none() => place.offset.checked_add(place.size?),
        _ => None,
    };
    let inputs: Option<Vec<Input>> = needs().map(input).collect();
    let pushed = needs().filter_map(pushed_end).max().unwrap_or(0);
    Ok(ReflectedKernel {
        name: &kernel.name,
        entry_point: None,
        required_local_size: kernel.required_local_size,
        required_sub_group_size: kernel.required_sub_group_size,
        most_threads: kernel.most_threads,
        reports_failures: kernel.reports_failures,
        push_constant_size: u64::from(pushed).next_multiple_of(4),
        arguments: kernel.parameters.iter().map(Argument::of).collect(),
        inputs: inputs.ok_or_else(|| Error::unsupported("the module needs something that the format cannot say"))?,
    })
}

fn input(need: &Need) -> Option<Input> {
    let subject = match *need {
        Need::Bind(_, _, passed) | Need::Write(_, Datum::Address(passed)) => resource(passed)?,
        Need::Write(_, Datum::Value(argument)) => Subject::Argument { argument },
        Need::Write(_, Datum::ChannelOrder(argument)) => Subject::ChannelOrder { argument },
        Need::Write(_, Datum::ChannelType(argument)) => Subject::ChannelType { argument },
        Need::Write(_, Datum::SamplerMask(argument)) => Subject::SamplerBits { argument },
        Need::Write(_, Datum::Quantity(quantity)) => Subject::Quantity { what: name_of(quantity)? },
        Need::Specialize { quantity, axis, .. } => Subject::QuantityOnAxis { what: name_of(quantity)?, axis },
        Need::LocalLength { argument, element_size, .. } => Subject::LocalLength { argument, element_size },
        _ => return None,
    };
    let location = Location::of(need);
    let by_address = matches!(need, Need::Write(_, Datum::Address(_)));
    Some(Input { subject, by_address, to: location.home?.replace(' ', "_"), location, texture: None })
}

fn name_of(quantity: Quantity) -> Option<&'static str> {
    QUANTITIES.iter().find(|(known, _)| *known == quantity).map(|&(_, name)| name)
}

fn resource(resource: Resource) -> Option<Subject> {
    Some(match resource {
        Resource::Argument(argument) => Subject::Argument { argument },
        Resource::Module(buffer) => Subject::Buffer { buffer },
        Resource::Printf => Subject::PrintfBuffer,
        Resource::Sampler(bits) => Subject::LiteralSampler { bits },
        _ => return None,
    })
}

fn buffer(interface: &Interface, number: usize) -> Buffer {
    let relocations = if interface.variables == Some(number) { &interface.relocations[..] } else { &[] };
    Buffer {
        writable: interface.writable_buffers.contains(&number),
        data: hexadecimal(&interface.buffers[number]),
        relocations: relocations.iter().map(|each| Relocation { offset: each.pointer, target: each.target }).collect(),
    }
}

fn printf(interface: &Interface, buffer_size: u32) -> Printf<'_> {
    let formats = interface.printf_formats.iter().map(|(&id, format)| Format {
        id,
        text: &format.text,
        argument_sizes: &format.argument_sizes,
        failure: format.failure_message(),
    });
    Printf { buffer_size, formats: formats.collect() }
}

/// Two digits for each byte.
fn hexadecimal(bytes: &[u8]) -> String {
    let mut digits = String::with_capacity(bytes.len() * 2);
    bytes.iter().for_each(|byte| _ = write!(digits, "{byte:02x}"));
    digits
}

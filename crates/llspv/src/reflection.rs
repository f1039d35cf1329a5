//! The interface of a Vulkan module as JSON. `docs/vulkan.md` describes the keys.
//!
//! It is read back from the module's own reflection, so the two cannot disagree. Hosts store it: within a version, keys
//! and names are only ever added.

use std::fmt::Write;

use llspv_spirv::Module;
use llspv_spirv::interface::{
    Constants, DISTINCT_BUFFERS_ID, Datum, DescriptorType, Interface, Kernel, Need, Parameter, ParameterKind, Quantity,
    Resource, Slot,
};

use crate::error::{Error, Result};
use crate::json::{array, object, or_null, string, text};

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

const DESCRIPTORS: [(DescriptorType, &str); 7] = [
    (DescriptorType::Sampler, "sampler"),
    (DescriptorType::SampledImage, "sampled_image"),
    (DescriptorType::StorageImage, "storage_image"),
    (DescriptorType::UniformTexelBuffer, "uniform_texel_buffer"),
    (DescriptorType::StorageTexelBuffer, "storage_texel_buffer"),
    (DescriptorType::UniformBuffer, "uniform_buffer"),
    (DescriptorType::StorageBuffer, "storage_buffer"),
];

type Members = Vec<(&'static str, String)>;

/// Describes, as JSON, what a host must bind, push and specialize to launch the kernels of a Vulkan module.
///
/// ```
/// let ir = "define spir_kernel void @clear(ptr addrspace(1) %out) {
///             store i32 0, ptr addrspace(1) %out
///             ret void
///           }";
/// let mut options = llspv::Options::default();
/// options.target = llspv::Target::Vulkan1_1;
/// let json = llspv::reflection(&llspv::compile(ir.as_bytes(), &options)?)?;
/// assert!(json.contains(r#""to": "storage_buffer", "set": 0, "binding": 0"#));
/// # Ok::<(), llspv::Error>(())
/// ```
pub fn reflection(words: &[u32]) -> Result<String, Error> {
    let module = Module::from_words(words.to_vec()).map_err(|error| Error::invalid(error.to_string()))?;
    let interface = Interface::read(&module, &Constants::new()).map_err(|error| Error::invalid(error.to_string()))?;
    if !interface.is_reflected {
        return Err(Error::invalid("the module was not compiled for Vulkan, and has no reflection"));
    }
    let kernels = interface.kernels.iter().map(|each| kernel(each, &interface)).collect::<Result<Vec<_>>>()?;
    let members = [
        ("format", string("llspv-reflection")),
        ("version", VERSION.to_string()),
        ("kernels", array(kernels.into_iter())),
        ("buffers", array((0..interface.buffers.len()).map(|number| buffer(&interface, number)))),
        ("printf", or_null(interface.printf_buffer_size.map(|size| printf(&interface, size)))),
        ("distinct_buffers_id", or_null(interface.asks_for_distinct_buffers.then_some(DISTINCT_BUFFERS_ID))),
    ];
    Ok(object(members) + "\n")
}

fn kernel(kernel: &Kernel, interface: &Interface) -> Result<String> {
    let needs = || interface.needs.iter().chain(&kernel.needs);
    let pushed_end = |need: &Need| match need {
        Need::Write(place, _) if place.buffer.is_none() => place.offset.checked_add(place.size?),
        _ => None,
    };
    let inputs: Option<Vec<String>> = needs().map(|&need| input(need).map(object)).collect();
    let inputs = inputs.ok_or_else(|| Error::unsupported("the module needs something that the format cannot say"))?;
    let pushed = needs().filter_map(pushed_end).max().unwrap_or(0);
    Ok(object([
        ("name", string(&kernel.name)),
        ("required_local_size", or_null(kernel.required_local_size.map(|size| format!("{size:?}")))),
        ("required_sub_group_size", or_null(kernel.required_sub_group_size)),
        ("reports_failures", kernel.reports_failures.to_string()),
        ("push_constant_size", u64::from(pushed).next_multiple_of(4).to_string()),
        ("arguments", array(kernel.parameters.iter().map(argument))),
        ("inputs", array(inputs.into_iter())),
    ]))
}

fn argument(parameter: &Parameter) -> String {
    let kind = match parameter.kind {
        ParameterKind::Buffer => "buffer",
        ParameterKind::Local => "local",
        ParameterKind::Value(_) => "value",
        ParameterKind::Image => "image",
        ParameterKind::Sampler => "sampler",
        _ => "unused",
    };
    object([("name", text(&parameter.name)), ("kind", string(kind)), ("type", text(&parameter.type_name))])
}

/// What is passed, and then where to.
fn input(need: Need) -> Option<Members> {
    let specialized = |id: u32| vec![("to", string("specialization_constant")), ("id", id.to_string())];
    let parts = match need {
        Need::Bind(slot, kind, bound) => [resource(bound)?, descriptor(slot, kind)?],
        Need::Write(place, written) => {
            let mut to = match place.buffer {
                Some((slot, kind)) => descriptor(slot, kind)?,
                None => vec![("to", string("push_constants"))],
            };
            to.extend([("offset", place.offset.to_string()), ("size", or_null(place.size))]);
            [datum(written)?, to]
        }
        Need::Specialize { id, quantity, axis } => {
            [vec![("what", name_in(&QUANTITIES, quantity)?), ("axis", axis.to_string())], specialized(id)]
        }
        Need::LocalLength { id, argument, element_size } => {
            let mut what = of_argument("local_length", argument);
            what.push(("element_size", element_size.to_string()));
            [what, specialized(id)]
        }
        _ => return None,
    };
    Some(parts.concat())
}

fn name_in<T: PartialEq>(names: &[(T, &str)], key: T) -> Option<String> {
    names.iter().find(|row| row.0 == key).map(|row| string(row.1))
}

fn of_argument(what: &str, position: usize) -> Members {
    vec![("what", string(what)), ("argument", position.to_string())]
}

fn descriptor(slot: Slot, kind: DescriptorType) -> Option<Members> {
    Some(vec![
        ("to", name_in(&DESCRIPTORS, kind)?),
        ("set", slot.set.to_string()),
        ("binding", slot.binding.to_string()),
    ])
}

fn resource(resource: Resource) -> Option<Members> {
    Some(match resource {
        Resource::Argument(position) => of_argument("argument", position),
        Resource::Module(number) => vec![("what", string("buffer")), ("buffer", number.to_string())],
        Resource::Printf => vec![("what", string("printf_buffer"))],
        Resource::Sampler(bits) => vec![("what", string("literal_sampler")), ("bits", bits.to_string())],
        _ => return None,
    })
}

fn datum(datum: Datum) -> Option<Members> {
    Some(match datum {
        Datum::Value(position) => of_argument("argument", position),
        Datum::Address(addressed) => [resource(addressed)?, vec![("by_address", true.to_string())]].concat(),
        Datum::ChannelOrder(position) => of_argument("channel_order", position),
        Datum::ChannelType(position) => of_argument("channel_type", position),
        Datum::SamplerMask(position) => of_argument("sampler_bits", position),
        Datum::Quantity(quantity) => vec![("what", name_in(&QUANTITIES, quantity)?)],
        _ => return None,
    })
}

fn buffer(interface: &Interface, number: usize) -> String {
    let is_writable = interface.writable_buffers.contains(&number);
    let is_relocated = interface.variables == Some(number);
    let relocations = interface.relocations.iter().filter(|_| is_relocated).map(|relocation| {
        object([("offset", relocation.pointer.to_string()), ("target", relocation.target.to_string())])
    });
    let data = hexadecimal(&interface.buffers[number]);
    object([("writable", is_writable.to_string()), ("data", string(data)), ("relocations", array(relocations))])
}

fn printf(interface: &Interface, buffer_size: u32) -> String {
    let formats = interface.printf_formats.iter().map(|(id, format)| {
        let sizes = format!("{:?}", format.argument_sizes);
        let failure = text(&format.failure_message());
        object([
            ("id", id.to_string()),
            ("text", string(&format.text)),
            ("argument_sizes", sizes),
            ("failure", failure),
        ])
    });
    object([("buffer_size", buffer_size.to_string()), ("formats", array(formats))])
}

/// Two digits for each byte, as both forms of the reflection hold data.
pub fn hexadecimal(bytes: &[u8]) -> String {
    let mut digits = String::with_capacity(bytes.len() * 2);
    bytes.iter().for_each(|byte| _ = write!(digits, "{byte:02x}"));
    digits
}

//! A summary for programs. docs/inspect.md describes the keys.
//!
//! Each function returns JSON text.

use llspv_spirv::interface::{DescriptorType, Interface, Kernel, Need, Parameter, ParameterKind, Slot};

use super::{Summary, failure_formats, in_words, needs_by_argument, subject};
use crate::json::{array, object, or_null, string, text};

pub fn print(summary: &Summary) -> String {
    let interface = &summary.interface;
    let names = |names: &[String]| array(names.iter().map(string));
    let constants = interface.constants.iter().map(|(id, constant)| {
        object([("id", id.to_string()), ("name", text(&constant.name)), ("type", text(&constant.type_name))])
    });
    let failures =
        failure_formats(interface).map(|(id, message)| object([("id", id.to_string()), ("message", string(message))]));
    let module = object([
        ("version", string(&summary.version)),
        ("addressing_model", text(&summary.models.map(|models| models.0.to_string()))),
        ("memory_model", text(&summary.models.map(|models| models.1.to_string()))),
        ("capabilities", names(&summary.capabilities)),
        ("extensions", names(&summary.extensions)),
        ("instruction_sets", names(&summary.instruction_sets)),
        ("exports", names(&summary.exports)),
        ("imports", names(&summary.imports)),
        ("kernels", array(interface.kernels.iter().map(|it| kernel(it, interface)))),
        ("bindings", array(interface.needs.iter().map(|need| binding(need, interface)))),
        ("specialization_constants", array(constants)),
        ("failures", array(failures)),
    ]);
    module + "\n"
}

fn kernel(kernel: &Kernel, interface: &Interface) -> String {
    let argument = |(parameter, needs): (&Parameter, Vec<&Need>)| {
        object([
            ("name", text(&parameter.name)),
            ("kind", string(in_words(&parameter.kind))),
            ("type", text(&parameter.type_name)),
            ("size", or_null(if let ParameterKind::Value(size) = parameter.kind { size } else { None })),
            ("bindings", array(needs.into_iter().map(|need| binding(need, interface)))),
        ])
    };
    object([
        ("name", string(&kernel.name)),
        ("model", string(kernel.model.to_string())),
        ("work_group_size", or_null(kernel.required_local_size.map(|size| format!("{size:?}")))),
        ("sub_group_size", or_null(kernel.required_sub_group_size)),
        ("reports_failures", kernel.reports_failures.to_string()),
        ("arguments", array(kernel.parameters.iter().zip(needs_by_argument(kernel)).map(argument))),
    ])
}

fn binding(need: &Need, interface: &Interface) -> String {
    let bound = |slot: Slot, kind: DescriptorType| {
        (in_words(&kind), vec![("set", Some(slot.set)), ("binding", Some(slot.binding))])
    };
    let (home, numbers) = match *need {
        Need::Bind(slot, kind, _) => bound(slot, kind),
        Need::Write(place, _) => {
            let (home, slot) = place.buffer.map_or(("push constants".into(), Vec::new()), |it| bound(it.0, it.1));
            (home, [slot, vec![("offset", Some(place.offset)), ("size", place.size)]].concat())
        }
        Need::Specialize { id, .. } => ("specialization constant".into(), vec![("id", Some(id))]),
        Need::LocalLength { id, element_size, .. } => {
            ("specialization constant".into(), vec![("id", Some(id)), ("element_size", Some(element_size))])
        }
        _ => ("other".into(), Vec::new()),
    };
    let numbers = numbers.into_iter().map(|(key, number)| (key, or_null(number)));
    object([("what", string(subject(need, interface))), ("in", string(home))].into_iter().chain(numbers))
}

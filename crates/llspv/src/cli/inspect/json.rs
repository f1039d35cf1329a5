//! A summary for programs. docs/reference/inspect.md describes the keys, which are the names of the fields here.

use llspv_spirv::interface::{Interface, Kernel, Need, Parameter, ParameterKind};
use serde::Serialize;

use super::{Summary, failure_formats, needs_by_argument, subject};
use crate::description::shaders::{Constant, Shader};
use crate::description::{Argument, Location, Variable, to_json};

#[derive(Serialize)]
struct ModuleSummary<'a> {
    version: &'a str,
    addressing_model: Option<String>,
    memory_model: Option<String>,
    capabilities: &'a [String],
    extensions: &'a [String],
    instruction_sets: &'a [String],
    exports: &'a [String],
    imports: &'a [String],
    kernels: Vec<KernelSummary<'a>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    shaders: &'a [Shader],
    bindings: Vec<Binding>,
    specialization_constants: Vec<Constant<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    variables: Vec<Variable<'a>>,
    failures: Vec<FailureFormat>,
}

#[derive(Serialize)]
struct KernelSummary<'a> {
    name: &'a str,
    model: String,
    work_group_size: Option<[usize; 3]>,
    sub_group_size: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    most_threads: Option<usize>,
    reports_failures: bool,
    arguments: Vec<BoundArgument<'a>>,
}

#[derive(Serialize)]
struct BoundArgument<'a> {
    #[serde(flatten)]
    argument: Argument<'a>,
    size: Option<usize>,
    bindings: Vec<Binding>,
}

#[derive(Serialize)]
struct Binding {
    what: String,
    r#in: &'static str,
    #[serde(flatten)]
    location: Location,
    #[serde(skip_serializing_if = "Option::is_none")]
    element_size: Option<u32>,
}

#[derive(Serialize)]
struct FailureFormat {
    id: u32,
    message: String,
}

pub fn print(summary: &Summary) -> String {
    let interface = &summary.interface;
    to_json(&ModuleSummary {
        version: &summary.version,
        addressing_model: summary.models.map(|(addressing, _)| addressing.to_string()),
        memory_model: summary.models.map(|(_, memory)| memory.to_string()),
        capabilities: &summary.capabilities,
        extensions: &summary.extensions,
        instruction_sets: &summary.instruction_sets,
        exports: &summary.exports,
        imports: &summary.imports,
        kernels: interface.kernels.iter().map(|each| kernel(each, interface)).collect(),
        shaders: &summary.shaders,
        bindings: interface.needs.iter().map(|need| binding(need, interface)).collect(),
        specialization_constants: Constant::all(&interface.constants),
        variables: interface.host_variables.iter().map(Variable::of).collect(),
        failures: failure_formats(interface).map(|(id, message)| FailureFormat { id, message }).collect(),
    })
}

fn kernel<'a>(kernel: &'a Kernel, interface: &Interface) -> KernelSummary<'a> {
    let argument = |(parameter, needs): (&'a Parameter, Vec<&Need>)| BoundArgument {
        argument: Argument::of(parameter),
        size: if let ParameterKind::Value(size) = parameter.kind { size } else { None },
        bindings: needs.into_iter().map(|need| binding(need, interface)).collect(),
    };
    KernelSummary {
        name: &kernel.name,
        model: kernel.model.to_string(),
        work_group_size: kernel.required_local_size,
        sub_group_size: kernel.required_sub_group_size,
        most_threads: kernel.most_threads,
        reports_failures: kernel.reports_failures,
        arguments: kernel.parameters.iter().zip(needs_by_argument(kernel)).map(argument).collect(),
    }
}

fn binding(need: &Need, interface: &Interface) -> Binding {
    let location = Location::of(need);
    Binding {
        what: subject(need, interface),
        r#in: location.home.unwrap_or("other"),
        location,
        element_size: if let Need::LocalLength { element_size, .. } = *need { Some(element_size) } else { None },
    }
}

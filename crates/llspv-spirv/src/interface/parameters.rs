//! The signature of an OpenCL kernel, from the types of its parameters.

use super::index::Index;
use super::{Error, Parameter, ParameterKind, type_names};
use crate::{EntryPoint, Instruction, Op, StorageClass};

pub(super) fn read(module: &Index<'_>, entry: &EntryPoint) -> Result<Vec<Parameter>, Error> {
    let name = String::from_utf8_lossy(&entry.name);
    let declared = module.source.function(entry.function).take_while(|inside| inside.op() != Op::Label);
    let declared: Vec<_> = declared.filter(|inside| inside.op() == Op::FunctionParameter).collect();
    // A comma within a type, as in a template's, would shift the types that follow it.
    let recorded = module.argument_types.get(&*name).filter(|types| types.len() == declared.len());
    let parameters = declared.iter().enumerate().map(|(position, &instruction)| {
        parameter(module, instruction, recorded.and_then(|types| type_names::recorded(&types[position])))
    });
    let parameters: Option<_> = parameters.collect();
    parameters.ok_or_else(|| Error(format!("`{name}` has a parameter of a type that no host can pass")))
}

fn parameter(module: &Index<'_>, instruction: Instruction<'_>, recorded: Option<String>) -> Option<Parameter> {
    let ty = instruction.result_type()?.into();
    let (kind, derived) = match module.definition(ty)? {
        (Op::TypePointer | Op::TypeUntypedPointerKHR, &[class, ref pointee @ ..]) => {
            let kind = match StorageClass(class) {
                StorageClass::Workgroup => ParameterKind::Local,
                // A struct that is passed by value.
                StorageClass::Function => {
                    ParameterKind::Value(pointee.first().and_then(|&it| module.laid_out_size(it)))
                }
                _ => ParameterKind::Buffer,
            };
            // Compilers point to bytes where they know no better.
            (kind, pointee.first().and_then(|&pointee| module.type_name(pointee)).filter(|name| name != "char"))
        }
        (Op::TypeBool, _) => (ParameterKind::Value(Some(1)), module.type_name(ty)),
        (Op::TypeInt | Op::TypeFloat | Op::TypeVector | Op::TypeStruct | Op::TypeArray, _) => {
            (ParameterKind::Value(module.size(ty).or_else(|| module.laid_out_size(ty))), module.type_name(ty))
        }
        (Op::TypeImage, _) => (ParameterKind::Image, module.type_name(ty)),
        (Op::TypeSampler, _) => (ParameterKind::Sampler, None),
        (Op::TypePipe, _) => (ParameterKind::Pipe, None),
        (Op::TypeQueue, _) => (ParameterKind::DeviceQueue, None),
        _ => return None,
    };
    // The source's name adds a sign to an integer. To a float it can only add a typedef, which hides what it is.
    let is_float = |name: &String| ["half", "float", "double"].contains(&name.trim_end_matches(char::is_numeric));
    let type_name = derived.clone().filter(is_float).or(recorded).or(derived);
    Some(Parameter { name: module.name(instruction.result()?.into()), kind, type_name })
}

//! The signatures of an OpenCL module's kernels, from the types of their parameters.

use llspv_spirv::{ExecutionModel, Id, Instruction, Op, StorageClass};

use crate::error::{Result, error};
use crate::module::Module;
use crate::program::Constants;
use crate::{Kernel, Parameter, ParameterKind};

pub(super) fn kernels(module: &Module<'_>, constants: &Constants) -> Result<Vec<Kernel>> {
    let kernel = |(function, name): (Id, String)| {
        let declared = module.source.function(function).filter(|inside| inside.op() == Op::FunctionParameter);
        let Some(parameters) = declared.map(|instruction| parameter(module, instruction)).collect() else {
            return Err(error!(Module, "`{name}` has a parameter of a type that no host can pass"));
        };
        Ok(Kernel { name, parameters, required_local_size: module.local_size(function, constants) })
    };
    module.entry_points(ExecutionModel::Kernel).map(kernel).collect()
}

fn parameter(module: &Module<'_>, instruction: Instruction<'_>) -> Option<Parameter> {
    let ty = instruction.result_type()?.into();
    let kind = match module.definition(ty)? {
        (Op::TypePointer | Op::TypeUntypedPointerKHR, &[class, ..]) => match StorageClass(class) {
            StorageClass::Workgroup => ParameterKind::Local,
            // A struct that is passed by value.
            StorageClass::Function => ParameterKind::Value(None),
            _ => ParameterKind::Buffer,
        },
        (Op::TypeInt | Op::TypeFloat | Op::TypeVector | Op::TypeStruct | Op::TypeArray, _) => {
            ParameterKind::Value(module.size(ty))
        }
        (Op::TypeImage, _) => ParameterKind::Image,
        (Op::TypeSampler, _) => ParameterKind::Sampler,
        (Op::TypePipe, _) => ParameterKind::Pipe,
        (Op::TypeQueue, _) => ParameterKind::DeviceQueue,
        _ => return None,
    };
    Some(Parameter { name: module.name(instruction.result()?.into()), kind })
}

//! Where each argument of a kernel goes.

use super::SpecIds;
use crate::error::{Error, Result};
use crate::ir::{AddressSpace, Align, Attribute, Body, Global, Handle, Image, Module, Type, TypeKind, print};
use crate::limits;
use crate::options::abi;
use crate::shader::Device;

pub struct Kernel {
    pub function: Global,
    pub arguments: Vec<Argument>,
    pub parameters: Vec<Parameter>,
    pub values: ValuesHome,
    /// How many descriptors it has in the set of arguments.
    pub bindings: u32,
    pub required_size: Option<[u32; 3]>,
}

/// What the IR says of a parameter.
pub struct Parameter {
    pub name: Box<[u8]>,
    /// As OpenCL C spells a number or a vector, so that a host can tell an integer from a float.
    pub type_name: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument {
    Buffer {
        binding: u32,
    },
    Image {
        binding: u32,
        image: Image,
    },
    Sampler {
        binding: u32,
    },
    /// A buffer's device address, among the values.
    Address {
        offset: u32,
    },
    /// The host sets the constant to the number of elements. Memory lowering chooses their size.
    Local {
        spec_id: u32,
        element_size: u32,
    },
    Value {
        offset: u32,
        size: u32,
    },
}

/// Where a kernel's values lie, all together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValuesHome {
    /// After the module's own push constants.
    Pushed,
    Uniform {
        binding: u32,
    },
    Storage {
        binding: u32,
    },
}

impl Kernel {
    pub(super) fn new(
        module: &Module,
        body: &Body,
        device: &Device,
        pushed_bytes: u32,
        spec_ids: &mut SpecIds,
    ) -> Result<Self> {
        let function = body.function;
        let unnamed = |&param| Parameter { name: Box::default(), type_name: type_name(module, body.insts[param].ty) };
        let mut parameters: Vec<Parameter> = body.params.iter().map(unnamed).collect();
        body.source.param_names.iter().for_each(|(number, name)| parameters[*number as usize].name = name.clone());
        let mut arguments = Vec::new();
        let mut bindings = 0;
        let mut values = Values::default();
        for (number, ty) in body.params.iter().map(|&param| body.insts[param].ty).enumerate() {
            let by_value = passed_by_value(module, function, number);
            arguments.push(match (by_value, module.types.kind(ty)) {
                (Some((ty, align)), _) => values.add(module.types.size(ty), align)?,
                (_, TypeKind::Pointer(AddressSpace::LOCAL)) => {
                    Argument::Local { spec_id: spec_ids.fresh(), element_size: 1 }
                }
                (_, TypeKind::Pointer(AddressSpace::PRIVATE)) => {
                    return Err(Error::unsupported(format!(
                        "argument {number} points to private memory, which a host cannot pass; `--kernel` takes such code"
                    )));
                }
                (_, TypeKind::Pointer(_)) if device.physical => {
                    Argument::Address { offset: values.place(8, Align::covering(8))? }
                }
                (_, TypeKind::Pointer(_)) => {
                    bindings += 1;
                    Argument::Buffer { binding: bindings - 1 }
                }
                (_, TypeKind::Handle(Handle::Image(image))) => {
                    bindings += 1;
                    Argument::Image { binding: bindings - 1, image }
                }
                (_, TypeKind::Handle(Handle::Sampler)) => {
                    bindings += 1;
                    Argument::Sampler { binding: bindings - 1 }
                }
                (_, TypeKind::Handle(_)) => {
                    let ty = print::ty(module, ty);
                    return Err(Error::unsupported(format!("Vulkan has no argument of type `{ty}`")));
                }
                _ => values.add(module.types.size(ty), module.types.align(ty))?,
            });
        }
        if pushed_bytes > device.push_constant_bytes() {
            return Err(Error::limit(
                "the bytes that are pushed to describe a kernel's images",
                device.push_constant_bytes(),
            ));
        }
        let start = values.align.pad(pushed_bytes.into());
        let wish = device.abi.values;
        let uniform_bytes = device.abi.uniform_buffer_bytes;
        let is_pushed = wish != abi::Values::Uniform && start + values.end <= device.push_constant_bytes().into();
        let home = if values.end == 0 || is_pushed {
            for argument in &mut arguments {
                if let Argument::Address { offset } | Argument::Value { offset, .. } = argument {
                    *offset += start as u32;
                }
            }
            ValuesHome::Pushed
        } else if wish == abi::Values::Pushed {
            return Err(Error::limit("the size in bytes of a kernel's push constants", device.push_constant_bytes()));
        } else if values.end <= uniform_bytes.into() {
            ValuesHome::Uniform { binding: bindings }
        } else if wish == abi::Values::Uniform {
            return Err(Error::limit("the size in bytes of a kernel's uniform buffer", uniform_bytes));
        } else if arguments.iter().any(|argument| matches!(argument, Argument::Address { .. })) {
            return Err(Error::limit(
                "the size in bytes of the arguments of a kernel that takes addresses",
                uniform_bytes,
            ));
        } else {
            ValuesHome::Storage { binding: bindings }
        };
        bindings += u32::from(home != ValuesHome::Pushed);
        Ok(Self {
            function,
            arguments,
            parameters,
            values: home,
            bindings,
            required_size: required_size(module, function)?,
        })
    }
}

fn type_name(module: &Module, ty: Type) -> Option<String> {
    const NAMES: [(Type, &str); 7] = [
        (Type::I8, "char"),
        (Type::I16, "short"),
        (Type::I32, "int"),
        (Type::I64, "long"),
        (Type::F16, "half"),
        (Type::F32, "float"),
        (Type::F64, "double"),
    ];
    let (_, scalar) = NAMES.iter().find(|row| row.0 == module.types.scalar(ty))?;
    Some(module.types.lanes(ty).map_or_else(|| (*scalar).to_owned(), |lanes| format!("{scalar}{lanes}")))
}

/// The values so far, as the fields of a C struct.
#[derive(Default)]
struct Values {
    end: u64,
    align: Align,
}

impl Values {
    fn add(&mut self, size: u64, align: Align) -> Result<Argument> {
        Ok(Argument::Value { offset: self.place(size, align)?, size: size as u32 })
    }

    fn place(&mut self, size: u64, align: Align) -> Result<u32> {
        let offset = align.pad(self.end);
        (self.end, self.align) = (offset.saturating_add(size), self.align.max(align));
        check_size("the size in bytes of a kernel's arguments", self.end).map(|()| offset as u32)
    }
}

/// Fails if an object is too large for its offsets.
pub fn check_size(quantity: &str, bytes: u64) -> Result<()> {
    if bytes > limits::OBJECT_BYTES.into() { Err(Error::limit(quantity, limits::OBJECT_BYTES)) } else { Ok(()) }
}

/// The type and alignment of what a parameter points to, if the function gets a copy of that.
pub fn passed_by_value(module: &Module, function: Global, number: usize) -> Option<(Type, Align)> {
    let data = module.globals[function].function()?;
    let param = module.attributes_of(function).param(number);
    let is_copied = param.has(Attribute::ByVal) || (data.is_entry_point() && param.has(Attribute::ByRef));
    let ty = param.pointee.or_else(|| *data.pointees.get(number)?).filter(|_| is_copied)?;
    Some((ty, param.align.unwrap_or(Align::ONE).max(module.types.align(ty))))
}

pub(super) fn required_size(module: &Module, kernel: Global) -> Result<Option<[u32; 3]>> {
    let Some(node) = module.attachment(kernel, "reqd_work_group_size") else { return Ok(None) };
    let side = |axis| module.metadata.operand(node, axis).and_then(|side| module.metadata_number(side));
    let size = [0, 1, 2].map(|axis| side(axis).unwrap_or(1) as u32);
    if size.contains(&0) {
        return Err(Error::invalid("a kernel requires a work-group size of zero").in_global(kernel));
    }
    Ok(Some(size))
}

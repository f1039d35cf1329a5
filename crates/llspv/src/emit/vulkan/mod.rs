//! Writes the module: structured functions whose only pointers are access chains, then the reflection.

mod clvk;
mod declared;
mod floats;
mod images;
mod invocation;
mod matrices;
mod reflection;
mod select;
mod stages;
mod tables;
mod textures;
mod variables;

use llspv_spirv::{
    AddressingModel, Builder, BuiltIn, Capability, Decoration, Extension, FunctionControl, Id, MemoryModel,
    Op as Opcode, Scope, SourceLanguage, Target, Version,
};
use rustc_hash::FxHashMap;

use crate::emit::{self, Dialect, Emitter, name_if_any};
use crate::error::{Error, Result};
use crate::ir::{AddressSpace, Block, Body, Const, Global, Handle, Inst, SideTable, Type, TypeKind, Value, print};
use crate::options::Options;
use crate::program::Program;
use crate::shader::interface::{Interface, Set};
use crate::shader::structurize::Structure;
use crate::shader::{Device, Lowered};

pub struct Vulkan {
    device: Device,
    interface: Interface,
    /// By their numbers.
    sets: Vec<Set>,
    functions: SideTable<Global, Option<Id>>,
    variables: variables::Declared,
    descriptors: images::Descriptors,
    declared: declared::Variables,
    /// Of the current function.
    structure: Structure,
    /// By `SpecId`, the lengths that are computed from one, with the size of the elements.
    rounded_lengths: FxHashMap<(u32, u64), Id>,
    floats: floats::Widths,
    ports: stages::Ports,
    sub_group_size: invocation::SubGroupSize,
    notes: reflection::Notes,
    /// The constants that number members, arguments and bindings. A few serve over and over.
    numbers: FxHashMap<u32, Id>,
}

type VulkanEmitter<'a> = Emitter<'a, Vulkan>;

pub fn module(program: &mut Program<'_>, shader: Lowered, options: &Options) -> Result<Vec<u32>> {
    let Lowered { ref device, calls, interface, mut structures } = shader;
    let addressing = if device.physical { AddressingModel::PhysicalStorageBuffer64 } else { AddressingModel::Logical };
    let model = if device.vulkan_memory_model { MemoryModel::Vulkan } else { MemoryModel::GLSL450 };
    let mut builder = Builder::new(allowed_on(device), addressing, model);
    builder.rely_on_noted_uses();
    let dialect = Vulkan {
        device: *device,
        sets: interface.sets(),
        variables: variables::Declared::new(&interface.variables),
        interface,
        functions: SideTable::default(),
        descriptors: images::Descriptors::default(),
        declared: declared::Variables::default(),
        structure: Structure::default(),
        rounded_lengths: FxHashMap::default(),
        floats: floats::Widths::default(),
        ports: stages::Ports::default(),
        sub_group_size: invocation::SubGroupSize::default(),
        notes: reflection::Notes::default(),
        numbers: FxHashMap::default(),
    };
    let expected_instructions = program.expected_instructions();
    let mut e = Emitter::new(builder, &mut program.module, options, dialect);
    e.reserve(expected_instructions);
    for &function in calls.order.iter().rev() {
        e.dialect.structure = std::mem::take(&mut structures[function]);
        let body = program.bodies[function].take().ok_or_else(|| Error::internal("a function has no body"))?;
        let defined = e.define_function(&body, calls.entry_point(function));
        defined.map_err(|error| error.placed_in(e.module, &body))?;
    }
    if calls.kernels.is_empty() {
        e.placeholder_entry_point();
    }
    e.group_size()?;
    e.float_modes();
    e.describe_module();
    if device.is_shader {
        e.builder.source(SourceLanguage::HLSL, 0, None, None);
    } else {
        e.reflect()?;
    }
    e.builder.finish().map_err(|error| emit::refusal(&error))
}

/// Vulkan's version decides what a module may use, and `--spirv-ext` takes nothing away.
fn allowed_on(device: &Device) -> Target {
    let newest = device.max_version();
    // Every such device takes 1.3, which has storage buffers and sub-groups. The reflection alone is no reason for 1.6.
    let target = Target::new().min_version(newest.min(Version::V1_3)).max_version(newest);
    let integers = [(Capability::Int8, device.int8), (Capability::Int16, device.int16)];
    let target =
        integers.into_iter().filter(|entry| !entry.1).fold(target, |target, it| target.forbid_capability(it.0));
    if device.minor < 3 { target } else { target.prefer_extension(Extension::SPV_KHR_non_semantic_info) }
}

impl VulkanEmitter<'_> {
    fn function_id(&mut self, function: Global) -> Id {
        *self.dialect.functions[function].get_or_insert_with(|| self.builder.id())
    }

    /// The 32-bit constant.
    fn number_id(&mut self, number: u32) -> Id {
        *self.dialect.numbers.entry(number).or_insert_with(|| self.builder.constant_u32(number))
    }

    fn define_function(&mut self, body: &Body, entry_point: Option<usize>) -> Result<()> {
        let id = self.function_id(body.function);
        let ty = self.module.globals[body.function].value_type;
        let result = self.module.types.signature(ty).map_or(Type::VOID, |parts| parts.0);
        let (result, ty) = (self.ty(result)?, self.ty(ty)?);
        name_if_any(&mut self.builder, id, &self.module.globals[body.function].name);
        if let Some(number) = entry_point {
            let name = emit::entry_point_name(&self.module.globals[body.function])?;
            self.builder.entry_point(stages::model(self.module.globals[body.function].stage()), id, name);
            if self.dialect.device.is_shader {
                self.shader_modes(id, body, number)?;
            }
            self.declare_blocks(body)?;
            self.plan_sub_group_count(body);
        }
        self.begin_body(body);
        self.builder.function(id, result, FunctionControl::None, ty);
        for &param in &body.params {
            self.define(body, param, Opcode::FunctionParameter, ())?;
        }
        self.describe_function(id, body);
        self.blocks(body)?;
        self.builder.function_end();
        Ok(())
    }

    /// The built-in constant overrides `LocalSize` in every entry point, so a module has one or the other.
    fn group_size(&mut self) -> Result<()> {
        if let Some(ids) = self.dialect.interface.group_size_ids {
            let mut sides = Vec::new();
            for id in ids {
                sides.push(self.specialized(id, Type::I32, 1)?);
            }
            let ty = self.module.types.vector(Type::I32, 3);
            let ty = self.ty(ty)?;
            let size = self.builder.value(Opcode::SpecConstantComposite, ty, &sides[..]);
            self.builder.decorate(size, Decoration::BuiltIn, BuiltIn::WorkgroupSize);
            return Ok(());
        }
        for kernel in &self.dialect.interface.kernels {
            if let Some((id, size)) = self.dialect.functions[kernel.function].zip(kernel.required_size) {
                self.builder.local_size(id, size);
            }
        }
        Ok(())
    }
}

fn stray_pointer() -> Error {
    Error::internal("a pointer is left after memory was lowered")
}

impl Dialect for Vulkan {
    const PACKS_STRUCTS: bool = false;

    fn pointer_type(_: &mut VulkanEmitter<'_>, _: AddressSpace) -> Result<Id> {
        Err(stray_pointer())
    }

    fn handle_type(e: &mut VulkanEmitter<'_>, handle: Handle) -> Result<Id> {
        if let Handle::CooperativeMatrix { element, scope, rows, columns, usage } = handle {
            if scope == Scope::Workgroup.0 && e.dialect.interface.group_size_ids.is_some() {
                return Err(emit::vendors::matrix_needs_size());
            }
            let element = e.ty(element)?;
            return Ok(e.matrix_type(element, [scope, rows, columns, usage]));
        }
        let ty = e.module.types.intern(TypeKind::Handle(handle));
        Err(Error::unsupported(format!("Vulkan has no type `{}`", print::ty(e.module, ty))))
    }

    fn address(e: &mut VulkanEmitter<'_>, constant: Const) -> Result<Id> {
        Err(Error::unsupported(format!("the constant `{}` has no form in Vulkan", print::constant(e.module, constant))))
    }

    fn constant_pointer(_: &mut VulkanEmitter<'_>, _: Const) -> Result<Id> {
        Err(stray_pointer())
    }

    fn pointer_operand(e: &mut VulkanEmitter<'_>, _: &Body, pointer: Value) -> Result<Id> {
        e.id_of(pointer)
    }

    #[inline(always)]
    fn select(e: &mut VulkanEmitter<'_>, body: &Body, block: Block, inst: Inst) -> Result<()> {
        e.select_for_vulkan(body, block, inst)
    }
}

//! Tells a host what CUDA's runtime would know: the variables that it may set and read, the bound on each kernel's
//! blocks, and the types of the arguments. [`llspv_spirv::interface::cuda`] describes the form.
//!
//! Needs: kernels have their last parameters. Leaves: notes for the emitter, and a kernel that copies each such variable
//! where a host has no other way to it.
//!
//! ```text
//! @taps = externally_initialized global [3 x float]     =>     note "llspv.variable.12.float.taps"
//!                                                              kernel @__llspv_copy_taps(%bytes, %offset, %is_write)
//! ```

use llspv_spirv::BuiltIn;
use llspv_spirv::interface::cuda::{COPY_PREFIX, SHARED_BYTES, most_threads_note, variable_note};

use super::most_threads;
use crate::error::Result;
use crate::front::builtins;
use crate::ir::{
    Access, AddressSpace, Attachment, Attributes, Global, GlobalData, GlobalKind, IntPredicate, Linkage, Metadata,
    Module, Node, Op, Role, Type, TypeKind, Types,
};
use crate::options::Options;
use crate::program::{Program, synthesize};

/// The named metadata whose strings go into the module.
const NOTES: &str = "llspv.notes";

/// The attribute of a variable that a host may set and read.
const OFFERED: &str = "llspv-host-variable";

/// Symbols of variables that the source does not name: HIP's mark for a file, and what a function keeps for itself.
const HIDDEN: [&[u8]; 4] = [b"__hip_", b"_ZZ", b"_ZG", b"_ZN08NumbaEnv"];

/// Without the `u` of an unsigned integer.
#[rustfmt::skip]
const NUMBERS: [(Type, &str); 7] = [
    (Type::I8, "char"), (Type::I16, "short"), (Type::I32, "int"), (Type::I64, "long"),
    (Type::F16, "half"), (Type::F32, "float"), (Type::F64, "double"),
];

/// The texts that the emitter is to put into the module.
pub fn notes(module: &Module) -> impl Iterator<Item = &[u8]> {
    module.metadata.named(NOTES).filter_map(|node| module.metadata.string(node))
}

/// Whether a host may set and read a variable, which must then be there even if no kernel names it.
pub fn is_offered(module: &Module, global: Global) -> bool {
    let data = &module.globals[global];
    data.variable().is_some()
        && !data.is_declaration()
        && module.attributes_of(global).function.string(OFFERED).is_some()
}

pub fn describe(program: &mut Program<'_>, options: &Options) -> Result<()> {
    if !program.is_cuda {
        return Ok(());
    }
    for global in program.module.globals.keys() {
        let module = &mut program.module;
        let data = &module.globals[global];
        let name = data.display_name().into_owned();
        if data.is_entry_point() && !data.is_declaration() {
            add_note(module, &most_threads_note(&name, most_threads(module, global)));
            describe_arguments(program, global);
        } else if is_for_host(module, data) {
            let ty = data.value_type;
            add_note(module, &variable_note(&name, module.types.size(ty), number_name(&module.types, ty)));
            offer(module, global);
            if !options.abilities().reachable_variables {
                add_copying_kernel(program, global)?;
            }
        }
    }
    Ok(())
}

fn add_note(module: &mut Module, text: &str) {
    let note = module.metadata.add_string(text.as_bytes());
    module.metadata.append_named(NOTES, note);
}

fn is_for_host(module: &Module, data: &GlobalData) -> bool {
    data.space == AddressSpace::GLOBAL
        && data.data_initializer().is_some()
        && !data.linkage.is_local()
        && module.types.size(data.value_type) > 0
        && !HIDDEN.iter().any(|start| data.name.starts_with(start))
}

fn offer(module: &mut Module, global: Global) {
    let mut attributes = module.attributes_of(global).clone();
    attributes.function.add_string(OFFERED.as_bytes(), b"");
    if let GlobalKind::Variable(variable) = &mut module.globals[global].kind {
        variable.attributes = module.attributes.push(attributes);
    }
}

/// The name of the one type of number that `ty` is made of.
fn number_name(types: &Types, ty: Type) -> Option<&'static str> {
    match types.kind(ty) {
        TypeKind::Array { element, .. } => number_name(types, element),
        TypeKind::Struct { .. } => {
            let (&first, others) = types.fields(ty).split_first()?;
            number_name(types, first).filter(|_| others.iter().all(|&other| other == first))
        }
        _ => NUMBERS.iter().find(|row| row.0 == ty).map(|row| row.1),
    }
}

fn add_copying_kernel(program: &mut Program<'_>, variable: Global) -> Result<()> {
    let module = &mut program.module;
    let buffer = module.types.pointer(AddressSpace::GLOBAL);
    let ty = module.types.function(Type::VOID, &[buffer, Type::I64, Type::I32], false);
    let name = [COPY_PREFIX.as_bytes(), &module.globals[variable].name].concat();
    let kind = synthesize::definition(Role::KERNEL, Attributes::NONE, Vec::new());
    let data = GlobalData::new(&name, AddressSpace::PRIVATE, ty, kind);
    let kernel = module.globals.push(GlobalData { linkage: Linkage::Internal, ..data });
    synthesize::define(program, kernel, |ir, params| {
        let ids = ir.module.types_mut().vector(Type::I64, 3);
        let ids = ir.push(Op::BuiltIn(BuiltIn::GlobalInvocationId), ids);
        let id = ir.member(ids, 0);
        let outside = ir.byte_address(params[0], id);
        let start = ir.module.address_of(variable).into();
        let offset = ir.add(params[1], id);
        let inside = ir.byte_address(start, offset);
        let is_write = ir.icmp(IntPredicate::Ne, params[2], 0);
        let source = ir.select(is_write, outside, inside);
        let target = ir.select(is_write, inside, outside);
        let byte = ir.load(Type::I8, source, Access::default());
        ir.store(target, byte, Access::default());
        None
    })
}

/// Records what a mangled name says of the parameters, as a compiler of OpenCL C would.
fn describe_arguments(program: &mut Program<'_>, kernel: Global) {
    let Some(body) = &mut program.bodies[kernel] else { return };
    for (_, name) in &mut body.source.param_names {
        *name = name.strip_suffix(b".coerce").unwrap_or(name).into();
    }
    let module = &mut program.module;
    let name = module.globals[kernel].name.clone();
    let Some(signature) = builtins::signature(&name, &mut module.types) else { return };
    let types: Vec<Type> = body.params.iter().map(|&param| body.insts[param].ty).collect();
    let mut own_names = vec![&[][..]; types.len()];
    body.source.param_names.iter().for_each(|(index, name)| own_names[*index as usize] = name);
    let is_written = |&index: &usize| {
        module.types.space(types[index]) != Some(AddressSpace::LOCAL) && own_names[index] != SHARED_BYTES.as_bytes()
    };
    let written = (0..types.len()).filter(is_written).count();
    // An empty struct is no parameter, and Numba makes several of an array.
    if signature.params.len() != written || module.attachment(kernel, "kernel_arg_type").is_some() {
        return;
    }
    let (mut names, mut spaces) = (Vec::new(), Vec::new());
    for (index, &ty) in types.iter().enumerate() {
        let param = signature.params.get(index).copied().unwrap_or_default();
        let is_buffer = ty == Type::PTR && module.attributes_of(kernel).param(index).pointee.is_none();
        let number = if is_buffer { param.pointee() } else { param.value() };
        let number = number.or((index >= written).then_some(ty));
        let name = match number.and_then(|number| number_name(&module.types, number)) {
            Some(name) => [if param.unsigned { "u" } else { "" }, name, if is_buffer { "*" } else { "" }].concat(),
            None => String::new(),
        };
        let space = if is_buffer { AddressSpace::GLOBAL } else { module.types.space(ty).unwrap_or_default() };
        let space = module.context().bits(Type::I32, space.0.into());
        names.push(module.metadata.add_string(name.as_bytes()));
        spaces.push(module.metadata.nodes.push(Node::Const(space)));
    }
    let own_names: Vec<Metadata> = own_names.iter().map(|name| module.metadata.add_string(name)).collect();
    attach(module, kernel, "kernel_arg_name", &own_names);
    attach(module, kernel, "kernel_arg_type", &names);
    attach(module, kernel, "kernel_arg_addr_space", &spaces);
}

fn attach(module: &mut Module, kernel: Global, name: &str, operands: &[Metadata]) {
    let node = module.metadata.add_tuple(operands);
    let name = module.metadata.names.intern(name.as_bytes());
    module.globals[kernel].attachments.push(Attachment { name, node });
}

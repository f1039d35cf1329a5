//! The metadata from which runtimes learn what a kernel's arguments are, and answer `clGetKernelArgInfo`.
//!
//! Needs: all bodies in memory, and handles that are still handles. Leaves: each kernel has all of `kernel_arg_*`.
//!
//! ```text
//! @k(ptr addrspace(1) noalias %p)   =>   !kernel_arg_addr_space !{i32 1} !kernel_arg_type !{!"float*"} ...
//! ```

use llspv_spirv::Decoration;

use super::source_types::{HandleType, number_name, struct_name};
use crate::ir::{
    AddressSpace, Attachment, Attribute, Body, Global, Handle, Metadata, Module, Node, Permission, Role, Type,
    TypeKind, Types,
};
use crate::options::ReverseOptions;
use crate::program::Program;

struct Argument {
    space: AddressSpace,
    permission: Option<Permission>,
    ty: String,
    qualifiers: String,
    is_handle: bool,
}

pub fn describe(program: &mut Program<'_>, options: &ReverseOptions) {
    for kernel in program.definitions() {
        let module = &mut program.module;
        let is_kernel = module.globals[kernel].function().is_some_and(|function| function.role != Role::Callee);
        if let Some(body) = program.bodies[kernel].as_deref().filter(|_| is_kernel) {
            describe_kernel(module, body, options);
        }
    }
}

fn describe_kernel(module: &mut Module, body: &Body, options: &ReverseOptions) {
    let kernel = body.function;
    let count = body.params.len();
    let arguments: Vec<Argument> =
        (0..count).map(|at| argument(module, kernel, at, body.insts[body.params[at]].ty)).collect();
    // SPIR-V's types have neither signs nor typedefs, so the producer's own strings are better where it has left them.
    let stated =
        |module: &Module, name| module.attachment(kernel, name).filter(|&it| module.metadata.tuple(it).len() == count);
    let stated_types = stated(module, "kernel_arg_type");
    let stated_qualifiers = stated(module, "kernel_arg_type_qual");

    let space = |it: &Argument| {
        let number = module.context().int(Type::I32, it.space.without_usm().0.into());
        module.metadata.nodes.push(Node::Const(number))
    };
    let spaces: Vec<Metadata> = arguments.iter().map(space).collect();
    let spaces = module.metadata.add_tuple(&spaces);
    let access =
        |it: &Argument| it.permission.map_or("none", |it| ["read_only", "write_only", "read_write"][it as usize]);
    let access = strings(module, arguments.iter().map(access));
    let own_types = strings(module, arguments.iter().map(|it| &it.ty));
    let qualifiers = stated_qualifiers.unwrap_or_else(|| strings(module, arguments.iter().map(|it| &it.qualifiers)));
    // Readers know a handle by its base type, so that is never a typedef.
    let base_type = |(at, it): (usize, &Argument)| {
        module.metadata.operand(stated_types.filter(|_| !it.is_handle).unwrap_or(own_types), at)
    };
    let base_types: Vec<Metadata> = arguments.iter().enumerate().filter_map(base_type).collect();
    let base_types = module.metadata.add_tuple(&base_types);

    let mut lists = vec![
        ("kernel_arg_addr_space", spaces),
        ("kernel_arg_access_qual", access),
        ("kernel_arg_type", stated_types.unwrap_or(own_types)),
        ("kernel_arg_base_type", base_types),
        ("kernel_arg_type_qual", qualifiers),
    ];
    if options.argument_names {
        let mut names = vec![&b""[..]; count];
        body.source.param_names.iter().for_each(|(at, name)| names[*at as usize] = name);
        lists.push(("kernel_arg_name", stated(module, "kernel_arg_name").unwrap_or_else(|| strings(module, names))));
    }
    let Module { globals, metadata, .. } = module;
    let attachments = &mut globals[kernel].attachments;
    let is_replaced = |name: &[u8]| name == b"kernel_arg_name" || lists.iter().any(|list| list.0.as_bytes() == name);
    attachments.retain(|attachment| !is_replaced(&metadata.names[attachment.name]));
    attachments.extend(
        lists.into_iter().map(|(name, node)| Attachment { name: metadata.names.intern(name.as_bytes()), node }),
    );
}

fn strings(module: &mut Module, texts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Metadata {
    let nodes: Vec<Metadata> = texts.into_iter().map(|text| module.metadata.add_string(text.as_ref())).collect();
    module.metadata.add_tuple(&nodes)
}

fn argument(module: &Module, kernel: Global, position: usize, ty: Type) -> Argument {
    let types = &module.types;
    let said = module.attributes_of(kernel).param(position);
    let by_value = |ty| Argument {
        space: AddressSpace::PRIVATE,
        permission: None,
        ty: type_name(types, ty, said.has(Attribute::ZeroExt)),
        qualifiers: String::new(),
        is_handle: false,
    };
    match (types.kind(ty), said.pointee.filter(|_| said.has(Attribute::ByVal))) {
        (_, Some(copied)) => by_value(copied),
        (TypeKind::Handle(handle), _) => {
            let permission = HandleType::of(handle).and_then(|known| known.permission);
            let space = if permission.is_some() { AddressSpace::GLOBAL } else { AddressSpace::PRIVATE };
            let qualifiers = if matches!(handle, Handle::Pipe(_)) { "pipe" } else { "" }.into();
            Argument { space, permission, qualifiers, is_handle: true, ..by_value(ty) }
        }
        (TypeKind::Pointer(space), _) => {
            let pointee = module.globals[kernel].function().and_then(|function| *function.pointees.get(position)?);
            let all = [
                ("restrict", said.has(Attribute::NoAlias)),
                ("const", said.has(Attribute::ReadOnly) || space == AddressSpace::CONSTANT),
                ("volatile", is_volatile(module, kernel, position)),
            ];
            let qualifiers: Vec<&str> = all.iter().filter(|entry| entry.1).map(|entry| entry.0).collect();
            let name = type_name(types, pointee.unwrap_or(Type::VOID), false) + "*";
            Argument { space, ty: name, qualifiers: qualifiers.join(" "), ..by_value(ty) }
        }
        _ => by_value(ty),
    }
}

fn is_volatile(module: &Module, kernel: Global, position: usize) -> bool {
    let metadata = &module.metadata;
    let lists = module.attachment(kernel, "spirv.ParameterDecorations");
    let Some(list) = lists.and_then(|lists| metadata.operand(lists, position)) else { return false };
    let kind = |&decoration: &Metadata| module.metadata_number(metadata.operand(decoration, 0)?);
    metadata.tuple(list).iter().flatten().filter_map(kind).any(|kind| kind == u64::from(Decoration::Volatile.0))
}

fn type_name(types: &Types, ty: Type, unsigned: bool) -> String {
    match types.kind(ty) {
        TypeKind::Int(1) => "bool".into(),
        TypeKind::Pointer(_) => "void*".into(),
        TypeKind::Array { element, len } => format!("{}[{len}]", type_name(types, element, false)),
        TypeKind::Struct { .. } | TypeKind::Opaque(_) => {
            struct_name(types, ty).map_or("struct".into(), |(keyword, name)| format!("{keyword} {name}"))
        }
        TypeKind::Handle(handle) => HandleType::of(handle).map_or("void".into(), |known| known.name),
        _ => number_name(types, ty, unsigned).unwrap_or_else(|| "void".into()),
    }
}

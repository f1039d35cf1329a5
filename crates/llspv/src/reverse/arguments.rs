//! The metadata from which runtimes learn what a kernel's arguments are, and answer `clGetKernelArgInfo`.
//!
//! Needs: all bodies in memory, and handles that are still handles. Leaves: each kernel has all of `kernel_arg_*`.
//!
//! ```text
//! @k(ptr addrspace(1) noalias %p)   =>   !kernel_arg_addr_space !{i32 1} !kernel_arg_type !{!"float*"} ...
//! ```

use llspv_spirv::Decoration;
use rustc_hash::FxHashMap;

use super::source_types::{HandleType, number_name, struct_name};
use crate::ir::{
    AddressSpace, Attachment, Attribute, Body, Global, Handle, Metadata, Module, Node, Role, Type, TypeKind, Types,
};
use crate::options::ReverseOptions;
use crate::program::Program;

/// All that the description of an argument depends on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Argument {
    /// Its own type, or that of the copy which it points to.
    ty: Type,
    is_unsigned: bool,
    /// For a pointer, what it points to and whether it has each of `QUALIFIERS`.
    pointer: Option<(Type, [bool; 3])>,
}

const QUALIFIERS: [&str; 3] = ["restrict", "const", "volatile"];

/// An argument's entry in each list.
#[derive(Clone, Copy)]
struct Description {
    space: Metadata,
    access: Metadata,
    ty: Metadata,
    qualifiers: Metadata,
    is_handle: bool,
}

/// A module's many arguments are of a few kinds, which share their nodes.
type Descriptions = FxHashMap<Argument, Description>;

pub fn describe(program: &mut Program<'_>, options: &ReverseOptions) {
    let mut known = Descriptions::default();
    for kernel in program.definitions() {
        let module = &mut program.module;
        let is_kernel = module.globals[kernel].function().is_some_and(|function| function.role != Role::Callee);
        if let Some(body) = program.bodies[kernel].as_deref().filter(|_| is_kernel) {
            describe_kernel(module, body, options, &mut known);
        }
    }
}

fn describe_kernel(module: &mut Module, body: &Body, options: &ReverseOptions, known: &mut Descriptions) {
    let kernel = body.function;
    let count = body.params.len();
    let mut arguments = Vec::with_capacity(count);
    for (position, &param) in body.params.iter().enumerate() {
        let argument = Argument::of(module, kernel, position, body.insts[param].ty);
        arguments.push(*known.entry(argument).or_insert_with(|| argument.describe(module)));
    }
    // SPIR-V's types have neither signs nor typedefs, so the producer's own strings are better where it has left them.
    let stated =
        |module: &Module, name| module.attachment(kernel, name).filter(|&it| module.metadata.tuple(it).len() == count);
    let stated_types = stated(module, "kernel_arg_type");
    let stated_qualifiers = stated(module, "kernel_arg_type_qual");

    let mut list = |entry: fn(&Description) -> Metadata| {
        module.metadata.add_tuple(&arguments.iter().map(entry).collect::<Vec<_>>())
    };
    let spaces = list(|it| it.space);
    let access = list(|it| it.access);
    let own_types = list(|it| it.ty);
    let qualifiers = stated_qualifiers.unwrap_or_else(|| list(|it| it.qualifiers));
    let base_types = stated_types.map_or(own_types, |stated| base_types(module, stated, &arguments));

    let mut lists = vec![
        ("kernel_arg_addr_space", spaces),
        ("kernel_arg_access_qual", access),
        ("kernel_arg_type", stated_types.unwrap_or(own_types)),
        ("kernel_arg_base_type", base_types),
        ("kernel_arg_type_qual", qualifiers),
    ];
    if options.argument_names {
        lists.push(("kernel_arg_name", stated(module, "kernel_arg_name").unwrap_or_else(|| names(module, body))));
    }
    let Module { globals, metadata, .. } = module;
    let attachments = &mut globals[kernel].attachments;
    let is_replaced = |name: &[u8]| name == b"kernel_arg_name" || lists.iter().any(|list| list.0.as_bytes() == name);
    attachments.retain(|attachment| !is_replaced(&metadata.names[attachment.name]));
    attachments.extend(
        lists.into_iter().map(|(name, node)| Attachment { name: metadata.names.intern(name.as_bytes()), node }),
    );
}

/// Readers know a handle by its base type, so that is never a typedef.
fn base_types(module: &mut Module, stated: Metadata, arguments: &[Description]) -> Metadata {
    let base_type = |(at, it): (usize, &Description)| {
        module.metadata.operand(stated, at).filter(|_| !it.is_handle).unwrap_or(it.ty)
    };
    let types: Vec<Metadata> = arguments.iter().enumerate().map(base_type).collect();
    module.metadata.add_tuple(&types)
}

fn names(module: &mut Module, body: &Body) -> Metadata {
    let mut names = vec![&b""[..]; body.params.len()];
    body.source.param_names.iter().for_each(|(at, name)| names[*at as usize] = name);
    let nodes: Vec<Metadata> = names.into_iter().map(|name| module.metadata.add_string(name)).collect();
    module.metadata.add_tuple(&nodes)
}

impl Argument {
    fn of(module: &Module, kernel: Global, position: usize, ty: Type) -> Self {
        let said = module.attributes_of(kernel).param(position);
        let is_unsigned = said.has(Attribute::ZeroExt);
        if let Some(copied) = said.pointee.filter(|_| said.has(Attribute::ByVal)) {
            return Self { ty: copied, is_unsigned, pointer: None };
        }
        let TypeKind::Pointer(space) = module.types.kind(ty) else { return Self { ty, is_unsigned, pointer: None } };
        let pointee = module.globals[kernel].function().and_then(|function| *function.pointees.get(position)?);
        let is_constant = said.has(Attribute::ReadOnly) || space == AddressSpace::CONSTANT;
        let qualifiers = [said.has(Attribute::NoAlias), is_constant, is_volatile(module, kernel, position)];
        Self { ty, is_unsigned, pointer: Some((pointee.unwrap_or(Type::VOID), qualifiers)) }
    }

    fn describe(self, module: &mut Module) -> Description {
        let types = &module.types;
        let handle = types.handle(self.ty);
        let permission = handle.and_then(HandleType::of).and_then(|known| known.permission);
        let (space, name, qualifiers) = match self.pointer {
            Some((pointee, has)) => {
                let qualifiers: Vec<&str> = QUALIFIERS.iter().zip(has).filter(|it| it.1).map(|it| *it.0).collect();
                (types.space(self.ty).unwrap_or_default(), type_name(types, pointee, false) + "*", qualifiers.join(" "))
            }
            None => {
                let space = if permission.is_some() { AddressSpace::GLOBAL } else { AddressSpace::PRIVATE };
                let qualifiers = if matches!(handle, Some(Handle::Pipe(_))) { "pipe" } else { "" };
                (space, type_name(types, self.ty, self.is_unsigned), qualifiers.into())
            }
        };
        let access = permission.map_or("none", |it| ["read_only", "write_only", "read_write"][it as usize]);
        let space = module.context().int(Type::I32, space.without_usm().0.into());
        let metadata = &mut module.metadata;
        let [access, ty, qualifiers] = [access, &name, &qualifiers].map(|text| metadata.add_string(text.as_bytes()));
        Description {
            space: metadata.nodes.push(Node::Const(space)),
            access,
            ty,
            qualifiers,
            is_handle: handle.is_some(),
        }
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
        TypeKind::Handle(handle) => HandleType::of(handle).map_or("void".into(), |known| known.name()),
        _ => number_name(types, ty, unsigned).unwrap_or_else(|| "void".into()),
    }
}

//! The names that OpenCL C has for types.

use crate::ir::{AddressSpace, Handle, Image, Permission, Type, TypeKind, Types};

/// Each scalar, with its code in a mangled name when it is signed and when it is not.
const SCALARS: [(Type, &str, [&str; 2]); 7] = [
    (Type::I32, "int", ["i", "j"]),
    (Type::F32, "float", ["f", "f"]),
    (Type::I8, "char", ["c", "h"]),
    (Type::I16, "short", ["s", "t"]),
    (Type::I64, "long", ["l", "m"]),
    (Type::F16, "half", ["Dh", "Dh"]),
    (Type::F64, "double", ["d", "d"]),
];

pub fn scalar_code(ty: Type, unsigned: bool) -> Option<&'static str> {
    SCALARS.iter().find(|row| row.0 == ty).map(|row| row.2[usize::from(unsigned)])
}

pub fn is_number(types: &Types, ty: Type) -> bool {
    scalar_code(types.scalar(ty), false).is_some() && matches!(types.lanes(ty), None | Some(2..=4 | 8 | 16))
}

/// Such as `uchar4`.
pub fn number_name(types: &Types, ty: Type, unsigned: bool) -> Option<String> {
    let scalar = SCALARS.iter().find(|row| row.0 == types.scalar(ty)).filter(|_| is_number(types, ty))?.1;
    let sign = if unsigned && types.int_bits(ty).is_some() { "u" } else { "" };
    Some(format!("{sign}{scalar}{}", lanes(types, ty)))
}

/// The number that a name ends with for a vector, and nothing for a scalar.
pub fn lanes(types: &Types, ty: Type) -> String {
    types.lanes(ty).map(|len| len.to_string()).unwrap_or_default()
}

/// The name of a struct, less the `struct.` or the like that clang puts before it.
pub fn struct_name(types: &Types, ty: Type) -> Option<(&str, &str)> {
    let (TypeKind::Struct { name, .. } | TypeKind::Opaque(name)) = types.kind(ty) else { return None };
    let name = str::from_utf8(types.name(name)).ok().filter(|name| !name.is_empty())?;
    Some(
        name.split_once('.')
            .filter(|parts| ["struct", "union", "class"].contains(&parts.0))
            .unwrap_or(("struct", name)),
    )
}

/// A handle that OpenCL C has.
pub struct HandleType {
    form: Form,
    pub permission: Option<Permission>,
}

enum Form {
    /// With its name and its mangled name.
    Plain(&'static str, &'static str),
    /// With its dimensions.
    Image(Image, &'static str),
}

impl HandleType {
    pub fn of(handle: Handle) -> Option<Self> {
        let (name, mangled, permission) = match handle {
            Handle::Image(image) => return Self::of_image(image),
            Handle::Sampler => ("sampler_t", "ocl_sampler", None),
            Handle::Event => ("event_t", "ocl_event", None),
            Handle::DeviceEvent => ("clk_event_t", "ocl_clkevent", None),
            Handle::ReserveId => ("reserve_id_t", "ocl_reserveid", None),
            Handle::Queue => ("queue_t", "ocl_queue", None),
            Handle::Pipe(permission) => ("pipe", "ocl_pipe", Some(permission)),
            _ => return None,
        };
        Some(Self { form: Form::Plain(name, mangled), permission })
    }

    fn of_image(image: Image) -> Option<Self> {
        let dimensions = match image.dim {
            Image::DIM_1D => "1d",
            Image::DIM_2D => "2d",
            Image::DIM_3D => "3d",
            Image::DIM_BUFFER => "1d_buffer",
            _ => return None,
        };
        Some(Self { form: Form::Image(image, dimensions), permission: Some(image.permission) })
    }

    /// Such as `image2d_t`.
    pub fn name(&self) -> String {
        match self.form {
            Form::Plain(name, _) => name.into(),
            Form::Image(image, dimensions) => image_name("image", image, dimensions, "_t"),
        }
    }

    /// Such as `ocl_image2d_ro`.
    pub fn mangled(&self) -> String {
        match self.form {
            Form::Plain(_, mangled) => mangled.into(),
            Form::Image(image, dimensions) => {
                image_name("ocl_image", image, dimensions, permission_suffix(image.permission))
            }
        }
    }
}

fn image_name(prefix: &str, image: Image, dimensions: &str, suffix: &str) -> String {
    let kinds = [(image.arrayed, "_array"), (image.multisampled, "_msaa"), (image.depth == 1, "_depth")];
    let kinds = kinds.into_iter().filter_map(|(applies, kind)| applies.then_some(kind));
    let mut name = String::with_capacity(48);
    name.extend([prefix, dimensions].into_iter().chain(kinds).chain([suffix]));
    name
}

pub fn permission_suffix(permission: Permission) -> &'static str {
    ["_ro", "_wo", "_rw"][permission as usize]
}

/// Where a handle points, when it is written as a pointer.
pub fn handle_space(handle: Handle) -> AddressSpace {
    match handle {
        Handle::Image(_) | Handle::SampledImage(_) | Handle::Pipe(_) | Handle::CooperativeMatrix { .. } => {
            AddressSpace::GLOBAL
        }
        Handle::Sampler => AddressSpace::CONSTANT,
        _ => AddressSpace::PRIVATE,
    }
}

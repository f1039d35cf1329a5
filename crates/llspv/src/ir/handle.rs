//! Images, samplers, events and the other opaque objects, under one type whatever their spelling in LLVM.

use super::{FloatKind, List, Type, TypeKind, TypeName, Types};

/// Numbered as SPIR-V's access qualifiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Permission {
    Read,
    Write,
    ReadWrite,
}

impl Permission {
    fn from_number(number: u32) -> Option<Self> {
        [Self::Read, Self::Write, Self::ReadWrite].get(number as usize).copied()
    }
}

/// The operands of `OpTypeImage`, numbered as there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Image {
    /// `void` in OpenCL.
    pub texel: Type,
    /// Whether the texels are signed integers, which a shader's image must say.
    pub signed: bool,
    pub dim: u8,
    pub depth: u8,
    pub arrayed: bool,
    pub multisampled: bool,
    pub sampled: u8,
    pub format: u8,
    pub permission: Permission,
}

impl Image {
    pub const DIM_1D: u8 = 0;
    pub const DIM_2D: u8 = 1;
    pub const DIM_3D: u8 = 2;
    pub const DIM_CUBE: u8 = 3;
    pub const DIM_BUFFER: u8 = 5;

    /// How many coordinates address a texel within one layer.
    pub fn axes(self) -> u32 {
        match self.dim {
            Self::DIM_1D | Self::DIM_BUFFER => 1,
            Self::DIM_3D => 3,
            _ => 2,
        }
    }

    /// What a shader's instructions take and give for each channel. Vulkan has no narrower ones.
    pub fn channel(self) -> Type {
        match self.texel {
            Type::F16 => Type::F32,
            Type::I16 => Type::I32,
            wide => wide,
        }
    }

    fn from_operands(texel: Type, operands: &[u32]) -> Option<Self> {
        let (&[dim, depth, arrayed, multisampled, sampled, format], access) = operands.split_first_chunk()?;
        let small = |number: u32, most: u8| u8::try_from(number).ok().filter(|number| *number <= most);
        Some(Self {
            texel,
            signed: false,
            dim: small(dim, Self::DIM_BUFFER)?,
            depth: small(depth, 2)?,
            arrayed: arrayed != 0,
            multisampled: multisampled != 0,
            sampled: small(sampled, 2)?,
            format: small(format, 41)?,
            permission: access.first().map_or(Some(Permission::Read), |&access| Permission::from_number(access))?,
        })
    }

    /// Reads what follows `image` in a name such as `image2d_array_depth_ro_t`. Old manglings have no underscores.
    fn from_opencl_name(name: &str) -> Option<Self> {
        let name = name.replace('_', "");
        let mut rest = name.as_str();
        let mut eat = |word: &str| rest.strip_prefix(word).map(|after| rest = after).is_some();
        let dims = [("1dbuffer", Self::DIM_BUFFER), ("1d", Self::DIM_1D), ("2d", Self::DIM_2D), ("3d", Self::DIM_3D)];
        let dim = dims.into_iter().find(|(word, _)| eat(word))?.1;
        let (arrayed, multisampled, depth) = (eat("array"), eat("msaa"), eat("depth").into());
        let permissions = [("ro", Permission::Read), ("wo", Permission::Write), ("rw", Permission::ReadWrite)];
        let permission = permissions.into_iter().find(|(word, _)| eat(word)).map_or(Permission::Read, |found| found.1);
        let image = Self {
            texel: Type::VOID,
            signed: false,
            dim,
            depth,
            arrayed,
            multisampled,
            sampled: 0,
            format: 0,
            permission,
        };
        matches!(rest, "" | "t").then_some(image)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Handle {
    Image(Image),
    SampledImage(Image),
    Sampler,
    Event,
    DeviceEvent,
    ReserveId,
    Queue,
    Pipe(Permission),
    CooperativeMatrix {
        element: Type,
        scope: u32,
        rows: u32,
        columns: u32,
        usage: u32,
    },
    /// Any other `target("NAME", ...)`. A name `spirv.X` stands for SPIR-V's `OpTypeX`.
    Other {
        name: TypeName,
        types: List<Type>,
        numbers: List<u32>,
    },
}

impl Handle {
    /// The handle that `target("NAME", TYPES..., NUMBERS...)` spells.
    pub fn from_target(name: &[u8], params: &[Type], numbers: &[u32], types: &mut Types) -> Self {
        // This one is spelled with the operands of its image.
        if let (b"spirv.VmeImageINTEL", Some(image)) = (name, Self::standard(b"spirv.Image", params, numbers)) {
            return Self::from_target(name, &[types.intern(TypeKind::Handle(image))], &[], types);
        }
        Self::standard(name, params, numbers).unwrap_or_else(|| Self::Other {
            name: types.intern_name(name),
            types: types.intern_list(params),
            numbers: types.intern_numbers(numbers),
        })
    }

    /// The name, the types and the numbers in the handle's `target(...)`.
    pub fn to_target(self, table: &Types) -> (&[u8], Vec<Type>, Vec<u32>) {
        let operands = |image: Image| {
            let Image { dim, depth, arrayed, multisampled, sampled, format, permission, .. } = image;
            [dim, depth, arrayed.into(), multisampled.into(), sampled, format, permission as u8].map(u32::from).into()
        };
        match self {
            Self::Image(image) if image.signed => (b"spirv.SignedImage", vec![image.texel], operands(image)),
            Self::Image(image) => (b"spirv.Image", vec![image.texel], operands(image)),
            Self::SampledImage(image) => (b"spirv.SampledImage", vec![image.texel], operands(image)),
            Self::Sampler => (b"spirv.Sampler", vec![], vec![]),
            Self::Event => (b"spirv.Event", vec![], vec![]),
            Self::DeviceEvent => (b"spirv.DeviceEvent", vec![], vec![]),
            Self::ReserveId => (b"spirv.ReserveId", vec![], vec![]),
            Self::Queue => (b"spirv.Queue", vec![], vec![]),
            Self::Pipe(permission) => (b"spirv.Pipe", vec![], vec![permission as u32]),
            Self::CooperativeMatrix { element, scope, rows, columns, usage } => {
                (b"spirv.CooperativeMatrixKHR", vec![element], vec![scope, rows, columns, usage])
            }
            Self::Other { name, types, numbers } => {
                let inner = table.list(types).first().and_then(|&inner| table.handle(inner));
                match (table.name(name), inner) {
                    (name @ b"spirv.VmeImageINTEL", Some(Self::Image(image))) => {
                        (name, vec![image.texel], operands(image))
                    }
                    (name, _) => (name, table.list(types).into(), table.numbers(numbers).into()),
                }
            }
        }
    }

    fn standard(name: &[u8], params: &[Type], numbers: &[u32]) -> Option<Self> {
        Some(match (name.strip_prefix(b"spirv.")?, params, numbers) {
            (b"Image", &[texel], _) => Self::Image(Image::from_operands(texel, numbers)?),
            (b"SignedImage", &[texel], _) => {
                Self::Image(Image { signed: true, ..Image::from_operands(texel, numbers)? })
            }
            (b"SampledImage", &[texel], _) => Self::SampledImage(Image::from_operands(texel, numbers)?),
            (b"Sampler", [], []) => Self::Sampler,
            (b"Event", [], []) => Self::Event,
            (b"DeviceEvent", [], []) => Self::DeviceEvent,
            (b"ReserveId", [], []) => Self::ReserveId,
            (b"Queue", [], []) => Self::Queue,
            (b"Pipe", _, &[access]) => Self::Pipe(Permission::from_number(access)?),
            (b"CooperativeMatrixKHR", &[element], &[scope, rows, columns, usage]) => {
                Self::CooperativeMatrix { element, scope, rows, columns, usage }
            }
            _ => return None,
        })
    }

    /// The handle that a pointer to this opaque struct spells: `opencl.image2d_ro_t`, or
    /// `spirv.Image._void_1_0_0_0_0_0_0`.
    pub fn from_struct_name(name: &str, types: &mut Types) -> Option<Self> {
        // Linking appends `.N` to keep names apart, and that third or fourth part is ignored.
        let mut parts = name.split('.');
        match (parts.next()?, parts.next()?) {
            ("opencl", name) => Self::from_opencl_name(name, types),
            ("spirv", name) => {
                Self::from_spirv_name(name, parts.next().filter(|part| part.starts_with('_')).unwrap_or(""), types)
            }
            _ => None,
        }
    }

    /// Reads a type's name in OpenCL C, such as `sampler_t`, or in a mangled name, less its `ocl_`.
    pub fn from_opencl_name(name: &str, types: &mut Types) -> Option<Self> {
        if let Some(rest) = name.strip_prefix("image") {
            return Image::from_opencl_name(rest).map(Self::Image);
        }
        let name = name.strip_suffix("_t").unwrap_or(name);
        Some(match name {
            "sampler" => Self::Sampler,
            "event" => Self::Event,
            "clk_event" | "clkevent" => Self::DeviceEvent,
            "reserve_id" | "reserveid" => Self::ReserveId,
            "queue" => Self::Queue,
            "pipe" | "pipe_ro" => Self::Pipe(Permission::Read),
            "pipe_wo" => Self::Pipe(Permission::Write),
            _ => {
                let words = name.strip_prefix("intel_sub_group_avc_")?.split('_');
                let capitalized = words.flat_map(|word| {
                    word.chars().enumerate().map(|(at, c)| if at == 0 { c.to_ascii_uppercase() } else { c })
                });
                let name = format!("spirv.Avc{}INTEL", capitalized.collect::<String>());
                Self::from_target(name.as_bytes(), &[], &[], types)
            }
        })
    }

    /// Reads a name such as `Image` with its operands, such as `_void_1_0_0_0_0_0_0`.
    pub fn from_spirv_name(name: &str, operands: &str, types: &mut Types) -> Option<Self> {
        let (mut params, mut numbers) = (Vec::new(), Vec::new());
        for word in operands.split('_').filter(|word| !word.is_empty()) {
            match word.parse() {
                Ok(number) => numbers.push(number),
                Err(_) => params.push(match word.trim_start_matches('u') {
                    "void" => Type::VOID,
                    "char" => Type::I8,
                    "short" => Type::I16,
                    "int" => Type::I32,
                    "long" => Type::I64,
                    "half" => Type::F16,
                    "bfloat16" => types.intern(TypeKind::Float(FloatKind::BFloat)),
                    "float" => Type::F32,
                    "double" => Type::F64,
                    _ => return None,
                }),
            }
        }
        Some(Self::from_target(format!("spirv.{name}").as_bytes(), &params, &numbers, types))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_spellings_of_an_image_are_one_handle() {
        let types = &mut Types::default();
        let target = Handle::from_target(b"spirv.Image", &[Type::VOID], &[1, 1, 1, 0, 0, 0, 1], types);
        assert!(matches!(target, Handle::Image(Image { arrayed: true, permission: Permission::Write, .. })));
        for name in ["opencl.image2d_array_depth_wo_t.3", "spirv.Image._void_1_1_1_0_0_0_1"] {
            assert_eq!(Handle::from_struct_name(name, types), Some(target), "{name}");
        }
        assert_eq!(Handle::from_opencl_name("image2d_array_depth_wo", types), Some(target));
    }

    #[test]
    fn other_structs_are_no_handles() {
        for name in ["struct.image2d_t", "opencl.block", "opencl.image2d_of_mine"] {
            assert_eq!(Handle::from_struct_name(name, &mut Types::default()), None, "{name}");
        }
    }
}

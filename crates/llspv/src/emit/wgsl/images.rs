//! Images as textures. Sampling has become fetches, so no module has a sampler.

use std::fmt::Write;

use llspv_spirv::Op as Opcode;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Use, Writer, names};
use crate::error::{Error, Result};
use crate::ir::{Body, Global, Image, Permission, Type, Value};
use crate::shader::builtins::{ImageView, Texel};
use crate::shader::interface::{Argument, Interface, Kernel, Slot};

/// The formats of core WebGPU's storage textures. The first of each kind is the default, and loses nothing. The last
/// is the only one that a kernel may both read and write.
#[rustfmt::skip]
const FORMATS: [(Texel, &[&str]); 3] = [
    (Texel::Float, &["rgba32float", "rgba8unorm", "rgba8snorm", "rgba16float", "rg32float", "r32float"]),
    (Texel::Unsigned, &["rgba32uint", "rgba8uint", "rgba16uint", "rg32uint", "r32uint"]),
    (Texel::Signed, &["rgba32sint", "rgba8sint", "rgba16sint", "rg32sint", "r32sint"]),
];

/// What a host must know of a texture, in WebGPU's words. The fields are keys of the reflection.
#[derive(Clone, Serialize)]
pub struct Texture {
    view_dimension: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    sample_type: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    format: Option<&'static str>,
}

#[derive(Clone)]
pub struct Named {
    name: String,
    texel: Texel,
    pub position: u32,
    pub slot: Slot,
    pub texture: Texture,
    pub is_sampled: bool,
}

#[derive(Default)]
pub struct Declared {
    /// By kernel and position, what its texels are first used as.
    texels: FxHashMap<(Global, u32), Texel>,
    places: FxHashMap<(Global, u32), usize>,
    pub all: Vec<Named>,
    pub has_read_write: bool,
}

impl Declared {
    pub fn survey(interface: &Interface) -> Self {
        let views = &interface.resources.images.items;
        Self {
            texels: views.iter().rev().filter_map(|view| Some(((view.kernel, view.position), view.texel?))).collect(),
            has_read_write: views.iter().any(|view| view.image.permission == Permission::ReadWrite),
            ..Self::default()
        }
    }
}

impl Writer<'_> {
    pub(super) fn image_instruction(
        &mut self,
        body: &Body,
        opcode: Opcode,
        args: &[Value],
        ty: Type,
    ) -> Result<String> {
        let place = args.first().and_then(|&place| self.module.as_bits(place));
        let view = place.and_then(|place| self.interface.resources.images.items.get(place as usize));
        let &view = view.ok_or_else(|| Error::internal("an image instruction has no image"))?;
        let Named { name, texel, is_sampled, .. } = self.image(view)?;
        let image = view.image;
        let axes = ["", ".x", ".xy", ".xyz"][image.axes() as usize];
        let at = if image.arrayed { format!("?0{axes}, ?0.z") } else { "?0".into() };
        let template = match (opcode, args.len()) {
            (Opcode::ImageFetch | Opcode::ImageRead, len) => {
                // After the mask of the image operands comes a level or a sample.
                let level = if is_sampled && len > 3 { ", ?2" } else { "" };
                format!("$R(textureLoad({name}, {at}{level}))")
            }
            (Opcode::ImageWrite, _) if texel == Texel::Signed => format!("textureStore({name}, {at}, #1)"),
            (Opcode::ImageWrite, _) => format!("textureStore({name}, {at}, $1)"),
            (Opcode::ImageQuerySize | Opcode::ImageQuerySizeLod, len) => {
                let level = if len > 1 { ", ?0" } else { "" };
                let layers = if image.arrayed { format!(", textureNumLayers({name})") } else { String::new() };
                format!("$R(textureDimensions({name}{level}){layers})")
            }
            (Opcode::ImageQueryLevels, _) => format!("textureNumLevels({name})"),
            (Opcode::ImageQuerySamples, _) => format!("textureNumSamples({name})"),
            _ => return Err(Error::unsupported(format!("WebGPU has nothing for `{opcode}`"))),
        };
        self.fill(body, &template, &args[1..], ty)
    }

    fn image(&mut self, view: ImageView) -> Result<Named> {
        let key = (view.kernel, view.position);
        let texel = self.images.texels.get(&key).copied();
        if view.texel.is_some() && view.texel != texel {
            let position = view.position;
            return Err(Error::unsupported(format!(
                "on WebGPU an image has one type of texel, and argument {position} has two"
            )));
        }
        let place = match self.images.places.get(&key) {
            Some(&place) => place,
            None => {
                let named = self.declare_image(view, texel)?;
                self.images.all.push(named);
                *self.images.places.entry(key).or_insert(self.images.all.len() - 1)
            }
        };
        self.current.uses.insert(Use::Image(place));
        Ok(self.images.all[place].clone())
    }

    fn declare_image(&mut self, view: ImageView, texel: Option<Texel>) -> Result<Named> {
        let ImageView { image, position, .. } = view;
        let no_slot = || Error::unsupported("on WebGPU an image must be an argument of the kernel");
        let slot = self.interface.argument_slot(view.kernel, position).ok_or_else(no_slot)?;
        let kernel = &self.interface.kernels[self.calls.entry_point(view.kernel).ok_or_else(no_slot)?];
        let view_dimension = match (image.dim, image.arrayed, image.multisampled) {
            (Image::DIM_1D, false, false) => "1d",
            (Image::DIM_2D, false, _) => "2d",
            (Image::DIM_2D, true, false) => "2d-array",
            (Image::DIM_3D, false, false) => "3d",
            _ => {
                return Err(Error::unsupported("WebGPU has no image buffers, nor arrays of 1D or multisampled images"));
            }
        };
        let shape = view_dimension.replace('-', "_");
        let is_sampled = image.permission == Permission::Read;
        let mut texture = Texture { view_dimension, sample_type: None, format: None };
        let ty = if is_sampled {
            let (sample_type, scalar) = match texel.unwrap_or(Texel::Float) {
                Texel::Float => ("unfilterable-float", "f32"),
                Texel::Unsigned => ("uint", "u32"),
                Texel::Signed => ("sint", "i32"),
            };
            texture.sample_type = Some(sample_type);
            format!("texture_{}{shape}<{scalar}>", if image.multisampled { "multisampled_" } else { "" })
        } else if image.multisampled || image.depth == 1 {
            return Err(Error::unsupported("WebGPU cannot write a multisampled image, nor one of depth"));
        } else {
            let format = self.format(kernel, view, texel)?;
            texture.format = Some(format);
            let access = if image.permission == Permission::Write { "write" } else { "read_write" };
            format!("texture_storage_{shape}<{format}, {access}>")
        };
        let name =
            names::derived(&self.argument_stem(kernel, position as usize), format_args!("i{}", self.images.all.len()));
        _ = writeln!(self.declarations, "{} var {name}: {ty};", self.binding(slot));
        Ok(Named { name, texel: texel.unwrap_or(Texel::Float), position, slot, texture, is_sampled })
    }

    /// An option for all images passes over those that it does not suit.
    fn format(&self, kernel: &Kernel, view: ImageView, texel: Option<Texel>) -> Result<&'static str> {
        let mut fitting = Vec::new();
        for (_, formats) in FORMATS.iter().filter(|row| texel.is_none_or(|texel| texel == row.0)) {
            let first = if view.image.permission == Permission::ReadWrite { formats.len() - 1 } else { 0 };
            fitting.extend(&formats[first..]);
        }
        for (image, format) in self.options.image_formats.iter().rev() {
            match fitting.iter().find(|&&known| known == format) {
                Some(&format) if image.is_empty() || self.is_called(image, kernel, view.position as usize) => {
                    return Ok(format);
                }
                None if self.is_called(image, kernel, view.position as usize) => {
                    let fitting = fitting.join(", ");
                    return Err(Error::forbidden(format!(
                        "`{format}` does not suit how `{image}` is used; these do: {fitting}"
                    )));
                }
                _ => {}
            }
        }
        Ok(fitting[0])
    }

    /// Whether `name` is `KERNEL.ARGUMENT` or `ARGUMENT`, for this argument.
    fn is_called(&self, name: &str, kernel: &Kernel, position: usize) -> bool {
        let own = &*self.module.globals[kernel.function].name;
        let argument =
            name.as_bytes().strip_prefix(own).and_then(|rest| rest.strip_prefix(b".")).unwrap_or(name.as_bytes());
        !argument.is_empty()
            && (argument == position.to_string().as_bytes() || argument == self.argument_name(kernel, position))
    }

    /// A slip in an option would otherwise leave an image with the default.
    pub(super) fn check_format_options(&self) -> Result<()> {
        for (image, format) in &self.options.image_formats {
            if !FORMATS.iter().any(|row| row.1.contains(&format.as_str())) {
                return Err(Error::forbidden(format!("core WebGPU cannot write an image of the format `{format}`")));
            }
            let has_image = |kernel: &Kernel| {
                let mut arguments = kernel.arguments.iter().enumerate();
                arguments.any(|(at, it)| matches!(it, Argument::Image { .. }) && self.is_called(image, kernel, at))
            };
            if !image.is_empty() && !self.interface.kernels.iter().any(has_image) {
                return Err(Error::forbidden(format!(
                    "a format is given for `{image}`, which is no image of any kernel"
                )));
            }
        }
        Ok(())
    }
}

//! One dispatch or one draw: what it is given, and what it leaves.

use std::collections::BTreeMap;

use ash::vk::{self, DescriptorType as Kind, ImageUsageFlags as Usage};
use bytemuck::Pod;

use crate::descriptors::{Bindings, Descriptor};
use crate::pipelines::{Attribute, Constants, Draw, Shader};
use crate::recording::{Buffer, Recording};
use crate::transfer::DeviceImage;
use crate::{Format, Image, Renderer, Result, Sampler, built_in};

/// Where a resource is bound: `(set, binding)`, or a binding alone for set 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot {
    pub(crate) set: u32,
    pub(crate) binding: u32,
}

impl From<u32> for Slot {
    fn from(binding: u32) -> Self {
        Self { set: 0, binding }
    }
}

impl From<(u32, u32)> for Slot {
    fn from((set, binding): (u32, u32)) -> Self {
        Self { set, binding }
    }
}

enum Resource {
    Buffer(Vec<u8>),
    Texels(Format, Vec<u8>),
    Image(Image, Usage),
    Sampler(Sampler),
}

/// The resources of one dispatch or draw. Naming a slot again makes it an array, and adds an element.
#[must_use]
pub struct Job<'a> {
    renderer: &'a Renderer,
    resources: Vec<(Slot, Kind, Resource)>,
    pushed: Vec<u8>,
    constants: Constants,
    entries: Vec<String>,
    attributes: Vec<Attribute>,
    targets: Vec<Image>,
    depth: Option<Image>,
    instances: u32,
}

fn bytes<T: Pod>(data: &[T]) -> Vec<u8> {
    bytemuck::cast_slice(data).to_vec()
}

impl<'a> Job<'a> {
    pub(crate) fn new(renderer: &'a Renderer) -> Self {
        Self {
            renderer,
            resources: Vec::new(),
            pushed: Vec::new(),
            constants: Constants::default(),
            entries: Vec::new(),
            attributes: Vec::new(),
            targets: Vec::new(),
            depth: None,
            instances: 1,
        }
    }

    fn bind(mut self, slot: impl Into<Slot>, kind: Kind, resource: Resource) -> Self {
        self.resources.push((slot.into(), kind, resource));
        self
    }

    /// A `StructuredBuffer` or a `ByteAddressBuffer`, writable or not.
    pub fn storage<T: Pod>(self, slot: impl Into<Slot>, data: &[T]) -> Self {
        self.bind(slot, Kind::STORAGE_BUFFER, Resource::Buffer(bytes(data)))
    }

    /// The counter of a structured buffer.
    pub fn counter(self, slot: impl Into<Slot>, count: u32) -> Self {
        self.storage(slot, &[count])
    }

    /// A `cbuffer` or a `ConstantBuffer`.
    pub fn uniform<T: Pod>(self, slot: impl Into<Slot>, data: &[T]) -> Self {
        self.bind(slot, Kind::UNIFORM_BUFFER, Resource::Buffer(bytes(data)))
    }

    /// A `Buffer`.
    pub fn texel_buffer<T: Pod>(self, slot: impl Into<Slot>, format: Format, data: &[T]) -> Self {
        self.bind(slot, Kind::UNIFORM_TEXEL_BUFFER, Resource::Texels(format, bytes(data)))
    }

    /// An `RWBuffer`.
    pub fn storage_texel_buffer<T: Pod>(self, slot: impl Into<Slot>, format: Format, data: &[T]) -> Self {
        self.bind(slot, Kind::STORAGE_TEXEL_BUFFER, Resource::Texels(format, bytes(data)))
    }

    /// A `Texture2D` or one of its kin.
    pub fn texture(self, slot: impl Into<Slot>, image: Image) -> Self {
        self.bind(slot, Kind::SAMPLED_IMAGE, Resource::Image(image, Usage::SAMPLED))
    }

    /// An `RWTexture2D` or one of its kin.
    pub fn storage_image(self, slot: impl Into<Slot>, image: Image) -> Self {
        self.bind(slot, Kind::STORAGE_IMAGE, Resource::Image(image, Usage::STORAGE))
    }

    /// A `SamplerState` or a `SamplerComparisonState`.
    pub fn sampler(self, slot: impl Into<Slot>, sampler: Sampler) -> Self {
        self.bind(slot, Kind::SAMPLER, Resource::Sampler(sampler))
    }

    /// Appends to the push constants.
    pub fn push<T: Pod>(mut self, data: &[T]) -> Self {
        self.pushed.extend(bytes(data));
        self
    }

    /// Sets a specialization constant of every stage. A `bool` takes a `u32`.
    pub fn constant<T: Pod>(mut self, id: u32, value: T) -> Self {
        self.constants.set(id, bytemuck::bytes_of(&value));
        self
    }

    /// Chooses an entry point, where a module has several of one stage. A draw may name two.
    pub fn entry(mut self, name: &str) -> Self {
        self.entries.push(name.into());
        self
    }

    /// Gives each vertex its input at `location`.
    pub fn attribute<T: Pod>(mut self, location: u32, format: Format, data: &[T]) -> Self {
        self.attributes.push(Attribute { location, format, data: bytes(data) });
        self
    }

    /// Adds a render target, at the next location. Pixels that are not drawn keep their contents.
    pub fn target(mut self, image: Image) -> Self {
        self.targets.push(image);
        self
    }

    /// Adds a depth buffer. A pixel is drawn, and its depth written, if that is less than the buffer's.
    pub fn depth(self, image: Image) -> Self {
        Self { depth: Some(image), ..self }
    }

    /// Draws the vertices `count` times.
    pub fn instances(self, count: u32) -> Self {
        Self { instances: count, ..self }
    }

    /// Runs a compute shader over so many groups.
    pub fn dispatch(self, module: &[u32], groups: [u32; 3]) -> Result<Done> {
        self.run(|recording, bindings, _| recording.dispatch(self.shader(module), bindings, groups))
    }

    /// Draws a triangle for every three vertices, whichever way it faces.
    pub fn draw(self, vertex: &[u32], pixel: &[u32], vertices: u32) -> Result<Done> {
        self.run(|recording, bindings, attachments| {
            let (targets, depth) = attachments.split_at(self.targets.len());
            let draw = Draw {
                vertex: self.shader(vertex),
                pixel: self.shader(pixel),
                attributes: &self.attributes,
                targets,
                depth: depth.first(),
                vertices,
                instances: self.instances,
            };
            recording.draw(&draw, bindings)
        })
    }

    /// Runs a pixel shader once for every pixel, at depth 0.5. Its only inputs are the built-in ones.
    pub fn cover(self, pixel: &[u32]) -> Result<Done> {
        let corners = [[-1.0f32, -1.0, 0.5, 1.0], [3.0, -1.0, 0.5, 1.0], [-1.0, 3.0, 0.5, 1.0]];
        self.attribute(0, Format::RGBA32F, &corners).draw(&built_in::pass_position()?, pixel, 3)
    }

    fn shader<'b>(&'b self, words: &'b [u32]) -> Shader<'b> {
        Shader { words, entries: &self.entries, constants: &self.constants }
    }

    /// Uploads everything, has `work` record with the bindings and the attachments, and reads everything back.
    fn run(&self, work: impl FnOnce(&mut Recording, &Bindings, &[DeviceImage]) -> Result<()>) -> Result<Done> {
        let mut recording = Recording::begin(self.renderer)?;
        let mut bindings = Bindings::with_push_constants(&self.pushed);
        let mut readable = Vec::new();
        for (slot, kind, resource) in &self.resources {
            let (descriptor, contents) = upload(&mut recording, resource)?;
            bindings.add(*slot, *kind, descriptor);
            readable.extend(contents.map(|buffer| (Place::Slot(*slot), buffer)));
        }

        let mut attachments = Vec::new();
        let colors = self.targets.iter().enumerate();
        let colors = colors.map(|(index, image)| (Place::Target(index), image, Usage::COLOR_ATTACHMENT));
        let depth = self.depth.iter().map(|image| (Place::Depth, image, Usage::DEPTH_STENCIL_ATTACHMENT));
        for (place, image, usage) in colors.chain(depth) {
            let attachment = recording.image(image, usage)?;
            readable.push((place, attachment.staging));
            attachments.push(attachment);
        }

        work(&mut recording, &bindings, &attachments)?;
        recording.download_images()?;
        recording.run()?;

        let mut done = Done { contents: BTreeMap::new() };
        for (place, buffer) in readable {
            done.contents.entry(place).or_default().extend(recording.read(buffer));
        }
        Ok(done)
    }
}

/// Also returns the buffer that holds the resource's contents in the end.
fn upload(recording: &mut Recording, resource: &Resource) -> Result<(Descriptor, Option<Buffer>)> {
    Ok(match resource {
        Resource::Buffer(data) => {
            let buffer = recording.buffer(data)?;
            (Descriptor::Buffer(buffer.raw), Some(buffer))
        }
        Resource::Texels(format, data) => {
            let buffer = recording.buffer(data)?;
            (Descriptor::Texels(recording.buffer_view(buffer, *format)?), Some(buffer))
        }
        Resource::Image(image, usage) => {
            let image = recording.image(image, *usage)?;
            (Descriptor::Image(image.view), Some(image.staging))
        }
        Resource::Sampler(sampler) => {
            let sampler: vk::Sampler = recording.create(&sampler.description())?;
            (Descriptor::Sampler(sampler), None)
        }
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Slot(Slot),
    Target(usize),
    Depth,
}

/// What a job has left in its resources, in the order in which they were given. Asking for another is a panic.
#[derive(Debug)]
pub struct Done {
    contents: BTreeMap<Place, Vec<u8>>,
}

impl Done {
    /// A buffer or an image. The elements of an array follow each other.
    #[track_caller]
    pub fn read<T: Pod>(&self, slot: impl Into<Slot>) -> Vec<T> {
        self.at(Place::Slot(slot.into()))
    }

    /// A render target.
    #[track_caller]
    pub fn target<T: Pod>(&self, location: usize) -> Vec<T> {
        self.at(Place::Target(location))
    }

    /// The depth buffer.
    #[track_caller]
    pub fn depth(&self) -> Vec<f32> {
        self.at(Place::Depth)
    }

    #[track_caller]
    fn at<T: Pod>(&self, place: Place) -> Vec<T> {
        let Some(contents) = self.contents.get(&place) else { panic!("the job had nothing at {place:?}") };
        bytemuck::pod_collect_to_vec(contents)
    }
}

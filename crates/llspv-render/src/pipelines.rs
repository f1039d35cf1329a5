//! Builds a pipeline, and records its dispatch or its draw.

use std::ffi::CString;

use ash::vk::{self, PipelineBindPoint as Point, ShaderStageFlags};
use llspv_spirv::{ExecutionModel, Module};

use crate::descriptors::Bindings;
use crate::recording::Recording;
use crate::transfer::{DeviceImage, LAYOUT};
use crate::{Compare, Format, Result};

/// The values of specialization constants.
#[derive(Default)]
pub(crate) struct Constants {
    entries: Vec<vk::SpecializationMapEntry>,
    data: Vec<u8>,
}

impl Constants {
    pub(crate) fn set(&mut self, constant_id: u32, value: &[u8]) {
        self.entries.push(vk::SpecializationMapEntry {
            constant_id,
            offset: self.data.len() as u32,
            size: value.len(),
        });
        self.data.extend(value);
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Shader<'a> {
    pub(crate) words: &'a [u32],
    /// The names that choose among several entry points of a stage.
    pub(crate) entries: &'a [String],
    pub(crate) constants: &'a Constants,
}

impl Shader<'_> {
    fn entry_point(self, model: ExecutionModel) -> Result<CString> {
        let module = Module::from_words(self.words)?;
        let mut found: Vec<_> = module.entry_points().filter(|entry| entry.model == model).collect();
        if found.len() > 1 {
            found.retain(|entry| self.entries.iter().any(|name| name.as_bytes() == entry.name));
        }
        match &found[..] {
            [entry] => Ok(CString::new(entry.name.clone())?),
            _ => Err(format!("the module needs one {model:?} entry point, or the job must name one").into()),
        }
    }
}

/// What the description of a stage points to.
struct Stage<'a> {
    flag: ShaderStageFlags,
    module: vk::ShaderModule,
    entry_point: CString,
    constants: vk::SpecializationInfo<'a>,
}

impl Stage<'_> {
    fn description(&self) -> vk::PipelineShaderStageCreateInfo<'_> {
        let stage = vk::PipelineShaderStageCreateInfo::default().stage(self.flag).module(self.module);
        stage.name(&self.entry_point).specialization_info(&self.constants)
    }
}

pub(crate) struct Attribute {
    pub(crate) location: u32,
    pub(crate) format: Format,
    pub(crate) data: Vec<u8>,
}

pub(crate) struct Draw<'a> {
    pub(crate) vertex: Shader<'a>,
    pub(crate) pixel: Shader<'a>,
    pub(crate) attributes: &'a [Attribute],
    pub(crate) targets: &'a [DeviceImage],
    pub(crate) depth: Option<&'a DeviceImage>,
    pub(crate) vertices: u32,
    pub(crate) instances: u32,
}

impl Recording<'_> {
    fn stage<'a>(&mut self, shader: Shader<'a>, model: ExecutionModel, flag: ShaderStageFlags) -> Result<Stage<'a>> {
        let entry_point = shader.entry_point(model)?;
        let module = self.create(&vk::ShaderModuleCreateInfo::default().code(shader.words))?;
        let Constants { entries, data } = shader.constants;
        Ok(Stage {
            flag,
            module,
            entry_point,
            constants: vk::SpecializationInfo::default().map_entries(entries).data(data),
        })
    }

    pub(crate) fn dispatch(&mut self, shader: Shader<'_>, bindings: &Bindings, [x, y, z]: [u32; 3]) -> Result<()> {
        let stage = self.stage(shader, ExecutionModel::GLCompute, ShaderStageFlags::COMPUTE)?;
        let layout = self.bind(bindings, Point::COMPUTE)?;
        let pipeline =
            self.create(&vk::ComputePipelineCreateInfo::default().stage(stage.description()).layout(layout))?;
        self.barrier(&[]);
        // SAFETY: the buffer is recording, and the pipeline has the layout that is bound.
        unsafe {
            self.device.cmd_bind_pipeline(self.commands, Point::COMPUTE, pipeline);
            self.device.cmd_dispatch(self.commands, x, y, z);
        }
        Ok(())
    }

    pub(crate) fn draw(&mut self, draw: &Draw<'_>, bindings: &Bindings) -> Result<()> {
        let first = &draw.targets.first().or(draw.depth).ok_or("a draw needs a target or a depth buffer")?.shape;
        let area = vk::Rect2D::from(vk::Extent2D { width: first.size[0], height: first.size[1] });
        let layout = self.bind(bindings, Point::GRAPHICS)?;
        let pipeline = self.graphics_pipeline(draw, layout, area, first.samples)?;
        for (binding, attribute) in (0..).zip(draw.attributes) {
            let buffer = self.buffer(&attribute.data)?;
            // SAFETY: the buffer is recording.
            unsafe { self.device.cmd_bind_vertex_buffers(self.commands, binding, &[buffer.raw], &[0]) };
        }

        // By default an attachment is loaded and stored.
        let attach =
            |image: &DeviceImage| vk::RenderingAttachmentInfo::default().image_view(image.view).image_layout(LAYOUT);
        let colors: Vec<_> = draw.targets.iter().map(attach).collect();
        let depth = draw.depth.map(attach).unwrap_or_default();
        let rendering = vk::RenderingInfo::default().render_area(area).layer_count(first.layers);
        self.barrier(&[]);
        // SAFETY: the buffer is recording, and the pipeline was built for these attachments and the layout that is bound.
        unsafe {
            self.device
                .cmd_begin_rendering(self.commands, &rendering.color_attachments(&colors).depth_attachment(&depth));
            self.device.cmd_bind_pipeline(self.commands, Point::GRAPHICS, pipeline);
            self.device.cmd_draw(self.commands, draw.vertices, draw.instances, 0, 0);
            self.device.cmd_end_rendering(self.commands);
        }
        Ok(())
    }

    fn graphics_pipeline(
        &mut self,
        draw: &Draw<'_>,
        layout: vk::PipelineLayout,
        area: vk::Rect2D,
        samples: u32,
    ) -> Result<vk::Pipeline> {
        let vertex = self.stage(draw.vertex, ExecutionModel::Vertex, ShaderStageFlags::VERTEX)?;
        let pixel = self.stage(draw.pixel, ExecutionModel::Fragment, ShaderStageFlags::FRAGMENT)?;
        let stages = [vertex.description(), pixel.description()];

        // Each attribute has a buffer of its own.
        let (mut buffers, mut attributes) = (Vec::new(), Vec::new());
        for (binding, &Attribute { location, format, .. }) in (0..).zip(draw.attributes) {
            buffers.push(vk::VertexInputBindingDescription::default().binding(binding).stride(format.bytes as u32));
            attributes.push(vk::VertexInputAttributeDescription { location, binding, format: format.raw, offset: 0 });
        }
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&buffers)
            .vertex_attribute_descriptions(&attributes);
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);

        let viewport = vk::Viewport::default().width(area.extent.width as f32).height(area.extent.height as f32);
        let (viewports, scissors) = ([viewport.max_depth(1.0)], [area]);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
        let rasterization = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples = vk::SampleCountFlags::from_raw(samples);
        let multisample = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(samples);

        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(draw.depth.is_some())
            .depth_write_enable(draw.depth.is_some())
            .depth_compare_op(Compare::LESS);
        let replace = vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA);
        let blends = vec![replace; draw.targets.len()];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
        let formats: Vec<_> = draw.targets.iter().map(|target| target.shape.format.raw).collect();
        let mut rendering = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&formats)
            .depth_attachment_format(draw.depth.map(|depth| depth.shape.format.raw).unwrap_or_default());

        let description = vk::GraphicsPipelineCreateInfo::default()
            .push_next(&mut rendering)
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&rasterization)
            .multisample_state(&multisample)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .layout(layout);
        self.create(&description)
    }
}

//! A host for kernels that take buffers and values. It does what their reflection says.

use std::collections::BTreeMap;

use serde_json::Value as Json;
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{Buffer, BufferUsages};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Clone, Copy)]
pub enum Argument<'a> {
    Buffer(&'a Buffer),
    Value(&'a [u8]),
}

pub struct Program {
    pub adapter: String,
    device: wgpu::Device,
    queue: wgpu::Queue,
    module: wgpu::ShaderModule,
    reflection: Json,
}

fn number(json: &Json) -> usize {
    json.as_u64().unwrap_or(0) as usize
}

impl Program {
    pub fn new(wgsl: &str, reflection: &str) -> Result<Self> {
        let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
        let source = wgpu::ShaderSource::Wgsl(wgsl.into());
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        Ok(Self {
            adapter: adapter.get_info().name,
            device,
            queue,
            module,
            reflection: serde_json::from_str(reflection)?,
        })
    }

    pub fn buffer(&self, contents: &[u8]) -> Buffer {
        let usage = BufferUsages::STORAGE | BufferUsages::UNIFORM | BufferUsages::COPY_SRC;
        self.device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
    }

    pub fn read(&self, buffer: &Buffer) -> Result<Vec<u8>> {
        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let size = buffer.size();
        let staging =
            self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(buffer, 0, &staging, 0, size);
        self.queue.submit([encoder.finish()]);
        staging.map_async(wgpu::MapMode::Read, .., drop);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(staging.get_mapped_range(..)?.to_vec())
    }

    /// Needs: `size` is a multiple of `group`.
    pub fn run(&self, name: &str, size: [u32; 3], group: [u32; 3], arguments: &[Argument]) -> Result<()> {
        let mut kernels = self.reflection["kernels"].as_array().into_iter().flatten();
        let kernel = kernels.find(|kernel| kernel["name"] == name).ok_or("the module has no such kernel")?;
        let groups = [0, 1, 2].map(|axis| size[axis] / group[axis]);
        let mut constants = Vec::new();
        let mut values = Vec::new();
        let mut values_slot = None;
        let mut bound = BTreeMap::new();
        let mut printed = None;
        for input in kernel["inputs"].as_array().into_iter().flatten() {
            let slot = (number(&input["set"]) as u32, number(&input["binding"]) as u32);
            let bytes: &[u8] =
                match (input["what"].as_str().unwrap_or_default(), arguments.get(number(&input["argument"]))) {
                    ("local_size", _) => {
                        constants.push((input["id"].to_string(), f64::from(group[number(&input["axis"])])));
                        continue;
                    }
                    ("printf_buffer", _) => {
                        let buffer = self.buffer(&vec![0; number(&self.reflection["printf"]["buffer_size"])]);
                        bound.insert(slot, printed.insert(buffer).clone());
                        continue;
                    }
                    ("argument", Some(&Argument::Buffer(buffer))) => {
                        bound.insert(slot, buffer.clone());
                        continue;
                    }
                    ("argument", Some(Argument::Value(bytes))) => bytes,
                    ("region_offset" | "region_group_offset" | "global_offset", _) => &[0; 12],
                    ("global_size", _) => bytemuck::bytes_of(&size),
                    ("enqueued_local_size", _) => bytemuck::bytes_of(&group),
                    ("group_count", _) => bytemuck::bytes_of(&groups),
                    (other, _) => return Err(format!("this host has no `{other}`").into()),
                };
            let offset = number(&input["offset"]);
            values.resize(values.len().max(offset + bytes.len()).next_multiple_of(16), 0);
            values[offset..][..bytes.len()].copy_from_slice(bytes);
            values_slot = Some(slot);
        }
        bound.extend(values_slot.map(|slot| (slot, self.buffer(&values))));
        self.dispatch(kernel["entry_point"].as_str().unwrap_or(name), &constants, &bound, groups);

        // These kernels print nothing, so any record reports a panic.
        let Some(printed) = printed else { return Ok(()) };
        let words: Vec<u32> = bytemuck::pod_collect_to_vec(&self.read(&printed)?);
        let failure = &self.reflection["printf"]["formats"][words[1] as usize]["failure"];
        if words[0] == 0 { Ok(()) } else { Err(format!("{name} failed: {failure}").into()) }
    }

    fn dispatch(
        &self,
        entry_point: &str,
        constants: &[(String, f64)],
        bound: &BTreeMap<(u32, u32), Buffer>,
        groups: [u32; 3],
    ) {
        let constants: Vec<_> = constants.iter().map(|(id, value)| (id.as_str(), *value)).collect();
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &self.module,
            entry_point: Some(entry_point),
            compilation_options: wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() },
            cache: None,
        });
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        for set in 0..bound.keys().last().map_or(0, |slot| slot.0 + 1) {
            let buffers = bound.range((set, 0)..(set + 1, 0));
            let entries: Vec<_> = buffers
                .map(|(slot, it)| wgpu::BindGroupEntry { binding: slot.1, resource: it.as_entire_binding() })
                .collect();
            let layout = &pipeline.get_bind_group_layout(set);
            let group =
                self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });
            pass.set_bind_group(set, &group, &[]);
        }
        pass.dispatch_workgroups(groups[0], groups[1], groups[2]);
        drop(pass);
        self.queue.submit([encoder.finish()]);
    }
}

//! A host that knows only the WGSL and its reflection.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::path::Path;

use bytemuck::Pod;
use llspv::{Input, Options, Wgsl};
use llspv_spirv::{Decoration, Op, StorageClass};
use llspv_testkit::render::{Done, Image, Slot};
use naga::back::{PipelineConstants, pipeline_constants, spv};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use serde_json::Value as Json;

pub enum Argument {
    Buffer(Vec<u8>),
    Value(Vec<u8>),
    Local(usize),
    /// With OpenCL's number for the order of its channels.
    Image(Image, u32),
}

pub fn buffer<T: Pod>(data: &[T]) -> Argument {
    Argument::Buffer(bytemuck::cast_slice(data).into())
}

pub fn value<T: Pod>(value: T) -> Argument {
    Argument::Value(bytemuck::bytes_of(&value).into())
}

/// OpenCL C 2.0 as optimized IR.
#[track_caller]
pub fn opencl(source: &str) -> Vec<u8> {
    llspv_testkit::clang(source, &["-cl-std=CL2.0", "-cl-kernel-arg-info", "-O2"])
}

#[track_caller]
pub fn refusal(input: &[u8], options: &Options) -> String {
    llspv::wgsl(&[Input::new("", input)], options).unwrap_err().message().into()
}

pub struct Program {
    pub source: String,
    pub reflection: Json,
    module: naga::Module,
    info: ModuleInfo,
}

/// What a launch has left.
pub struct Outcome {
    done: Done,
    /// By what the reflection calls each.
    slots: BTreeMap<String, (u32, u32)>,
}

impl Outcome {
    #[track_caller]
    pub fn read<T: Pod>(&self, argument: usize) -> Vec<T> {
        self.done.read(self.slots[&format!("argument {argument}")])
    }

    #[track_caller]
    pub fn printed(&self) -> Vec<u32> {
        self.done.read(self.slots["printf_buffer null"])
    }
}

fn number(json: &Json) -> u32 {
    json.as_u64().unwrap() as u32
}

impl Program {
    #[track_caller]
    pub fn new(input: &[u8]) -> Self {
        Self::with(input, &Options::default())
    }

    #[track_caller]
    pub fn with(input: &[u8], options: &Options) -> Self {
        let Wgsl { source, reflection, .. } = llspv::wgsl(&[Input::new("", input)], options).unwrap();
        leave_for_tint(&source);
        // naga has sub-groups, but knows neither line that asks for them.
        let text = source.replace("enable subgroups;\ndiagnostic(off, subgroup_uniformity);\n", "");
        let module = naga::front::wgsl::parse_str(&text);
        let module = module.unwrap_or_else(|error| panic!("{}", error.emit_to_string(&text)));
        let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module);
        let info = info.unwrap_or_else(|error| panic!("{}", error.emit_to_string(&text)));
        let program = Self { source, reflection: serde_json::from_str(&reflection).unwrap(), module, info };
        program.reflection["kernels"].as_array().unwrap().iter().for_each(|kernel| program.check_bindings(kernel));
        program
    }

    pub fn kernel(&self, name: &str) -> &Json {
        self.reflection["kernels"].as_array().unwrap().iter().find(|kernel| kernel["name"] == name).unwrap()
    }

    /// An automatic layout has just the bindings that the entry point uses.
    fn check_bindings(&self, kernel: &Json) {
        let number_of_entry = self.module.entry_points.iter().position(|it| it.name == entry_point(kernel)).unwrap();
        let uses = self.info.get_entry_point(number_of_entry);
        let variables = self.module.global_variables.iter().filter(|(handle, _)| !uses[*handle].is_empty());
        let mut used: Vec<_> = variables.filter_map(|(_, it)| it.binding).map(|it| (it.group, it.binding)).collect();
        let inputs = kernel["inputs"].as_array().unwrap().iter().filter(|input| input["set"].is_number());
        let mut listed: Vec<_> = inputs.map(slot_of).collect();
        used.sort();
        listed.sort();
        listed.dedup();
        assert_eq!(listed, used, "{}", self.source);
    }

    /// Launches along one axis.
    #[track_caller]
    pub fn run(&self, name: &str, size: u32, group: u32, arguments: &[Argument]) -> Outcome {
        let kernel = self.kernel(name);
        let mut job = llspv_testkit::job();
        let mut constants = PipelineConstants::default();
        let mut blocks = BTreeMap::<_, (bool, Vec<u8>)>::new();
        let mut slots = BTreeMap::new();
        for input in kernel["inputs"].as_array().unwrap() {
            let what = input["what"].as_str().unwrap();
            let argument = input["argument"].as_u64().map(|position| &arguments[position as usize]);
            let words = |words: &[u32]| bytemuck::cast_slice(words).to_vec();
            let bytes = match (what, argument) {
                ("local_size" | "enqueued_local_size", _) => words(&[group, 1, 1]),
                ("global_size", _) => words(&[size, 1, 1]),
                ("group_count", _) => words(&[size / group, 1, 1]),
                ("region_offset" | "region_group_offset" | "global_offset", _) => words(&[0; 3]),
                ("work_dim", _) => words(&[1]),
                ("printf_buffer", _) => vec![0; number(&self.reflection["printf"]["buffer_size"]) as usize],
                ("buffer", _) => unhex(&self.reflection["buffers"][number(&input["buffer"]) as usize]["data"]),
                (_, Some(Argument::Local(bytes))) => words(&[(*bytes as u32).div_ceil(number(&input["element_size"]))]),
                (_, Some(Argument::Buffer(bytes) | Argument::Value(bytes))) => bytes.clone(),
                (_, Some(Argument::Image(_, order))) => words(&[*order]),
                _ => panic!("the host has no `{what}`"),
            };
            if input["to"] == "specialization_constant" {
                let axis = input["axis"].as_u64().unwrap_or(0) as usize;
                constants.insert(input["id"].to_string(), bytemuck::pod_collect_to_vec::<_, u32>(&bytes)[axis].into());
            } else if let Some(offset) = input["offset"].as_u64().map(|offset| offset as usize) {
                let (is_uniform, block) = blocks.entry(slot_of(input)).or_default();
                *is_uniform = input["to"] == "uniform_buffer";
                block.resize(block.len().max(offset + bytes.len()).next_multiple_of(16), 0);
                block[offset..][..bytes.len()].copy_from_slice(&bytes);
            } else {
                let slot = Slot::from(slot_of(input));
                slots.insert(format!("{what} {}", input["argument"]), slot_of(input));
                job = match argument {
                    Some(Argument::Image(image, _)) if input["to"] == "sampled_image" => {
                        job.texture(slot, image.clone())
                    }
                    Some(Argument::Image(image, _)) => job.storage_image(slot, image.clone()),
                    _ => job.storage(slot, &bytes),
                };
            }
        }
        for (slot, (is_uniform, block)) in blocks {
            job = if is_uniform { job.uniform(slot, &block) } else { job.storage(slot, &block) };
        }
        let words = self.spirv(entry_point(kernel), &constants);
        Outcome { done: job.dispatch(&words, [size / group, 1, 1]).unwrap(), slots }
    }

    fn spirv(&self, entry_point: &str, constants: &PipelineConstants) -> Vec<u32> {
        let shader_stage = naga::ShaderStage::Compute;
        let chosen = Some((shader_stage, entry_point));
        let (module, info) =
            pipeline_constants::process_overrides(&self.module, &self.info, chosen, constants).unwrap();
        let options =
            spv::Options { lang_version: (1, 3), use_storage_input_output_16: false, ..spv::Options::default() };
        let pipeline = spv::PipelineOptions { shader_stage, entry_point: entry_point.into() };
        without_stray_strides(&spv::write_vec(&module, &info, &options, Some(&pipeline)).unwrap())
    }
}

/// naga gives every array a stride, and the validation layer refuses one in local and private memory.
fn without_stray_strides(words: &[u32]) -> Vec<u32> {
    let module = llspv_spirv::Module::from_words(words.to_vec()).unwrap();
    let classes = [StorageClass::Workgroup, StorageClass::Private, StorageClass::Function].map(|class| class.0);
    let pointers = module.instructions().filter(|it| it.op() == Op::TypePointer).map(|it| it.words());
    let pointees: Vec<u32> = pointers.filter(|words| classes.contains(&words[2])).map(|words| words[3]).collect();
    let is_stray = |words: &[u32]| words[2] == Decoration::ArrayStride.0 && pointees.contains(&words[1]);
    let kept = module.instructions().filter(|it| it.op() != Op::Decorate || !is_stray(it.words()));
    words[..5].iter().chain(kept.flat_map(|it| it.words())).copied().collect()
}

/// `scripts/test-web` has Chrome's compiler read each module too.
fn leave_for_tint(source: &str) {
    thread_local!(static COUNT: Cell<u32> = const { Cell::new(0) });
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("wgsl");
    let test = std::thread::current().name().unwrap().replace("::", "-");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join(format!("{test}-{}.wgsl", COUNT.replace(COUNT.get() + 1))), source).unwrap();
}

fn entry_point(kernel: &Json) -> &str {
    kernel.get("entry_point").unwrap_or(&kernel["name"]).as_str().unwrap()
}

fn slot_of(input: &Json) -> (u32, u32) {
    (number(&input["set"]), number(&input["binding"]))
}

fn unhex(digits: &Json) -> Vec<u8> {
    let digits = digits.as_str().unwrap();
    (0..digits.len()).step_by(2).map(|at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap()).collect()
}

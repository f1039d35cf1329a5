//! Shaders from HLSL, and from IR for what the tests' clang cannot say.

use llspv::{Options, Target};
use llspv_testkit::{hlsl, spirv_dis, spirv_val};

/// Where [`Shader::output`] writes.
pub const OUT: u32 = 9;
pub const SAMPLER: &str = r#"target("spirv.Sampler")"#;

#[track_caller]
pub fn compile_with(ir: &[u8], options: &Options) -> Vec<u32> {
    let words = llspv::compile(ir, options).unwrap_or_else(|error| panic!("{}", error.report("the test's input")));
    spirv_val(&words, if options.target == Target::Vulkan1_1 { "vulkan1.1" } else { "vulkan1.3" });
    words
}

#[track_caller]
pub fn compile(ir: &[u8]) -> Vec<u32> {
    compile_with(ir, &Options::default())
}

/// A compute shader, unoptimized and optimized.
#[track_caller]
pub fn at_each_level(source: &str) -> [Vec<u32>; 2] {
    ["-O0", "-O3"].map(|level| compile(&hlsl(source, "cs", &[level, "-enable-16bit-types"])))
}

pub fn declares(module: &[u32], capability: &str) -> bool {
    spirv_dis(module).lines().any(|line| line.trim().strip_prefix("OpCapability ") == Some(capability))
}

/// The operands follow the texel: dimension, depth, arrayed, multisampled, sampled and format.
pub fn image(operands: &str) -> String {
    format!(r#"target("spirv.Image", {operands})"#)
}

pub fn signed_image(operands: &str) -> String {
    format!(r#"target("spirv.SignedImage", {operands})"#)
}

pub fn buffer(element: &str) -> String {
    format!(r#"target("spirv.VulkanBuffer", [0 x {element}], 12, 1)"#)
}

pub fn floats(lanes: &[f32]) -> String {
    vector("float", lanes.iter().map(|&lane| format!("{:#018x}", f64::from(lane).to_bits())))
}

pub fn ints(lanes: &[i32]) -> String {
    vector("i32", lanes.iter().map(i32::to_string))
}

/// One lane is a scalar.
fn vector(scalar: &str, lanes: impl Iterator<Item = String>) -> String {
    let lanes: Vec<String> = lanes.map(|lane| format!("{scalar} {lane}")).collect();
    match &lanes[..] {
        [only] => only.clone(),
        _ => format!("<{} x {scalar}> <{}>", lanes.len(), lanes.join(", ")),
    }
}

/// The IR of one entry point, with clang 23's data layout. Values go in and out with their types, as operands do.
#[derive(Default)]
pub struct Shader {
    pub globals: String,
    body: String,
    values: usize,
    outputs: usize,
}

impl Shader {
    pub fn line(&mut self, line: &str) {
        self.body += &format!("  {line}\n");
    }

    pub fn value(&mut self, ty: &str, instruction: &str) -> String {
        self.values += 1;
        self.line(&format!("%v{} = {instruction}", self.values));
        format!("{ty} %v{}", self.values)
    }

    /// Calls `llvm.spv.resource.NAME`.
    pub fn call(&mut self, ty: &str, name: &str, args: &[&str]) -> String {
        let call = format!("call {ty} @llvm.spv.resource.{name}.tspirv{}({})", self.body.len(), args.join(", "));
        if ty == "void" {
            self.line(&call);
            return String::new();
        }
        self.value(ty, &call)
    }

    pub fn bind(&mut self, ty: &str, binding: u32) -> String {
        self.bind_element(ty, binding, 1, "i32 0")
    }

    pub fn bind_element(&mut self, ty: &str, binding: u32, count: u32, index: &str) -> String {
        self.call(ty, "handlefrombinding", &[&format!("i32 0, i32 {binding}, i32 {count}"), index, "ptr null"])
    }

    pub fn address(&mut self, resource: &str, index: &str) -> String {
        self.call("ptr addrspace(11)", "getpointer", &[resource, index])
    }

    pub fn thread(&mut self) -> String {
        self.value("i32", "call i32 @llvm.spv.thread.id.i32(i32 0)")
    }

    /// Stores a value in the next 16 bytes of the buffer at [`OUT`].
    pub fn output(&mut self, value: &str) {
        self.output_at(value, &format!("i32 {}", self.outputs));
        self.outputs += 1;
    }

    pub fn output_at(&mut self, value: &str, index: &str) {
        let out = self.bind(&buffer("<4 x i32>"), OUT);
        let address = self.address(&out, index);
        self.line(&format!("store {value}, {address}"));
    }

    pub fn output_call(&mut self, ty: &str, name: &str, args: &[&str]) {
        let value = self.call(ty, name, args);
        self.output(&value);
    }

    pub fn text(&self, stage: &str, threads: u32) -> Vec<u8> {
        let Self { globals, body, .. } = self;
        let size = if stage == "compute" { format!(r#""hlsl.numthreads"="{threads},1,1""#) } else { String::new() };
        let text = format!(
            r#"target datalayout = "e-ve-i64:64-n8:16:32:64-G10"
            target triple = "spirv1.6-unknown-vulkan1.3-{stage}"
            {globals}
            define void @main() "hlsl.shader"="{stage}" {size} {{
            entry:
            {body}
              ret void
            }}"#
        );
        text.into_bytes()
    }

    #[track_caller]
    pub fn compute(&self, threads: u32) -> Vec<u32> {
        compile(&self.text("compute", threads))
    }
}

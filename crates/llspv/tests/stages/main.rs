//! Shaders, apart from their resources: stages, inputs and outputs, variables, intrinsics and waves.

mod graphics;
mod interface;
mod intrinsics;
mod refusals;
mod variables;
mod waves;

use llspv::Options;
use llspv_testkit::{hlsl, job, llvm_as, spirv_val_scalar_layout};

const LEVELS: [&str; 2] = ["-O0", "-O3"];

/// A valid module, for the Vulkan 1.3 of the triple.
#[track_caller]
fn compile(ir: impl AsRef<[u8]>) -> Vec<u32> {
    compile_with(ir, &[], "vulkan1.3")
}

#[track_caller]
fn compile_with(ir: impl AsRef<[u8]>, arguments: &[&str], environment: &str) -> Vec<u32> {
    let options: Options = llspv::cli::options(arguments).unwrap();
    let words = llspv::compile(ir.as_ref(), &options).unwrap_or_else(|error| panic!("{error}"));
    spirv_val_scalar_layout(&words, environment);
    words
}

fn assembly(words: &[u32]) -> String {
    llspv_spirv::disassemble(words).unwrap()
}

/// Runs a compute shader at each level, from text and from bitcode. It reads `In` and writes `Out`.
#[track_caller]
fn check_compute(source: &str, input: &[u32], expected: &[u32]) {
    let buffers = "[[vk::binding(0)]] StructuredBuffer<uint> In; [[vk::binding(1)]] RWStructuredBuffer<uint> Out;";
    for level in LEVELS {
        let ir = hlsl(&format!("{buffers}\n{source}"), "cs", &[level]);
        let words = compile(&ir);
        let bitcode = llvm_as(str::from_utf8(&ir).unwrap());
        assert_eq!(llspv::compile(&bitcode, &Options::default()).unwrap(), words, "bitcode at {level}");
        let done = job().storage(0, input).storage(1, &vec![0u32; expected.len()]).dispatch(&words, [1; 3]).unwrap();
        assert_eq!(done.read::<u32>(1), expected, "{level}");
    }
}

/// A module of IR with one entry point, `main`, which runs `code`.
fn shader(stage: &str, globals: &str, code: &str) -> String {
    format!(
        "target datalayout = \"e-ve-i64:64-n8:16:32:64-G10\"
        target triple = \"spirv1.6-unknown-vulkan1.3-{stage}\"
        {globals}
        define void @main() \"hlsl.shader\"=\"{stage}\" \"hlsl.numthreads\"=\"4,1,1\" {{
          {code}
          ret void
        }}"
    )
}

/// The global of an input, with decorations such as `[30, 0]` for location 0.
fn input(name: &str, ty: &str, decorations: &[&[u32]]) -> String {
    format!("@{name} = external addrspace(7) constant {ty}, {}\n", decorated(decorations))
}

fn output(name: &str, ty: &str, decorations: &[&[u32]]) -> String {
    format!("@{name} = external addrspace(8) global {ty}, {}\n", decorated(decorations))
}

fn decorated(decorations: &[&[u32]]) -> String {
    let node = |words: &&[u32]| {
        let words: Vec<String> = words.iter().map(|word| format!("i32 {word}")).collect();
        format!("!{{{}}}", words.join(", "))
    };
    format!("!spirv.Decorations !{{{}}}", decorations.iter().map(node).collect::<Vec<_>>().join(", "))
}

const BUILT_IN: u32 = llspv_spirv::Decoration::BuiltIn.0;
const LOCATION: u32 = llspv_spirv::Decoration::Location.0;

/// Defines `@put(index, word)`, which writes to the storage buffer at binding 0.
const PUT: &str = r#"
@name = private constant [4 x i8] c"Out\00"
define void @put(i32 %index, i32 %word) {
  %buffer = call target("spirv.VulkanBuffer", [0 x i32], 12, 1)
    @llvm.spv.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr @name)
  %at = call ptr addrspace(11)
    @llvm.spv.resource.getpointer(target("spirv.VulkanBuffer", [0 x i32], 12, 1) %buffer, i32 %index)
  store i32 %word, ptr addrspace(11) %at
  ret void
}
"#;

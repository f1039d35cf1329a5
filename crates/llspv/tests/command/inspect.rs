//! `llspv inspect`, on each kind of module.

use std::fs;
use std::path::Path;

use llspv_testkit::spirv_as;
use serde_json::{Value, json};

use crate::{expect, folder, llspv};

/// A shader as a GLSL compiler writes it, with no reflection.
const SHADER: &str = r#"
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 8 4 1
OpName %picture "picture" OpName %Data "Data" OpMemberName %Data 0 "values" OpMemberName %Push 0 "tint"
OpName %steps "steps"
OpDecorate %picture DescriptorSet 1 OpDecorate %picture Binding 0
OpDecorate %texture DescriptorSet 1 OpDecorate %texture Binding 2
OpDecorate %data DescriptorSet 0 OpDecorate %data Binding 3
OpDecorate %Data Block OpMemberDecorate %Data 0 Offset 0 OpDecorate %ints ArrayStride 4
OpDecorate %Push Block OpMemberDecorate %Push 0 Offset 16
OpDecorate %steps SpecId 7
%void = OpTypeVoid  %signature = OpTypeFunction %void
%int = OpTypeInt 32 1  %float = OpTypeFloat 32  %float3 = OpTypeVector %float 3
%steps = OpSpecConstant %int 2
%ints = OpTypeRuntimeArray %int  %Data = OpTypeStruct %ints  %Push = OpTypeStruct %float3
%storage = OpTypeImage %float 2D 0 1 0 2 Rgba8
%sampled = OpTypeImage %float 2D 0 0 0 1 Unknown  %combined = OpTypeSampledImage %sampled
%p1 = OpTypePointer StorageBuffer %Data  %data = OpVariable %p1 StorageBuffer
%p2 = OpTypePointer PushConstant %Push  %push = OpVariable %p2 PushConstant
%p3 = OpTypePointer UniformConstant %storage  %picture = OpVariable %p3 UniformConstant
%p4 = OpTypePointer UniformConstant %combined  %texture = OpVariable %p4 UniformConstant
%main = OpFunction %void None %signature  %start = OpLabel  OpReturn  OpFunctionEnd
"#;

const REFLECTED: &str = r#"
OpCapability Shader
OpExtension "SPV_KHR_non_semantic_info"
%set = OpExtInstImport "NonSemantic.ClspvReflection.5"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "fill"
%fill = OpString "fill"  %out = OpString "out"  %type = OpString "uint*"
%void = OpTypeVoid  %signature = OpTypeFunction %void  %uint = OpTypeInt 32 0
%n0 = OpConstant %uint 0  %n1 = OpConstant %uint 1  %n2 = OpConstant %uint 2  %n3 = OpConstant %uint 3
%n4 = OpConstant %uint 4  %n12 = OpConstant %uint 12
%main = OpFunction %void None %signature  %start = OpLabel  OpReturn  OpFunctionEnd
%kernel = OpExtInst %void %set Kernel %main %fill %n4
%info = OpExtInst %void %set ArgumentInfo %out %type
%a = OpExtInst %void %set ArgumentStorageBuffer %kernel %n0 %n0 %n1 %info
%b = OpExtInst %void %set ArgumentPodPushConstant %kernel %n1 %n12 %n4
%c = OpExtInst %void %set ArgumentWorkgroup %kernel %n2 %n3 %n4
%d = OpExtInst %void %set PushConstantGlobalOffset %n0 %n12
"#;

fn inspect(folder: &Path) -> (String, Value) {
    let print = |arguments: &[&str]| expect(&mut llspv(folder, arguments), 0, "").stdout;
    let json = serde_json::from_slice(&print(&["inspect", "--json", "k.spv"])).unwrap();
    (String::from_utf8(print(&["inspect", "k.spv"])).unwrap(), json)
}

fn inspect_assembly(test: &str, assembly: &str) -> (String, Value) {
    let folder = folder(test);
    let bytes: Vec<u8> = spirv_as(assembly, "vulkan1.1").into_iter().flat_map(u32::to_le_bytes).collect();
    fs::write(folder.join("k.spv"), bytes).unwrap();
    inspect(&folder)
}

#[test]
fn an_opencl_module() {
    let folder = folder("inspect-opencl");
    let source = "uint elsewhere(double);
        __attribute__((reqd_work_group_size(16, 2, 1)))
        kernel void k(global uint *out, local float4 *tile, double x, read_only image3d_t in) { *out = elsewhere(x); }";
    fs::write(folder.join("k.cl"), source).unwrap();
    expect(&mut llspv(&folder, &["k.cl"]), 0, "");
    let (text, json) = inspect(&folder);
    let kernel = "kernel k, work-group size 16x2x1
  0  out: buffer of uint
  1  tile: local memory of float4
  2  x: double
  3  in: image3d_t\n";
    assert!(text.starts_with("SPIR-V 1.0, Physical64 addressing, OpenCL memory model\n"), "{text}");
    assert!(text.contains("imports: elsewhere\n") && text.ends_with(kernel), "{text}");
    assert!(json["capabilities"].as_array().unwrap().contains(&json!("Float64")));
    assert_eq!(json["kernels"][0]["work_group_size"], json!([16, 2, 1]));
    let expected = json!({"name": "x", "kind": "value", "type": "double", "size": 8, "bindings": []});
    assert_eq!(json["kernels"][0]["arguments"][2], expected);
}

#[test]
fn a_shader_with_no_reflection() {
    let (text, json) = inspect_assembly("inspect-shader", SHADER);
    let expected = "SPIR-V 1.3, Logical addressing, GLSL450 memory model
capabilities: Shader

kernel main, work-group size 8x4x1
  0  values: buffer of int     storage buffer at set 0, binding 3
  1  picture: image2d_array_t  storage image at set 1, binding 0
  2  resource                  combined image sampler at set 1, binding 2
  3  tint: float3              push constants, offset 16

specialization constants
  7  steps: int\n";
    assert_eq!(text, expected);
    assert_eq!(json["specialization_constants"], json!([{"id": 7, "name": "steps", "type": "int"}]));
    assert_eq!(json["kernels"][0]["arguments"][3]["size"], 12);
}

#[test]
fn a_module_with_reflection() {
    let (text, json) = inspect_assembly("inspect-reflected", REFLECTED);
    let expected = "kernel fill, any work-group size
  0  out: buffer of uint  storage buffer at set 0, binding 1
  1  4-byte value         push constants, offset 12, size 4
  2  local memory         local length in specialization constant 3, element size 4
  3  unused

every kernel needs
  global offset  push constants, offset 0, size 12\n";
    assert!(text.ends_with(expected), "{text}");
    assert_eq!(json["extensions"], json!(["SPV_KHR_non_semantic_info"]));
    let binding = json!([{"what": "argument", "in": "storage buffer", "set": 0, "binding": 1}]);
    assert_eq!(json["kernels"][0]["arguments"][0]["bindings"], binding);
    assert_eq!(json["bindings"], json!([{"what": "global offset", "in": "push constants", "offset": 0, "size": 12}]));
}

#[test]
fn odd_names_are_escaped() {
    let (text, json) = inspect_assembly("inspect-names", &SHADER.replace("\"main\"", "\"a\\\"\\\\\u{1b}\""));
    assert_eq!(json["kernels"][0]["name"], "a\"\\\u{1b}");
    assert!(text.contains("kernel a\"\\\u{fffd},"), "{text}");
}

#[test]
fn what_is_no_module_is_refused() {
    let folder = folder("inspect-refusal");
    expect(&mut llspv(&folder, &["inspect", "k.ll"]), 1, "error: k.ll: ");
    expect(&mut llspv(&folder, &["inspect"]), 2, "no module is given");
}

#[test]
fn damage_is_never_a_panic() {
    use llspv_spirv::interface::{Constants, Interface};
    let mut read = 0;
    for words in [SHADER, REFLECTED].map(|assembly| spirv_as(assembly, "vulkan1.1")) {
        for (position, word) in (5..words.len()).flat_map(|at| (0..30).chain([u32::MAX]).map(move |word| (at, word))) {
            let mut damaged = words.clone();
            damaged[position] = word;
            let module = llspv_spirv::Module::from_words(damaged);
            read += usize::from(module.is_ok_and(|module| Interface::read(&module, &Constants::new()).is_ok()));
        }
    }
    assert!(read > 1000, "only {read} modules reached the reader");
}

#[test]
fn a_required_sub_group_size_and_failures_are_shown_for_both_targets() {
    let folder = folder("inspect-requirements");
    let source =
        "__attribute__((intel_reqd_sub_group_size(16))) kernel void k(global int *p) { if (*p) __builtin_trap(); }";
    fs::write(folder.join("k.cl"), source).unwrap();
    for options in [&["--target=opencl"][..], &["--target=vulkan1.1", "--reflect=k.json"]] {
        expect(llspv(&folder, &["k.cl"]).args(options), 0, "");
        let (text, json) = inspect(&folder);
        assert!(text.contains("kernel k, any work-group size, sub-group size 16, reports failures\n"), "{text}");
        let [kernel] = &json["kernels"].as_array().unwrap()[..] else { panic!("{text}") };
        assert!(kernel["sub_group_size"] == 16 && kernel["reports_failures"] == true);
    }
    let reflection: Value = serde_json::from_slice(&fs::read(folder.join("k.json")).unwrap()).unwrap();
    assert_eq!(reflection["kernels"][0]["required_sub_group_size"], 16);
    assert!(reflection["printf"]["formats"][0]["failure"].as_str().unwrap().contains("trap"));
    assert_eq!(inspect(&folder).1["failures"][0]["message"], reflection["printf"]["formats"][0]["failure"]);
}

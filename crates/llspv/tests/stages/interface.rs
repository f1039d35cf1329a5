//! What the command says of a module of shaders, and which Vulkan it writes that for.

use std::fs;
use std::path::Path;
use std::process::Command;

use llspv_testkit::hlsl;
use serde_json::{Value, json};

use crate::{assembly, compile_with, shader};

const SOURCE: &str = r#"
    RWStructuredBuffer<uint> Counts[3] : register(u2, space1);
    [[vk::binding(0)]] Buffer<float4> Colours;
    [[vk::constant_id(5)]] const float gain = 1;
    struct Pushed { uint skipped; uint index; };
    [[vk::push_constant]] Pushed pushed;
    [shader("pixel")] float4 paint(float4 p : SV_Position, uint2 tag : TAG) : SV_Target {
      return Colours[tag.x + pushed.index] * gain * p;
    }
    [shader("compute")] [numthreads(8, 2, 1)] void count() { Counts[1][0] = 1; }"#;

const SUMMARY: &str = "
pixel shader paint, OriginUpperLeft
  input     TAG0: uint2          location 0, Flat
  input     SV_Position: float4  FragCoord
  output    SV_Target0: float4   location 0
  resource  Colours              uniform texel buffer at set 0, binding 0
  pushed                         offset 4, size 4

compute shader count, work-group size 8x2x1
  resource  Counts[3]  storage buffer at set 1, binding 2, writable

specialization constants
  5  float
";

#[test]
fn reflect_and_inspect_describe_each_stage() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("stages");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("s.ll"), hlsl(SOURCE, "lib", &[])).unwrap();
    let llspv = |arguments: &[&str]| {
        let output = Command::new(env!("CARGO_BIN_EXE_llspv")).current_dir(&folder).args(arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    let reflection: Value = serde_json::from_str(&llspv(&["s.ll", "--reflect", "-"])).unwrap();
    let count = json!({
        "name": "count", "stage": "compute", "work_group_size": [8, 2, 1], "modes": [], "inputs": [], "outputs": [],
        "resources": [{ "name": "Counts", "kind": "storage_buffer", "set": 1, "binding": 2, "count": 3, "writable": true }],
        "push_constants": null,
    });
    let tag = json!({
        "name": "TAG0", "type": "uint2", "location": 0, "component": null, "index": null, "built_in": null,
        "interpolation": ["Flat"],
    });
    assert_eq!(reflection["shaders"][1], count);
    assert_eq!(reflection["shaders"][0]["inputs"][0], tag);
    assert_eq!(reflection["specialization_constants"], json!([{ "id": 5, "name": null, "type": "float" }]));
    assert_eq!(reflection["kernels"], json!([]));

    let summary = llspv(&["inspect", "s.spv"]);
    assert!(summary.ends_with(SUMMARY), "{summary}");
    let inspected: Value = serde_json::from_str(&llspv(&["inspect", "--json", "s.spv"])).unwrap();
    assert_eq!(inspected["shaders"], reflection["shaders"]);
}

#[test]
fn the_triple_chooses_the_version_unless_the_caller_does() {
    // Only from Vulkan 1.3 on is this no extension.
    let code = "call void @llvm.spv.discard()\n%d = call float @llvm.spv.ddx.f32(float 1.0)";
    for (system, arguments, environment) in [
        ("vulkan1.1", &[][..], "vulkan1.1"),
        ("vulkan", &[], "vulkan1.2"),
        ("vulkan1.3", &[], "vulkan1.3"),
        ("vulkan1.3", &["--target=vulkan1.1"], "vulkan1.1"),
    ] {
        let text =
            assembly(&compile_with(shader("pixel", "", code).replace("vulkan1.3", system), arguments, environment));
        assert_eq!(text.contains("OpExtension"), environment != "vulkan1.3", "{text}");
        assert!(!text.contains("ClspvReflection") && !text.contains("PushConstant"), "{text}");
    }
}

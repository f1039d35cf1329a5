//! Names, bindings and limits.

use llspv::{Options, Target};
use serde_json::json;

use crate::host::{Program, buffer, opencl, refusal, value};

#[test]
fn a_kernel_keeps_its_name_where_wgsl_allows_that() {
    let names =
        ["scale", "loop", "min", "u32", "__hidden", "_", "9lives", "a.b */ }", "größe", "loop_k1", "local_size_x"];
    let kernel = |(number, name)| {
        format!(
            "define spir_kernel void @\"{name}\"(ptr addrspace(1) %\"out; */\", i32 %n) {{
               %least = call i32 @llvm.umin.i32(i32 %n, i32 {number})
               store i32 %least, ptr addrspace(1) %\"out; */\"
               ret void
             }}\n"
        )
    };
    let kernels: String = (1..).zip(names).map(kernel).collect();
    let program = Program::new((kernels + "declare i32 @llvm.umin.i32(i32, i32)").as_bytes());
    for (number, name) in (1..).zip(names) {
        assert_eq!(program.kernel(name).get("entry_point").is_none(), ["scale", "loop_k1"].contains(&name), "{name}");
        assert_eq!(program.run(name, 1, 1, &[buffer(&[0]), value(99)]).read::<u32>(0), [number]);
    }
}

#[test]
fn the_reflection_lists_only_what_is_used() {
    let program = Program::new(&opencl(
        "constant int table[] = {3, 1, 4};
         __attribute__((reqd_work_group_size(2, 1, 1)))
         kernel void one(global int *unused, global int *out, int idle, local int *spare) { *out = 1; }
         __attribute__((reqd_work_group_size(1, 1, 1)))
         kernel void two(global int *out, int at) { *out = table[at]; }",
    ));
    let one = json!([{"what": "argument", "argument": 1, "to": "storage_buffer", "set": 0, "binding": 1}]);
    let two = json!([
        {"what": "buffer", "buffer": 0, "to": "storage_buffer", "set": 1, "binding": 0},
        {"what": "argument", "argument": 0, "to": "storage_buffer", "set": 0, "binding": 0},
        {"what": "argument", "argument": 1, "to": "uniform_buffer", "set": 0, "binding": 1, "offset": 0, "size": 4},
    ]);
    assert_eq!([&program.kernel("one")["inputs"], &program.kernel("two")["inputs"]], [&one, &two]);
    assert_eq!(program.kernel("one")["arguments"][0], json!({"name": "unused", "kind": "buffer", "type": "int*"}));
    assert!(program.reflection.get("features").or(program.reflection.get("limits")).is_none());
}

#[test]
fn a_limit_is_kept_unless_the_caller_raises_it() {
    let buffers: String = (0..9).map(|number| format!(", global int *b{number}")).collect();
    let stores: String = (0..9).map(|number| format!("*b{number} = n;")).collect();
    let sources = [
        (format!("kernel void k(int n{buffers}) {{ {stores} }}"), "maxStorageBuffersPerShaderStage", 9),
        (
            "kernel void k(global int *x) { local int tile[5000]; tile[*x] = 1; barrier(1); *x = tile[0]; }".into(),
            "maxComputeWorkgroupStorageSize",
            20_000,
        ),
        (
            "__attribute__((reqd_work_group_size(32, 16, 1))) kernel void k() {}".into(),
            "maxComputeInvocationsPerWorkgroup",
            512,
        ),
    ];
    for (source, name, needed) in sources {
        let input = opencl(&source);
        let mut options = Options::default();
        assert!(refusal(&input, &options).contains(&format!("`--limit {name}={needed}`")));
        options.webgpu.limits.push((name.into(), 1 << 15));
        assert_eq!(Program::with(&input, &options).reflection["limits"], json!({name: needed}));
    }
}

#[test]
fn words_are_not_to_be_had() {
    let mut options = Options::default();
    options.target = Target::WebGpu;
    let error = llspv::compile(b"define spir_kernel void @k() { ret void }", &options).unwrap_err();
    assert!(error.message().contains("`wgsl`"));
}

#[test]
fn the_command_writes_both_files() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("webgpu");
    std::fs::create_dir_all(&folder).unwrap();
    let source = "kernel void k(write_only image2d_t out, float x) { write_imagef(out, 0, x * 0.1); }";
    std::fs::write(folder.join("k.cl"), source).unwrap();
    let arguments = ["--target=webgpu", "k.cl", "--reflect=k.json", "--image-format", "k.out=rgba8unorm"];
    let output =
        std::process::Command::new(env!("CARGO_BIN_EXE_llspv")).args(arguments).current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert!(std::fs::read_to_string(folder.join("k.wgsl")).unwrap().contains("texture_storage_2d<rgba8unorm, write>"));
    assert!(std::fs::read_to_string(folder.join("k.json")).unwrap().contains(r#""format": "rgba8unorm""#));
}

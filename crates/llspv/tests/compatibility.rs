//! llspv in the place of llvm-spirv: its clients' command lines, linking, and the drafts that `spirv-val` cannot check.

use std::fs;
use std::path::Path;
use std::process::Command;

use llspv::cli;
use llspv_testkit::{clang, spirv_as, spirv_val};

const KERNEL: &str = "define spir_kernel void @k(ptr addrspace(1) %p, float %x) {
  %y = call float @llvm.fmuladd.f32(float %x, float %x, float %x)
  store float %y, ptr addrspace(1) %p
  ret void
}
declare float @llvm.fmuladd.f32(float, float, float)";

fn words(input: &str, arguments: &str) -> Vec<u32> {
    llspv::compile(input.as_bytes(), &cli::options(arguments.split_whitespace()).unwrap()).unwrap()
}

fn assembly(input: &str, arguments: &str) -> String {
    llspv_spirv::disassemble(&words(input, arguments)).unwrap()
}

#[track_caller]
fn assert_has(assembly: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(assembly.contains(part), "no `{part}` in\n{assembly}"));
}

fn page(name: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs").join(name)).unwrap()
}

#[test]
fn the_command_lines_of_clients_give_valid_modules() {
    let clients = [
        "-spirv-max-version=1.3 -spirv-ext=+SPV_EXT_relaxed_printf_string_address_space",
        "--spirv-max-version=1.6 --spirv-ext=+all --spirv-allow-extra-diexpressions --spirv-allow-unknown-intrinsics
         --spirv-lower-const-expr --spirv-preserve-auxdata --spirv-debug-info-version=nonsemantic-shader-200",
        "--spirv-max-version 1.2 --spirv-ext=-all,+SPV_INTEL_function_pointers --spirv-ext +SPV_NOT_known_yet",
    ];
    clients.iter().for_each(|arguments| spirv_val(&words(KERNEL, arguments), "spv1.6"));
}

#[test]
fn the_options_that_have_nothing_to_do_change_nothing() {
    let page = page("guide/migrating.md");
    let section = page.split("\n### ").find(|section| section.starts_with("Options that have nothing to do")).unwrap();
    let options: Vec<&str> = section.split('`').filter(|quoted| quoted.starts_with("--")).collect();
    assert!(options.contains(&"--spirv-mem2reg"));
    options.iter().for_each(|option| assert_eq!(words(KERNEL, option), words(KERNEL, ""), "{option}"));
}

#[test]
fn other_jobs_than_compiling_are_refused_with_the_reason() {
    let refusals =
        [("-r", "no compilation"), ("-s", "regularized"), ("-to-text", "spirv-dis"), ("-spirv-x", "--spirv-x")];
    for (option, reason) in refusals {
        let failure = cli::compile([option, "k.spv"]).unwrap_err();
        assert!(failure.exit_status() == 2 && failure.to_string().contains(reason), "{failure}");
    }
}

#[test]
fn a_multiply_add_is_fused_only_as_the_options_allow() {
    assert_has(&assembly(KERNEL, "--spirv-ext-inst=OpenCL.std"), &[" mad "]);
    let split = assembly(KERNEL, "--spirv-ext-inst=none");
    assert!(split.contains("OpFMul") && !split.contains("ContractionOff"), "{split}");
    assert_has(&assembly(KERNEL, "--spirv-fp-contract=off"), &["OpFMul", "ContractionOff"]);
}

#[test]
fn a_library_with_a_hosts_triple_links_to_a_kernel() {
    let library = r#"target triple = "x86_64-unknown-linux-gnu"
        define i32 @first(ptr %p) personality ptr @unused {
          %pair = getelementptr { i32, i32 }, ptr %p, i64 0, i32 1
          %x = load i32, ptr %pair
          ret i32 %x
        }
        declare i32 @unused(...)"#;
    let kernel = r#"target triple = "spir64"
        define spir_kernel void @k(ptr addrspace(1) %out) {
          %slot = alloca i64
          store i64 7, ptr %slot
          %x = call spir_func i32 @first(ptr %slot)
          store i32 %x, ptr addrspace(1) %out
          ret void
        }
        declare spir_func i32 @first(ptr)"#;
    let modules = [("kernel", kernel), ("library", library)].map(|(name, input)| {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("to-link-{name}.spv"));
        fs::write(&path, llspv_spirv::Module::from_words(words(input, "")).unwrap().to_bytes()).unwrap();
        path
    });
    let output = Command::new("spirv-link").args(modules).args(["-o", "-"]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let linked = llspv_spirv::Module::from_bytes(&output.stdout).unwrap();
    spirv_val(linked.words(), "opencl2.0");
    assert!(!linked.to_string().contains("Import"));
}

#[test]
fn assembly_for_clang_is_valid_in_later_versions() {
    let input = Path::new(env!("CARGO_TARGET_TMPDIR")).join("local-variable.bc");
    fs::write(&input, clang("kernel void k() { volatile local int shared; shared = 1; }", &[])).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_llspv"));
    let text = String::from_utf8(command.arg(input).args(["--spirv-tools-dis", "-o", "-"]).output().unwrap().stdout);
    spirv_val(&spirv_as(&text.unwrap(), "spv1.6"), "spv1.6");
}

#[test]
fn motion_estimation_finds_its_instructions_by_name() {
    let source = "#pragma OPENCL EXTENSION cl_intel_device_side_avc_motion_estimation : enable
        #define AVC(name) intel_sub_group_avc_##name
        kernel void k(read_only image2d_t now, read_only image2d_t before, sampler_t sampler, global uint *out) {
          AVC(ime_payload_t) payload = AVC(ime_set_ac_only_haar)(AVC(ime_initialize)((ushort2)0, 0, 0));
          AVC(ime_result_t) result = AVC(ime_evaluate_with_single_reference)(now, before, sampler, payload);
          out[0] = AVC(ime_get_best_inter_distortion)(result);
          AVC(sic_payload_t) intra = AVC(sic_initialize)((ushort2)0);
          AVC(sic_evaluate_with_multi_reference)(now, 0, 0, sampler, intra);
        }";
    let input = clang(source, &["-O0", "-cl-std=CL2.0", "-include", "opencl-c.h"]);
    let module = llspv_spirv::Module::from_words(llspv::compile(&input, &llspv::Options::default()).unwrap()).unwrap();
    let names = module.instructions().filter_map(|each| each.op().name()?.strip_suffix("INTEL"));
    let names: Vec<_> = names.filter(|name| !name.starts_with("Type")).collect();
    let expected = "ImeInitialize ImeConvertToMcePayload MceSetAcOnlyHaar MceConvertToImePayload VmeImage VmeImage \
        ImeEvaluateWithSingleReference ImeConvertToMceResult MceGetBestInterDistortions SicInitialize VmeImage \
        SicEvaluateWithMultiReferenceInterlaced";
    assert_eq!(names.join(" ").replace("SubgroupAvc", ""), expected);
}

#[test]
fn assembly_needs_its_extension() {
    let input = b"define void @f() {\n call void asm sideeffect \"nop\", \"\"()\n ret void\n}";
    let error = llspv::compile(input, &llspv::Options::default()).unwrap_err();
    assert!(error.to_string().contains("inline assembly"), "{error}");
}

#[test]
fn joint_matrices_and_thread_queries_have_the_numbers_of_their_drafts() {
    let matrix = r#"target("spirv.CooperativeMatrixKHR", float, 3, 8, 16, 2)"#;
    let input = format!(
        "define spir_func <2 x i32> @f(ptr addrspace(1) %p, i64 %stride) {{
           %id = call i32 @_Z31__spirv_BuiltInSubDeviceIDINTELv()
           %m = call {matrix} @__spirv_CooperativeMatrixLoadCheckedINTEL(ptr addrspace(1) %p, i32 %id, i32 0, i32 0,
                                                                         i32 5, i32 5, i64 %stride, i32 0)
           %at = call <2 x i32> @__spirv_JointMatrixGetElementCoordINTEL({matrix} %m, i64 0)
           %length = call i64 @__spirv_CooperativeMatrixLengthKHR({matrix} %m)
           ret <2 x i32> %at
         }}
         declare i64 @__spirv_CooperativeMatrixLengthKHR({matrix})
         declare i32 @_Z31__spirv_BuiltInSubDeviceIDINTELv()
         declare {matrix} @__spirv_CooperativeMatrixLoadCheckedINTEL(ptr addrspace(1), i32, i32, i32, i32, i32, i64, i32)
         declare <2 x i32> @__spirv_JointMatrixGetElementCoordINTEL({matrix}, i64)"
    );
    let options = "--spirv-ext=+SPV_INTEL_joint_matrix,+SPV_INTEL_hw_thread_queries";
    let module = llspv_spirv::Module::from_words(words(&input, options)).unwrap();
    let drafts: Vec<_> = module.instructions().map(|each| each.op().0).filter(|&opcode| opcode > 6000).collect();
    assert_eq!(drafts, [6193, 6440]);
    let capabilities: Vec<_> = module.capabilities().map(|each| each.0).filter(|&number| number > 6100).collect();
    assert_eq!(capabilities, [6134, 6192, 6435]);
    assert_has(&module.to_string(), &["\"SPV_KHR_cooperative_matrix\"", "CrossWorkgroup %float", "LengthKHR %ulong"]);
}

#[test]
fn a_task_sequence_has_a_function_and_literals() {
    let input = r#"define spir_func void @task() { ret void }
        define spir_func void @f() {
          call target("spirv.TaskSequenceINTEL") @__spirv_TaskSequenceCreateINTEL(ptr @task, i32 10, i32 1, i32 0, i32 7)
          ret void
        }
        declare target("spirv.TaskSequenceINTEL") @__spirv_TaskSequenceCreateINTEL(ptr, i32, i32, i32, i32)"#;
    assert_has(&assembly(input, ""), &["\"SPV_INTEL_task_sequence\"", "%task 10 1 0 7"]);
}

#[test]
fn vector_compute_gets_whole_vectors_and_float_controls_for_each_width() {
    // 1169 rounds up, keeps the subnormals of `half` and `float`, and is not IEEE.
    let input = r#"define spir_func <32 x float> @f(<32 x float> %x) "VCFloatControl"="1169" {
          %y = call <32 x float> @llvm.genx.rndd.v32f32(<32 x float> %x)
          ret <32 x float> %y
        }
        declare <32 x float> @llvm.genx.rndd.v32f32(<32 x float>)"#;
    let options = "--spirv-ext=+SPV_INTEL_vector_compute,+SPV_INTEL_float_controls2 --spirv-allow-unknown-intrinsics";
    let expected = [
        "OpTypeVector %float 32",
        "FunctionRoundingModeINTEL 16 RTP",
        "FunctionDenormModeINTEL 32 Preserve",
        "FunctionDenormModeINTEL 64 FlushToZero",
        "FunctionFloatingPointModeINTEL 64 ALT",
    ];
    assert_has(&assembly(input, options), &expected);
}

#[test]
fn the_table_of_extensions_names_only_those_that_exist() {
    let page = page("reference/extensions.md");
    let supported = page.split("\n## Other names").next().unwrap();
    let names: Vec<&str> = supported.split('`').filter(|quoted| quoted.starts_with("SPV_")).collect();
    assert!(names.contains(&"SPV_KHR_abort"));
    let unknown: Vec<_> = names.iter().filter(|name| llspv_spirv::Extension::from_name(name).is_none()).collect();
    assert!(unknown.is_empty(), "{unknown:?}");
}

//! What runtimes read beside the code: kernel arguments, execution modes, lines and address spaces.

use llspv_testkit::{clang, llvm_dis};

use crate::{assert_has, bitcode, compile, text};

const KERNEL: &str = "typedef struct Pair { int a; float b; } Pair; typedef float real;
    __attribute__((noinline)) int twice(int *x) { return 2 * *x; }
    __attribute__((reqd_work_group_size(2, 3, 4))) __attribute__((vec_type_hint(float4)))
    kernel void k(global real *restrict out, volatile local int *room, Pair pair, uchar flag,
                  write_only image2d_t image, sampler_t sampler) {
      *out = twice((int *)room) + pair.b + flag;
    }";

fn kernel(flags: &[&str]) -> Vec<u32> {
    compile(clang(KERNEL, &[&["-cl-std=CL2.0"], flags].concat()), "")
}

#[test]
fn a_kernel_describes_its_arguments_and_its_modes() {
    let ir = text(&kernel(&[]), "");
    assert_has(
        &ir,
        &[
            "!{i32 1, i32 3, i32 0, i32 0, i32 1, i32 0}",
            r#"!{!"none", !"none", !"none", !"none", !"write_only", !"none"}"#,
            r#"!{!"float*", !"int*", !"struct Pair", !"uchar", !"image2d_t", !"sampler_t"}"#,
            r#"!{!"restrict", !"const volatile", !"", !"", !"", !""}"#,
            "!reqd_work_group_size",
            "!{i32 2, i32 3, i32 4}",
            "!vec_type_hint",
            "byval(%struct.Pair)",
            "!opencl.ocl.version",
            "!{i32 3, i32 200000}",
        ],
    );
    assert!(!ir.contains("kernel_arg_name") && !ir.contains("target(\""), "{ir}");
    // `volatile` is now both a qualifier and a decoration, and may be written only once.
    compile(ir, "");
}

#[test]
fn the_sources_own_names_and_types_come_back() {
    let ir = text(&kernel(&["-cl-kernel-arg-info"]), "--spirv-gen-kernel-arg-name-md");
    assert_has(
        &ir,
        &[r#"!{!"real*", !"int*", !"Pair","#, r#"!{!"out", !"room", !"pair", !"flag", !"image", !"sampler"}"#],
    );
}

#[test]
fn recorded_attributes_and_metadata_are_restored_if_asked_for() {
    const ASKED: &str = "--spirv-preserve-auxdata";
    let ir = r#"@v = addrspace(1) global i32 0, !note !{!"far"} "bank"="two"
                define internal void @inner() norecurse "size"="small" { ret void }
                define spir_kernel void @k() "target-cpu"="gfx90a" !hint !{!"unroll", i32 -4, i1 true} {
                  call void @inner()
                  ret void
                }"#;
    let words = compile(ir, ASKED);
    let restored = [
        "\"bank\"=\"two\"",
        "norecurse \"size\"=\"small\"",
        "\"gfx90a\"",
        "!{!\"unroll\", i32 -4, i1 true}",
        "!{!\"far\"}",
    ];
    assert_has(&text(&words, ASKED), &restored);
    assert!(!text(&words, "").contains("gfx90a"));
}

#[test]
fn instructions_keep_their_lines() {
    let words = kernel(&["-g"]);
    assert_has(&llvm_dis(&bitcode(&words, "")), &["DISubprogram(name: \"twice\"", "DILocation(line: 6,"]);
    assert!(!text(&words, "--strip-debug").contains("!dbg"));
}

#[test]
fn address_spaces_get_the_numbers_that_are_asked_for() {
    let words = kernel(&["-O0"]);
    let ir = text(&words, "--spirv-addrspace-map=private:5,4:0,3:0");
    assert_has(
        &ir,
        &["-A5-P5\"", "align 4, addrspace(5)", "@twice(ptr ", "bitcast ptr %", "call spir_func addrspace(5)"],
    );

    let table = "@table = addrspace(1) global ptr @f
                 define void @f() { %g = load ptr, ptr addrspace(1) @table call void %g() ret void }";
    let options = crate::options("--spirv-ext=+SPV_INTEL_function_pointers");
    let ir = text(&llspv::compile(table.as_bytes(), &options).unwrap(), "--spirv-function-program-addrspace=4");
    assert_has(&ir, &["-P4\"", "@f() addrspace(4)", "(ptr addrspace(4) @f to ptr"]);
}

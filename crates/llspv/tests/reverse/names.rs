//! The names of builtins, in each naming.

use std::collections::BTreeSet;

use llspv_testkit::clang;

use crate::{NAMINGS, assert_has, compile, text};

fn declared(ir: &str) -> BTreeSet<&str> {
    let names = ir
        .lines()
        .filter(|line| line.starts_with("declare"))
        .filter_map(|line| line.split(['@', '(']).find(|part| part.starts_with("_") || *part == "printf"));
    names.collect()
}

fn builtins() -> String {
    String::from_utf8(clang(include_str!("names.cl"), &["-cl-std=CL2.0", "-O0", "-S", "-w"])).unwrap()
}

#[test]
fn builtins_get_back_the_names_that_clang_gave_them() {
    let source = builtins();
    let back = text(&compile(&source, ""), "--spirv-target-env=CL2.0");
    let [given, back] = [&source, &back].map(|ir| declared(ir));
    let differing: Vec<_> = given.symmetric_difference(&back).collect();
    assert!(given.len() > 100 && differing.is_empty(), "{differing:#?}");
}

#[test]
fn each_naming_compiles_to_the_same_instructions_again() {
    let operations = |words: &[u32]| -> BTreeSet<String> {
        let text = llspv_spirv::disassemble(words).unwrap();
        let kinds = ["OpImage", "OpGroup", "OpAtomic", "OpSubgroup", "Pipe", "Barrier", "OpEnqueue", "Dot"];
        let is_builtin = |word: &&str| word.starts_with("Op") && kinds.iter().any(|kind| word.contains(kind));
        text.split_whitespace().filter(is_builtin).map(String::from).collect()
    };
    let words = compile(builtins(), "");
    for naming in ["--spirv-target-env=CL2.0", "--spirv-target-env=SPV-IR"] {
        assert_eq!(operations(&compile(text(&words, naming), "")), operations(&words), "{naming}");
    }
}

#[test]
fn spirv_names_are_those_of_the_translator() {
    let words = compile(builtins(), "");
    assert_has(
        &text(&words, "--spirv-target-env=SPV-IR"),
        &[
            "@_Z15__spirv_ocl_sinDv4_f(",
            "@_Z21__spirv_ocl_u_mad_satDv4_jS_S_(",
            "@_Z35__spirv_ConvertFToU_Ruchar4_sat_rteDv4_f(",
            "<4 x i8> @_Z13__spirv_IsNanDv4_f(",
            "@_Z33__spirv_BuiltInGlobalInvocationIdi(i32 1)",
            "@_Z17__spirv_GroupUMaxiij(",
            "@_Z20__spirv_SampledImagePU3AS133__spirv_Image__void_1_0_0_0_0_0_0PU3AS215__spirv_Sampler(target(",
            "@_Z23__spirv_GroupWaitEventsiiPU3AS4P13__spirv_Event(",
            "@_Z41__spirv_GenericCastToPtrExplicit_ToGlobalPU3AS4",
        ],
    );
    let with_variables = text(&words, "--spirv-target-env=SPV-IR --spirv-builtin-format=global");
    assert_has(&with_variables, &["@__spirv_BuiltInGlobalInvocationId = external addrspace(7)"]);
    compile(with_variables, "");
}

#[test]
fn opencl_1_2_has_its_own_atomics_with_fences_for_their_order() {
    let source = "void f(global atomic_uint *p, local atomic_long *q) {
        atomic_fetch_max_explicit(p, 1, memory_order_relaxed); barrier(CLK_LOCAL_MEM_FENCE);
        atomic_store_explicit(q, 2, memory_order_release); }";
    let ir = text(&compile(clang(source, &["-cl-std=CL2.0"]), ""), "");
    let calls: Vec<_> =
        ir.lines().filter(|line| line.contains("call ")).filter_map(|line| line.split(['@', '(']).nth(1)).collect();
    assert_eq!(calls, ["_Z10atomic_maxPU3AS1Vjj", "_Z7barrierj", "_Z9mem_fencej", "_Z9atom_xchgPU3AS3Vll"]);
}

#[test]
fn an_atomic_on_global_memory_needs_no_generic_pointer() {
    let words = compile(clang("int f(global int *p) { return atomic_cmpxchg(p, 1, 2); }", &["-cl-std=CL1.2"]), "");
    let ir = text(&words, "--spirv-target-env=CL2.0");
    assert_has(&ir, &["exchange_strong_explicitPU3AS1VU7_AtomiciPii12memory_orderS4_12memory_scope("]);
    assert!(!ir.contains("addrspace(4)"), "{ir}");
}

#[test]
fn an_extension_that_the_client_lacks_is_computed_without_its_builtin() {
    let source = "int f(char4 a, int x) { return dot(a, a) + bitfield_extract_signed(x, 3, 4); }";
    let words = compile(clang(source, &["-cl-std=CL2.0"]), "");
    assert_eq!(declared(&text(&words, "")).len(), 2);
    assert!(declared(&text(&words, "--spirv-ext=-all")).is_empty());
}

#[test]
fn an_undefined_image_is_still_an_image() {
    let ir = "declare i32 @_Z15get_image_width14ocl_image2d_ro(ptr addrspace(1))
              define i32 @f() { %w = call i32 @_Z15get_image_width14ocl_image2d_ro(ptr addrspace(1) undef) ret i32 %w }";
    assert_has(&text(&compile(ir, ""), ""), &["get_image_width14ocl_image2d_ro(ptr addrspace(1) undef)"]);
}

#[test]
fn a_builtin_is_not_taken_for_the_modules_own_function_of_that_name() {
    let ir = |linkage: &str| {
        format!(
            "declare i32 @__spirv_ocl_s_abs(i32)
             define {linkage} i32 @_Z3absi(i32 %x) {{ %y = call i32 @__spirv_ocl_s_abs(i32 %x) ret i32 %y }}
             define i32 @f(i32 %x) {{ %y = call i32 @_Z3absi(i32 %x) ret i32 %y }}"
        )
    };
    assert_has(
        &text(&compile(ir("internal"), ""), NAMINGS[0]),
        &["declare spir_func i32 @_Z3absi(", "@_Z3absi.1(i32 %x)"],
    );
    assert_has(&text(&compile(ir(""), ""), NAMINGS[0]), &["declare spir_func i32 @_Z17__spirv_ocl_s_absi("]);
}

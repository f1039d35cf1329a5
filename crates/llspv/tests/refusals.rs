//! Valid IR that has no meaning on a device is refused by name, at its line.

use llspv::ErrorKind::{self, Forbidden, Invalid, Unsupported};
use llspv::{Input, Options};
use llspv_testkit::{clang, llvm_as, spirv_dis, spirv_val};

/// `globals` starts at line 2, and if it is one line, `body` at line 4.
fn module(globals: &str, body: &str) -> String {
    format!(
        "target triple = \"spir64\"\n{globals}\n\
         define void @f(ptr %p, i32 %n, float %x) personality ptr @personality {{\n{body}\nret void\n}}\n\
         declare i32 @personality(...)\ndeclare void @g(ptr)\n"
    )
}

#[track_caller]
fn assert_refused(text: &str, options: &Options, kind: ErrorKind, name: &str, line: usize) {
    let error = llspv::compile(text.as_bytes(), options).expect_err(text);
    assert!(error.message().contains(name), "`{error}` does not name {name}");
    assert_eq!((error.kind(), error.line_and_column().map(|place| place.0)), (kind, Some(line)), "{error}");
}

#[test]
fn instructions() {
    let unwinding = "invoke void @g(ptr %p) to label %a unwind label %b\nb:\nlandingpad i32 cleanup\nbr label %a\na:";
    for (body, kind, name) in [
        ("call void asm sideeffect \"nop\", \"\"()", Unsupported, "inline assembly"),
        (unwinding, Unsupported, "exception handling (`invoke`)"),
        ("va_arg ptr %p, i32", Unsupported, "`va_arg`"),
        ("call void @llvm.va_start(ptr %p)", Unsupported, "`llvm.va_start`"),
        ("indirectbr ptr %p, [label %a]\na:", Unsupported, "`indirectbr`"),
        ("store ptr blockaddress(@f, %a), ptr %p\nbr label %a\na:", Unsupported, "`blockaddress`"),
        ("fpext float %x to fp128", Unsupported, "`fp128`"),
        ("load { i8, [2 x x86_fp80] }, ptr %p", Unsupported, "`x86_fp80`"),
        ("load <vscale x 2 x i32>, ptr %p", Unsupported, "vscale"),
        ("call ptr @llvm.thread.pointer()", Unsupported, "`llvm.thread.pointer`"),
        ("call void @llvm.set.rounding(i32 %n)", Unsupported, "`llvm.set.rounding`"),
        ("call ptr (ptr, ...) @llvm.structured.gep(ptr elementtype({ i8 }) %p, i32 1)", Invalid, "`elementtype`"),
        ("atomicrmw add ptr %p, <4 x i32> splat (i32 1) monotonic", Unsupported, "128 bits"),
        ("call i32 @llvm.x86.rdpid()", Unsupported, "`llvm.x86.rdpid`"),
        ("call half @llvm.fptrunc.round(float %x, metadata !\"round.tonearestaway\")", Unsupported, "tonearestaway"),
        ("atomicrmw add ptr %p, i128 1 monotonic", Unsupported, "128 bits"),
        ("atomicrmw add ptr %p, i16 1 monotonic, align 1", Unsupported, "aligned"),
        ("call void @f(ptr %p)", Unsupported, "does not fit the type of `f`"),
        ("call void @f(ptr %p, i64 0, float %x)", Unsupported, "does not fit the type of `f`"),
        ("call i32 @llvm.sqrt.i32(i32 %n)", Invalid, "`llvm.sqrt.i32`"),
        ("call i32 @llvm.smax.i32(i32 %n)", Invalid, "`llvm.smax.i32`"),
        ("call i1 @llvm.is.fpclass.f32(float %x, i32 %n)", Invalid, "`llvm.is.fpclass.f32`"),
        ("call i8 @llvm.bswap.i8(i8 1)", Invalid, "even number of bytes"),
        ("call i32 @llvm.smul.fix.i32(i32 %n, i32 %n, i32 32)", Invalid, "scale"),
    ] {
        assert_refused(&module("", body), &Options::default(), kind, name, 4);
    }
}

#[test]
fn globals() {
    for (global, kind, name) in [
        ("@v = thread_local addrspace(1) global i32 0", Unsupported, "`thread_local` variable `v`"),
        ("@i = ifunc void (), ptr @f", Unsupported, "`ifunc` `i`"),
        ("@a = alias i8, getelementptr (i8, ptr @b, i64 1) @b = alias i8, ptr @a", Invalid, "cycle"),
        (
            "@llvm.global_ctors = appending global [1 x { i32, ptr }] [{ i32, ptr } { i32 0, ptr @f }]",
            Invalid,
            "`void ()`",
        ),
    ] {
        assert_refused(&module(global, ""), &Options::default(), kind, name, 2);
    }
    for (line, name) in [("target datalayout = \"E\"", "big-endian"), ("module asm \"nop\"", "`module asm`")] {
        let error = llspv::compile(module(line, "").as_bytes(), &Options::default()).unwrap_err();
        assert!(error.message().contains(name), "{error}");
    }
}

#[test]
fn another_gpus_dialect_is_refused_however_it_is_given() {
    let function = "define void @k() { ret void }";
    for (triple, text, name) in [
        ("nvptx-nvidia-cuda", function, "`nvptx-nvidia-cuda`"),
        ("r600--", function, "`r600--`"),
        ("dxilv1.3-pc-shadermodel6.3-compute", function, "`dxilv1.3"),
        ("x86_64", "define void @k() \"hlsl.shader\"=\"compute\" { ret void }", "a shader needs a triple"),
        ("", "define ptx_kernel void @k() { ret void }", "`ptx_kernel`"),
        ("x86_64-linux-gnu", "define amdgpu_kernel void @k() { ret void }", "`amdgpu_kernel`"),
    ] {
        let text = format!("target triple = \"{triple}\"\n{text}");
        let mut named = Options::default();
        named.kernels.push("k".into());
        let (bitcode, other) = (llvm_as(&text), Input::new("other.ll", b"define void @other() { ret void }"));
        for input in [Input::new("k.ll", text.as_bytes()), Input::new("k.bc", &bitcode)] {
            for (inputs, options) in
                [(&[input][..], &Options::default()), (&[input], &named), (&[other, input], &named)]
            {
                let error = llspv::link(inputs, options).expect_err(&text);
                assert!(error.kind() == Unsupported && error.message().contains(name), "{error}");
            }
        }
    }
    let annotated = format!("{function}\n!nvvm.annotations = !{{!0}}\n!0 = !{{ptr @k, !\"kernel\", i32 1}}");
    assert_refused(&annotated, &Options::default(), Unsupported, "`!nvvm.annotations`", 1);
    let hip = "target triple = \"spirv64-amd-amdhsa\"\ndefine amdgpu_kernel void @k() { ret void }";
    assert!(assembly(hip, &Options::default()).contains("OpEntryPoint Kernel %k"));
}

#[test]
fn a_refusal_names_the_function_and_the_source_line() {
    let source = "int helper(int x) {\n  __asm__ volatile(\"nop\");\n  return x;\n}";
    for form in ["-S", "-c"] {
        let input = clang(source, &["-g", "-x", "c", "--target=x86_64-linux-gnu", form]);
        let said = llspv::compile(&input, &Options::default()).unwrap_err().to_string();
        let parts = ["inline assembly", "in function `helper`", "<stdin>:2:3"];
        assert!(parts.iter().all(|part| said.contains(part)), "{said}");
    }
}

fn assembly(text: &str, options: &Options) -> String {
    let words = llspv::compile(text.as_bytes(), options).unwrap();
    spirv_val(&words, "spv1.6");
    spirv_dis(&words)
}

#[test]
fn an_unknown_intrinsic_is_an_import_if_the_options_allow_it() {
    let (text, mut options) = (module("", "call i32 @llvm.vendor.magic(i32 %n)"), Options::default());
    options.allowed_intrinsics.push("llvm.other".into());
    assert_refused(&text, &options, Unsupported, "`llvm.vendor.magic`", 4);
    options.allowed_intrinsics.push("llvm.vendor".into());
    assert!(assembly(&text, &options).contains("\"llvm.vendor.magic\" Import"));
}

#[test]
fn an_alloca_in_a_loop_is_one_variable_only_if_its_address_stays_in_the_iteration() {
    let looping = |uses: &str| {
        let body = format!("br label %loop\nloop:\n%a = alloca i32\n%b = getelementptr i8, ptr %a, i32 %n\n{uses}");
        module("", &(body + "\n%more = load i1, ptr %p\nbr i1 %more, label %loop, label %end\nend:"))
    };
    let mut strict = Options::default();
    strict.extensions.set("all", false);
    for uses in ["store i8 0, ptr %b", "call void @g(ptr nocapture %b)", "call void @llvm.lifetime.end(ptr %a)"] {
        assert!(assembly(&looping(uses), &strict).contains("OpVariable "), "{uses}");
    }
    for uses in ["store ptr %b, ptr %p", "call void @g(ptr %b)", "ptrtoint ptr %b to i64"] {
        assert_refused(&looping(uses), &strict, Forbidden, "SPV_INTEL_variable_length_array", 6);
        assert!(assembly(&looping(uses), &Options::default()).contains("OpVariableLengthArrayINTEL"), "{uses}");
    }
}

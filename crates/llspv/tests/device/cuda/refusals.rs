//! What has no meaning here is refused by name, if a kernel reaches it.

use llspv::{Input, Options};

const NVIDIA: &str = "target triple = \"nvptx64-nvidia-cuda\"";
const AMD: &str = "target datalayout = \"e-p3:32:32-p5:32:32-A5\"\ntarget triple = \"amdgcn-amd-amdhsa\"";

#[track_caller]
fn assert_refused(text: &str, words: &str) {
    let error = llspv::compile(text.as_bytes(), &Options::default()).expect_err(text);
    assert!(error.message().contains(words) && error.line_and_column().is_some(), "{error}");
}

#[test]
fn a_call_is_refused_only_where_a_kernel_reaches_it() {
    let calls = [
        ("llvm.nvvm.wmma.m16n16k16.store.d.row.f32.p0", "tensor cores"),
        ("llvm.amdgcn.mfma.f32.4x4x1f32", "tensor cores"),
        ("llvm.nvvm.tex.unified.1d.v4f32.s32", "textures"),
        ("__cudaCDP2LaunchDeviceV2", "dynamic parallelism"),
        ("malloc", "no heap"),
        ("llvm.nvvm.barrier.cta.sync.aligned.count", "a part of the block"),
        ("llvm.nvvm.barrier.cluster.wait", "cannot wait for each other"),
        ("llvm.nvvm.pm.event.mask", "not supported"),
        ("__nv_new_function", "not supported"),
        ("elsewhere", "no input defines it"),
    ];
    for (name, why) in calls {
        let module = |body: &str| {
            format!(
                "{NVIDIA}
                 declare void @{name}()
                 define void @helper() {{ call void @{name}() ret void }}
                 define ptx_kernel void @k() {{ {body} ret void }}"
            )
        };
        assert_refused(&module("call void @helper()"), why);
        assert_refused(&module("call void @helper()"), name);
        llspv::compile(module("").as_bytes(), &Options::default()).unwrap();
    }
}

#[test]
fn what_would_give_another_result_is_refused() {
    let bodies = [
        (NVIDIA, "%n = call i32 @vprintf(ptr %p, ptr null)", "string literal"),
        (NVIDIA, "%n = call i32 @vprintf(ptr @star, ptr %p)", "`*`"),
        (NVIDIA, "%q = inttoptr i32 %i to ptr addrspace(3) store i32 0, ptr addrspace(3) %q", "32 bits"),
        (NVIDIA, "%n = call float @llvm.nvvm.read.ptx.sreg.tid.x()", "do not fit"),
        (AMD, "%q = load ptr addrspace(3), ptr %p store i32 0, ptr addrspace(3) %q", "32 bits"),
        (
            AMD,
            "%q = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr() store ptr addrspace(4) %q, ptr %p",
            "sizes of a launch",
        ),
    ];
    for (target, body, why) in bodies {
        let text = format!(
            "{target}
             @star = constant [4 x i8] c\"%*d\\00\"
             declare i32 @vprintf(ptr, ptr)
             declare float @llvm.nvvm.read.ptx.sreg.tid.x()
             declare ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
             define ptx_kernel void @k(ptr %p, i32 %i) {{ {body} ret void }}"
        );
        assert_refused(&text, why);
    }
    assert_refused(
        &format!("{NVIDIA}\ndefine ptx_kernel void @k() \"nvvm.cluster_dim\"=\"2\" {{ ret void }}"),
        "clusters",
    );
}

#[test]
fn a_kernel_of_another_dialect_cannot_link_device_code() {
    let kernel =
        b"target triple = \"spir64\" declare void @f() define spir_kernel void @k() { call void @f() ret void }";
    let library = format!("{NVIDIA} define void @f() {{ ret void }}");
    let inputs = [Input::new("k.ll", kernel), Input::new("f.ll", library.as_bytes())];
    let error = llspv::link(&inputs, &Options::default()).unwrap_err();
    assert!(error.message().contains("`nvptx64-nvidia-cuda`"), "{error}");
}

//! What cannot be given a warp is refused by name.

use llspv::Options;

const SHUFFLE: &str = "call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %t, i32 0, i32 31)";

fn refusal(functions: &str) -> String {
    let text = format!(
        r#"target triple = "nvptx64-nvidia-cuda"
        declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
        declare i32 @llvm.nvvm.shfl.sync.idx.i32(i32, i32, i32, i32)
        {functions}"#
    );
    llspv::compile(text.as_bytes(), &Options::default()).unwrap_err().message().to_owned()
}

/// A kernel that calls `@f0` with its thread's number.
const KERNEL: &str = "define ptx_kernel void @k() {
      %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
      %is_first = icmp eq i32 %t, 0
      br i1 %is_first, label %call, label %end
    call:
      call void @f0(i32 %t)
      br label %end
    end:
      ret void
    }\n";

#[test]
fn a_meeting_needs_all_its_callers_in_sight() {
    let exported = refusal(&format!("define i32 @f(i32 %t) {{ %v = {SHUFFLE}\n ret i32 %v }}"));
    assert!(exported.contains("together with the kernels"), "{exported}");
    let recursive =
        refusal(&format!("{KERNEL} define void @f0(i32 %t) {{ %v = {SHUFFLE}\n call void @f0(i32 %v)\n ret void }}"));
    assert!(recursive.contains("`f0` calls itself"), "{recursive}");
}

#[test]
fn calls_that_double_at_each_level_exhaust_the_budget() {
    let level = |n| {
        format!("define void @f{n}(i32 %t) {{ call void @f{0}(i32 %t)\n call void @f{0}(i32 %t)\n ret void }}\n", n + 1)
    };
    let levels: String = (0..40).map(level).collect();
    let message = refusal(&format!("{KERNEL}{levels} define void @f40(i32 %t) {{ %v = {SHUFFLE}\n ret void }}"));
    assert!(message.contains("mostly by inlining"), "{message}");
}

#[test]
fn a_call_must_fit_its_signature() {
    let kernel = |declaration: &str, call: &str| {
        refusal(&format!("declare {declaration}\n define ptx_kernel void @k() {{ %v = call {call}\n ret void }}"))
    };
    let misfit = kernel("i64 @llvm.nvvm.activemask()", "i64 @llvm.nvvm.activemask()");
    assert_eq!(misfit, "the call does not fit the signature of `llvm.nvvm.activemask`");
    let unknown = kernel("i32 @llvm.nvvm.redux.sync.mul(i32, i32)", "i32 @llvm.nvvm.redux.sync.mul(i32 1, i32 -1)");
    assert_eq!(unknown, "`llvm.nvvm.redux.sync.mul` is not supported");
}

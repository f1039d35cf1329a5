//! CUDA's warps and variables.

use serde_json::json;

use crate::host::{Program, buffer};

#[test]
fn a_warp_that_diverges_from_the_next_shuffles_its_own_lanes() {
    let program = Program::new(
        br#"target triple = "nvptx64-nvidia-cuda"
        @bias = addrspace(4) externally_initialized constant [2 x i32] [i32 0, i32 100]
        declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
        declare i32 @llvm.nvvm.shfl.sync.bfly.i32(i32, i32, i32, i32) convergent
        define ptx_kernel void @swap(ptr %out) {
          %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
          %is_second = icmp uge i32 %id, 32
          br i1 %is_second, label %shuffle, label %end
        shuffle:
          %other = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %id, i32 31, i32 31)
          %bias = load i32, ptr addrspace(4) getelementptr (i32, ptr addrspace(4) @bias, i32 1)
          %sum = add i32 %other, %bias
          %at = getelementptr i32, ptr %out, i32 %id
          store i32 %sum, ptr %at
          br label %end
        end:
          ret void
        }"#,
    );
    let expected: Vec<u32> = (0..64).map(|id| if id < 32 { 0 } else { (id ^ 31) + 100 }).collect();
    assert_eq!(program.run("swap", 64, 64, &[buffer(&[0; 64])]).read::<u32>(0), expected);
    let variables = json!([{"name": "bias", "size": 8, "type": "int", "buffer": 0, "offset": 0}]);
    assert_eq!(program.reflection["variables"], variables);
}

target triple = "nvptx64-nvidia-cuda"

declare i1 @llvm.nvvm.isspacep.shared(ptr)

define ptx_kernel void @k(ptr %out) {
  %is_shared = call i1 @llvm.nvvm.isspacep.shared(ptr %out)
  %word = zext i1 %is_shared to i32
  store i32 %word, ptr %out
  ret void
}

target triple = "nvptx64-nvidia-cuda"

declare void @llvm.nvvm.barrier0()

define ptx_kernel void @k() {
  call void @llvm.nvvm.barrier0()
  ret void
}

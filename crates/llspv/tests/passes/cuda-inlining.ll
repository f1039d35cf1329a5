target triple = "nvptx64-nvidia-cuda"

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare void @llvm.nvvm.barrier0()

define i32 @place() noinline optnone {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  ret i32 %x
}

define ptx_kernel void @k(ptr %out) {
  call void @llvm.nvvm.barrier0()
  %x = call i32 @place()
  store i32 %x, ptr %out
  ret void
}

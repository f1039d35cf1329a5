target triple = "nvptx64-nvidia-cuda"

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare void @llvm.nvvm.barrier0()

define ptx_kernel void @k(ptr %out, i32 %n) {
entry:
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %is_inside = icmp ult i32 %t, %n
  br i1 %is_inside, label %work, label %end
work:
  %x = load i32, ptr %out
  call void @llvm.nvvm.barrier0()
  store i32 %x, ptr %out
  br label %end
end:
  ret void
}

target triple = "amdgcn-amd-amdhsa"

declare i32 @llvm.amdgcn.readlane.i32(i32, i32)

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %x) {
  %y = call i32 @llvm.amdgcn.readlane.i32(i32 %x, i32 5)
  store i32 %y, ptr addrspace(1) %out
  ret void
}

target datalayout = "e-p3:32:32-p5:32:32-i64:64-A5"
target triple = "amdgcn-amd-amdhsa"

@table = internal addrspace(4) constant [2 x i32] [i32 1, i32 2]

define void @unused() {
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %slot = alloca i32, addrspace(5)
  %flat = addrspacecast ptr addrspace(5) %slot to ptr
  %first = load i32, ptr addrspace(4) @table
  store i32 %first, ptr %flat
  store i32 %first, ptr addrspace(1) %out
  ret void
}

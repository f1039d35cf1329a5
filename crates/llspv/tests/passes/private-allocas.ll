target triple = "spirv64"

define spir_kernel void @k() {
  %slot = alloca i32, addrspace(4)
  store i32 1, ptr addrspace(4) %slot
  ret void
}

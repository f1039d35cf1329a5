target triple = "spirv64"

define internal i32 @same(i32 %x) {
  ret i32 %x
}

define spir_kernel void @k(ptr addrspace(1) %out, float %x) {
  %y = call float @same(float %x)
  store float %y, ptr addrspace(1) %out
  ret void
}

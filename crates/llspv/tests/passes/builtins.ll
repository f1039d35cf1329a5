target triple = "spirv64"

declare i64 @_Z13get_global_idj(i32)
declare float @_Z4sqrtf(float)

define spir_kernel void @k(ptr addrspace(1) %out, float %x) {
  %id = call i64 @_Z13get_global_idj(i32 0)
  %root = call float @_Z4sqrtf(float %x)
  %place = getelementptr float, ptr addrspace(1) %out, i64 %id
  store float %root, ptr addrspace(1) %place
  ret void
}

; options: --target=vulkan1.1
; The length of a local argument is a specialization constant.
target triple = "spir64"

declare spir_func i64 @_Z12get_local_idj(i32)
declare spir_func void @_Z7barrierj(i32) convergent

define spir_kernel void @k(ptr addrspace(1) %out, ptr addrspace(3) %shared) {
  %id = call spir_func i64 @_Z12get_local_idj(i32 0)
  %own = getelementptr i32, ptr addrspace(3) %shared, i64 %id
  store i32 1, ptr addrspace(3) %own
  call spir_func void @_Z7barrierj(i32 1)
  %first = load i32, ptr addrspace(3) %shared
  store i32 %first, ptr addrspace(1) %out
  ret void
}

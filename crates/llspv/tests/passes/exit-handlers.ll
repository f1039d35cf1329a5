target triple = "spirv64"

declare i32 @__cxa_atexit(ptr, ptr, ptr)

define internal void @destroy(ptr %object) {
  ret void
}

define spir_kernel void @k(ptr addrspace(1) %out) {
  %failed = call i32 @__cxa_atexit(ptr @destroy, ptr null, ptr null)
  store i32 %failed, ptr addrspace(1) %out
  ret void
}

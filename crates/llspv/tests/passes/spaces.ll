target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
  %flat = addrspacecast ptr addrspace(1) %out to ptr
  %second = getelementptr i32, ptr %flat, i64 1
  store i32 1, ptr %second
  ret void
}

target triple = "spirv64"

define spir_kernel void @k(ptr %buffer, ptr addrspace(2) byref(i32) %value) {
  %x = load i32, ptr addrspace(2) %value
  store i32 %x, ptr %buffer
  ret void
}

target triple = "spirv64"

@count = internal addrspace(3) global [8 x i32] zeroinitializer

define spir_kernel void @k(ptr addrspace(1) %out) {
  %x = load i32, ptr addrspace(3) @count
  store i32 %x, ptr addrspace(1) %out
  ret void
}

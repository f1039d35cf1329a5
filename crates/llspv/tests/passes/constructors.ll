target triple = "spirv64"

@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @fill, ptr null }]
@area = internal addrspace(1) global i32 0

define internal void @fill() {
  %x = mul i32 6, 7
  store i32 %x, ptr addrspace(1) @area
  ret void
}

define spir_kernel void @k(ptr addrspace(1) %out) {
  %x = load i32, ptr addrspace(1) @area
  store i32 %x, ptr addrspace(1) %out
  ret void
}

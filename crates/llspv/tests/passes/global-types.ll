target triple = "spirv64"

@wide = internal addrspace(1) global i128 18446744073709551618

define spir_kernel void @k(ptr addrspace(1) %out) {
  %x = load i64, ptr addrspace(1) @wide
  store i64 %x, ptr addrspace(1) %out
  ret void
}

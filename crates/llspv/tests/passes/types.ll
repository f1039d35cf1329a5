target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %cell) {
  %x = load i128, ptr addrspace(1) %cell
  %y = add i128 %x, 1
  store i128 %y, ptr addrspace(1) %cell
  ret void
}

; options: --target vulkan1.1 --without int64
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %cell) {
  %x = load i64, ptr addrspace(1) %cell
  %y = add i64 %x, 1
  store i64 %y, ptr addrspace(1) %cell
  ret void
}

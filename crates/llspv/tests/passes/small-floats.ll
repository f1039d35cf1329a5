; options: --target vulkan1.1 --without float16
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %cell) {
  %x = load half, ptr addrspace(1) %cell
  %y = fadd half %x, %x
  store half %y, ptr addrspace(1) %cell
  ret void
}

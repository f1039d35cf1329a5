target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %cell, i32 %x) {
  %old = atomicrmw nand ptr addrspace(1) %cell, i32 %x syncscope("device") monotonic
  ret void
}

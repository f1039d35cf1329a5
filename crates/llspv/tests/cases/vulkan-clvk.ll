; options: --target=vulkan1.1 --profile=clvk
; clvk gets only the capabilities and the reflection that it knows.
target triple = "spir64"

define spir_kernel void @k(ptr addrspace(1) %out, float %x) {
  store float %x, ptr addrspace(1) %out
  ret void
}

; options: --target=vulkan1.1
; A remainder keeps the sign of the dividend, and a product that may not be fused says so.
target triple = "spir64"

define spir_kernel void @k(ptr addrspace(1) noalias %ints, ptr addrspace(1) noalias %floats, i32 %a, i32 %b, float %x) {
  %remainder = srem i32 %a, %b
  store i32 %remainder, ptr addrspace(1) %ints
  %product = fmul float %x, %x
  %sum = fadd float %product, 1.0
  store float %sum, ptr addrspace(1) %floats
  ret void
}

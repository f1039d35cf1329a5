; options: --target=vulkan1.4
; From Vulkan 1.4 on, a fast-math mode makes the device's own functions keep special values.
target triple = "spir64"

declare spir_func float @_Z4fminff(float, float)
declare spir_func float @_Z5floorf(float)

define spir_kernel void @k(ptr addrspace(1) %out, float %x, float %y) {
  %least = call spir_func float @_Z4fminff(float %x, float %y)
  %whole = call spir_func float @_Z5floorf(float %least)
  store float %whole, ptr addrspace(1) %out
  ret void
}

; options: --target=vulkan1.1
; A struct is passed as push constants.
target triple = "spir"

%Range = type { i32, float }

define spir_kernel void @k(ptr addrspace(1) %out, ptr byval(%Range) %range) {
  %field = getelementptr %Range, ptr %range, i32 0, i32 1
  %x = load float, ptr %field
  store float %x, ptr addrspace(1) %out
  ret void
}

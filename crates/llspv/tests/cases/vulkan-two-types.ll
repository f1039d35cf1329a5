; options: --target=vulkan1.1
; One buffer that is reached as floats and as integers.
target triple = "spir64"

define spir_kernel void @k(ptr addrspace(1) %data, i32 %at) {
  %x = load float, ptr addrspace(1) %data
  %y = fptosi float %x to i32
  %place = getelementptr i32, ptr addrspace(1) %data, i32 %at
  store i32 %y, ptr addrspace(1) %place
  ret void
}

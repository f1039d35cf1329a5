; options: --target=vulkan1.1
; A small function is inlined even against a hint, and what that brings together is folded.
target triple = "spir64"

define internal i32 @triple(i32 %x) noinline {
  %y = mul i32 %x, 3
  ret i32 %y
}

define spir_kernel void @k(ptr addrspace(1) %cell) {
  %x = load i32, ptr addrspace(1) %cell
  %y = call i32 @triple(i32 %x)
  %z = call i32 @triple(i32 %y)
  store i32 %z, ptr addrspace(1) %cell
  ret void
}

; options: --target=vulkan1.1
; A shader has no stack.
target triple = "spir64"

define internal i32 @depth(i32 %n) {
  %rest = call i32 @depth(i32 %n)
  %sum = add i32 %rest, 1
  ret i32 %sum
}

define spir_kernel void @k(ptr addrspace(1) %out) {
  %x = call i32 @depth(i32 3)
  store i32 %x, ptr addrspace(1) %out
  ret void
}

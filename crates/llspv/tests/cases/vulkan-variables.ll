; options: --target=vulkan1.1
; A program-scope variable lies in a buffer, whose first contents the reflection gives.
target triple = "spir64"

@count = addrspace(1) global i32 5

define spir_kernel void @k(ptr addrspace(1) %out) {
  %old = load i32, ptr addrspace(1) @count
  %new = add i32 %old, 1
  store i32 %new, ptr addrspace(1) @count
  store i32 %old, ptr addrspace(1) %out
  ret void
}

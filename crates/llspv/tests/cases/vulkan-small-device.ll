; options: --target=vulkan1.1 --without=int64,int8,storage8
; A long is two words and a byte a part of one, so the module needs no optional capability.
target triple = "spir64"

define spir_kernel void @k(ptr addrspace(1) noalias %sum, ptr addrspace(1) noalias %bytes, i32 %at) {
  %place = getelementptr i8, ptr addrspace(1) %bytes, i32 %at
  %byte = load i8, ptr addrspace(1) %place
  %wide = zext i8 %byte to i64
  %old = load i64, ptr addrspace(1) %sum, align 8
  %new = add i64 %old, %wide
  store i64 %new, ptr addrspace(1) %sum, align 8
  ret void
}

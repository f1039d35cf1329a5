; options: --target vulkan1.1
target triple = "spirv64"

@format = internal addrspace(2) constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr addrspace(2), ...)

define spir_kernel void @k(i32 %x) {
  %status = call i32 (ptr addrspace(2), ...) @printf(ptr addrspace(2) @format, i32 %x)
  ret void
}

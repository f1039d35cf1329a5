; options: --target=vulkan1.1
; A call reserves its record in a buffer, and the format goes into the reflection.
target triple = "spir64"

@format = internal addrspace(2) constant [4 x i8] c"%d\0A\00"

declare spir_func i32 @printf(ptr addrspace(2), ...)

define spir_kernel void @k(i32 %x) {
  %status = call spir_func i32 (ptr addrspace(2), ...) @printf(ptr addrspace(2) @format, i32 %x)
  ret void
}

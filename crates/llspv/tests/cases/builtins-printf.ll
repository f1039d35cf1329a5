; A string in constant memory is passed as that, even through a generic pointer. Any other format needs an extension.
target triple = "spir64"

@format = private addrspace(2) constant [3 x i8] c"%s\00"

define spir_kernel void @test(ptr addrspace(1) %given) {
  %generic = addrspacecast ptr addrspace(2) @format to ptr addrspace(4)
  %a = call spir_func i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) %generic, ptr addrspace(4) %generic)
  %b = call spir_func i32 (ptr addrspace(1), ...) @_Z18__spirv_ocl_printfPU3AS1Kcz(ptr addrspace(1) %given, i32 %a)
  ret void
}

declare spir_func i32 @printf(ptr addrspace(4), ...)
declare spir_func i32 @_Z18__spirv_ocl_printfPU3AS1Kcz(ptr addrspace(1), ...)

; options: --spirv-replace-fmuladd-with-ocl-mad=false
; The pair may still be fused, so the kernel has no ContractionOff.
target triple = "spir64"

define spir_kernel void @axpy(ptr addrspace(1) %out, float %a, float %x, float %y) {
  %sum = call float @llvm.fmuladd.f32(float %a, float %x, float %y)
  store float %sum, ptr addrspace(1) %out, align 4
  ret void
}

declare float @llvm.fmuladd.f32(float, float, float)

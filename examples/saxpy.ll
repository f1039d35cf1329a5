; y[i] = a * x[i] + y[i], as a front end would write it for this OpenCL C:
;
;   kernel void saxpy(float a, global const float *x, global float *y) {
;     size_t i = get_global_id(0);
;     y[i] = a * x[i] + y[i];
;   }

target triple = "spir64-unknown-unknown"

define spir_kernel void @saxpy(float %a, ptr addrspace(1) readonly %x, ptr addrspace(1) %y) {
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %x.at = getelementptr inbounds float, ptr addrspace(1) %x, i64 %i
  %y.at = getelementptr inbounds float, ptr addrspace(1) %y, i64 %i
  %x.i = load float, ptr addrspace(1) %x.at, align 4
  %y.i = load float, ptr addrspace(1) %y.at, align 4
  %sum = call float @llvm.fmuladd.f32(float %a, float %x.i, float %y.i)
  store float %sum, ptr addrspace(1) %y.at, align 4
  ret void
}

declare spir_func i64 @_Z13get_global_idj(i32)
declare float @llvm.fmuladd.f32(float, float, float)

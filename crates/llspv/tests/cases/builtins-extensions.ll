; Instructions that come with an extension, and that neither runtime has.
target triple = "spir64"

%half = type { half }

define spir_func i32 @matrices(ptr addrspace(1) %p) {
  %a = call spir_func target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 0) @__spirv_CooperativeMatrixLoadKHR(ptr addrspace(1) %p, i32 0, i64 8)
  %b = call spir_func target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 1) @__spirv_CompositeConstruct(float 2.0)
  %c = call spir_func target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2) @__spirv_CooperativeMatrixMulAddKHR(target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 0) %a, target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 1) %b, target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2) undef)
  call spir_func void @__spirv_CooperativeMatrixStoreKHR(ptr addrspace(1) %p, target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2) %c, i32 1, i64 8, i32 2, i32 16)
  %length = call spir_func i32 @__spirv_CooperativeMatrixLengthKHR(target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2) %c)
  ret i32 %length
}

define spir_func <2 x half> @float8(<2 x half> %x) {
  %small = call spir_func <2 x i8> @_Z41__builtin_spirv_ClampConvertFP16ToE4M3EXTDv2_Dh(<2 x half> %x)
  %back = call spir_func <2 x half> @_Z36__builtin_spirv_ConvertE5M2ToFP16EXTDv2_c(<2 x i8> %small)
  ret <2 x half> %back
}

define spir_func i32 @others(i32 %x, ptr %out, ptr %in) {
  %reversed = call spir_func i32 @_Z11bit_reversej(i32 %x)
  %rotated = call spir_func i32 @_Z26sub_group_clustered_rotatejij(i32 %reversed, i32 1, i32 4)
  %product = call spir_func i32 @_Z21work_group_reduce_mulj(i32 %rotated)
  %time = call spir_func <2 x i32> @_Z22clock_read_hilo_devicev()
  call spir_func void @_Z31intel_work_group_barrier_arrivej(i32 1)
  call spir_func void @__spirv_GroupNonUniformShuffle(ptr sret(%half) %out, i32 3, ptr byval(%half) %in, i32 %product)
  call spir_func void @__spirv_AbortKHR(i32 %product)
  ret i32 %product
}

declare spir_func target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 0) @__spirv_CooperativeMatrixLoadKHR(ptr addrspace(1), i32, i64)
declare spir_func target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 1) @__spirv_CompositeConstruct(float)
declare spir_func target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2) @__spirv_CooperativeMatrixMulAddKHR(target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 0), target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 1), target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2))
declare spir_func void @__spirv_CooperativeMatrixStoreKHR(ptr addrspace(1), target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2), i32, i64, i32, i32)
declare spir_func i32 @__spirv_CooperativeMatrixLengthKHR(target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2))
declare spir_func <2 x i8> @_Z41__builtin_spirv_ClampConvertFP16ToE4M3EXTDv2_Dh(<2 x half>)
declare spir_func <2 x half> @_Z36__builtin_spirv_ConvertE5M2ToFP16EXTDv2_c(<2 x i8>)
declare spir_func i32 @_Z11bit_reversej(i32)
declare spir_func i32 @_Z26sub_group_clustered_rotatejij(i32, i32, i32)
declare spir_func i32 @_Z21work_group_reduce_mulj(i32)
declare spir_func <2 x i32> @_Z22clock_read_hilo_devicev()
declare spir_func void @_Z31intel_work_group_barrier_arrivej(i32)
declare spir_func void @__spirv_GroupNonUniformShuffle(ptr sret(%half), i32, ptr byval(%half), i32)
declare spir_func void @__spirv_AbortKHR(i32)

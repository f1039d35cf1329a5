; options: --target=vulkan1.1
; One object with one access type gives plain access chains, and a 64-bit size_t needs no Int64.
target triple = "spir64"

@tile = internal addrspace(3) global [8 x <4 x float>] undef, align 16
@weights = internal addrspace(2) constant [2 x float] [float 0.5, float 2.0]

declare spir_func i64 @_Z12get_local_idj(i32)
declare spir_func void @_Z7barrierj(i32)

define spir_kernel void @reverse(ptr addrspace(1) noalias %data, i32 %pick) !reqd_work_group_size !0 {
  %id = call spir_func i64 @_Z12get_local_idj(i32 0)
  %own = getelementptr inbounds [16 x i8], ptr addrspace(1) %data, i64 %id
  %value = load <4 x float>, ptr addrspace(1) %own, align 16
  %slot = getelementptr inbounds <4 x float>, ptr addrspace(3) @tile, i64 %id
  store <4 x float> %value, ptr addrspace(3) %slot, align 16
  call spir_func void @_Z7barrierj(i32 1)
  %mirror = sub i64 7, %id
  %other = getelementptr inbounds <4 x float>, ptr addrspace(3) @tile, i64 %mirror
  %swapped = load <4 x float>, ptr addrspace(3) %other, align 16
  %at = getelementptr inbounds float, ptr addrspace(2) @weights, i32 %pick
  %weight = load float, ptr addrspace(2) %at, align 4
  %result = insertelement <4 x float> %swapped, float %weight, i32 3
  store <4 x float> %result, ptr addrspace(1) %own, align 16
  ret void
}

!0 = !{i32 8, i32 1, i32 1}

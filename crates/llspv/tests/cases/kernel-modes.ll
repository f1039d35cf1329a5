; Execution modes and argument information. The strict product and sum in the callee turn contraction off.
target triple = "spir64"

define internal spir_func float @strict(float %a) {
  %square = fmul float %a, %a
  %sum = fadd float %square, %a
  ret float %sum
}

define spir_kernel void @described(ptr addrspace(1) %0, ptr byval({ float }) align 4 %1)
    !reqd_work_group_size !0 !vec_type_hint !1 !intel_reqd_sub_group_size !2
    !kernel_arg_name !3 !kernel_arg_type !4 !kernel_arg_base_type !4 !kernel_arg_type_qual !5 {
  %a = load float, ptr %1
  %b = call spir_func float @strict(float %a)
  store float %b, ptr addrspace(1) %0
  ret void
}

define spir_kernel void @fusing(ptr addrspace(1) %data) !work_group_size_hint !0 {
  %a = load float, ptr addrspace(1) %data
  %square = fmul contract float %a, %a
  %sum = fadd contract float %square, %a
  store float %sum, ptr addrspace(1) %data
  ret void
}

!opencl.ocl.version = !{!6}
!spirv.ExecutionMode = !{!7}
!0 = !{i32 8, i32 4, i32 1}
!1 = !{<4 x i16> poison, i32 1}
!2 = !{i32 16}
!3 = !{!"out", !"settings"}
!4 = !{!"uint4*", !"Settings"}
!5 = !{!"restrict volatile", !""}
!6 = !{i32 3, i32 0}
!7 = !{ptr @fusing, i32 36, i32 2}

; options: --spirv-ext=+SPV_INTEL_kernel_attributes,+SPV_INTEL_maximum_registers,+SPV_INTEL_fpga_buffer_location,+SPV_INTEL_runtime_aligned,+SPV_INTEL_fpga_dsp_control,+SPV_ALTERA_fpga_cluster_attributes,+SPV_INTEL_global_variable_decorations,+SPV_INTEL_optnone
; Each extension is declared by the name that was given, and a draft by those of its successors. `max_concurrency` has
; no extension here, and a subgroup size of -1 is the runtime's to choose.
target triple = "spir64"

@counter = addrspace(1) global i32 0, !spirv.Decorations !10

define spir_func void @helper() noinline optnone !prefer_dsp !1 !stall_enable !1 !stall_free !2 !max_concurrency !1 {
  ret void
}

define spir_kernel void @first(ptr addrspace(1) %a, ptr addrspace(1) %b) !no_global_work_offset !0 !ip_interface !3
    !kernel_arg_buffer_location !4 !kernel_arg_runtime_aligned !5 !MaximumRegisters !6 {
  ret void
}

define spir_kernel void @second() !ip_interface !7 !MaximumRegisters !8 !intel_reqd_sub_group_size !9 {
  ret void
}

!0 = !{}
!1 = !{i32 1}
!2 = !{i32 0}
!3 = !{!"csr", !"wait_for_done_write"}
!4 = !{i32 -1, i32 2}
!5 = !{i1 true, i1 false}
!6 = !{!"AutoINTEL"}
!7 = !{!"streaming"}
!8 = !{i32 256}
!9 = !{i32 -1}
!10 = !{!11, !12, !13, !13}
!11 = !{i32 6147, i32 2, !"counter"}
!12 = !{i32 6148, i32 1}
!13 = !{i32 6149, i1 true}

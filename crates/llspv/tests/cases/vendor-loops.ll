; options: --spirv-ext=+SPV_INTEL_fpga_loop_controls,+SPV_INTEL_unstructured_loop_controls
; Parameters come in the order of their bits. A loop with no exit cannot have an OpLoopMerge.
target triple = "spir64"

define spir_func void @loops(i1 %again) {
entry:
  br label %counted
counted:
  br i1 %again, label %counted, label %between, !llvm.loop !0
between:
  br label %endless
endless:
  br label %endless, !llvm.loop !1
}

!0 = distinct !{!0, !2, !3, !4, !5, !6}
!1 = distinct !{!1, !3, !7}
!2 = !{!"llvm.loop.max_concurrency.count", i32 4}
!3 = !{!"llvm.loop.ii.count", i32 2}
!4 = !{!"llvm.loop.ivdep.safelen", i32 8}
!5 = !{!"llvm.loop.fusion.disable"}
!6 = !{!"llvm.loop.unroll.disable"}
!7 = !{!"llvm.loop.coalesce.enable"}

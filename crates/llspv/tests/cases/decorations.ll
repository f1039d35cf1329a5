; options: --spirv-ext=+SPV_KHR_no_integer_wrap_decoration,+SPV_INTEL_usm_storage_classes
; Decorations from metadata, less one whose extension is off, and hints whose extension is named.
target triple = "spir64"

@uniform = addrspace(1) global i32 0, !spirv.Decorations !0

define spir_func i32 @f(ptr addrspace(5) %device, float %x) !spirv.ParameterDecorations !3 {
  %generic = addrspacecast ptr addrspace(5) %device to ptr addrspace(4)
  %a = load i32, ptr addrspace(4) %generic
  %b = fptoui float %x to i32, !spirv.Decorations !6
  %sum = add nuw nsw i32 %a, %b
  ret i32 %sum
}

!0 = !{!1, !2}
!1 = !{i32 21}
!2 = !{i32 6188, i32 1, !"name"}
!3 = !{!4, !5}
!4 = !{!1}
!5 = !{}
!6 = !{!7}
!7 = !{i32 28}

; options: --spirv-ext=+all
; Neither ContractionOff nor the flag Fast may stand beside FPFastMathDefault.
target triple = "spir64"

define spir_kernel void @square(ptr addrspace(1) %out, float %x) {
  %y = fmul fast float %x, %x
  store float %y, ptr addrspace(1) %out, align 4
  ret void
}

!spirv.ExecutionMode = !{!0, !1}
!0 = !{ptr @square, i32 31}
!1 = !{ptr @square, i32 6028, float poison, i32 3}

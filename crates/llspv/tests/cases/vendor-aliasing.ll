; options: --spirv-ext=+SPV_INTEL_memory_access_aliasing
; A scope that a loop declares holds for one iteration, so `renewed` passes none on.
target triple = "spir64"

define spir_kernel void @copy(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %x = load i32, ptr addrspace(1) %in, align 8, !alias.scope !3, !noalias !4
  store i32 %x, ptr addrspace(1) %out, align 4, !noalias !3
  ret void
}

define spir_func void @renewed(ptr addrspace(1) %out, i1 %again) {
entry:
  br label %loop
loop:
  call void @llvm.experimental.noalias.scope.decl(metadata !3)
  store i32 0, ptr addrspace(1) %out, align 4, !alias.scope !3
  br i1 %again, label %loop, label %done
done:
  ret void
}

declare void @llvm.experimental.noalias.scope.decl(metadata)

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = distinct !{!2, !0}
!3 = !{!1}
!4 = !{!2}

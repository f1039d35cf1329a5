; options: --spirv-preserve-auxdata --spirv-ext=-all --spirv-max-version=1.4
; The option brings its own extension. `!nested` is no list of strings and numbers.
target triple = "spir64"

@sized = external addrspace(1) global i8, !range.of !0 "size"="32"

define available_externally spir_func i8 @peek() nounwind "flag" "key"="value" !words !1 !nested !2 {
  %x = load i8, ptr addrspace(1) @sized
  ret i8 %x
}

define spir_kernel void @caller() {
  call spir_func i8 @peek()
  ret void
}

!0 = !{i64 0, i64 16}
!1 = !{!"one", i32 2}
!2 = !{!1}

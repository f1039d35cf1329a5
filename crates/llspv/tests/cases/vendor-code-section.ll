; options: --spirv-ext=+SPV_INTEL_function_pointers --spirv-emit-function-ptr-addr-space
; A call of another type than its function's goes through a pointer too.
target triple = "spir64"

define spir_func i8 @target(i8 %x) "referenced-indirectly" {
  ret i8 %x
}

define spir_func i32 @caller(ptr %slot, ptr %function) {
  store ptr @target, ptr %slot
  %x = call spir_func i32 %function(i32 1)
  %y = call spir_func i32 @target(i32 %x)
  ret i32 %y
}

; options: --spirv-ext=-all
define spir_func void @f(i32 %count) {
  %p = alloca i32, i32 %count
  ret void
}

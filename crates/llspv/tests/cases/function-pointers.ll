target triple = "spir64"

@table = internal addrspace(1) constant [1 x ptr] [ptr @twice]

define internal spir_func i32 @twice(i32 %x) {
  %y = add i32 %x, %x
  ret i32 %y
}

define spir_func i32 @apply(i32 %x) {
  %f = load ptr, ptr addrspace(1) @table
  %y = call spir_func i32 %f(i32 %x)
  ret i32 %y
}

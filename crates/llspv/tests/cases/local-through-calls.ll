; Each function that reaches a variable in local memory is to be inlined, and a mere neighbour is not.
; The entry point in front of an exported kernel has the same control as that.
target triple = "spir64"

@tile = internal addrspace(3) global i32 undef

define internal spir_func i32 @reads_tile() noinline {
  %value = load i32, ptr addrspace(3) @tile
  ret i32 %value
}

define internal spir_func i32 @calls_reader() {
  %value = call spir_func i32 @reads_tile()
  %double = call spir_func i32 @neighbour(i32 %value)
  ret i32 %double
}

define internal spir_func i32 @neighbour(i32 %x) noinline {
  %double = add i32 %x, %x
  ret i32 %double
}

define spir_kernel void @k(ptr addrspace(1) %out) noinline {
  store i32 1, ptr addrspace(3) @tile
  %value = call spir_func i32 @calls_reader()
  store i32 %value, ptr addrspace(1) %out
  ret void
}

; A table in address space 0 stays constant while its address meets no other memory.
target triple = "spir64"

@table = private constant [2 x i32] [i32 1, i32 2]

define internal spir_func i32 @read(ptr %p) {
  %x = load i32, ptr %p
  ret i32 %x
}

define spir_func i32 @second() {
  %x = call spir_func i32 @read(ptr getelementptr (i32, ptr @table, i32 1))
  ret i32 %x
}

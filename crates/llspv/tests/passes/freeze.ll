target triple = "spirv64"

define i32 @twice() {
  %x = freeze i32 undef
  %y = add i32 %x, %x
  ret i32 %y
}

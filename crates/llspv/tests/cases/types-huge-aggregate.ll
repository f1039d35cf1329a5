; A value whose type is far larger than its text is refused at once.
target triple = "spir64"

define spir_func void @copy(ptr %to, ptr %from) {
  %value = load [30000 x [30000 x i33]], ptr %from
  store [30000 x [30000 x i33]] %value, ptr %to
  ret void
}

target triple = "spirv64"

define i32 @positive(i1 %is, i32 %x) {
entry:
  br i1 %is, label %yes, label %no
yes:
  ret i32 %x
no:
  unreachable
}

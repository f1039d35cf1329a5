target triple = "spirv64"

declare i1 @keep(ptr)

define spir_kernel void @k() {
entry:
  br label %loop
loop:
  %node = alloca i32
  %more = call i1 @keep(ptr %node)
  br i1 %more, label %loop, label %done
done:
  ret void
}

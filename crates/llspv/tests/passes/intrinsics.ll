target triple = "spirv64"

declare { i32, i1 } @llvm.uadd.with.overflow.i32(i32, i32)

define { i32, i1 } @add(i32 %x, i32 %y) {
  %sum = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %x, i32 %y)
  ret { i32, i1 } %sum
}

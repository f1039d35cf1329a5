target triple = "spirv64"

define spir_kernel void @k(ptr byval([2 x i32]) %pair) {
  store i32 1, ptr %pair
  ret void
}

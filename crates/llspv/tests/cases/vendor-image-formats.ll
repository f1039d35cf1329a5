; A kernel's image has no format in its type, and no 64-bit texels.
target triple = "spir64"

define spir_kernel void @wide(target("spirv.Image", i64, 1, 0, 0, 0, 2, 40, 2) %image) {
  ret void
}

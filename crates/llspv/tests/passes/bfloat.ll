target triple = "spirv64"

define bfloat @add(bfloat %x, bfloat %y) {
  %sum = fadd bfloat %x, %y
  ret bfloat %sum
}

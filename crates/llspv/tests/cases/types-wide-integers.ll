; Words that are known to be zero, or that nothing uses, cost nothing.
target triple = "spir64"

define spir_func i64 @multiply_high(i64 %a, i64 %b) {
  %wide.a = zext i64 %a to i128
  %wide.b = zext i64 %b to i128
  %product = mul i128 %wide.a, %wide.b
  %shifted = lshr i128 %product, 64
  %high = trunc i128 %shifted to i64
  ret i64 %high
}

define spir_func i128 @sum(i128 %a, i128 %b) {
  %sum = add i128 %a, %b
  ret i128 %sum
}

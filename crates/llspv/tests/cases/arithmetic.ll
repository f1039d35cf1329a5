; Flags, booleans and comparisons.
target triple = "spir64"

define spir_func float @floats(float %a, float %b, <2 x float> %v, i1 %c) {
  %product = fmul nnan nsz float %a, %b
  %sum = fadd fast float %product, %a
  %rest = frem float %sum, %b
  %never = fcmp false float %a, %b
  %unordered = fcmp uno float %a, %b
  %either = or i1 %never, %unordered
  %not = xor i1 %either, true
  %sign = sitofp i1 %not to float
  %chosen = select i1 %c, <2 x float> %v, <2 x float> <float 1.0, float poison>
  %lane = extractelement <2 x float> %chosen, i64 1
  %result = fsub float %sign, %lane
  ret float %result
}

define spir_func signext i16 @integers(i8 zeroext %a, i64 %b) {
  %wide = zext i8 %a to i64
  %rest = srem i64 %b, %wide
  %sum = add nsw i64 %rest, -1
  %less = icmp slt i64 %sum, 4294967296
  %mask = sext i1 %less to i16
  ret i16 %mask
}

; A user's overload of a builtin's name, C's function of that name, and a definition all stay calls.
target triple = "spir64"

define spir_func float @_Z3cosf(float %x) {
  ret float %x
}

define spir_func float @test(<2 x float> %v, float %x) {
  %a = call spir_func <2 x float> @_Z6rotateDv2_ff(<2 x float> %v, float %x)
  %b = call spir_func i32 @_Z3anyf(float %x)
  %c = call spir_func float @sin(float %x)
  %d = call spir_func float @_Z3cosf(float %c)
  ret float %d
}

declare spir_func <2 x float> @_Z6rotateDv2_ff(<2 x float>, float)
declare spir_func i32 @_Z3anyf(float)
declare spir_func float @sin(float)

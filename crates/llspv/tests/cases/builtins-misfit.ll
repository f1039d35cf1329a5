; The name says `float`, so this is no overload of someone's own.
target triple = "spir64"

define spir_func i32 @test(i32 %x) {
  %y = call spir_func i32 @_Z3sinf(i32 %x)
  ret i32 %y
}

declare spir_func i32 @_Z3sinf(i32)

; A cluster's size is a constant in SPIR-V.
target triple = "spir64"

define spir_func i32 @test(i32 %x) {
  %y = call spir_func i32 @_Z30sub_group_clustered_reduce_addij(i32 %x, i32 %x)
  ret i32 %y
}

declare spir_func i32 @_Z30sub_group_clustered_reduce_addij(i32, i32)

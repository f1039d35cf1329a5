; A call cannot stand for an instruction that shapes the module.
target triple = "spir64"

define spir_func void @test() {
  call spir_func void @__spirv_Return()
  ret void
}

declare spir_func void @__spirv_Return()

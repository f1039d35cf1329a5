; A built-in variable has no address that memory could hold.
target triple = "spir64"

@__spirv_BuiltInWorkDim = external addrspace(1) constant i32

define spir_func ptr addrspace(1) @test() {
  ret ptr addrspace(1) @__spirv_BuiltInWorkDim
}

; A literal sampler, a pipe from its storage, and a flag, which has instructions of its own.
target triple = "spir64"

define spir_func target("spirv.Sampler") @sampler() {
  %repeating = call spir_func target("spirv.Sampler") @_Z23__spirv_ConstantSampleriii(i32 3, i32 1, i32 1)
  ret target("spirv.Sampler") %repeating
}

define spir_func target("spirv.Pipe", 1) @pipe(target("spirv.PipeStorage") %storage) {
  %pipe = call spir_func target("spirv.Pipe", 1) @__spirv_CreatePipeFromPipeStorage_write(target("spirv.PipeStorage") %storage)
  ret target("spirv.Pipe", 1) %pipe
}

define spir_func i1 @flag(ptr addrspace(3) %flag) {
  call spir_func void @_Z26atomic_flag_clear_explicitPU3AS3VU7_Atomici12memory_order(ptr addrspace(3) %flag, i32 4)
  %was_set = call spir_func i1 @_Z24atomic_flag_test_and_setPU3AS3VU7_Atomici(ptr addrspace(3) %flag)
  ret i1 %was_set
}

declare spir_func target("spirv.Sampler") @_Z23__spirv_ConstantSampleriii(i32, i32, i32)
declare spir_func target("spirv.Pipe", 1) @__spirv_CreatePipeFromPipeStorage_write(target("spirv.PipeStorage"))
declare spir_func void @_Z26atomic_flag_clear_explicitPU3AS3VU7_Atomici12memory_order(ptr addrspace(3), i32)
declare spir_func i1 @_Z24atomic_flag_test_and_setPU3AS3VU7_Atomici(ptr addrspace(3))

; Specialization constants of each kind, a composite of them, and an array that one sizes.
target triple = "spir64"

%pair = type { i64, <2 x float> }

define spir_kernel void @test(ptr addrspace(1) %out) {
  %flag = call i1 @_Z20__spirv_SpecConstantib(i32 1, i8 1)
  %count = call i64 @_Z20__spirv_SpecConstantil(i32 2, i64 5)
  %scale = call float @_Z20__spirv_SpecConstantif(i32 3, float 1.5)
  %scales = call <2 x float> @_Z29__spirv_SpecConstantCompositeff(float %scale, float 2.0)
  %pair = call %pair @_Z29__spirv_SpecConstantCompositelDv2_f(i64 %count, <2 x float> %scales)
  %list = alloca %pair, i64 %count
  store %pair %pair, ptr %list
  store i1 %flag, ptr addrspace(1) %out
  ret void
}

declare i1 @_Z20__spirv_SpecConstantib(i32, i8)
declare i64 @_Z20__spirv_SpecConstantil(i32, i64)
declare float @_Z20__spirv_SpecConstantif(i32, float)
declare <2 x float> @_Z29__spirv_SpecConstantCompositeff(float, float)
declare %pair @_Z29__spirv_SpecConstantCompositelDv2_f(i64, <2 x float>)

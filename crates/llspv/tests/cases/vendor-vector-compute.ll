; options: --spirv-ext=+SPV_INTEL_vector_compute,+SPV_INTEL_float_controls2,+SPV_EXT_long_vector
; A float control of 96 rounds down, and keeps the subnormals of `double`.
target triple = "spir64"

@state = internal global <5 x float> undef "VCGlobalVariable" "VCByteOffset"="8"

define spir_func <5 x float> @root(<5 x float> %x) "VCFunction" "VCStackCall" "VCSIMTCall"="8" {
  %root = call <5 x float> @llvm.sqrt.v5f32(<5 x float> %x)
  ret <5 x float> %root
}

define spir_kernel void @step(i32 "VCArgumentIOKind"="1" %surface) "VCFunction" "VCSLMSize"="256" "VCFloatControl"="96" {
  %old = load <5 x float>, ptr @state
  %new = call spir_func <5 x float> @root(<5 x float> %old)
  store <5 x float> %new, ptr @state
  ret void
}

declare <5 x float> @llvm.sqrt.v5f32(<5 x float>)

; options: --spirv-ext=+SPV_INTEL_fp_max_error,+SPV_INTEL_rounded_divide_sqrt,+SPV_INTEL_fp_fast_math_mode
target triple = "spir64"

define spir_func float @accuracy(float %x, float %y, ptr %sine, ptr %cosine) {
  %quotient = fdiv float %x, %y, !fpmath !0
  %sin = call float @llvm.fpbuiltin.sin.f32(float %quotient) "fpbuiltin-max-error"="4.0"
  %erf = call float @llvm.fpbuiltin.erf.f32(float %sin) "fpbuiltin-max-error"="16.0"
  %sum = call float @llvm.fpbuiltin.fadd.f32(float %erf, float %x)
  call void @llvm.fpbuiltin.sincos.f32.p0.p0(float %sum, ptr %sine, ptr %cosine)
  %fused = fmul contract reassoc float %sum, %y
  ret float %fused
}

define spir_func float @rounding(float %x, float %y) strictfp {
  %up = call float @llvm.experimental.constrained.fdiv.f32(float %x, float %y, metadata !"round.upward", metadata !"fpexcept.strict") strictfp
  %root = call float @llvm.experimental.constrained.sqrt.f32(float %up, metadata !"round.towardzero", metadata !"fpexcept.strict") strictfp
  ret float %root
}

declare float @llvm.fpbuiltin.sin.f32(float)
declare float @llvm.fpbuiltin.erf.f32(float)
declare float @llvm.fpbuiltin.fadd.f32(float, float)
declare void @llvm.fpbuiltin.sincos.f32.p0.p0(float, ptr, ptr)
declare float @llvm.experimental.constrained.fdiv.f32(float, float, metadata, metadata)
declare float @llvm.experimental.constrained.sqrt.f32(float, metadata, metadata)

!0 = !{float 2.5}

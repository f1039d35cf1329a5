; options: --spirv-ext=+SPV_EXT_long_vector
target triple = "spirv64"

declare <5 x float> @llvm.sqrt.v5f32(<5 x float>)

define <5 x float> @roots(<5 x float> %x) {
  %y = call <5 x float> @llvm.sqrt.v5f32(<5 x float> %x)
  ret <5 x float> %y
}

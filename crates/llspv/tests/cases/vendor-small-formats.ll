; options: --spirv-ext=+SPV_EXT_float8,+SPV_EXT_ocp_microscaling_types,+SPV_INTEL_int4
; An integer that is wider than the format packs several values.
target triple = "spir64"

define spir_func <8 x half> @unpack_e2m1(i32 %packed) {
  %x = call spir_func <8 x half> @_Z38__builtin_spirv_ConvertE2M1ToFP16INTELi(i32 %packed)
  ret <8 x half> %x
}

define spir_func i8 @pack_int4(<2 x half> %x) {
  %packed = call spir_func i8 @_Z43__builtin_spirv_ClampConvertFP16ToInt4INTELDv2_Dh(<2 x half> %x)
  ret i8 %packed
}

define spir_func <4 x i8> @int4_to_e4m3(<2 x i8> %packed) {
  %x = call spir_func <4 x i8> @_Z38__builtin_spirv_ConvertInt4ToE4M3INTELDv2_c(<2 x i8> %packed)
  ret <4 x i8> %x
}

declare spir_func <8 x half> @_Z38__builtin_spirv_ConvertE2M1ToFP16INTELi(i32)
declare spir_func i8 @_Z43__builtin_spirv_ClampConvertFP16ToInt4INTELDv2_Dh(<2 x half>)
declare spir_func <4 x i8> @_Z38__builtin_spirv_ConvertInt4ToE4M3INTELDv2_c(<2 x i8>)

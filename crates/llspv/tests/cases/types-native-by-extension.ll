; options: --spirv-ext=+SPV_INTEL_arbitrary_precision_integers,+SPV_EXT_long_vector
target triple = "spir64"

define spir_func <5 x i13> @twice(<5 x i13> %x) {
  %twice = add <5 x i13> %x, %x
  ret <5 x i13> %twice
}

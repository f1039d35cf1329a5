; options: --spirv-max-version=1.0
define spir_kernel void @k() !intel_reqd_sub_group_size !{i32 8} {
  ret void
}

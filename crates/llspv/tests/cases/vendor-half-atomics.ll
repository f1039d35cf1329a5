; options: --spirv-ext=+SPV_EXT_shader_atomic_float16_add,+SPV_NV_shader_atomic_fp16_vector
; Both extensions bring the one that has their instruction.
target triple = "spir64"

define spir_func void @add(ptr addrspace(1) %one, half %x, ptr addrspace(1) %two, <2 x half> %y) {
  atomicrmw fadd ptr addrspace(1) %one, half %x monotonic
  atomicrmw fadd ptr addrspace(1) %two, <2 x half> %y monotonic
  ret void
}

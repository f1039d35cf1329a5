; options: --spirv-ext=+SPV_INTEL_inline_assembly
target triple = "spir64"

define spir_kernel void @moves(ptr addrspace(1) %out, i32 %x) {
  %once = call i32 asm "mov $0 $1", "=r,r"(i32 %x)
  %twice = call i32 asm "mov $0 $1", "=r,r"(i32 %once)
  call void asm sideeffect "store $0 $1", "r,r,~{memory}"(ptr addrspace(1) %out, i32 %twice)
  ret void
}

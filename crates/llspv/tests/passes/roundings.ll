; options: --target webgpu
define spir_kernel void @error(ptr addrspace(1) %out, float %a, float %b) {
  %sum = fadd float %a, %b
  %taken = fsub float %sum, %a
  %lost = fmul float %taken, 0.0
  store float %lost, ptr addrspace(1) %out
  ret void
}

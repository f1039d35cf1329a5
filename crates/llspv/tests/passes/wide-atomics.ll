; options: --target webgpu
define spir_kernel void @count(ptr addrspace(1) %total) {
  %old = atomicrmw add ptr addrspace(1) %total, i64 1 monotonic
  ret void
}

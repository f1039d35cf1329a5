target triple = "spirv64"

@ring = internal addrspace(1) global ptr addrspace(1) @ring

define spir_kernel void @k(ptr addrspace(1) %out) {
  %next = load ptr addrspace(1), ptr addrspace(1) @ring
  store ptr addrspace(1) %next, ptr addrspace(1) %out
  ret void
}

; options: --target=vulkan1.1
; Scopes and semantics are Vulkan's, and a byte is changed through the word that holds it.
target triple = "spir64"

define spir_kernel void @k(ptr addrspace(1) noalias %words, ptr addrspace(1) noalias %bytes, i32 %at) {
  %old = atomicrmw add ptr addrspace(1) %words, i32 1 syncscope("workgroup") acq_rel
  %byte = getelementptr i8, ptr addrspace(1) %bytes, i32 %at
  %was = atomicrmw or ptr addrspace(1) %byte, i8 1 syncscope("device") monotonic
  ret void
}

; Semantics follow from the ordering and the storage class. A failed exchange is never the more strongly ordered.
target triple = "spir64"

define spir_func i1 @f(ptr addrspace(1) %global, ptr addrspace(3) %local, ptr addrspace(4) %generic) {
  %a = load atomic i32, ptr addrspace(1) %global syncscope("device") acquire, align 4
  store atomic i32 %a, ptr addrspace(3) %local syncscope("workgroup") release, align 4
  %b = atomicrmw umin ptr addrspace(4) %generic, i64 1 monotonic
  %c = cmpxchg weak ptr addrspace(1) %global, i32 %a, i32 5 release acquire
  fence syncscope("subgroup") seq_cst
  %exchanged = extractvalue { i32, i1 } %c, 1
  ret i1 %exchanged
}

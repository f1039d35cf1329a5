; text only
; Comparisons and choices are expressions up to LLVM 18. A sampler has no zero to start from.
target triple = "spir64"

@a = external addrspace(1) global i32
@b = external addrspace(1) global i32
@lower = addrspace(1) global ptr addrspace(1) select (i1 icmp ult (ptr addrspace(1) @a, ptr addrspace(1) @b), ptr addrspace(1) @a, ptr addrspace(1) @b)
@mask = addrspace(1) global i8 sext (i1 icmp eq (ptr addrspace(1) @a, ptr addrspace(1) null) to i8)
@halves = addrspace(1) global <2 x i32> bitcast (i64 ptrtoint (ptr addrspace(1) @a to i64) to <2 x i32>)
@sampler = addrspace(2) constant target("spirv.Sampler") poison

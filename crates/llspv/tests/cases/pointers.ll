; A pointer keeps the pointee of its definition, and is cast where another is needed.
target datalayout = "e-p:32:32-i64:64"
target triple = "spir"

%node = type <{ i8, ptr addrspace(4) }>

define spir_func ptr addrspace(4) @walk(ptr addrspace(1) %start, i1 %skip) {
entry:
  %slots = alloca float, i32 3, align 16
  store volatile float 1.0, ptr %slots, align 1
  %first = addrspacecast ptr addrspace(1) %start to ptr addrspace(4)
  %from = select i1 %skip, ptr addrspace(4) null, ptr addrspace(4) %first
  br label %loop
loop:
  %p = phi ptr addrspace(4) [ %from, %entry ], [ %link, %loop ]
  %node = load ptr addrspace(4), ptr addrspace(4) %p, !nontemporal !0
  %link = getelementptr inbounds %node, ptr addrspace(4) %node, i32 0, i32 1
  %more = icmp ne ptr addrspace(4) %node, null
  br i1 %more, label %loop, label %done
done:
  ret ptr addrspace(4) %p
}

!0 = !{i32 1}

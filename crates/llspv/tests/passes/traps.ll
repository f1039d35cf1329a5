; options: --silent-failures
target triple = "spirv64"

declare void @llvm.trap()

define internal void @check(i32 %x) {
entry:
  %bad = icmp eq i32 %x, 0
  br i1 %bad, label %fail, label %done
fail:
  call void @llvm.trap()
  unreachable
done:
  ret void
}

define spir_kernel void @k(ptr addrspace(1) %out, i32 %x) {
  call void @check(i32 %x)
  store i32 %x, ptr addrspace(1) %out
  ret void
}

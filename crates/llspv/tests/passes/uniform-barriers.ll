; options: --target webgpu
declare void @_Z7barrierj(i32) convergent

define spir_kernel void @guarded(ptr addrspace(1) %data) {
  %count = load i32, ptr addrspace(1) %data
  %is_empty = icmp eq i32 %count, 0
  br i1 %is_empty, label %end, label %work
work:
  call void @_Z7barrierj(i32 2)
  store i32 %count, ptr addrspace(1) %data
  br label %end
end:
  ret void
}

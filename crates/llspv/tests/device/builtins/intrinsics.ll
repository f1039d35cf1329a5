; Each work-item stores these as digits: the global size, the number of groups, their size, its group, its neighbour.
@ids = internal addrspace(3) global [2 x i64] undef

define spir_kernel void @test(ptr addrspace(1) %out) {
  %id = call i64 @llvm.spv.thread.id.i64(i32 0)
  %local = call i64 @llvm.spv.thread.id.in.group.i64(i32 0)
  %own = getelementptr i64, ptr addrspace(3) @ids, i64 %local
  store i64 %id, ptr addrspace(3) %own
  call void @llvm.spv.group.memory.barrier.with.group.sync()
  %beside = xor i64 %local, 1
  %other = getelementptr i64, ptr addrspace(3) @ids, i64 %beside
  %neighbour = load i64, ptr addrspace(3) %other

  %total = call i64 @llvm.spv.global.size.i64(i32 0)
  %groups = call i64 @llvm.spv.num.workgroups.i64(i32 0)
  %size = call i64 @llvm.spv.workgroup.size.i64(i32 0)
  %group = call i64 @llvm.spv.group.id.i64(i32 0)
  %a = call i64 @append(i64 %total, i64 %groups)
  %b = call i64 @append(i64 %a, i64 %size)
  %c = call i64 @append(i64 %b, i64 %group)
  %d = call i64 @append(i64 %c, i64 %neighbour)
  %slot = getelementptr i64, ptr addrspace(1) %out, i64 %id
  store i64 %d, ptr addrspace(1) %slot
  ret void
}

define internal i64 @append(i64 %digits, i64 %digit) {
  %shifted = mul i64 %digits, 10
  %sum = add i64 %shifted, %digit
  ret i64 %sum
}

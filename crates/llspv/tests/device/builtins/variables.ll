@__spirv_BuiltInGlobalInvocationId = external addrspace(1) constant <3 x i64>
@__spirv_BuiltInGlobalSize = external addrspace(1) constant <3 x i64>

; Each load reads a whole variable or one lane.
define spir_kernel void @direct(ptr addrspace(1) %out, i64 %lane) {
  %ids = load <3 x i64>, ptr addrspace(4) addrspacecast (ptr addrspace(1) @__spirv_BuiltInGlobalInvocationId to ptr addrspace(4))
  %id = extractelement <3 x i64> %ids, i64 1
  %size = load i64, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @__spirv_BuiltInGlobalSize, i64 8)
  %slot = getelementptr i64, ptr addrspace(1) %out, i64 %id
  %sum = add i64 %id, %size
  store i64 %sum, ptr addrspace(1) %slot
  ret void
}

; The variable and the lane are known only at run time.
define spir_kernel void @chosen(ptr addrspace(1) %out, i64 %lane) {
  %id = call spir_func i64 @_Z13get_global_idj(i32 1)
  %is_first = icmp eq i64 %id, 0
  %variable = select i1 %is_first, ptr addrspace(1) @__spirv_BuiltInGlobalSize, ptr addrspace(1) @__spirv_BuiltInGlobalInvocationId
  %address = getelementptr i64, ptr addrspace(1) %variable, i64 %lane
  %value = load i64, ptr addrspace(1) %address
  %slot = getelementptr i64, ptr addrspace(1) %out, i64 %id
  store i64 %value, ptr addrspace(1) %slot
  ret void
}

; SYCL reaches a matrix through the class around it, and takes its length as a `size_t`.
target triple = "spir64"

%class = type { target("spirv.CooperativeMatrixKHR", float, 3, 8, 16, 2) }

define spir_func void @set_last(ptr addrspace(4) %this, float %x) {
  %member = getelementptr inbounds %class, ptr addrspace(4) %this, i64 0, i32 0
  %matrix = load target("spirv.CooperativeMatrixKHR", float, 3, 8, 16, 2), ptr addrspace(4) %member, align 8
  %length = call spir_func i64 @__spirv_CooperativeMatrixLengthKHR(target("spirv.CooperativeMatrixKHR", float, 3, 8, 16, 2) %matrix)
  %last = sub i64 %length, 1
  %element = call spir_func ptr addrspace(4) @__spirv_AccessChain(ptr addrspace(4) %member, i64 %last)
  store float %x, ptr addrspace(4) %element, align 4
  ret void
}

declare spir_func i64 @__spirv_CooperativeMatrixLengthKHR(target("spirv.CooperativeMatrixKHR", float, 3, 8, 16, 2))
declare spir_func ptr addrspace(4) @__spirv_AccessChain(ptr addrspace(4), i64)

; A work-item's elements of a cooperative matrix, through a pointer to a class that holds it, and by value.
target triple = "spir64"

%class = type { target("spirv.CooperativeMatrixKHR", i32, 3, 8, 8, 2) }

define spir_func i32 @elements(i32 %index) {
  %object = alloca %class
  %generic = addrspacecast ptr %object to ptr addrspace(4)
  %element = call spir_func ptr addrspace(4) @__spirv_AccessChain(ptr addrspace(4) %generic, i32 %index)
  store i32 7, ptr addrspace(4) %element
  %matrix = load target("spirv.CooperativeMatrixKHR", i32, 3, 8, 8, 2), ptr %object
  %first = call spir_func i32 @__spirv_CompositeExtract(target("spirv.CooperativeMatrixKHR", i32, 3, 8, 8, 2) %matrix, i32 0)
  ret i32 %first
}

declare spir_func ptr addrspace(4) @__spirv_AccessChain(ptr addrspace(4), i32)
declare spir_func i32 @__spirv_CompositeExtract(target("spirv.CooperativeMatrixKHR", i32, 3, 8, 8, 2), i32)

; options: --target=vulkan1.2 --pointers=physical
target triple = "spir64"

define spir_kernel void @follow(ptr addrspace(1) %slot, i16 %number) {
  %target = load ptr addrspace(1), ptr addrspace(1) %slot, align 8
  %second = getelementptr i16, ptr addrspace(1) %target, i64 1
  store i16 %number, ptr addrspace(1) %second, align 2
  ret void
}

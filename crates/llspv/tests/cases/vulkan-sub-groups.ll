; options: --target=vulkan1.1
; Each operation on a sub-group declares only its own capability.
target triple = "spir64"

declare spir_func i32 @_Z20sub_group_reduce_addi(i32) convergent

define spir_kernel void @k(ptr addrspace(1) %cell) {
  %x = load i32, ptr addrspace(1) %cell
  %sum = call spir_func i32 @_Z20sub_group_reduce_addi(i32 %x)
  store i32 %sum, ptr addrspace(1) %cell
  ret void
}

; options: --target vulkan1.1
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %cell, i32 %limit) {
entry:
  br label %loop
loop:
  %x = load volatile i32, ptr addrspace(1) %cell
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %found, label %next
next:
  %goes_on = icmp ult i32 %x, %limit
  br i1 %goes_on, label %loop, label %done
found:
  store i32 1, ptr addrspace(1) %cell
  br label %done
done:
  ret void
}

target triple = "spirv64"

@_ZGVZ1kE1n = internal addrspace(1) global i64 0
@_ZZ1kE1n = internal addrspace(1) global i32 0

declare i32 @__cxa_guard_acquire(ptr addrspace(1))
declare void @__cxa_guard_release(ptr addrspace(1))

define spir_kernel void @k(ptr addrspace(1) %out) {
entry:
  %taken = call i32 @__cxa_guard_acquire(ptr addrspace(1) @_ZGVZ1kE1n)
  %first = icmp ne i32 %taken, 0
  br i1 %first, label %initialize, label %use
initialize:
  store i32 55, ptr addrspace(1) @_ZZ1kE1n
  call void @__cxa_guard_release(ptr addrspace(1) @_ZGVZ1kE1n)
  br label %use
use:
  %x = load i32, ptr addrspace(1) @_ZZ1kE1n
  store i32 %x, ptr addrspace(1) %out
  ret void
}

target triple = "spirv64"

@twin = internal alias i32 (), ptr @seven

define internal i32 @seven() {
  ret i32 7
}

define spir_kernel void @k(ptr addrspace(1) %out) {
  %x = call i32 @twin()
  store i32 %x, ptr addrspace(1) %out
  ret void
}

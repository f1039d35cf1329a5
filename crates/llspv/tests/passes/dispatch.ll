target triple = "spirv64"

define internal i32 @twice(i32 %x) {
  %y = add i32 %x, %x
  ret i32 %y
}

define internal i32 @square(i32 %x) {
  %y = mul i32 %x, %x
  ret i32 %y
}

define spir_kernel void @k(ptr addrspace(1) %out, i32 %x) {
  %small = icmp ult i32 %x, 10
  %step = select i1 %small, ptr @square, ptr @twice
  %y = call i32 %step(i32 %x)
  store i32 %y, ptr addrspace(1) %out
  ret void
}

; options: --target webgpu --enable shader-f16
define spir_kernel void @twice(ptr addrspace(1) %data) {
  %pair = load <2 x half>, ptr addrspace(1) %data
  %x = extractelement <2 x half> %pair, i32 0
  %sum = fadd half %x, %x
  %bits = bitcast half %sum to i16
  %word = zext i16 %bits to i32
  store i32 %word, ptr addrspace(1) %data
  ret void
}

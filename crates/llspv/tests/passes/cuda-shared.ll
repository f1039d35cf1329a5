target triple = "nvptx64-nvidia-cuda"

@tile = external addrspace(3) global [0 x float]

define void @fill() {
  store float 1.0, ptr addrspace(3) @tile
  ret void
}

define ptx_kernel void @k() {
  call void @fill()
  ret void
}

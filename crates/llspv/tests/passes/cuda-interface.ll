target triple = "nvptx64-nvidia-cuda"

@taps = addrspace(4) externally_initialized constant [3 x float] zeroinitializer

define ptx_kernel void @k() {
  ret void
}

; options: --target=vulkan1.1 --without=float64
; There is no emulation of `double`.
target triple = "spir64"

define spir_kernel void @k(ptr addrspace(1) %cell) {
  %x = load double, ptr addrspace(1) %cell
  %y = fmul double %x, %x
  store double %y, ptr addrspace(1) %cell
  ret void
}

; A mangled name gives a declaration the same pointees as its definition, after `this` and the result's address.
target triple = "spir64"

define spir_func float @_Z5firstPU3AS1KfPv(ptr addrspace(1) %values, ptr %anything) {
  %first = load float, ptr addrspace(1) %values
  call spir_func void @_ZN3Box4fillEiRDv2_j(ptr %anything, i32 1, ptr %anything)
  call spir_func void @_Z8mismatchPfi(i32 1, ptr %anything)
  ret float %first
}

declare spir_func void @_ZN3Box4fillEiRDv2_j(ptr, i32, ptr)
declare spir_func void @_Z8mismatchPfi(i32, ptr)

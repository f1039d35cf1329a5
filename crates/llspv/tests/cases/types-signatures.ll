; A declaration gets the type that a definition would, and a kernel's arguments keep their sizes.
target triple = "spir64"

declare spir_func <1 x float> @elsewhere({ i24, {} }, ptr byval([2 x i1]))

define spir_kernel void @caller(i1 %flag, <5 x i8> %bytes, ptr addrspace(1) %out) {
  %flags = alloca [2 x i1]
  store i1 %flag, ptr %flags
  %result = call spir_func <1 x float> @elsewhere({ i24, {} } { i24 -1, {} {} }, ptr byval([2 x i1]) %flags)
  store <1 x float> %result, ptr addrspace(1) %out
  store <5 x i8> %bytes, ptr addrspace(1) %out
  ret void
}

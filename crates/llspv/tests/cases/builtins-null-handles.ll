; text only
; Clang's `CLK_NULL_RESERVE_ID` and `CLK_NULL_EVENT` are null constants.
target triple = "spir64"

%opencl.reserve_id_t = type opaque

define spir_func %opencl.reserve_id_t* @typed() {
  ret %opencl.reserve_id_t* addrspacecast (%opencl.reserve_id_t addrspace(4)* inttoptr (i64 -1 to %opencl.reserve_id_t addrspace(4)*) to %opencl.reserve_id_t*)
}

define spir_func target("spirv.DeviceEvent") @target() {
  ret target("spirv.DeviceEvent") bitcast (i64 -1 to target("spirv.DeviceEvent"))
}

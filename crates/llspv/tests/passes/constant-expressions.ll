target triple = "spirv64"

@table = internal addrspace(1) global [4 x i32] zeroinitializer

define spir_kernel void @k() {
  store i32 1, ptr addrspace(1) getelementptr (i32, ptr addrspace(1) @table, i64 2)
  ret void
}

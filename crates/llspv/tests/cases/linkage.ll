; What is exported, imported or dropped, and initializers that hold addresses.
target triple = "spir64"

@text = internal addrspace(2) constant [3 x i8] c"hi\00"
@names = addrspace(1) global { ptr addrspace(2), i64 } { ptr addrspace(2) @text, i64 ptrtoint (ptr addrspace(1) @elsewhere to i64) }, align 8
@elsewhere = external addrspace(1) global i32
@scratch = internal addrspace(3) global [2 x i32] undef
@unused = internal addrspace(1) global i32 1

declare spir_func void @imported(ptr sret({ i32, i32 }), ptr addrspace(3) readonly)
declare spir_func void @never_called()

define linkonce_odr spir_func void @shared(ptr sret({ i32, i32 }) %out) alwaysinline {
  call spir_func void @imported(ptr sret({ i32, i32 }) %out, ptr addrspace(3) @scratch)
  ret void
}

define internal spir_func void @dead() {
  ret void
}

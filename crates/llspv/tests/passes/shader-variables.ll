; options: --target=vulkan1.3
target triple = "spirv1.6-unknown-vulkan1.3-compute"

@shared = external addrspace(3) global i32
@total = internal addrspace(10) global i32 7

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="4,1,1" {
  %id = call i32 @llvm.spv.thread.id.i32(i32 0)
  %total = load i32, ptr addrspace(10) @total
  %sum = add i32 %total, %id
  store i32 %sum, ptr addrspace(3) @shared
  ret void
}

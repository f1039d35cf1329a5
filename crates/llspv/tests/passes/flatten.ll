; options: --target=vulkan1.3
target triple = "spirv1.6-unknown-vulkan1.3-compute"

@shared = external addrspace(3) global i32

define void @put(i32 %x) noinline {
  store i32 %x, ptr addrspace(3) @shared
  ret void
}

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="1,1,1" {
  call void @put(i32 1)
  call void @put(i32 2)
  ret void
}

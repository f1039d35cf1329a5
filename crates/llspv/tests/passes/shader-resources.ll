; options: --target=vulkan1.3
target datalayout = "e-ve-i64:64-n8:16:32:64-G10"
target triple = "spirv1.6-unknown-vulkan1.3-compute"

%Scene = type <{ float, target("spirv.Padding", 12), float }>

@Scene.cb = internal global target("spirv.VulkanBuffer", %Scene, 2, 0) poison
@shift = external addrspace(12) global float
@scale = external addrspace(12) global float
@push = external addrspace(13) externally_initialized global [2 x float]
@result = addrspace(3) global float undef

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="1,1,1" {
  %scene = call target("spirv.VulkanBuffer", %Scene, 2, 0) @llvm.spv.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  store target("spirv.VulkanBuffer", %Scene, 2, 0) %scene, ptr @Scene.cb
  %scale = load float, ptr addrspace(12) @scale
  %pushed = load float, ptr addrspace(13) @push
  %product = fmul float %scale, %pushed
  store float %product, ptr addrspace(3) @result
  ret void
}

declare target("spirv.VulkanBuffer", %Scene, 2, 0) @llvm.spv.resource.handlefrombinding(i32, i32, i32, i32, ptr)

!hlsl.cbs = !{!0}
!0 = !{ptr @Scene.cb, ptr addrspace(12) @shift, ptr addrspace(12) @scale}

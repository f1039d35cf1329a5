; options: --target=vulkan1.3
target datalayout = "e-ve-i64:64-n8:16:32:64-G10"
target triple = "spirv1.6-unknown-vulkan1.3-compute"

%Buffer = type target("spirv.VulkanBuffer", [0 x float], 12, 0)
%Image = type target("spirv.Image", float, 5, 2, 0, 0, 2, 3)

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="4,1,1" {
  %id = call i32 @llvm.spv.thread.id.i32(i32 0)
  %buffer = call %Buffer @llvm.spv.resource.handlefrombinding.tspirv.Buffer(i32 0, i32 0, i32 4, i32 %id, ptr null)
  %image = call %Image @llvm.spv.resource.handlefrombinding.tspirv.Image(i32 0, i32 1, i32 1, i32 0, ptr null)
  %element = call ptr addrspace(11) @llvm.spv.resource.getpointer.tspirv.Buffer(%Buffer %buffer, i32 7)
  %texel = call ptr addrspace(11) @llvm.spv.resource.getpointer.tspirv.Image(%Image %image, i32 %id)
  %value = load float, ptr addrspace(11) %element
  store float %value, ptr addrspace(11) %texel
  ret void
}

declare i32 @llvm.spv.thread.id.i32(i32)
declare %Buffer @llvm.spv.resource.handlefrombinding.tspirv.Buffer(i32, i32, i32, i32, ptr)
declare %Image @llvm.spv.resource.handlefrombinding.tspirv.Image(i32, i32, i32, i32, ptr)
declare ptr addrspace(11) @llvm.spv.resource.getpointer.tspirv.Buffer(%Buffer, i32)
declare ptr addrspace(11) @llvm.spv.resource.getpointer.tspirv.Image(%Image, i32)

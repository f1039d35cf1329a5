; options: --target=vulkan1.1
target triple = "spirv1.3-unknown-vulkan1.1-pixel"

@target = external addrspace(8) global float, !spirv.Decorations !{!{i32 30, i32 0}}

define void @main() "hlsl.shader"="pixel" {
  call void @llvm.spv.discard()
  store float 1.0, ptr addrspace(8) @target
  ret void
}

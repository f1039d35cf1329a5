; options: --target=vulkan1.3
target triple = "spirv1.6-unknown-vulkan1.3-pixel"

@uv = external addrspace(7) constant <2 x half>, !spirv.Decorations !{!{i32 30, i32 0}}
@target = external addrspace(8) global <2 x half>, !spirv.Decorations !{!{i32 30, i32 0}}

define void @main() "hlsl.shader"="pixel" {
  %uv = load <2 x half>, ptr addrspace(7) @uv
  store <2 x half> %uv, ptr addrspace(8) @target
  ret void
}

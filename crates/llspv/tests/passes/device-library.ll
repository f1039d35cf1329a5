target triple = "nvptx64-nvidia-cuda"

declare i32 @__nv_umulhi(i32, i32)
declare float @__ocml_exp_f32(float)

define ptx_kernel void @k(ptr %out, i32 %a, float %x) {
  %high = call i32 @__nv_umulhi(i32 %a, i32 %a)
  %field = call i32 asm "{ .reg .pred p; setp.gt.s32 p, $1, 0; mov.b32 $0, 1; @p bfe.u32 $0, $1, 8, $2; }", "=r,r,n"(i32 %high, i32 4)
  %power = call float @__ocml_exp_f32(float %x)
  call void asm sideeffect "st.global.v2.b32 [$0+8], {$1, $2};", "l,r,f,~{memory}"(ptr %out, i32 %field, float %power)
  ret void
}

; An image as a bare pointer and samplers as integers, through allocas and a call.
@clamped = addrspace(2) constant i32 20

define internal spir_func float @red(ptr addrspace(1) %image, i32 %sampler) {
  %slot = alloca ptr addrspace(1)
  store ptr addrspace(1) %image, ptr %slot
  %loaded = load ptr addrspace(1), ptr %slot
  %texel = call spir_func <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_f(ptr addrspace(1) %loaded, i32 %sampler, <2 x float> <float 5.5, float 0.5>)
  %red = extractelement <4 x float> %texel, i32 0
  ret float %red
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %image, i32 %given, ptr addrspace(1) %unused) !kernel_arg_type !0 !kernel_arg_access_qual !1 {
  %slot = alloca i32
  store i32 18, ptr %slot
  %edge = load i32, ptr %slot
  %clamped = load i32, ptr addrspace(2) @clamped
  %a = call spir_func float @red(ptr addrspace(1) %image, i32 %given)
  %b = call spir_func float @red(ptr addrspace(1) %image, i32 %edge)
  %c = call spir_func float @red(ptr addrspace(1) %image, i32 %clamped)
  %v0 = insertelement <4 x float> zeroinitializer, float %a, i32 0
  %v1 = insertelement <4 x float> %v0, float %b, i32 1
  %v2 = insertelement <4 x float> %v1, float %c, i32 2
  store <4 x float> %v2, ptr addrspace(1) %out, align 4
  ret void
}

declare spir_func <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_f(ptr addrspace(1), i32, <2 x float>)

!0 = !{!"float*", !"image2d_t", !"sampler_t", !"image2d_t"}
!1 = !{!"none", !"read_only", !"none", !"write_only"}

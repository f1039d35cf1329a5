; Samples, levels and gradients, which neither runtime has; and a sampled image that is used in another block.
target triple = "spir64"

define spir_func <4 x float> @multisampled(ptr addrspace(1) %image, <2 x i32> %at) {
  %count = call spir_func i32 @_Z21get_image_num_samples19ocl_image2d_msaa_ro(ptr addrspace(1) %image)
  %width = call spir_func i32 @_Z15get_image_width19ocl_image2d_msaa_ro(ptr addrspace(1) %image)
  %sample = urem i32 %width, %count
  %texel = call spir_func <4 x float> @_Z11read_imagef19ocl_image2d_msaa_roDv2_ii(ptr addrspace(1) %image, <2 x i32> %at, i32 %sample)
  ret <4 x float> %texel
}

define spir_func <4 x float> @gradients(ptr addrspace(1) %image, ptr addrspace(2) %sampler, <4 x float> %at) {
  %levels = call spir_func i32 @_Z24get_image_num_mip_levels14ocl_image3d_ro(ptr addrspace(1) %image)
  %texel = call spir_func <4 x float> @_Z11read_imagef14ocl_image3d_ro11ocl_samplerDv4_fS1_S1_(ptr addrspace(1) %image, ptr addrspace(2) %sampler, <4 x float> %at, <4 x float> %at, <4 x float> %at)
  ret <4 x float> %texel
}

define spir_func <4 x i32> @hoisted(ptr addrspace(1) %image, ptr addrspace(2) %sampler) {
  %both = call spir_func ptr @_Z20__spirv_SampledImage14ocl_image1d_ro11ocl_sampler(ptr addrspace(1) %image, ptr addrspace(2) %sampler)
  br label %later
later:
  %texel = call spir_func <4 x i32> @_Z37__spirv_ImageSampleExplicitLod_Ruint4Pvfif(ptr %both, float 0.5, i32 2, float 1.0)
  ret <4 x i32> %texel
}

declare spir_func i32 @_Z21get_image_num_samples19ocl_image2d_msaa_ro(ptr addrspace(1))
declare spir_func i32 @_Z15get_image_width19ocl_image2d_msaa_ro(ptr addrspace(1))
declare spir_func <4 x float> @_Z11read_imagef19ocl_image2d_msaa_roDv2_ii(ptr addrspace(1), <2 x i32>, i32)
declare spir_func i32 @_Z24get_image_num_mip_levels14ocl_image3d_ro(ptr addrspace(1))
declare spir_func <4 x float> @_Z11read_imagef14ocl_image3d_ro11ocl_samplerDv4_fS1_S1_(ptr addrspace(1), ptr addrspace(2), <4 x float>, <4 x float>, <4 x float>)
declare spir_func ptr @_Z20__spirv_SampledImage14ocl_image1d_ro11ocl_sampler(ptr addrspace(1), ptr addrspace(2))
declare spir_func <4 x i32> @_Z37__spirv_ImageSampleExplicitLod_Ruint4Pvfif(ptr, float, i32, float)

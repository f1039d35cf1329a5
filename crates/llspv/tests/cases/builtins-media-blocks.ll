; OpenCL C has the image of a media block last, and the size of a prefetch in its name.
target triple = "spir64"

define spir_func void @test(ptr addrspace(1) %from, ptr addrspace(1) %to, <2 x i32> %at, ptr addrspace(1) %next) {
  %block = call spir_func <2 x i16> @_Z36intel_sub_group_media_block_read_us2Dv2_iii14ocl_image2d_ro(<2 x i32> %at, i32 16, i32 2, ptr addrspace(1) %from)
  call spir_func void @_Z37intel_sub_group_media_block_write_us2Dv2_iiiDv2_t14ocl_image2d_wo(<2 x i32> %at, i32 16, i32 2, <2 x i16> %block, ptr addrspace(1) %to)
  call spir_func void @_Z34intel_sub_group_block_prefetch_us4PU3AS1Kt(ptr addrspace(1) %next)
  ret void
}

declare spir_func <2 x i16> @_Z36intel_sub_group_media_block_read_us2Dv2_iii14ocl_image2d_ro(<2 x i32>, i32, i32, ptr addrspace(1))
declare spir_func void @_Z37intel_sub_group_media_block_write_us2Dv2_iiiDv2_t14ocl_image2d_wo(<2 x i32>, i32, i32, <2 x i16>, ptr addrspace(1))
declare spir_func void @_Z34intel_sub_group_block_prefetch_us4PU3AS1Kt(ptr addrspace(1))

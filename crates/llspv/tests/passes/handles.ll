target triple = "spirv64"

declare i32 @_Z15get_image_width14ocl_image2d_ro(ptr addrspace(1))

define spir_kernel void @k(ptr addrspace(1) %image, ptr addrspace(1) %out) {
  %width = call i32 @_Z15get_image_width14ocl_image2d_ro(ptr addrspace(1) %image)
  store i32 %width, ptr addrspace(1) %out
  ret void
}

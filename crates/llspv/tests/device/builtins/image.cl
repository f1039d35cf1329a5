#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
constant sampler_t between = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

// The red of `plane`, which is 2 by 3, counts its pixels from 1. `bytes` has three layers of 2 by 1, all 200.
kernel void test(global int *report, read_only image2d_t plane, read_only image2d_array_t bytes,
                 write_only image3d_t box, sampler_t repeating) {
  CHECK(read_imagef(plane, (int2)(1, 2)).x == 6 && read_imagef(plane, between, (float2)(1, 1)).x == 2.5f);
  CHECK(read_imagef(plane, repeating, (float2)(1.75f, 0.1f)).x == 2);
  CHECK(read_imageui(bytes, (int4)(1, 0, 2, 0)).x == 200);
  CHECK(get_image_width(plane) == 2 && get_image_height(plane) == 3 && get_image_array_size(bytes) == 3);
  CHECK(all(get_image_dim(bytes) == (int2)(2, 1)) && all(get_image_dim(box) == (int4)(1, 1, 2, 0)));
  CHECK(get_image_channel_order(plane) == CLK_RGBA && get_image_channel_data_type(bytes) == CLK_UNSIGNED_INT8);
  write_imageui(box, (int4)(0, 0, 1, 0), (uint4)(255, 128, get_image_depth(box), 300));
}

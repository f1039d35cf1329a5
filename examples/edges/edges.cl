// The Sobel filter: each colour becomes the steepness of that colour around the pixel.

constant sampler_t clamped = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void edges(read_only image2d_t in, write_only image2d_t out) {
  int2 here = (int2)(get_global_id(0), get_global_id(1));
  float3 across = 0, down = 0;
  for (int dy = -1; dy <= 1; dy++) {
    for (int dx = -1; dx <= 1; dx++) {
      float3 colour = read_imagef(in, clamped, here + (int2)(dx, dy)).xyz;
      across += colour * (dx * (2 - dy * dy));
      down += colour * (dy * (2 - dx * dx));
    }
  }
  // A straight step from 0 to 1 has the steepness 4.
  write_imagef(out, here, (float4)(sqrt(across * across + down * down) / 4, 1));
}

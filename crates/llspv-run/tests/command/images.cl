kernel void shift(read_only image2d_t in, sampler_t sampler, write_only image2d_t out) {
  int2 here = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(out, here, read_imagef(in, sampler, here + (int2)(1, 0)));
}

kernel void corner(read_only image3d_t in, global uint4 *out) {
  *out = read_imageui(in, (int4)(2, 1, 1, 0));
}

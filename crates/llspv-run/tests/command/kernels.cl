typedef struct { char tag; float2 pair; short last; } Mixed;

kernel void add(global const int *a, global const int *b, global int *sum) {
  size_t i = get_global_id(0);
  sum[i] = a[i] + b[i];
}

kernel void values(global float *out, char c, ulong big, float3 v, Mixed m) {
  out[0] = c; out[1] = big >> 60; out[2] = v.z; out[3] = m.tag; out[4] = m.pair.y; out[5] = m.last;
}

kernel void reverse(global uint *numbers, local uint *scratch) {
  size_t i = get_local_id(0);
  scratch[i] = numbers[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  numbers[get_global_id(0)] = scratch[get_local_size(0) - 1 - i];
}

kernel void ids(global uint2 *out) {
  size_t x = get_global_id(0), y = get_global_id(1);
  out[(y - get_global_offset(1)) * get_global_size(0) + x - get_global_offset(0)] = (uint2)(x, y);
}

kernel void widen(global const half *in, global float *out) {
  out[get_global_id(0)] = vload_half(get_global_id(0), in);
}

// Builtins that have an instruction in an extension, and another lowering where that is forbidden.
#define BUILTIN __attribute__((overloadable))
ushort BUILTIN intel_convert_bfloat16_as_ushort(float);
float2 BUILTIN intel_convert_as_bfloat162_float2(ushort2);
float BUILTIN atomic_fetch_sub(volatile global atomic_float *, float);
float BUILTIN atomic_fetch_max(volatile global atomic_float *, float);
uint BUILTIN intel_sub_group_shuffle(uint, uint);
uint BUILTIN intel_sub_group_shuffle_xor(uint, uint);
uint BUILTIN intel_sub_group_shuffle_down(uint, uint, uint);
uint BUILTIN intel_sub_group_shuffle_up(uint, uint, uint);

// One work-group of 32, so that each sub-group is full.
kernel void test(global int *report, global int *scratch) {
  char4 a = (char4)(-1, 2, 3, -128), b = (char4)(-1, 1, -2, 2);
  CHECK(dot(a, b) == -259 && dot(as_uchar4(a), as_uchar4(b)) == 66045 && dot(as_uchar4(a), b) == -3);
  CHECK(dot_4x8packed_su_int(as_uint(a), as_uint(b)) == 253 && dot_acc_sat(a, a, INT_MAX - 5) == INT_MAX);

  CHECK(intel_convert_bfloat16_as_ushort(as_float(0x3f808000)) == 0x3f80);
  CHECK(intel_convert_bfloat16_as_ushort(as_float(0x3f818000)) == 0x3f82);
  CHECK(all(intel_convert_as_bfloat162_float2((ushort2)(0x3fc0, 0xc000)) == (float2)(1.5f, -2)));

  global atomic_float *cell = (global atomic_float *)scratch + get_local_id(0);
  CHECK(atomic_fetch_sub(cell, 1.5f) == 0 && atomic_fetch_max(cell, -1.0f) == -1.5f && atomic_load(cell) == -1);

  uint id = get_sub_group_local_id(), size = get_sub_group_size();
  CHECK(intel_sub_group_shuffle(id, 2) == 2 && intel_sub_group_shuffle_xor(id, 3) == (id ^ 3));
  CHECK(intel_sub_group_shuffle_down(id, size + id, 3) == id + 3);
  CHECK(intel_sub_group_shuffle_up(id, size + id, 3) == size + id - 3);
}

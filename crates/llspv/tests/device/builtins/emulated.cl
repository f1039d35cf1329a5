// Builtins whose extension neither runtime has.
#define BUILTIN __attribute__((overloadable))
char2 BUILTIN bit_reverse(char2);
ulong BUILTIN bit_reverse(ulong);
int BUILTIN bitfield_insert(int, int, uint, uint);
int BUILTIN bitfield_extract_signed(uint, uint, uint);
uchar2 BUILTIN bitfield_extract_unsigned(uchar2, uint, uint);
uint BUILTIN sub_group_rotate(uint, int);
uint BUILTIN sub_group_clustered_rotate(uint, int, uint);

// One work-group of 32, so that each sub-group is full.
kernel void test(global int *report, global int *scratch) {
  CHECK(all(bit_reverse((char2)(1, 0x35)) == (char2)(-128, -84)) && bit_reverse(6ul) == 3ul << 61);
  CHECK(bitfield_insert(-1, 0x15, 4, 4) == -161 && bitfield_insert(7, 9, 32, 0) == 7 && bitfield_insert(7, 9, 0, 32) == 9);
  CHECK(bitfield_extract_signed(0xe0u, 4, 4) == -2 && bitfield_extract_signed(UINT_MAX, 4, 0) == 0);
  CHECK(all(bitfield_extract_unsigned((uchar2)(0xe0, 0x10), 4, 4) == (uchar2)(14, 1)));

  uint id = get_sub_group_local_id(), size = get_sub_group_size();
  CHECK(sub_group_rotate(id, 3) == (id + 3) % size && sub_group_clustered_rotate(id, 1, 2) == (id ^ 1));
}

void __attribute__((overloadable)) intel_sub_group_block_write2(global uint *, uint2);
uint __attribute__((overloadable)) intel_sub_group_block_read(const global uint *);

// One work-group of 32. Each sub-group has its own part of `scratch`.
kernel void test(global int *report, global int *scratch) {
  uint id = get_sub_group_local_id(), size = get_sub_group_size();
  global uint *rows = (global uint *)scratch + 2 * size * get_sub_group_id();
  intel_sub_group_block_write2(rows, (uint2)(id, 100 + id));
  sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
  CHECK(rows[1] == 1 && rows[size + 2] == 102 && intel_sub_group_block_read(rows + size) == 100 + id);
}

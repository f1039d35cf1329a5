// One work-group of 32, so that each sub-group is full.
kernel void test(global int *report, global int *scratch) {
  uint id = get_sub_group_local_id(), size = get_sub_group_size();
  CHECK(size * get_num_sub_groups() == 32 && get_sub_group_id() * size + id == get_local_id(0));
  CHECK(sub_group_reduce_max(id) == size - 1 && sub_group_scan_exclusive_add(2) == 2 * id);
  CHECK(sub_group_broadcast(id * 3, 2) == 6 && sub_group_any(id == 1) && !sub_group_all(id));
  CHECK(sub_group_shuffle(id, size - 1 - id) == size - 1 - id && sub_group_shuffle_xor(id, 1) == (id ^ 1));
  CHECK(sub_group_non_uniform_reduce_xor(id == 1 ? 5 : 0) == 5 && sub_group_non_uniform_reduce_logical_or(id == 1));
  CHECK(sub_group_clustered_reduce_add(id, 2) == (id | 1) * 2 - 1);
  uint4 odd = sub_group_ballot(id % 2);
  CHECK((odd.x & 15) == 10 && sub_group_ballot_bit_count(odd) == size / 2 && sub_group_ballot_find_lsb(odd) == 1);
  CHECK(sub_group_ballot_exclusive_scan(odd) == id / 2 && get_sub_group_eq_mask().x == 1u << id);
  CHECK(!sub_group_elect() == (id != 0) && sub_group_non_uniform_broadcast(id, *scratch + 3) == 3);
  sub_group_barrier(CLK_LOCAL_MEM_FENCE);
}

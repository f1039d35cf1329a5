// 4 by 6 work-items from (10, 20), in groups of 2 by 3.
kernel void test(global int *report, global int *scratch) {
  uint x = *scratch, y = x + 1, beyond = x + 3;
  CHECK(get_work_dim() == 2 && get_global_size(0) == 4 && get_global_size(y) == 6 && get_global_size(2) == 1);
  CHECK(get_local_size(y) == 3 && get_enqueued_local_size(0) == 2 && get_num_groups(x) == 2);
  CHECK(get_global_id(y) == 20 + 3 * get_group_id(1) + get_local_id(1) && get_global_offset(x) == 10);
  CHECK(get_global_linear_id() == 4 * (get_global_id(1) - 20) + get_global_id(0) - 10);
  CHECK(get_local_linear_id() == 2 * get_local_id(1) + get_local_id(0));
  CHECK(get_global_id(beyond) == 0 && get_local_id(7) == 0 && get_local_size(beyond) == 1 && get_num_groups(7) == 1);
}

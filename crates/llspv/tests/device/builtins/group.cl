// One work-group of 4 by 2.
kernel void test(global int *report, global int *scratch) {
  int id = get_local_linear_id();
  CHECK(work_group_reduce_add(id) == 28 && work_group_scan_inclusive_add(0.5f) == 0.5f * (id + 1));
  CHECK(work_group_reduce_min(id - 1) == -1 && work_group_reduce_min((uint)id - 1) == 0);
  CHECK(work_group_scan_exclusive_max(id) == (id ? id - 1 : INT_MIN));
  CHECK(work_group_broadcast(id, 2, 1) == 6);
  CHECK(work_group_any(id == 7 ? 4 : 0) && !work_group_all(id));
}

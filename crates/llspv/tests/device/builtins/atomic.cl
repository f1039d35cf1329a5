// One work-group of eight.
kernel void test(global int *report, global int *scratch) {
  int id = get_local_id(0);
  local uint top;
  top = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_max(&top, id == 3 ? UINT_MAX : id);
  atomic_min(scratch, id - 5);
  atomic_inc(scratch + 1);
  atom_sub((global long *)(scratch + 2), 1l << 32);
  atomic_fetch_add_explicit((global atomic_int *)(scratch + 4), id, id % 2 ? memory_order_relaxed : memory_order_seq_cst,
                            id % 2 ? memory_scope_work_group : memory_scope_device);
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  atomic_work_item_fence(CLK_LOCAL_MEM_FENCE, memory_order_release, memory_scope_work_group);
  work_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, memory_scope_device);
  CHECK(top == UINT_MAX && scratch[0] == -5 && scratch[1] == 8 && scratch[3] == -8 && scratch[4] == 28);

  global int *own = scratch + 8 + id;
  CHECK(atomic_cmpxchg(own, 1, 5) == 0 && atomic_cmpxchg(own, 0, 6) == 0 && atomic_xor(own, 3) == 6 && *own == 5);
  global atomic_float *cell = (global atomic_float *)own;
  atomic_init(cell, 1.5f);
  float expected = 2;
  CHECK(!atomic_compare_exchange_strong(cell, &expected, 3.0f) && expected == 1.5f);
  CHECK(atomic_compare_exchange_strong_explicit(cell, &expected, 3.0f, memory_order_acq_rel, memory_order_acquire));
  CHECK(atomic_exchange(cell, 4.0f) == 3 && atomic_load_explicit(cell, memory_order_acquire) == 4);
  global atomic_flag *flag = (global atomic_flag *)own;
  atomic_flag_clear(flag);
  CHECK(!atomic_flag_test_and_set(flag) && atomic_flag_test_and_set(flag));
}

kernel void test(global int *report, global int *scratch) {
  local int shared;
  int own, *to_scratch = scratch, *to_shared = &shared, *to_own = &own;
  CHECK(to_global(to_scratch) == scratch && to_local(to_shared) == &shared && to_private(to_own) == &own);
  CHECK(get_fence(to_scratch) & CLK_GLOBAL_MEM_FENCE);
}

// One work-group of eight.
kernel void test(global int *report, global int *scratch) {
  int id = get_local_id(0), numbers[9] = {0, 1, 2, 3, 4, 5, 6, 7, 8};
  CHECK(all(vload3(2, numbers) == (int3)(6, 7, 8)));
  vstore2((int2)(-1, -2), 1, numbers + 1);
  CHECK(numbers[2] == 2 && numbers[3] == -1 && numbers[4] == -2 && numbers[5] == 5);

  ushort bits[8] __attribute__((aligned(8))) = {0};
  half *halves = (half *)bits;
  vstore_half_rtp(1.0001f, 0, halves);
  vstore_half(1.0001f, 1, halves);
  vstorea_half3_rtz((float3)(2, 3, 1.9999f), 1, halves);
  CHECK(bits[0] == 0x3c01 && bits[1] == 0x3c00 && bits[4] == 0x4000 && bits[6] == 0x3fff);
  CHECK(vload_half(1, halves) == 1 && vloada_half3(1, halves).y == 3 && vload_half2(2, halves).y == 3);

  local int2 pairs[4];
  scratch[id] = 10 * id;
  barrier(CLK_GLOBAL_MEM_FENCE);
  prefetch(scratch, 8);
  event_t events[2];
  events[0] = async_work_group_copy(pairs, (global int2 *)scratch, 2, 0);
  events[1] = async_work_group_strided_copy(pairs + 2, (global int2 *)scratch + 1, 2, 2, 0);
  wait_group_events(2, events);
  CHECK(pairs[1].y == 30 && pairs[2].x == 20 && pairs[3].y == 70);
}

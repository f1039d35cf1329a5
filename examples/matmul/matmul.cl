// c = a * b, where a has m rows and k columns, and b has k rows and n columns.
//
// A work-group computes one TILE x TILE block of c. It walks along a and down b one block at a time, so each number
// is read from global memory once by the group, and TILE times from local memory.

#ifndef TILE
#define TILE 8
#endif

__attribute__((reqd_work_group_size(TILE, TILE, 1)))
kernel void matmul(uint m, uint n, uint k, global const float *a, global const float *b, global float *c) {
  local float a_tile[TILE][TILE], b_tile[TILE][TILE];
  uint x = get_local_id(0), y = get_local_id(1);
  uint column = get_global_id(0), row = get_global_id(1);

  float sum = 0;
  for (uint start = 0; start < k; start += TILE) {
    // Work-items beyond the edge load zeros and stay: the whole group must reach each barrier.
    a_tile[y][x] = row < m && start + x < k ? a[row * k + start + x] : 0;
    b_tile[y][x] = start + y < k && column < n ? b[(start + y) * n + column] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = 0; i < TILE; i++)
      sum += a_tile[y][i] * b_tile[i][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (row < m && column < n)
    c[row * n + column] = sum;
}

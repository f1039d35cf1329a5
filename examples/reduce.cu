// Adds up an array: each warp with shuffles, each block in shared memory, and all blocks with an atomic.
__constant__ float scale = 1;

__device__ float warp_sum(float value) {
  for (int step = warpSize / 2; step > 0; step /= 2) value += __shfl_down_sync(~0u, value, step);
  return value;
}

// Needs a block of whole warps, and a float of dynamic shared memory for each.
__global__ void sum(float *total, const float *values, int count) {
  extern __shared__ float warp_sums[];
  int lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;

  float own = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) own += values[i];
  own = warp_sum(own);
  if (lane == 0) warp_sums[warp] = own;
  __syncthreads();

  if (warp > 0) return;
  own = warp_sum(lane < blockDim.x / warpSize ? warp_sums[lane] : 0);
  if (lane == 0) atomicAdd(total, scale * own);
}

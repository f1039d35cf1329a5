// The qualifiers, a thread's place in its launch, and the barriers.
#pragma once

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __forceinline__ inline __attribute__((always_inline))
#define LLSPV_DEVICE static __device__ __forceinline__

struct uint3 { unsigned x, y, z; };
struct dim3 {
  unsigned x, y, z;
  __host__ __device__ constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};
extern "C" int cudaConfigureCall(dim3, dim3, unsigned long = 0, void * = 0), hipLaunchKernel(...);

#define LLSPV_AXIS(axis, read) \
  __declspec(property(get = read_##axis)) unsigned axis; \
  LLSPV_DEVICE unsigned read_##axis() { return read; }
#define LLSPV_AXES(name, X, Y, Z) \
  struct llspv_##name { LLSPV_AXIS(x, X) LLSPV_AXIS(y, Y) LLSPV_AXIS(z, Z) }; \
  extern const __device__ __attribute__((weak)) llspv_##name name;
#define LLSPV_REGISTERS(name, stem) LLSPV_AXES(name, stem##_x(), stem##_y(), stem##_z())

#ifdef __NVPTX__
LLSPV_REGISTERS(threadIdx, __nvvm_read_ptx_sreg_tid)
LLSPV_REGISTERS(blockIdx, __nvvm_read_ptx_sreg_ctaid)
LLSPV_REGISTERS(blockDim, __nvvm_read_ptx_sreg_ntid)
LLSPV_REGISTERS(gridDim, __nvvm_read_ptx_sreg_nctaid)
#else
extern "C" __device__ __attribute__((const)) unsigned long __ockl_get_num_groups(unsigned);
LLSPV_REGISTERS(threadIdx, __builtin_amdgcn_workitem_id)
LLSPV_REGISTERS(blockIdx, __builtin_amdgcn_workgroup_id)
LLSPV_REGISTERS(blockDim, __builtin_amdgcn_workgroup_size)
LLSPV_AXES(gridDim, __ockl_get_num_groups(0), __ockl_get_num_groups(1), __ockl_get_num_groups(2))
LLSPV_DEVICE void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
#endif

constexpr int warpSize = 32;

// The qualifiers, a thread's place in its launch, barriers and fences, and what a device has of C's library.
#pragma once

#ifdef __HIP__
#define __HIP_PLATFORM_AMD__
#define __launch_bounds__(threads, ...) __attribute__((amdgpu_flat_work_group_size(1, threads)))
#else
#define __CUDACC__
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#endif

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __device__
#define __grid_constant__
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __forceinline__ inline __attribute__((always_inline))

#define LLSPV_DEVICE static __device__ __forceinline__
#define LLSPV_BOTH __host__ __device__ __forceinline__

typedef __SIZE_TYPE__ size_t;
typedef unsigned uint;

// Keeps a parameter from deciding its template's type, so that its argument converts.
template <class T> struct llspv_given { typedef T type; };
#define LLSPV_GIVEN(T) typename llspv_given<T>::type

struct uint3 { unsigned x, y, z; };
struct dim3 {
  unsigned x, y, z;
  LLSPV_BOTH constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  LLSPV_BOTH constexpr dim3(uint3 all) : x(all.x), y(all.y), z(all.z) {}
  LLSPV_BOTH constexpr operator uint3() const { return {x, y, z}; }
};

// `threadIdx` and its kin are objects, since a program may give their names to variables of its own.
#define LLSPV_AXIS(axis, read) \
  __declspec(property(get = read_##axis)) unsigned axis; \
  LLSPV_DEVICE unsigned read_##axis() { return read; }
#define LLSPV_AXES(name, X, Y, Z) \
  struct llspv_##name { \
    LLSPV_AXIS(x, X) LLSPV_AXIS(y, Y) LLSPV_AXIS(z, Z) \
    __device__ operator uint3() const { return {x, y, z}; } \
    __device__ operator dim3() const { return {x, y, z}; } \
  }; \
  extern const __device__ __attribute__((weak)) llspv_##name name;
#define LLSPV_REGISTERS(name, stem) LLSPV_AXES(name, stem##_x(), stem##_y(), stem##_z())

constexpr int warpSize = 32;

#ifdef __NVPTX__
LLSPV_REGISTERS(threadIdx, __nvvm_read_ptx_sreg_tid)
LLSPV_REGISTERS(blockIdx, __nvvm_read_ptx_sreg_ctaid)
LLSPV_REGISTERS(blockDim, __nvvm_read_ptx_sreg_ntid)
LLSPV_REGISTERS(gridDim, __nvvm_read_ptx_sreg_nctaid)

// Here `__syncthreads` is one of clang's own.
LLSPV_DEVICE int __syncthreads_count(int condition) { return __nvvm_bar0_popc(condition); }
LLSPV_DEVICE int __syncthreads_and(int condition) { return __nvvm_bar0_and(condition); }
LLSPV_DEVICE int __syncthreads_or(int condition) { return __nvvm_bar0_or(condition); }
LLSPV_DEVICE void __threadfence_block() { __nvvm_membar_cta(); }
LLSPV_DEVICE void __threadfence() { __nvvm_membar_gl(); }
LLSPV_DEVICE void __threadfence_system() { __nvvm_membar_sys(); }
LLSPV_DEVICE unsigned __isShared(const void *pointer) { return __nvvm_isspacep_shared(pointer); }
LLSPV_DEVICE unsigned __isLocal(const void *pointer) { return __nvvm_isspacep_local(pointer); }
LLSPV_DEVICE long long clock64() { return __nvvm_read_ptx_sreg_clock64(); }
#else
extern "C" __device__ __attribute__((const)) size_t __ockl_get_num_groups(unsigned);
LLSPV_REGISTERS(threadIdx, __builtin_amdgcn_workitem_id)
LLSPV_REGISTERS(blockIdx, __builtin_amdgcn_workgroup_id)
LLSPV_REGISTERS(blockDim, __builtin_amdgcn_workgroup_size)
LLSPV_AXES(gridDim, __ockl_get_num_groups(0), __ockl_get_num_groups(1), __ockl_get_num_groups(2))

extern "C" __device__ int __ockl_wgred_add_i32(int), __ockl_wgred_and_i32(int), __ockl_wgred_or_i32(int);
LLSPV_DEVICE void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
LLSPV_DEVICE int __syncthreads_count(int condition) { return __ockl_wgred_add_i32(condition != 0); }
LLSPV_DEVICE int __syncthreads_and(int condition) { return __ockl_wgred_and_i32(condition != 0); }
LLSPV_DEVICE int __syncthreads_or(int condition) { return __ockl_wgred_or_i32(condition != 0); }
LLSPV_DEVICE void __threadfence_block() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup"); }
LLSPV_DEVICE void __threadfence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }
LLSPV_DEVICE void __threadfence_system() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, ""); }
LLSPV_DEVICE unsigned __isShared(const void *pointer) { return __builtin_amdgcn_is_shared(pointer); }
LLSPV_DEVICE unsigned __isLocal(const void *pointer) { return __builtin_amdgcn_is_private(pointer); }
LLSPV_DEVICE long long clock64() { return __builtin_readcyclecounter(); }
#endif

LLSPV_DEVICE unsigned __isGlobal(const void *pointer) { return !__isShared(pointer) && !__isLocal(pointer); }
LLSPV_DEVICE long clock() { return clock64(); }
LLSPV_DEVICE void __nanosleep(unsigned) {}
LLSPV_DEVICE void __trap() { __builtin_trap(); }
template <class T> LLSPV_DEVICE T __ldg(const T *pointer) { return *pointer; }

LLSPV_DEVICE void *memcpy(void *to, const void *from, size_t bytes) { return __builtin_memcpy(to, from, bytes); }
LLSPV_DEVICE void *memset(void *to, int byte, size_t bytes) { return __builtin_memset(to, byte, bytes); }

extern "C" {
__device__ int printf(const char *, ...);
__device__ __attribute__((noreturn)) void __assert_fail(const char *, const char *, unsigned, const char *);
// Clang's own <new> names these. A kernel that reaches `malloc` is refused.
__device__ void *malloc(size_t);
__device__ void free(void *);
}

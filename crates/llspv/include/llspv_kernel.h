/* OpenCL's builtins for kernels in C and C++ that clang compiles for a host, and `llspv --kernel` for a device.
 * Where a builtin has several types, its mangled name tells llspv which is meant. */
#ifndef LLSPV_KERNEL_H
#define LLSPV_KERNEL_H

#include <stddef.h>

/* For a static variable of which each work-group has its own, and for a pointer to one. */
#define LLSPV_LOCAL __attribute__((address_space(3)))

#define CLK_LOCAL_MEM_FENCE 1
#define CLK_GLOBAL_MEM_FENCE 2

#define LLSPV_OVERLOAD __attribute__((overloadable))
/* All work-items of a group must reach the same call, so the optimizer must not copy it into branches. */
#define LLSPV_TOGETHER __attribute__((convergent))

#ifdef __cplusplus
extern "C" {
#endif

unsigned get_work_dim(void);
size_t get_global_id(unsigned axis);
size_t get_global_size(unsigned axis);
size_t get_global_offset(unsigned axis);
size_t get_local_id(unsigned axis);
size_t get_local_size(unsigned axis);
size_t get_enqueued_local_size(unsigned axis);
size_t get_group_id(unsigned axis);
size_t get_num_groups(unsigned axis);
size_t get_global_linear_id(void);
size_t get_local_linear_id(void);

unsigned get_sub_group_id(void);
unsigned get_sub_group_local_id(void);
unsigned get_sub_group_size(void);
unsigned get_max_sub_group_size(void);
unsigned get_num_sub_groups(void);

LLSPV_TOGETHER void barrier(unsigned fences);
LLSPV_TOGETHER void work_group_barrier(unsigned fences);
LLSPV_TOGETHER void sub_group_barrier(unsigned fences);
void mem_fence(unsigned fences);
void read_mem_fence(unsigned fences);
void write_mem_fence(unsigned fences);

LLSPV_TOGETHER int work_group_all(int condition);
LLSPV_TOGETHER int work_group_any(int condition);
LLSPV_TOGETHER int sub_group_all(int condition);
LLSPV_TOGETHER int sub_group_any(int condition);

/* Faster than libm's functions, and as exact as the device pleases. */
float native_cos(float x);
float native_exp(float x);
float native_exp2(float x);
float native_exp10(float x);
float native_log(float x);
float native_log2(float x);
float native_log10(float x);
float native_recip(float x);
float native_rsqrt(float x);
float native_sin(float x);
float native_sqrt(float x);
float native_tan(float x);
float native_divide(float x, float y);
float native_powr(float x, float y);

#ifdef __cplusplus
}
#endif

/* Each gives the old value, and orders nothing. */
#define LLSPV_ATOMICS_IN(SPACE, T)                                             \
  LLSPV_OVERLOAD T atomic_add(volatile SPACE T *cell, T value);                \
  LLSPV_OVERLOAD T atomic_sub(volatile SPACE T *cell, T value);                \
  LLSPV_OVERLOAD T atomic_min(volatile SPACE T *cell, T value);                \
  LLSPV_OVERLOAD T atomic_max(volatile SPACE T *cell, T value);                \
  LLSPV_OVERLOAD T atomic_and(volatile SPACE T *cell, T value);                \
  LLSPV_OVERLOAD T atomic_or(volatile SPACE T *cell, T value);                 \
  LLSPV_OVERLOAD T atomic_xor(volatile SPACE T *cell, T value);                \
  LLSPV_OVERLOAD T atomic_xchg(volatile SPACE T *cell, T value);               \
  LLSPV_OVERLOAD T atomic_cmpxchg(volatile SPACE T *cell, T expected, T value); \
  LLSPV_OVERLOAD T atomic_inc(volatile SPACE T *cell);                         \
  LLSPV_OVERLOAD T atomic_dec(volatile SPACE T *cell);

#define LLSPV_COLLECTIVE(NAME, T)                        \
  LLSPV_OVERLOAD LLSPV_TOGETHER T NAME##_add(T value);   \
  LLSPV_OVERLOAD LLSPV_TOGETHER T NAME##_min(T value);   \
  LLSPV_OVERLOAD LLSPV_TOGETHER T NAME##_max(T value);

#define LLSPV_COLLECTIVES(T)                                                       \
  LLSPV_COLLECTIVE(work_group_reduce, T)                                           \
  LLSPV_COLLECTIVE(work_group_scan_inclusive, T)                                   \
  LLSPV_COLLECTIVE(work_group_scan_exclusive, T)                                   \
  LLSPV_COLLECTIVE(sub_group_reduce, T)                                            \
  LLSPV_COLLECTIVE(sub_group_scan_inclusive, T)                                    \
  LLSPV_COLLECTIVE(sub_group_scan_exclusive, T)                                    \
  LLSPV_OVERLOAD LLSPV_TOGETHER T work_group_broadcast(T value, size_t local_id);  \
  LLSPV_OVERLOAD LLSPV_TOGETHER T sub_group_broadcast(T value, unsigned local_id); \
  LLSPV_OVERLOAD LLSPV_TOGETHER T sub_group_shuffle(T value, unsigned local_id);   \
  LLSPV_OVERLOAD LLSPV_TOGETHER T sub_group_shuffle_xor(T value, unsigned mask);

#define LLSPV_INTEGER(T) LLSPV_ATOMICS_IN(, T) LLSPV_ATOMICS_IN(LLSPV_LOCAL, T) LLSPV_COLLECTIVES(T)

LLSPV_INTEGER(int)
LLSPV_INTEGER(unsigned)
LLSPV_INTEGER(long)
LLSPV_INTEGER(unsigned long)
LLSPV_INTEGER(long long)
LLSPV_INTEGER(unsigned long long)
LLSPV_COLLECTIVES(float)
LLSPV_COLLECTIVES(double)

#undef LLSPV_INTEGER
#undef LLSPV_COLLECTIVES
#undef LLSPV_COLLECTIVE
#undef LLSPV_ATOMICS_IN
#undef LLSPV_TOGETHER
#undef LLSPV_OVERLOAD

#endif

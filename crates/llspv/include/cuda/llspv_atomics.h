// The atomic functions. All are relaxed, and those for a block or the system are the plain ones.
#pragma once

#define LLSPV_SCOPES(name) \
  template <class... Args> LLSPV_DEVICE auto name##_block(Args... args) { return name(args...); } \
  template <class... Args> LLSPV_DEVICE auto name##_system(Args... args) { return name(args...); }

#define LLSPV_ATOMIC(name, builtin, T) \
  LLSPV_DEVICE T name(T *pointer, T value) { return builtin(pointer, value, __ATOMIC_RELAXED); }
#define LLSPV_INTEGER_ATOMICS(name, builtin) \
  LLSPV_ATOMIC(name, builtin, int) \
  LLSPV_ATOMIC(name, builtin, unsigned) \
  LLSPV_ATOMIC(name, builtin, long long) \
  LLSPV_ATOMIC(name, builtin, unsigned long long) \
  LLSPV_SCOPES(name)

LLSPV_ATOMIC(atomicAdd, __atomic_fetch_add, float)
LLSPV_ATOMIC(atomicAdd, __atomic_fetch_add, double)
LLSPV_DEVICE float atomicExch(float *pointer, float value) {
  float old;
  __atomic_exchange(pointer, &value, &old, __ATOMIC_RELAXED);
  return old;
}

LLSPV_INTEGER_ATOMICS(atomicAdd, __atomic_fetch_add)
LLSPV_INTEGER_ATOMICS(atomicSub, __atomic_fetch_sub)
LLSPV_INTEGER_ATOMICS(atomicMin, __atomic_fetch_min)
LLSPV_INTEGER_ATOMICS(atomicMax, __atomic_fetch_max)
LLSPV_INTEGER_ATOMICS(atomicAnd, __atomic_fetch_and)
LLSPV_INTEGER_ATOMICS(atomicOr, __atomic_fetch_or)
LLSPV_INTEGER_ATOMICS(atomicXor, __atomic_fetch_xor)
LLSPV_INTEGER_ATOMICS(atomicExch, __atomic_exchange_n)

template <class T> LLSPV_DEVICE T atomicCAS(T *pointer, LLSPV_GIVEN(T) expected, LLSPV_GIVEN(T) desired) {
  __atomic_compare_exchange_n(pointer, &expected, desired, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
}
LLSPV_SCOPES(atomicCAS)

#ifdef __NVPTX__
#define LLSPV_WRAPPING(step, pointer, limit) __nvvm_atom_##step##_gen_ui(pointer, limit)
#else
#define LLSPV_WRAPPING(step, pointer, limit) __builtin_amdgcn_atomic_##step##32(pointer, limit, __ATOMIC_RELAXED, "agent")
#endif
LLSPV_DEVICE unsigned atomicInc(unsigned *pointer, unsigned limit) { return LLSPV_WRAPPING(inc, pointer, limit); }
LLSPV_DEVICE unsigned atomicDec(unsigned *pointer, unsigned limit) { return LLSPV_WRAPPING(dec, pointer, limit); }
LLSPV_SCOPES(atomicInc)
LLSPV_SCOPES(atomicDec)

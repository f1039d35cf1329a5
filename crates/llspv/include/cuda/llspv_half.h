// `half` and `half2`, for a program that includes <cuda_fp16.h> or <hip/hip_fp16.h>.
#pragma once

// It takes part in arithmetic as a `float`, unless both operands are `half`.
struct __half {
  _Float16 value;
  __half() = default;
  template <class T, class = decltype(static_cast<_Float16>(T()))>
  LLSPV_BOTH constexpr __half(T number) : value(number) {}
  LLSPV_BOTH constexpr operator float() const { return value; }
};
struct __align__(4) __half2 { __half x, y; };
typedef __half half;
typedef __half2 half2;

static LLSPV_BOTH half __float2half(float x) { return x; }
static LLSPV_BOTH half __float2half_rn(float x) { return x; }
static LLSPV_BOTH float __half2float(half x) { return x; }
static LLSPV_BOTH half2 make_half2(half x, half y) { return {x, y}; }
static LLSPV_BOTH half2 __halves2half2(half x, half y) { return {x, y}; }
static LLSPV_BOTH half2 __half2half2(half x) { return {x, x}; }
static LLSPV_BOTH half2 __float2half2_rn(float x) { return {x, x}; }
static LLSPV_BOTH half2 __floats2half2_rn(float x, float y) { return {x, y}; }
static LLSPV_BOTH half2 __float22half2_rn(float2 pair) { return {pair.x, pair.y}; }
static LLSPV_BOTH float2 __half22float2(half2 pair) { return {pair.x, pair.y}; }
static LLSPV_BOTH half __low2half(half2 pair) { return pair.x; }
static LLSPV_BOTH half __high2half(half2 pair) { return pair.y; }
static LLSPV_BOTH float __low2float(half2 pair) { return pair.x; }
static LLSPV_BOTH float __high2float(half2 pair) { return pair.y; }
LLSPV_BITS(unsigned short, half_as_ushort, half) LLSPV_BITS(half, ushort_as_half, unsigned short)

// The operators are templates, so that no other type converts to `half` to reach them.
template <class T> struct llspv_if_half {};
template <> struct llspv_if_half<half> { typedef half type; };
#define LLSPV_HALF_OPERATOR(name, op) \
  LLSPV_DEVICE half __h##name(half a, half b) { return a.value op b.value; } \
  LLSPV_DEVICE half2 __h##name##2(half2 a, half2 b) { return {__h##name(a.x, b.x), __h##name(a.y, b.y)}; } \
  template <class T> LLSPV_DEVICE typename llspv_if_half<T>::type operator op(T a, T b) { return __h##name(a, b); } \
  LLSPV_DEVICE half2 operator op(half2 a, half2 b) { return __h##name##2(a, b); } \
  LLSPV_DEVICE half &operator op##=(half &a, half b) { return a = __h##name(a, b); } \
  LLSPV_DEVICE half2 &operator op##=(half2 &a, half2 b) { return a = a op b; }
LLSPV_HALF_OPERATOR(add, +) LLSPV_HALF_OPERATOR(sub, -) LLSPV_HALF_OPERATOR(mul, *) LLSPV_HALF_OPERATOR(div, /)

LLSPV_DEVICE half __hfma(half a, half b, half c) {
#ifdef __NVPTX__
  // PoCL has no `fma` of `half`, and PTX's needs none.
  unsigned short bits;
  asm("fma.rn.f16 %0, %1, %2, %3;" : "=h"(bits) : "h"(__half_as_ushort(a)), "h"(__half_as_ushort(b)), "h"(__half_as_ushort(c)));
  return __ushort_as_half(bits);
#else
  return (_Float16)__builtin_fmaf16(a.value, b.value, c.value);
#endif
}
LLSPV_DEVICE half2 __hfma2(half2 a, half2 b, half2 c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; }
LLSPV_DEVICE half __hneg(half x) { return -x.value; }
LLSPV_DEVICE half __habs(half x) { return fabsf(x); }
LLSPV_DEVICE half __hmin(half a, half b) { return fminf(a, b); }
LLSPV_DEVICE half __hmax(half a, half b) { return fmaxf(a, b); }
LLSPV_DEVICE half hexp(half x) { return expf(x); }
LLSPV_DEVICE half hlog(half x) { return logf(x); }
LLSPV_DEVICE half hsqrt(half x) { return sqrtf(x); }
LLSPV_DEVICE half hrsqrt(half x) { return rsqrtf(x); }

#define LLSPV_HALF_COMPARISON(name, op) LLSPV_DEVICE bool __h##name(half a, half b) { return a.value op b.value; }
LLSPV_HALF_COMPARISON(eq, ==) LLSPV_HALF_COMPARISON(lt, <) LLSPV_HALF_COMPARISON(le, <=)
LLSPV_HALF_COMPARISON(gt, >) LLSPV_HALF_COMPARISON(ge, >=)

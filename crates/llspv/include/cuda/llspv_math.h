// Math and the intrinsics on numbers. Each calls libdevice's function, which llspv has for AMD's targets too.
#pragma once

#define LLSPV_CALL(Result, name, callee, parameters, arguments) \
  extern "C" __device__ Result __nv_##callee parameters; \
  LLSPV_DEVICE Result name parameters { return __nv_##callee arguments; }
#define LLSPV_PURE(Result, name, callee, parameters, arguments) \
  extern "C" __device__ __attribute__((const)) Result __nv_##callee parameters; \
  LLSPV_CALL(Result, name, callee, parameters, arguments)

// One of C's: for `double`, for `float` with an `f`, and as C++ overloads it. `Result` and `parameters` are macros of the type.
#define LLSPV_REAL(Kind, Result, name, parameters, arguments) \
  Kind(Result(double), name, name, parameters(double), arguments) \
  Kind(Result(float), name##f, name##f, parameters(float), arguments) \
  LLSPV_DEVICE Result(float) name parameters(float) { return name##f arguments; } \
  namespace std { using ::name; using ::name##f; }

#define LLSPV_SAME(T) T
#define LLSPV_VOID(T) void
#define LLSPV_INT(T) int
#define LLSPV_LONG(T) long long
#define LLSPV_X(T) (T x)
#define LLSPV_XY(T) (T x, T y)
#define LLSPV_XYZ(T) (T x, T y, T z)
#define LLSPV_XN(T) (T x, int n)
#define LLSPV_X_INT_OUT(T) (T x, int *out)
#define LLSPV_X_OUT(T) (T x, T *out)
#define LLSPV_X_TWO_OUT(T) (T x, T *sine, T *cosine)
#define LLSPV_1(name) LLSPV_REAL(LLSPV_PURE, LLSPV_SAME, name, LLSPV_X, (x))
#define LLSPV_2(name) LLSPV_REAL(LLSPV_PURE, LLSPV_SAME, name, LLSPV_XY, (x, y))

LLSPV_1(sqrt) LLSPV_1(rsqrt) LLSPV_1(cbrt) LLSPV_1(rcbrt) LLSPV_1(fabs)
LLSPV_1(exp) LLSPV_1(exp2) LLSPV_1(exp10) LLSPV_1(expm1)
LLSPV_1(log) LLSPV_1(log2) LLSPV_1(log10) LLSPV_1(log1p) LLSPV_1(logb)
LLSPV_1(sin) LLSPV_1(cos) LLSPV_1(tan) LLSPV_1(sinpi) LLSPV_1(cospi) LLSPV_1(asin) LLSPV_1(acos) LLSPV_1(atan)
LLSPV_1(sinh) LLSPV_1(cosh) LLSPV_1(tanh) LLSPV_1(asinh) LLSPV_1(acosh) LLSPV_1(atanh)
LLSPV_1(erf) LLSPV_1(erfc) LLSPV_1(erfinv) LLSPV_1(erfcinv) LLSPV_1(normcdf) LLSPV_1(normcdfinv)
LLSPV_1(erfcx) LLSPV_1(tgamma) LLSPV_1(lgamma) LLSPV_1(j0) LLSPV_1(j1) LLSPV_1(y0) LLSPV_1(y1)
LLSPV_1(floor) LLSPV_1(ceil) LLSPV_1(trunc) LLSPV_1(round) LLSPV_1(rint) LLSPV_1(nearbyint)
LLSPV_2(pow) LLSPV_2(atan2) LLSPV_2(hypot) LLSPV_2(rhypot) LLSPV_2(fmod) LLSPV_2(remainder)
LLSPV_2(fmin) LLSPV_2(fmax) LLSPV_2(fdim) LLSPV_2(copysign) LLSPV_2(nextafter)
LLSPV_REAL(LLSPV_PURE, LLSPV_SAME, fma, LLSPV_XYZ, (x, y, z))
LLSPV_REAL(LLSPV_PURE, LLSPV_SAME, norm3d, LLSPV_XYZ, (x, y, z))
LLSPV_REAL(LLSPV_PURE, LLSPV_SAME, rnorm3d, LLSPV_XYZ, (x, y, z))
LLSPV_REAL(LLSPV_PURE, LLSPV_SAME, ldexp, LLSPV_XN, (x, n))
LLSPV_REAL(LLSPV_PURE, LLSPV_SAME, scalbn, LLSPV_XN, (x, n))
LLSPV_REAL(LLSPV_PURE, LLSPV_INT, ilogb, LLSPV_X, (x))
LLSPV_REAL(LLSPV_PURE, LLSPV_LONG, llrint, LLSPV_X, (x))
LLSPV_REAL(LLSPV_PURE, LLSPV_LONG, llround, LLSPV_X, (x))
LLSPV_REAL(LLSPV_CALL, LLSPV_SAME, frexp, LLSPV_X_INT_OUT, (x, out))
LLSPV_REAL(LLSPV_CALL, LLSPV_SAME, modf, LLSPV_X_OUT, (x, out))
LLSPV_REAL(LLSPV_CALL, LLSPV_VOID, sincos, LLSPV_X_TWO_OUT, (x, sine, cosine))
LLSPV_REAL(LLSPV_CALL, LLSPV_VOID, sincospi, LLSPV_X_TWO_OUT, (x, sine, cosine))
LLSPV_DEVICE long lrintf(float x) { return llrintf(x); }
LLSPV_DEVICE long lroundf(float x) { return llroundf(x); }
LLSPV_DEVICE float fdividef(float x, float y) { return x / y; }

#define LLSPV_CLASS(name) \
  LLSPV_DEVICE bool name(float x) { return __builtin_##name(x); } \
  LLSPV_DEVICE bool name(double x) { return __builtin_##name(x); } \
  namespace std { using ::name; }
LLSPV_CLASS(isnan) LLSPV_CLASS(isinf) LLSPV_CLASS(isfinite) LLSPV_CLASS(signbit)

#define LLSPV_ABS(name, T) LLSPV_DEVICE T name(T x) { return x < 0 ? 0 - (unsigned long long)x : x; }
LLSPV_ABS(abs, int) LLSPV_ABS(abs, long) LLSPV_ABS(abs, long long) LLSPV_ABS(labs, long) LLSPV_ABS(llabs, long long)
LLSPV_DEVICE float abs(float x) { return fabsf(x); }
LLSPV_DEVICE double abs(double x) { return fabs(x); }
namespace std { using ::abs; }

// Of two types, each takes the one that their sum has.
#define LLSPV_EXTREMES(A, B, least, greatest) \
  static LLSPV_BOTH auto min(A a, B b) { decltype(a + b) x = a, y = b; return least; } \
  static LLSPV_BOTH auto max(A a, B b) { decltype(a + b) x = a, y = b; return greatest; }
#define LLSPV_INTEGERS(A, B) LLSPV_EXTREMES(A, B, y < x ? y : x, y > x ? y : x)
#define LLSPV_SIGNS(T) \
  LLSPV_INTEGERS(T, T) LLSPV_INTEGERS(T, unsigned T) LLSPV_INTEGERS(unsigned T, T) LLSPV_INTEGERS(unsigned T, unsigned T)
#define LLSPV_DOUBLES(A, B) LLSPV_EXTREMES(A, B, __builtin_fmin(x, y), __builtin_fmax(x, y))
LLSPV_SIGNS(int) LLSPV_SIGNS(long) LLSPV_SIGNS(long long)
LLSPV_EXTREMES(float, float, __builtin_fminf(x, y), __builtin_fmaxf(x, y))
LLSPV_DOUBLES(double, double) LLSPV_DOUBLES(float, double) LLSPV_DOUBLES(double, float)

#define LLSPV_FAST(name) LLSPV_PURE(float, __##name, fast_##name, (float x), (x))
LLSPV_FAST(expf) LLSPV_FAST(exp10f) LLSPV_FAST(logf) LLSPV_FAST(log2f) LLSPV_FAST(log10f)
LLSPV_FAST(sinf) LLSPV_FAST(cosf) LLSPV_FAST(tanf)
LLSPV_PURE(float, __powf, fast_powf, (float x, float y), (x, y))
LLSPV_PURE(float, __fdividef, fast_fdividef, (float x, float y), (x, y))
LLSPV_CALL(void, __sincosf, fast_sincosf, (float x, float *sine, float *cosine), (x, sine, cosine))

// Those whose names are libdevice's own, after two underscores.
#define LLSPV_OF_1(Result, name, T) LLSPV_PURE(Result, __##name, name, (T x), (x))
#define LLSPV_OF_2(Result, name, T) LLSPV_PURE(Result, __##name, name, (T x, T y), (x, y))
#define LLSPV_OF_3(Result, name, T) LLSPV_PURE(Result, __##name, name, (T x, T y, T z), (x, y, z))
#define LLSPV_ROUNDED(Of, Result, name, T) \
  Of(Result, name##_rn, T) Of(Result, name##_rz, T) Of(Result, name##_ru, T) Of(Result, name##_rd, T)
#define LLSPV_ARITHMETIC(letter, T) \
  LLSPV_ROUNDED(LLSPV_OF_2, T, letter##add, T) LLSPV_ROUNDED(LLSPV_OF_2, T, letter##sub, T) \
  LLSPV_ROUNDED(LLSPV_OF_2, T, letter##mul, T) LLSPV_ROUNDED(LLSPV_OF_2, T, letter##div, T) \
  LLSPV_ROUNDED(LLSPV_OF_1, T, letter##rcp, T) LLSPV_ROUNDED(LLSPV_OF_1, T, letter##sqrt, T)

LLSPV_ARITHMETIC(f, float) LLSPV_ARITHMETIC(d, double)
LLSPV_ROUNDED(LLSPV_OF_3, float, fmaf, float) LLSPV_ROUNDED(LLSPV_OF_3, double, fma, double)
LLSPV_ROUNDED(LLSPV_OF_1, int, float2int, float) LLSPV_ROUNDED(LLSPV_OF_1, unsigned, float2uint, float)
LLSPV_ROUNDED(LLSPV_OF_1, float, int2float, int) LLSPV_ROUNDED(LLSPV_OF_1, float, uint2float, unsigned)
LLSPV_ROUNDED(LLSPV_OF_1, int, double2int, double) LLSPV_ROUNDED(LLSPV_OF_1, float, double2float, double)
LLSPV_OF_1(float, saturatef, float) LLSPV_OF_1(float, frsqrt_rn, float)

LLSPV_OF_1(int, popc, unsigned) LLSPV_OF_1(int, popcll, unsigned long long)
LLSPV_OF_1(int, clz, int) LLSPV_OF_1(int, clzll, long long)
LLSPV_OF_1(int, ffs, int) LLSPV_OF_1(int, ffsll, long long)
LLSPV_OF_1(unsigned, brev, unsigned) LLSPV_OF_1(unsigned long long, brevll, unsigned long long)
LLSPV_OF_2(int, mul24, int) LLSPV_OF_2(unsigned, umul24, unsigned)
LLSPV_OF_2(int, mulhi, int) LLSPV_OF_2(unsigned, umulhi, unsigned)
LLSPV_OF_2(long long, mul64hi, long long) LLSPV_OF_2(unsigned long long, umul64hi, unsigned long long)
LLSPV_OF_3(unsigned, byte_perm, unsigned) LLSPV_OF_3(unsigned, usad, unsigned) LLSPV_OF_3(unsigned, sad, int)

#define LLSPV_BITS(To, name, From) LLSPV_DEVICE To __##name(From x) { return __builtin_bit_cast(To, x); }
LLSPV_BITS(int, float_as_int, float) LLSPV_BITS(float, int_as_float, int)
LLSPV_BITS(unsigned, float_as_uint, float) LLSPV_BITS(float, uint_as_float, unsigned)
LLSPV_BITS(long long, double_as_longlong, double) LLSPV_BITS(double, longlong_as_double, long long)

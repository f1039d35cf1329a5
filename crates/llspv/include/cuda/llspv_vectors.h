// The structs from `char1` to `double4`, and their `make_` functions.
#pragma once

#define LLSPV_MAKE(name, parameters, ...) \
  static LLSPV_BOTH name make_##name parameters { return {__VA_ARGS__}; }

// Those of two and four members are aligned to their size, up to 16 bytes.
#define LLSPV_VECTORS_BUT_3(name, T) \
  struct name##1 { T x; }; \
  struct __align__(2 * sizeof(T)) name##2 { T x, y; }; \
  struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; }; \
  LLSPV_MAKE(name##1, (T x), x) \
  LLSPV_MAKE(name##2, (T x, T y), x, y) \
  LLSPV_MAKE(name##3, (T x, T y, T z), x, y, z) \
  LLSPV_MAKE(name##4, (T x, T y, T z, T w), x, y, z, w)
#define LLSPV_VECTORS(name, T) \
  struct name##3 { T x, y, z; }; \
  LLSPV_VECTORS_BUT_3(name, T)

LLSPV_VECTORS(char, signed char)
LLSPV_VECTORS(uchar, unsigned char)
LLSPV_VECTORS(short, short)
LLSPV_VECTORS(ushort, unsigned short)
LLSPV_VECTORS(int, int)
LLSPV_VECTORS_BUT_3(uint, unsigned)
LLSPV_VECTORS(long, long)
LLSPV_VECTORS(ulong, unsigned long)
LLSPV_VECTORS(longlong, long long)
LLSPV_VECTORS(ulonglong, unsigned long long)
LLSPV_VECTORS(float, float)
LLSPV_VECTORS(double, double)

// The part of HLSL's library that the tests and the example use, for a clang that was packaged without its own.
// A function is a macro for clang's builtin, so its arguments must all have one type.
#pragma once

namespace hlsl {

typedef unsigned uint;
typedef unsigned long uint64_t;
typedef long int64_t;

#define VECTORS(T) \
  typedef vector<T, 2> T##2; \
  typedef vector<T, 3> T##3; \
  typedef vector<T, 4> T##4;
VECTORS(bool) VECTORS(int) VECTORS(uint) VECTORS(int64_t) VECTORS(uint64_t) VECTORS(half) VECTORS(float) VECTORS(double)
#ifdef __HLSL_ENABLE_16_BIT
typedef short int16_t;
typedef unsigned short uint16_t;
VECTORS(int16_t) VECTORS(uint16_t)
#endif
#undef VECTORS

#define BITS_AS(name, To) \
  template <typename From> To name(From x) { return __builtin_bit_cast(To, x); } \
  template <typename From, int N> vector<To, N> name(vector<From, N> x) { return __builtin_bit_cast(vector<To, N>, x); }
BITS_AS(asfloat, float) BITS_AS(asint, int) BITS_AS(asuint, uint)
#undef BITS_AS

} // namespace hlsl

#define abs(...) __builtin_elementwise_abs(__VA_ARGS__)
#define acos(...) __builtin_elementwise_acos(__VA_ARGS__)
#define all(...) __builtin_hlsl_all(__VA_ARGS__)
#define any(...) __builtin_hlsl_any(__VA_ARGS__)
#define asdouble(...) __builtin_hlsl_asdouble(__VA_ARGS__)
#define asin(...) __builtin_elementwise_asin(__VA_ARGS__)
#define atan(...) __builtin_elementwise_atan(__VA_ARGS__)
#define atan2(...) __builtin_elementwise_atan2(__VA_ARGS__)
#define ceil(...) __builtin_elementwise_ceil(__VA_ARGS__)
#define clamp(...) __builtin_hlsl_elementwise_clamp(__VA_ARGS__)
#define clip(...) __builtin_hlsl_elementwise_clip(__VA_ARGS__)
#define cos(...) __builtin_elementwise_cos(__VA_ARGS__)
#define cosh(...) __builtin_elementwise_cosh(__VA_ARGS__)
#define countbits(...) __builtin_elementwise_popcount(__VA_ARGS__)
#define cross(...) __builtin_hlsl_crossf32(__VA_ARGS__)
#define ddx(...) __builtin_spirv_ddx(__VA_ARGS__)
#define ddx_coarse(...) __builtin_hlsl_elementwise_ddx_coarse(__VA_ARGS__)
#define ddx_fine(...) __builtin_hlsl_elementwise_ddx_fine(__VA_ARGS__)
#define ddy(...) __builtin_spirv_ddy(__VA_ARGS__)
#define ddy_coarse(...) __builtin_hlsl_elementwise_ddy_coarse(__VA_ARGS__)
#define ddy_fine(...) __builtin_hlsl_elementwise_ddy_fine(__VA_ARGS__)
#define degrees(...) __builtin_hlsl_elementwise_degrees(__VA_ARGS__)
#define distance(...) __builtin_spirv_distance(__VA_ARGS__)
#define dot(...) __builtin_hlsl_dot(__VA_ARGS__)
#define dot4add_i8packed(...) __builtin_hlsl_dot4add_i8packed(__VA_ARGS__)
#define dot4add_u8packed(...) __builtin_hlsl_dot4add_u8packed(__VA_ARGS__)
#define exp(...) __builtin_elementwise_exp(__VA_ARGS__)
#define exp2(...) __builtin_elementwise_exp2(__VA_ARGS__)
#define f16tof32(...) __builtin_hlsl_elementwise_f16tof32(__VA_ARGS__)
#define faceforward(...) __builtin_spirv_faceforward(__VA_ARGS__)
#define firstbithigh(...) __builtin_hlsl_elementwise_firstbithigh(__VA_ARGS__)
#define firstbitlow(...) __builtin_hlsl_elementwise_firstbitlow(__VA_ARGS__)
#define floor(...) __builtin_elementwise_floor(__VA_ARGS__)
#define fmod(...) __builtin_elementwise_fmod(__VA_ARGS__)
#define frac(...) __builtin_hlsl_elementwise_frac(__VA_ARGS__)
#define fwidth(...) __builtin_spirv_fwidth(__VA_ARGS__)
#define isinf(...) __builtin_hlsl_elementwise_isinf(__VA_ARGS__)
#define isnan(...) __builtin_hlsl_elementwise_isnan(__VA_ARGS__)
#define length(...) __builtin_spirv_length(__VA_ARGS__)
#define lerp(...) __builtin_hlsl_lerp(__VA_ARGS__)
#define log(...) __builtin_elementwise_log(__VA_ARGS__)
#define log10(...) __builtin_elementwise_log10(__VA_ARGS__)
#define log2(...) __builtin_elementwise_log2(__VA_ARGS__)
#define mad(...) __builtin_hlsl_mad(__VA_ARGS__)
#define max(...) __builtin_elementwise_max(__VA_ARGS__)
#define min(...) __builtin_elementwise_min(__VA_ARGS__)
#define normalize(...) __builtin_hlsl_normalize(__VA_ARGS__)
#define pow(...) __builtin_elementwise_pow(__VA_ARGS__)
#define radians(...) __builtin_hlsl_elementwise_radians(__VA_ARGS__)
#define rcp(...) __builtin_hlsl_elementwise_rcp(__VA_ARGS__)
#define reflect(...) __builtin_spirv_reflect(__VA_ARGS__)
#define refract(...) __builtin_spirv_refract(__VA_ARGS__)
#define reversebits(...) __builtin_elementwise_bitreverse(__VA_ARGS__)
#define round(...) __builtin_elementwise_roundeven(__VA_ARGS__)
#define rsqrt(...) __builtin_hlsl_elementwise_rsqrt(__VA_ARGS__)
#define saturate(...) __builtin_hlsl_elementwise_saturate(__VA_ARGS__)
#define select(...) __builtin_hlsl_select(__VA_ARGS__)
#define sign(...) __builtin_hlsl_elementwise_sign(__VA_ARGS__)
#define sin(...) __builtin_elementwise_sin(__VA_ARGS__)
#define sinh(...) __builtin_elementwise_sinh(__VA_ARGS__)
#define smoothstep(...) __builtin_spirv_smoothstep(__VA_ARGS__)
#define sqrt(...) __builtin_elementwise_sqrt(__VA_ARGS__)
#define step(...) __builtin_hlsl_step(__VA_ARGS__)
#define tan(...) __builtin_elementwise_tan(__VA_ARGS__)
#define tanh(...) __builtin_elementwise_tanh(__VA_ARGS__)
#define trunc(...) __builtin_elementwise_trunc(__VA_ARGS__)

#define GroupMemoryBarrierWithGroupSync(...) __builtin_hlsl_group_memory_barrier_with_group_sync(__VA_ARGS__)
#define NonUniformResourceIndex(...) __builtin_hlsl_resource_nonuniformindex(__VA_ARGS__)
#define WaveActiveAllTrue(...) __builtin_hlsl_wave_active_all_true(__VA_ARGS__)
#define WaveActiveAnyTrue(...) __builtin_hlsl_wave_active_any_true(__VA_ARGS__)
#define WaveActiveBallot(...) __builtin_hlsl_wave_active_ballot(__VA_ARGS__)
#define WaveActiveCountBits(...) __builtin_hlsl_wave_active_count_bits(__VA_ARGS__)
#define WaveActiveMax(...) __builtin_hlsl_wave_active_max(__VA_ARGS__)
#define WaveActiveMin(...) __builtin_hlsl_wave_active_min(__VA_ARGS__)
#define WaveActiveSum(...) __builtin_hlsl_wave_active_sum(__VA_ARGS__)
#define WaveGetLaneCount(...) __builtin_hlsl_wave_get_lane_count(__VA_ARGS__)
#define WaveGetLaneIndex(...) __builtin_hlsl_wave_get_lane_index(__VA_ARGS__)
#define WaveIsFirstLane(...) __builtin_hlsl_wave_is_first_lane(__VA_ARGS__)
#define WaveReadLaneAt(...) __builtin_hlsl_wave_read_lane_at(__VA_ARGS__)

// Shuffles, votes and reductions of a warp. A mask has 32 bits, on AMD's targets too.
#pragma once

#ifdef __NVPTX__
// PTX takes the width as the bits of a lane's number that stay, above the lane at which a segment ends.
#define LLSPV_SHUFFLE_WORD(mode, end, source) __nvvm_shfl_sync_##mode##_i32(mask, word, lane, (32 - width) << 8 | end)

LLSPV_DEVICE void __syncwarp(unsigned mask = ~0u) { __nvvm_bar_warp_sync(mask); }
LLSPV_DEVICE unsigned __ballot_sync(unsigned mask, int condition) { return __nvvm_vote_ballot_sync(mask, condition); }
LLSPV_DEVICE unsigned __match_any_sync(unsigned mask, int value) { return __nvvm_match_any_sync_i32(mask, value); }
LLSPV_DEVICE unsigned __activemask() {
  unsigned mask;
  asm volatile("activemask.b32 %0;" : "=r"(mask));
  return mask;
}

#define LLSPV_REDUCE(name, T, op) \
  LLSPV_DEVICE T __reduce_##name##_sync(unsigned mask, T value) { return __nvvm_redux_sync_##op(value, mask); }
#if __CUDA_ARCH__ >= 800
LLSPV_REDUCE(add, int, add) LLSPV_REDUCE(add, unsigned, add)
LLSPV_REDUCE(min, int, min) LLSPV_REDUCE(min, unsigned, umin)
LLSPV_REDUCE(max, int, max) LLSPV_REDUCE(max, unsigned, umax)
LLSPV_REDUCE(and, unsigned, and) LLSPV_REDUCE(or, unsigned, or) LLSPV_REDUCE(xor, unsigned, xor)
#endif
#else
LLSPV_DEVICE int __lane_id() { return __builtin_amdgcn_mbcnt_lo(~0u, 0); }

// AMD has one shuffle, by a lane's number in bytes. A thread whose source lies beyond its segment keeps its own word.
LLSPV_DEVICE int llspv_permute(int word, int source, int width, bool may_come_before) {
  int own = __lane_id(), first = own & -width;
  bool is_inside = source < first + width && (may_come_before || source >= first);
  return __builtin_amdgcn_ds_bpermute(4 * (is_inside ? source : own), word);
}
#define LLSPV_SHUFFLE_WORD(mode, end, source) ((void)mask, llspv_permute(word, source, width, end != 0))

LLSPV_DEVICE void __syncwarp(unsigned = ~0u) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
#if __has_builtin(__builtin_amdgcn_ballot_w32)
LLSPV_DEVICE unsigned __ballot(int condition) { return __builtin_amdgcn_ballot_w32(condition); }
#else
// 33 is LLVM's number for `!=`.
LLSPV_DEVICE unsigned __ballot(int condition) { return __builtin_amdgcn_uicmp(condition, 0, 33); }
#endif
LLSPV_DEVICE unsigned __ballot_sync(unsigned mask, int condition) { return __ballot(condition) & mask; }
LLSPV_DEVICE unsigned __activemask() { return __ballot(1); }
LLSPV_DEVICE int __any(int condition) { return __ballot(condition) != 0; }
LLSPV_DEVICE int __all(int condition) { return __ballot(!condition) == 0; }
#endif

LLSPV_DEVICE int __any_sync(unsigned mask, int condition) { return __ballot_sync(mask, condition) != 0; }
LLSPV_DEVICE int __all_sync(unsigned mask, int condition) { return __ballot_sync(mask, !condition) == 0; }

// A value of any type goes word by word. The name without `_sync` is HIP's.
#define LLSPV_SHUFFLE(name, mode, end, source) \
  LLSPV_DEVICE int llspv_shuffle_##mode(unsigned mask, int word, int lane, int width) { \
    return LLSPV_SHUFFLE_WORD(mode, end, source); \
  } \
  template <class T> LLSPV_DEVICE T name##_sync(unsigned mask, T value, int lane, int width = warpSize) { \
    int words[(sizeof(T) + 3) / 4] = {}; \
    __builtin_memcpy(words, &value, sizeof(T)); \
    for (int &word : words) word = llspv_shuffle_##mode(mask, word, lane, width); \
    __builtin_memcpy(&value, words, sizeof(T)); \
    return value; \
  } \
  template <class T> LLSPV_DEVICE T name(T value, int lane, int width = warpSize) { \
    return name##_sync(~0u, value, lane, width); \
  }

LLSPV_SHUFFLE(__shfl, idx, 31, (__lane_id() & -width) | (lane & (width - 1)))
LLSPV_SHUFFLE(__shfl_up, up, 0, __lane_id() - lane)
LLSPV_SHUFFLE(__shfl_down, down, 31, __lane_id() + lane)
LLSPV_SHUFFLE(__shfl_xor, bfly, 31, __lane_id() ^ lane)

// Inline PTX as programs write it. Each kernel is one block of 32 threads.

#define KERNEL extern "C" __global__ void
#define INLINE static __device__ inline __attribute__((always_inline))
typedef unsigned long long u64;

INLINE unsigned add_first(unsigned a, unsigned b) { asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b)); return a; }
INLINE unsigned add_next(unsigned a, unsigned b) { asm volatile("addc.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b)); return a; }

// The carry and a predicate each pass from one `asm` to another, around a loop.
KERNEL across(unsigned *out, const unsigned *in) {
  unsigned t = threadIdx.x, sum = add_first(in[t], 0xfffffff0u);
  asm volatile("{ .reg .pred is_odd;");
  asm volatile("setp.ne.u32 is_odd, %0, 0;" ::"r"(t & 1));
  for (unsigned limb = 0; limb < in[3]; limb++) sum = add_next(0xffffffffu, 0);
  sum = add_next(100, 0);
  asm volatile("@is_odd add.u32 %0, %0, 10; }" : "+r"(sum));
  asm volatile("" : "+r"(sum)::"memory");
  out[t] = sum;
}

KERNEL memory(unsigned *out, const unsigned *in) {
  unsigned t = threadIdx.x, a, b, c, d = 1000, tid;
  int byte;
  asm("mov.u32 %0, %%tid.x;" : "=r"(tid));
  asm("ld.global.nc.L2::128B.v4.u32 {%0, _, %1, _}, [%2 + %3];" : "=r"(a), "=r"(b) : "l"(in), "n"(16));
  asm volatile("ld.acquire.gpu.b32 %0, [%1];" : "=r"(c) : "l"(in + tid) : "memory");
  // The others would read far outside the buffer.
  asm("{ .reg .pred p; setp.eq.u32 p, %1, 0; @p ld.cg.u32 %0, [%2]; }" : "+r"(d) : "r"(t), "l"(in + 9 + (u64)t * (1 << 26)));
  asm volatile("st.global.wt.u32 [%0], %1; fence.sc.cta;" : : "l"(out + t), "r"(0xfe) : "memory");
  asm volatile("ld.volatile.s8 %0, [%1];" : "=r"(byte) : "l"(out + t) : "memory");
  asm volatile("prefetch.global.L2 [%0]; st.release.sys.u32 [%0], %1;" : : "l"(out + t), "r"(a + b + c + d + byte) : "memory");
}

KERNEL atomics(unsigned *out, const unsigned *) {
  unsigned t = threadIdx.x, old;
  asm volatile("red.relaxed.gpu.global.add.u32 [%0], %1;" ::"l"(out), "r"(t) : "memory");
  asm volatile("atom.min.acq_rel.cta.s32 %0, [%1+4], %2;" : "=r"(old) : "l"(out), "r"(5 - t) : "memory");
  asm volatile("atom.inc.u32 %0, [%1+8], 9;" : "=r"(old) : "l"(out) : "memory");
  asm volatile("atom.cas.b32 %0, [%1+12], 0, 7;" : "=r"(old) : "l"(out) : "memory");
  asm volatile("red.add.u32 [%0+16], %1;" ::"l"(out), "r"(old) : "memory");
  asm volatile("red.add.f32 [%0+20], 0.5;" ::"l"(out) : "memory");
  asm volatile("atom.add.noftz.f16x2 %0, [%1+24], %2;" : "=r"(old) : "l"(out), "r"(0x40003c00) : "memory");
  asm volatile("red.add.noftz.bf16 [%0+30], %1;" ::"l"(out), "h"((unsigned short)0x3f80) : "memory");
}

// An address in shared memory is cut to 32 bits, and then computed with.
KERNEL shared(unsigned *out, const unsigned *in) {
  __shared__ __attribute__((aligned(256))) unsigned tile[64];
  unsigned t = threadIdx.x, address, sum = 0;
  asm("{ .reg .u64 a; cvta.to.shared.u64 a, %1; cvt.u32.u64 %0, a; }" : "=r"(address) : "l"(tile + t));
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(address), "l"(in + t) : "memory");
  asm volatile("cp.async.ca.shared.global [%0+128], [%1], 4, %2;" ::"r"(address), "l"(in + t), "r"(t % 3 * 2) : "memory");
  asm volatile("cp.async.commit_group; cp.async.wait_group 0; bar.sync 0;" ::: "memory");
  for (unsigned turn = 0; turn < in[2]; turn++) {
    unsigned word;
    asm volatile("ld.shared.u32 %0, [%1];" : "=r"(word) : "r"(address) : "memory");
    sum += word;
    address += 128;
  }
  out[t] = sum;
}

extern "C" __device__ float __nv_frexpf(float, int *), __nv_normf(int, const float *), __nv_remquof(float, float, int *);
extern "C" __device__ void __nv_sincospif(float, float *, float *);

KERNEL pointers(unsigned *out, const unsigned *in) {
  int exponent, quotient;
  float sides[3] = {3, 4, 12}, sine, cosine;
  float fraction = __nv_frexpf(in[24], &exponent), rest = __nv_remquof(in[23], 5, &quotient);
  __nv_sincospif(in[1], &sine, &cosine);
  float all[] = {4 * fraction, (float)exponent, -rest, (float)quotient, sine, -cosine, __nv_normf(in[3], sides), __nv_normf(in[0], sides)};
  out[threadIdx.x] = all[threadIdx.x % 8];
}

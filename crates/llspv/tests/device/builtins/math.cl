// OpenCL.std: the choice by type and sign, scalars beside vectors, and results through pointers.
kernel void test(global int *report, global int *scratch) {
  CHECK(min(-1, 1) == -1 && min(UINT_MAX, 1u) == 1 && min(-0.5f, 1.0f) == -0.5f);
  CHECK(all(clamp((char4)(-9, 0, 3, 9), (char)-1, (char)4) == (char4)(-1, 0, 3, 4)));
  CHECK(all(max((uchar2)(200, 1), (uchar)100) == (uchar2)(200, 100)));
  CHECK(abs((char)-56) == 56 && abs((uchar)200) == 200 && abs_diff(-5, 5) == 10 && abs_diff(-5u, 5u) == -10u);
  CHECK(add_sat((char)100, (char)100) == 127 && add_sat((uchar)100, (uchar)100) == 200);
  CHECK(mul_hi(-1, 2) == -1 && mul_hi(UINT_MAX, 2u) == 1 && mad24(-2, 3, 1) == -5);
  CHECK(upsample((char)-1, (uchar)2) == -254 && upsample(1u, 2u) == 0x100000002);
  CHECK(clz((short)1) == 15 && ctz(8l) == 3 && popcount(-1) == 32 && rotate(0x80000001u, 1u) == 3);
  CHECK(all(step(1.0f, (float2)(0.5f, 2)) == (float2)(0, 1)));
  CHECK(all(mix((float2)(0, 2), (float2)(4, 4), 0.5f) == (float2)(2, 3)));
  CHECK(all(ldexp((float3)(1, 2, 3), 2) == (float3)(4, 8, 12)) && ilogb(8.0) == 3 && isnan(nan(1u)));
  CHECK(dot(2.0f, 3.0f) == 6 && dot((float3)(1, 2, 3), (float3)(4, 5, 6)) == 32);
  CHECK(all(cross((float3)(1, 0, 0), (float3)(0, 1, 0)) == (float3)(0, 0, 1)));
  CHECK(all(shuffle((int2)(7, 8), (uint4)(1, 0, 1, 1)) == (int4)(8, 7, 8, 8)));
  CHECK(all(shuffle2((float2)(1, 2), (float2)(3, 4), (uint2)(3, 0)) == (float2)(4, 1)));
  float2 whole;
  CHECK(all(fract((float2)(1.25f, -0.25f), &whole) == (float2)(0.25f, 0.75f)) && all(whole == (float2)(1, -1)));
  CHECK(frexp(48.0f, scratch) == 0.75f && *scratch == 6);

  // True is 1 in a scalar and all ones in a vector, whose lanes are as wide as the operand's.
  CHECK(isless(1.0f, 2.0f) == 1 && isnotequal(NAN, NAN) == 1 && islessgreater(NAN, 1.0f) == 0);
  CHECK(all(isinf((double2)(INFINITY, 1)) == (long2)(-1, 0)) && signbit(-0.0f) == 1);
  CHECK(all(isunordered((float2)(NAN, 1), (float2)1) == (int2)(-1, 0)));
  CHECK(any(-1) == 1 && any(1) == 0 && any((char2)(1, -1)) == 1 && all((char2)(1, -1)) == 0);
  CHECK(select(1, 2, 1) == 2 && all(select((int2)1, (int2)2, (int2)(1, -1)) == (int2)(1, 2)));
  CHECK(bitselect(0xf0, 0x0f, 0x3c) == 0xcc);
}

float __attribute__((overloadable)) __spirv_QuantizeToF16(float);
float8 __attribute__((overloadable)) __spirv_QuantizeToF16(float8);

// Conversions extend by the source's sign, and saturate to the result's range.
kernel void test(global int *report, global int *scratch) {
  CHECK(convert_uint((char)-1) == UINT_MAX && convert_int((uchar)255) == 255 && convert_char(0x181) == -127);
  CHECK(convert_char_sat(300) == 127 && convert_uchar_sat(300u) == 255 && convert_long_sat(-5) == -5);
  CHECK(convert_uint_sat(-1) == 0 && convert_int_sat(UINT_MAX) == INT_MAX && convert_ulong_sat((char)-1) == 0);
  CHECK(all(convert_uchar4_sat((float4)(-1, 7.9f, 300, NAN)) == (uchar4)(0, 7, 255, 0)));
  CHECK(convert_int(-2.5f) == -2 && convert_int_rte(3.5f) == 4 && convert_int_rtn(-2.5f) == -3);
  CHECK(convert_float_rtp(16777217) == 16777218.0f && convert_float_rtz(UINT_MAX) == 4294967040.0f);
  CHECK(convert_float_rtn(0.1) < 0.1 && convert_float_rtp(0.1) > 0.1 && convert_double_rtz(0.5f) == 0.5);
  CHECK(convert_float(1.5f) == 1.5f && convert_int_sat_rtp(3) == 3);

  // Halves near 2048 are 2 apart, and ties go to the even one. The greatest is 65504, and the least normal one 2^-14.
  float8 wide = (float8)(0.1f, 2049, 2051, -65519, -65520, INFINITY, 0x1p-14f, 0x1p-15f) + scratch[0];
  CHECK(all(__spirv_QuantizeToF16(wide) == (float8)(0x1.998p-4f, 2048, 2052, -65504, -INFINITY, INFINITY, 0x1p-14f, 0)));
  CHECK(isnan(__spirv_QuantizeToF16(as_float(0x7f800001 + scratch[0]))) && isnan(__spirv_QuantizeToF16(as_float(-1))));
}

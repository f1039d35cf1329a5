// Instructions for which OpenCL C has no builtin, or none for these types.
#define BUILTIN __attribute__((overloadable))
typedef struct { uint low, high; } Pair;
BUILTIN Pair __spirv_IAddCarry(uint, uint);
BUILTIN Pair __spirv_ISubBorrow(uint, uint);
BUILTIN Pair __spirv_UMulExtended(uint, uint);
BUILTIN Pair __spirv_SMulExtended(uint, uint);
BUILTIN float __spirv_Dot(float8, float8);

// `zeros` keeps the optimizer from knowing the operands.
kernel void test(global int *report, global uint *zeros) {
  uint most = ~zeros[0];
  Pair sum = __spirv_IAddCarry(most, 3u), rest = __spirv_ISubBorrow(1u, most);
  CHECK(sum.low == 2 && sum.high == 1 && rest.low == 2 && rest.high == 1);
  Pair large = __spirv_UMulExtended(most, 4u), small = __spirv_SMulExtended(most, 4u);
  CHECK(large.low == most - 3 && large.high == 3 && small.low == most - 3 && small.high == most);
  CHECK(__spirv_Dot((float8)(1, 2, 3, 4, 5, 6, 7, 8), (float8)(zeros[0] + 2)) == 72);
  CHECK(dot((char4)(most), (uchar4)(1, 2, 3, 200)) == -206);
  CHECK(bit_reverse(most << 4) == most >> 4 && bitfield_extract_signed(most << 4, 2, 4) == -4);
}

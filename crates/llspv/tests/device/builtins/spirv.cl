// Builtins under the names of SPIR-V's instructions.
#define BUILTIN __attribute__((overloadable))
typedef struct { uint sum, carry; } Sum;
Sum BUILTIN __spirv_IAddCarry(uint, uint);
uchar BUILTIN __spirv_ConvertFToU_Ruchar_sat_rtp(float);
int BUILTIN __spirv_ocl_u_max(int, int);
float2 BUILTIN __spirv_ocl_vloadn_Rfloat2(size_t, const private float *, int);
char2 BUILTIN __spirv_IsNan(float2);
bool BUILTIN __spirv_Any(char2);
bool BUILTIN __spirv_FUnordLessThan(float, float);
size_t BUILTIN __spirv_BuiltInWorkgroupSize(int);
int BUILTIN __spirv_AtomicIAdd(global int *, int, int, int);
int BUILTIN __spirv_AtomicCompareExchange(global int *, int, int, int, int, int);
int BUILTIN __spirv_Load(global int *, int, int);
void BUILTIN __spirv_Store(global int *, int);
int BUILTIN __spirv_SpecConstant(int, int);
float2 BUILTIN __spirv_ocl_vloadn__Rfloat2(size_t, const private float *, int);
uint BUILTIN __spirv_WorkDim(void);
int BUILTIN __spirv_VectorExtractDynamic(int4, int);
int4 BUILTIN __spirv_VectorInsertDynamic(int4, int, int);
int4 BUILTIN __spirv_CompositeInsert(int, int4, int);
int BUILTIN __spirv_BitCount(long);
long BUILTIN __spirv_ShiftRightArithmetic(long, char);
ulong BUILTIN __spirv_ConvertPtrToU(global int *);
global int *BUILTIN __spirv_ConvertUToPtr(ulong);

kernel void test(global int *report, global int *scratch) {
  Sum sum = __spirv_IAddCarry(UINT_MAX, 3);
  CHECK(sum.sum == 2 && sum.carry == 1);
  CHECK(__spirv_ConvertFToU_Ruchar_sat_rtp(1.5f) == 2 && __spirv_ConvertFToU_Ruchar_sat_rtp(1e9f) == 255);
  float numbers[4] = {1, 2, 3, 4};
  CHECK(__spirv_ocl_u_max(-1, 1) == -1 && __spirv_ocl_vloadn_Rfloat2(1, numbers, 2).y == 4);
  CHECK(all(__spirv_IsNan((float2)(NAN, 1)) == (char2)(-1, 0)) && __spirv_Any((char2)(0, 1)));
  CHECK(__spirv_FUnordLessThan(NAN, 1) && __spirv_BuiltInWorkgroupSize(0) == 1 && __spirv_SpecConstant(9, 42) == 42);
  __spirv_Store(scratch, 5);
  CHECK(__spirv_AtomicIAdd(scratch, 1, 0x210, 2) == 5 && __spirv_AtomicCompareExchange(scratch, 1, 0, 0, 9, 7) == 7);
  CHECK(__spirv_Load(scratch, 3, 4) == 9);
  CHECK(__spirv_ocl_vloadn__Rfloat2(0, numbers, 2).y == 2 && __spirv_WorkDim() == 1);
  int4 lanes = __spirv_CompositeInsert(7, __spirv_VectorInsertDynamic((int4)(1, 2, 3, 4), 6, scratch[0] - 8), 3);
  CHECK(all(lanes == (int4)(1, 6, 3, 7)) && __spirv_VectorExtractDynamic(lanes, scratch[0] - 7) == 3);
  CHECK(__spirv_BitCount(-2l) == 63 && __spirv_ShiftRightArithmetic(LONG_MIN, (char)62) == -2);
  CHECK(__spirv_ConvertUToPtr(__spirv_ConvertPtrToU(scratch) + 4) == scratch + 1);
}

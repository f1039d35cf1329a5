target triple = "spir64"

@byte = global b32 -2
@bytes = global [2 x b8] [b8 1, b8 2]
@wide = global b128 -5
@lanes = global <2 x b16> splat (b16 7)
@floats = global <2 x float> splat (float 7.0)
@address = global i64 ptrtoaddr (ptr @byte to i64)

define float @f(ptr %p, b64 %bytes, <2 x float> %pair) denormal_fpenv(preservesign) {
  %address = ptrtoaddr ptr %p to i64
  %pointer = bitcast b64 %bytes to ptr
  %integer = bitcast b64 %bytes to i64
  %unsigned = uitofp nsz nneg i64 %address to float
  %signed = sitofp nnan i64 %integer to float
  %old = atomicrmw fmaximumnum ptr %pointer, float %unsigned seq_cst
  %both = atomicrmw elementwise fadd ptr %p, <2 x float> %pair monotonic
  ret float %signed
}

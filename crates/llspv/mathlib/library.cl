// The math library: see README.md. This file is compiled once with WIDTH 32 and once with 64.

#pragma OPENCL FP_CONTRACT OFF

#include "real.h"

#if WIDTH == 32
#include "constants_f32.h"
#include "special_f32.h"
#else
#include "constants_f64.h"
#include "special_f64.h"
#endif

#include "pair.h"

// A family uses only those before it.
#include "parts.cl"

#include "divide.cl"
#include "fma.cl"
#include "remainder.cl"
#include "root.cl"

#include "directed.cl"
#include "exp.cl"
#include "log.cl"
#include "trig.cl"

#include "hyperbolic.cl"
#include "inverse_trig.cl"
#include "pow.cl"

#include "bessel.cl"
#include "erf.cl"
#include "gamma.cl"

#if WIDTH == 32
#include "half.cl"
#endif

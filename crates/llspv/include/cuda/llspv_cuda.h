// What a file of CUDA or HIP takes for granted, for clang without a toolkit. It serves both vendors' targets.
#pragma once

#include "llspv_language.h"

#include "llspv_atomics.h"
#include "llspv_host.h"
#include "llspv_math.h"
#include "llspv_vectors.h"
#include "llspv_warps.h"

// nvcc includes these by itself. They come last, so that `std` gets the device's functions too.
#if __has_include(<cstdio>)
#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#else
#define assert(condition) ((condition) ? (void)0 : __assert_fail(#condition, __FILE__, __LINE__, __func__))
#endif

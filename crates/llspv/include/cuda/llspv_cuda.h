// What a kernel in CUDA or HIP takes for granted, for clang without a toolkit.
#pragma once

#include "llspv_language.h"

// The functions of half for which rounding the float function's result is not enough. They take halves widened to
// float, and return a float that is to be rounded to the nearest half.

#define HALF_PRECISION 11
#define HALF_MIN_EXPONENT (-14)
#define HALF_MAX 65504.0f

// The product is exact, and a sum that is rounded to odd can be rounded again.
float fma_f16(float x, float y, float z) {
    return is_finite(x) && is_finite(y) && is_finite(z) ? odd_sum(x * y, z) : x * y + z;
}

// The same for bfloat, whose products may overflow.
float fma_bf16(float x, float y, float z) {
    float product = x * y;
    return is_below(product, 126) && is_below(z, 126) ? odd_sum(product, z) : fma_directed_f32(x, y, z, TO_ODD);
}

// Returns (fraction, floor).
real2 fract_f16(float x) {
    real2 result = fract_f32(x);
    return (real2)(is_nan(x) ? x : smaller(result.x, 1 - power_of_two(-HALF_PRECISION)), result.y);
}

float nextafter_f16(float x, float y) {
    if (is_nan(x) || is_nan(y))
        return NAN;
    if (x == y)
        return y;
    if (is_infinite(x))
        return with_sign(HALF_MAX, x);
    // The spacing is that of the next float, which may lie in the binade below.
    float next = nextafter_f32(x, y);
    int exponent = limit_int(decompose(next).exponent, HALF_MIN_EXPONENT, MAX_EXPONENT);
    float spacing = power_of_two(exponent + 1 - HALF_PRECISION);
    return with_sign(x < y ? x + spacing : x - spacing, next);
}

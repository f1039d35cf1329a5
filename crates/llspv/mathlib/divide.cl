// Division over the whole range.

// |x / y| = value 2^exponent. The high part is the nearest number in [1, 2], and the low part has the sign of the rest.
typedef struct {
    Pair value;
    int exponent;
} Quotient;

// For finite x and y other than zero.
INLINE Quotient divide_mantissas(real x, real y) {
    Parts top = decompose(x), bottom = decompose(y);
    bool doubled = top.mantissa < bottom.mantissa;
    real a = doubled ? 2 * top.mantissa : top.mantissa, b = bottom.mantissa;

    // The quotient lies in [1, 2), where an ulp is constant. The exact residual tells if a neighbour is nearer.
    real ulp = power_of_two(1 - PRECISION);
    real q = tight_ratio(a, b), rest = residual(a, q, b);
    bool off = fabs(rest) > 0.5 * ulp * b;
    Pair value = pair(off ? q + with_sign(ulp, rest) : q, negate_if(off, rest));
    return (Quotient){value, top.exponent - bottom.exponent - doubled};
}

// x / y, correctly rounded.
OUTLINED real F(divide_exact)(real x, real y) {
    real sign = times_sign(x, y);
    if (!(is_finite_nonzero(x) && is_finite_nonzero(y))) {
        bool invalid = is_nan(x) || is_nan(y) || (magnitude(x) == magnitude(y));
        return invalid ? NAN : with_sign(is_zero(y) || is_infinite(x) ? INFINITY : 0, sign);
    }
    Quotient q = divide_mantissas(x, y);
    if (q.exponent >= MIN_EXPONENT && q.exponent <= MAX_EXPONENT)
        return with_sign(q.value.hi * power_of_two(q.exponent), sign);
    return with_sign(F(scale_pair)(q.value, q.exponent), sign);
}

#if WIDTH == 32
// The same in fewer steps, for a device that has a fused multiply-add.
real F(divide_fused)(real x, real y) {
    if (!(is_within(x, -60, 60) && is_within(y, -60, 60)))
        return F(divide_exact)(x, y);
    real r = rough_reciprocal(y), q = x * r;
    q = fma(fma(-q, y, x), r, q);
    // The quotient lies between q and one of its neighbours, and both residuals are exact.
    real rest = fma(-q, y, x), other = neighbour(q, is_negative(rest) == is_negative(x));
    return fabs(fma(-other, y, x)) < fabs(rest) ? other : q;
}
#endif

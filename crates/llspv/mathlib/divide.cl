// Division over the whole range.

// x / y, correctly rounded.
OUTLINED real F(divide_exact)(real x, real y) {
    real sign = times_sign(x, y);
    if (!(is_finite_nonzero(x) && is_finite_nonzero(y))) {
        bool invalid = is_nan(x) || is_nan(y) || (magnitude(x) == magnitude(y));
        return invalid ? NAN : with_sign(is_zero(y) || is_infinite(x) ? INFINITY : 0, sign);
    }
    Parts top = decompose(x), bottom = decompose(y);
    bool doubled = top.mantissa < bottom.mantissa;
    real a = doubled ? 2 * top.mantissa : top.mantissa, b = bottom.mantissa;

    // The quotient lies in [1, 2), where an ulp is constant. The exact residual tells if a neighbour is nearer.
    real ulp = power_of_two(1 - PRECISION);
    real q = tight_ratio(a, b), rest = residual(a, q, b);
    bool off = fabs(rest) > 0.5 * ulp * b;
    Pair quotient = pair(off ? q + with_sign(ulp, rest) : q, negate_if(off, rest));

    int exponent = top.exponent - bottom.exponent - doubled;
    if (exponent >= MIN_EXPONENT && exponent <= MAX_EXPONENT)
        return with_sign(quotient.hi * power_of_two(exponent), sign);
    return with_sign(F(scale_pair)(quotient, exponent), sign);
}

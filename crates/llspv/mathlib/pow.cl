// Powers, as exp(y log |x|) with the logarithm and the product in twice the precision.

INLINE bool is_integer(real x) { return has_no_fraction_bits(x) || is_zero(x) || (!is_below(x, 0) && (trunc(x) == x)); }
INLINE bool is_odd(real x) { return is_below(x, PRECISION) && (fabs(x) - 2 * trunc(0.5 * fabs(x)) == 1); }
INLINE bool is_below_zero(real x) { return is_negative(x) && !is_zero(x); }
INLINE bool is_unit(real x) { return magnitude(x) == exponent_word(0); }

// Every int, exactly.
INLINE Pair int_pair(int n) { return WIDTH == 32 ? ordered_sum(n & ~0xff, n & 0xff) : pair(n, 0); }

// |x|^y, where neither is NaN and y is not zero.
SHARED real F(absolute_power)(real x, Pair y) {
    if (!is_finite_nonzero(x))
        return is_zero(x) == is_negative(y.hi) ? INFINITY : 0;
    // Beyond this limit only |x| = 1 has a power in range.
    y.hi = limit(y.hi, -0x1p64, 0x1p64);
    return F(exp_pair)(pair_multiply(F(log_pair)(x), y));
}

real F(pow)(real x, real y) {
    if (is_zero(y) || (is_unit(x) && !is_negative(x)))
        return 1;
    if (is_nan(x) || is_nan(y) || (is_below_zero(x) && is_finite(x) && !is_integer(y)))
        return NAN;
    return negate_if(is_negative(x) && is_odd(y), F(absolute_power)(x, pair(y, 0)));
}

real F(powr)(real x, real y) {
    bool indeterminate = (is_zero(y) && !is_finite_nonzero(x)) || (is_unit(x) && is_infinite(y));
    if (is_nan(x) || is_nan(y) || is_below_zero(x) || indeterminate)
        return NAN;
    return is_zero(y) ? 1 : F(absolute_power)(x, pair(y, 0));
}

real F(pown)(real x, int n) {
    if ((n == 0) || is_nan(x))
        return n == 0 ? 1 : x;
    return negate_if(is_negative(x) && n & 1, F(absolute_power)(x, int_pair(n)));
}

real F(rootn)(real x, int n) {
    if ((n == 0) || is_nan(x) || (is_below_zero(x) && !(n & 1)))
        return NAN;
    return negate_if(is_negative(x) && n & 1, F(absolute_power)(x, pair_ratio(1, int_pair(n))));
}

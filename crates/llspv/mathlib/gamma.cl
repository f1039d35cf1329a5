// The gamma function and its logarithm: by the recurrence for |x| < 8, and by Stirling's series beyond.

// gamma(x) is product / (1 + excess) if x > 1/2, and else 1 / (product (1 + excess)).
typedef struct {
    real product, excess;
} Recurrence;

// For |x| < 8. Steps of 1 bring x to within a half of 1, and each factor on the way is exact.
INLINE Recurrence gamma_recurrence(real x) {
    real n = rint(x), f = x - n, product = 1;
    bool down = n > 0;
    int steps = down ? (int)n - 1 : 1 - (int)n;
    real factor = down ? x - 1 : x;
#pragma nounroll
    for (int i = 0; i < steps; i++) {
        product *= factor;
        factor += down ? -1 : 1;
    }
    return (Recurrence){product, f * gamma_tail(f)};
}

// log |gamma(x)|, for 8 <= |x| < 2^64 and not at a pole.
SHARED Pair F(far_log_gamma)(real x) {
    real a = fabs(x), inverse = loose_ratio(1, a);
    real series = inverse * stirling_tail(inverse * inverse);
    Pair rest = pair_add(pair(LN_SQRT_2PI_HI, LN_SQRT_2PI_LO), ordered_sum(-a, series));
    Pair result = pair_add(pair_multiply(ordered_sum(a, -0.5), F(log_pair)(a)), rest);
    // gamma(-a) gamma(a) = -pi / (a sin(pi a)).
    return is_negative(x) ? -pair_add(result, F(log_pair)(a * F(sinpi)(a) * INVERSE_PI)) : result;
}

// For x other than NaN. Negative infinity counts as one.
INLINE bool is_gamma_pole(real x) { return is_zero(x) || (is_negative(x) && is_integer(x)); }

// For x that is not a pole.
INLINE bool has_negative_gamma(real x) { return is_negative(x) && !is_odd(trunc(x)); }

real F(tgamma)(real x) {
    if (is_below(x, -PRECISION))
        return F(divide_exact)(1, x);
    if (is_nan(x) || is_gamma_pole(x))
        return NAN;
    if (!is_below(x, 3))
        return negate_if(has_negative_gamma(x), F(exp_pair)(F(far_log_gamma)(smaller(x, 256))));
    Recurrence r = gamma_recurrence(x);
    return tight_ratio(x > 0.5 ? r.product : 1, x > 0.5 ? 1 + r.excess : r.product + r.product * r.excess);
}

// The error is a few ulp, but near the zeros below -2, where it is a few ulp of 1.
OUTLINED real F(lgamma)(real x) {
    if (!is_finite(x) || is_gamma_pole(x))
        return is_nan(x) ? x : INFINITY;
    if (!is_within(x, -PRECISION, 64)) {
        real logarithm = F(log_pair)(x).hi;
        return is_below(x, 0) ? -logarithm : x * (logarithm - 1);
    }
    if (!is_below(x, 3))
        return F(far_log_gamma)(x).hi;
    if (x > 0.5 && x < 3)
        return x < 1.5 ? unsigned_if_zero((x - 1) * lgamma_about_1(x - 1)) : (x - 2) * lgamma_about_2(x - 2);
    Recurrence r = gamma_recurrence(x);
    Pair log_product = x > 0.5 ? F(log_pair)(r.product) : -F(log_pair)(r.product);
    return log_product.hi + (log_product.lo - F(log1p)(r.excess));
}

// Returns (lgamma(x), the sign of gamma(x)). The sign is 0 where gamma has none.
real2 F(lgamma_r)(real x) {
    return (real2)(F(lgamma)(x), is_nan(x) || is_gamma_pole(x) ? 0 : has_negative_gamma(x) ? -1 : 1);
}

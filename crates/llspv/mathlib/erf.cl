// The error function, its complement, the normal distribution, and their inverses.

// erf(x), for |x| <= 1. The second term of a tiny result could be denormal.
INLINE real near_erf(real x) { return is_tiny(x) ? x * (2 * INVERSE_SQRT_PI) : x + x * erf_excess(x * x); }

// exp(a^2) erfc(a), for 0 <= a < 2^64.
SHARED Pair F(scaled_erfc)(real a) {
    if (is_tiny(a))
        return ordered_sum(1, -2 * INVERSE_SQRT_PI * a);
    real q = pair_divide(exact_sum(a, -3), exact_sum(a, 3)).hi;
    return pair_divide(ordered_sum(1, erfcx_excess(q)), exact_sum(1, 2 * a));
}

// erfc(a), given a^2 whole, since the exponential magnifies its error.
INLINE real erfc_with_square(real a, Pair square) {
    if (!is_below(a, 5))
        return 0;
    Pair scaled = F(scaled_erfc)(a);
    real power = F(exp_pair)(-square);
    return power * scaled.hi + power * scaled.lo;
}

// erfc |x|, for |x| >= 1, to a fraction of the last place of 1.
INLINE real rough_erfc(real x) {
    real a = smaller(fabs(x), 6), u = tight_ratio(1, a + 3);
    return scaled_exp(-a * a, -0.0, 0) * (u * erfc_ratio(u - 0.125));
}

real F(erf)(real x) { return is_nan(x) ? x : is_below(x, 0) ? near_erf(x) : with_sign(1 - rough_erfc(x), x); }

real F(erfc)(real x) {
    if (is_nan(x))
        return x;
    real tail = erfc_with_square(fabs(x), exact_product(x, x));
    return is_negative(x) ? 2 - tail : tail;
}

real F(erfcx)(real x) {
    if (!is_below(x, is_negative(x) ? 5 : 64))
        return is_nan(x) ? x : is_negative(x) ? INFINITY : F(divide_exact)(INVERSE_SQRT_PI, x);
    Pair scaled = F(scaled_erfc)(fabs(x));
    return is_negative(x) ? 2 * F(exp_pair)(exact_product(x, x)) - scaled.hi - scaled.lo : scaled.hi;
}

real F(normcdf)(real x) {
    if (is_nan(x))
        return x;
    real tail = 0.5 * erfc_with_square(fabs(x) * (0.5 * SQRT_2), (real)0.5 * exact_product(x, x));
    return is_negative(x) ? tail : 1 - tail;
}

// erfinv(y), for |y| <= 1/2.
INLINE real near_erfinv(real y) { return is_tiny(y) ? y * HALF_SQRT_PI : y + y * erfinv_excess(y * y); }

// erfcinv(c), for 0 < c <= 1/2, by Newton's method on log(erfc(x) / c).
SHARED real F(far_erfcinv)(real c) {
    Pair log_c = F(log_pair)(c);
    real t = plain_sqrt(-log_c.hi), x = t * erfcinv_guess(rough_reciprocal(t));
#pragma nounroll
    for (int step = 0; step < WIDTH / 32; step++) {
        Pair scaled = F(scaled_erfc)(x);
        Pair excess = pair_add(pair_add(F(log_pair)(scaled.hi), -log_c), -exact_product(x, x));
        x += (excess.hi * scaled.hi + scaled.lo) * HALF_SQRT_PI;
    }
    return x;
}

real F(erfinv)(real y) {
    if (!is_below(y, 0))
        return exceeds_one(y) ? NAN : with_sign(INFINITY, y);
    return is_below(y, -1) ? near_erfinv(y) : with_sign(F(far_erfcinv)(1 - fabs(y)), y);
}

OUTLINED real F(erfcinv)(real c) {
    if (is_zero(c))
        return INFINITY;
    if (is_negative(c) || is_nan(c))
        return NAN;
    // From one half up to 2 the difference is exact.
    return is_below(c, -1) ? F(far_erfcinv)(c) : F(erfinv)(1 - c);
}

real F(normcdfinv)(real p) { return unsigned_if_zero(-SQRT_2 * F(erfcinv)(2 * p)); }

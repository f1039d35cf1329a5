// The error function and its complement.

// erf(x), for |x| <= 1.
INLINE real near_erf(real x) { return x * erf_ratio(x * x); }

// erfc |x|, for |x| >= 1/2. The square is kept whole, since the exponential magnifies its error.
SHARED real F(far_erfc)(real x) {
    real a = fabs(x);
    if (!is_below(x, 5) || a * a > (MAX_EXPONENT + PRECISION) * LN_2)
        return 0;
    real u = tight_ratio(1, a + 3);
    return F(exp_pair)(-exact_product(a, a)) * (u * erfc_ratio(u - 0.125));
}

real F(erf)(real x) { return is_nan(x) ? x : is_below(x, 0) ? near_erf(x) : with_sign(1 - F(far_erfc)(x), x); }

real F(erfc)(real x) {
    if (is_nan(x))
        return x;
    if (is_below(x, -1))
        return 1 - near_erf(x);
    real tail = F(far_erfc)(x);
    return is_negative(x) ? 2 - tail : tail;
}

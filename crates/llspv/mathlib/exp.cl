// Exponentials. The argument becomes k log(2) + r, where |r| <= log(2) / 2, and the result is 2^k exp(r).

// Every exponential overflows or vanishes beyond 2^±EXP_LIMIT.
#define EXP_LIMIT (MAX_EXPONENT + PRECISION + 2)

// exp(hi + lo) - 1, for a reduced argument. A low part of -0 is compiled away, unlike 0.
INLINE real reduced_expm1(real hi, real lo) {
    real r = hi + lo;
    return hi + (lo + r * r * exp_tail(r));
}

// exp(hi + lo) 2^n, where hi is not NaN and |lo| is below 2^-10.
INLINE real scaled_exp(real hi, real lo, int n) {
    real x = limit(hi, -EXP_LIMIT * LN_2, EXP_LIMIT * LN_2), k = rint(x * LOG2_E);
    return scale(1 + reduced_expm1(x - k * LN_2_HI, lo - k * LN_2_LO), (int)k + n);
}

// The low part of an argument that is out of range may be anything.
SHARED real F(exp_pair)(Pair x) { return scaled_exp(x.hi, is_below(x.hi, 10) ? x.lo : 0, 0); }

real F(exp)(real x) { return is_nan(x) ? x : scaled_exp(x, -0.0, 0); }

real F(exp2)(real x) {
    if (is_nan(x))
        return x;
    x = limit(x, -EXP_LIMIT, EXP_LIMIT);
    real k = rint(x);
    return scale(1 + reduced_expm1((x - k) * LN_2, -0.0), (int)k);
}

real F(exp10)(real x) {
    if (is_nan(x))
        return x;
    x = limit(x, -EXP_LIMIT * LOG10_2, EXP_LIMIT * LOG10_2);
    real k = rint(x * LOG2_10);
    return scale(1 + reduced_expm1((x - k * LOG10_2_HI - k * LOG10_2_LO) * LN_10, -0.0), (int)k);
}

real F(expm1)(real x) {
    if (is_nan(x) || is_below(x, -PRECISION))
        return x;
    x = limit(x, -PRECISION, (MAX_EXPONENT + 1.25) * LN_2);
    real k = rint(x * LOG2_E);
    // Half of 2^k, which itself may overflow when the result does not.
    real power = power_of_two((int)k - 1);
    real hi = x - k * LN_2_HI, lo = -k * LN_2_LO, r = hi + lo;
    Pair sum = ordered_sum(power - 0.5, power * hi);
    return 2 * (sum.hi + (sum.lo + power * (lo + r * r * exp_tail(r))));
}

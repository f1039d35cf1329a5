// The fused multiply-add, by Boldo and Melquiond's method: the small terms of the exact result are added with
// rounding to odd, which keeps enough of them for the last addition to round correctly.

// x + y if that is exact, and else whichever of the two numbers around it has its last bit set.
INLINE real odd_sum(real x, real y) {
    Pair sum = exact_sum(x, y);
    bool keep = is_zero(sum.lo) || last_bit(sum.hi);
    return keep ? sum.hi : neighbour(sum.hi, is_negative(sum.hi) == is_negative(sum.lo));
}

// Two terms whose sum rounds as x y + z does.
INLINE Pair fma_terms(real x, real y, real z) {
    Pair product = exact_product(x, y), sum = exact_sum(z, product.hi);
    return pair(sum.hi, odd_sum(sum.lo, product.lo));
}

// a b + z, over 2 to the product's exponent. The product has the given sign, and is not lost beside z.
INLINE Pair scaled_fma(Parts a, Parts b, real sign, real z) {
    Parts c = decompose(z);
    // An addend far below the product's last bit matters only by its sign.
    const int least_gap = -2 * PRECISION - 3;
    int gap = c.exponent - (a.exponent + b.exponent);
    real addend = is_zero(z) ? 0 : with_sign(c.mantissa, z) * power_of_two(gap < least_gap ? least_gap : gap);
    Pair terms = fma_terms(with_sign(a.mantissa, sign), b.mantissa, addend);
    return exact_sum(terms.hi, terms.lo);
}

// Whether a product with this exponent is less than a quarter of the last place of z.
INLINE bool is_lost_beside(int exponent, real z) {
    return !is_zero(z) && (decompose(z).exponent - exponent > PRECISION + 3);
}

// Works on the mantissas, for operands whose terms could overflow or underflow.
SHARED real F(fma_extreme)(real x, real y, real z) {
    real sign = times_sign(x, y);
    if (!(is_finite(x) && is_finite(y))) {
        bool cancels = is_infinite(z) && (is_negative(z) != is_negative(sign));
        bool invalid = is_nan(x) || is_nan(y) || is_nan(z) || is_zero(x) || is_zero(y) || cancels;
        return invalid ? NAN : with_sign(INFINITY, sign);
    }
    if (is_zero(x) || is_zero(y) || !is_finite(z))
        return is_zero(z) && !is_negative(sign) ? 0 : z;

    Parts a = decompose(x), b = decompose(y);
    int exponent = a.exponent + b.exponent;
    if (is_lost_beside(exponent, z))
        return z;
    Pair sum = scaled_fma(a, b, sign, z);
    return is_zero(sum.hi) ? 0 : F(scale_pair)(sum, exponent);
}

real F(fma)(real x, real y, real z) {
    const int low = MIN_EXPONENT / 2 + PRECISION, high = MAX_EXPONENT / 2 - 1;
    bool plain_addend = is_within(z, 2 * low - PRECISION, 2 * high) || is_zero(z);
    if (is_within(x, low, high) && is_within(y, low, high) && plain_addend)
        return collapse(fma_terms(x, y, z));
    return F(fma_extreme)(x, y, z);
}

// Arithmetic that rounds in a given direction. Each function finds the nearest number and the sign of what it leaves.

// The first three are numbered as in SPIR-V. A result that is rounded to odd can be rounded again, to fewer bits.
enum { TOWARD_ZERO = 1, UPWARD, DOWNWARD, TO_ODD };

// (x.hi + x.lo) 2^n, where x.hi is the nearest number and is not zero. Of x.lo only the sign matters.
SHARED real F(round_directed)(Pair x, int n, int mode) {
    bool negative = is_negative(x.hi), inexact = !is_zero(x.lo);
    Parts cut = decompose(inexact && (is_negative(x.lo) != negative) ? neighbour(x.hi, false) : x.hi);
    int exponent = cut.exponent + n;
    real size;
    if (exponent > MAX_EXPONENT) {
        size = neighbour(INFINITY, false);
        inexact = true;
    } else if (exponent >= MIN_EXPONENT) {
        size = cut.mantissa * power_of_two(exponent);
    } else {
        // A denormal is a whole number of the least one, which the sum moves into the bits of the fraction.
        real units = cut.mantissa * power_of_two(limit_int(exponent - MIN_EXPONENT + PRECISION - 1, -1, PRECISION));
        real placed = floor(units) + power_of_two(PRECISION - 1);
        size = with_high_word(placed, high_word(placed) & FRACTION_MASK);
        inexact |= floor(units) != units;
    }
    bool away = mode == TO_ODD ? !last_bit(size) : mode == (negative ? DOWNWARD : UPWARD);
    return with_sign(inexact && away ? neighbour(size, true) : size, x.hi);
}

// Sums and products come here too, with a factor of 1 or an addend of 0.
OUTLINED real F(fma_directed)(real x, real y, real z, int mode) {
    real sign = times_sign(x, y), cancelled = negate_if(mode == DOWNWARD, 0);
    if (!(is_finite_nonzero(x) && is_finite_nonzero(y) && is_finite(z))) {
        real exact = F(fma_extreme)(x, y, z);
        return is_zero(exact) && (is_negative(sign) != is_negative(z)) ? cancelled : exact;
    }
    Parts a = decompose(x), b = decompose(y);
    int exponent = a.exponent + b.exponent;
    if (is_lost_beside(exponent, z)) {
        Parts c = decompose(z);
        return F(round_directed)(pair(with_sign(c.mantissa, z), with_sign(1, sign)), c.exponent, mode);
    }
    Pair sum = scaled_fma(a, b, sign, z);
    return is_zero(sum.hi) ? cancelled : F(round_directed)(sum, exponent, mode);
}

real F(divide_directed)(real x, real y, int mode) {
    if (!(is_finite_nonzero(x) && is_finite_nonzero(y)))
        return F(divide_exact)(x, y);
    Quotient q = divide_mantissas(x, y);
    return F(round_directed)(is_negative(x) == is_negative(y) ? q.value : -q.value, q.exponent, mode);
}

real F(sqrt_directed)(real x, int mode) {
    if (!is_finite_positive(x))
        return special_sqrt(x);
    Parts parts = decompose_base_4(x);
    real root = F(sqrt_exact)(parts.mantissa);
    return F(round_directed)(pair(root, residual(parts.mantissa, root, root)), parts.exponent, mode);
}

// Exact remainders, by long division of the mantissas.

// So few that a digit of the quotient times half of the divisor is exact.
#define DIGIT_BITS (PRECISION / 2 - 1)

// The remainder and the last 7 bits of the quotient of |x| / |y|, which is rounded to nearest or toward zero.
// The remainder then takes the sign of x into account.
SHARED real2 F(long_division)(real x, real y, bool nearest) {
    if (!is_finite(x) || is_nan(y) || is_zero(y))
        return (real2)(NAN, 0);
    Parts top = decompose(x), bottom = decompose(y);
    int gap = top.exponent - bottom.exponent;
    if (is_zero(x) || is_infinite(y) || (gap < (nearest ? -1 : 0)))
        return (real2)(x, 0);

    real divisor = bottom.mantissa, inverse = rough_reciprocal(divisor), rest = top.mantissa;
    Pair halves = split(divisor);
    uint quotient = 0;
    if (gap < 0) {
        rest *= 0.5;
    } else {
        // Digits are rounded to nearest, so the rest may be negative but stays near half of the divisor at most.
        do {
            int bits = gap < DIGIT_BITS ? gap : DIGIT_BITS;
            rest *= power_of_two(bits);
            real digit = rint(rest * inverse);
            rest = rest - digit * halves.hi - digit * halves.lo;
            quotient = (quotient << bits) + (int)digit;
            gap -= bits;
        } while (gap > 0);
    }
    if (rest < 0) {
        rest += divisor;
        quotient--;
    }
    if (nearest && ((2 * rest > divisor) || (2 * rest == divisor && quotient & 1))) {
        rest -= divisor;
        quotient++;
    }
    return (real2)(times_sign(is_zero(rest) ? 0 : scale(rest, bottom.exponent), x), quotient & 127);
}

real F(fmod)(real x, real y) { return F(long_division)(x, y, false).x; }
real F(remainder)(real x, real y) { return F(long_division)(x, y, true).x; }

// Returns (remainder, the quotient's last 7 bits with its sign).
real2 F(remquo)(real x, real y) {
    real2 result = F(long_division)(x, y, true);
    return (real2)(result.x, with_sign(result.y, times_sign(x, y)));
}

// Bessel functions. Up to 12 each is a polynomial about its nearest zero, and beyond that a wave of Hankel's.

#define WAVE_LIMIT 12

// Returns (J, Y) of order 0 or 1, for a >= WAVE_LIMIT.
SHARED real2 F(bessel_wave)(real a, bool odd) {
    if (is_infinite(a))
        return 0;
    real inverse = loose_ratio(1, smaller(a, 0x1p60)), w = inverse * inverse;
    real p = odd ? hankel_p1(w) : hankel_p0(w), q = inverse * (odd ? hankel_q1(w) : hankel_q0(w));
    // The phase is a - pi / 4 or a - 3 pi / 4. These are its cosine and sine, times sqrt(2).
    real2 angle = F(sincos)(a);
    real sum = angle.x + angle.y, difference = angle.x - angle.y;
    real cosine = odd ? difference : sum, sine = odd ? -sum : difference;
    return (real2)(p * cosine - q * sine, p * sine + q * cosine) * (INVERSE_SQRT_PI * F(rsqrt)(a));
}

OUTLINED real F(j0)(real x) {
    real a = fabs(x);
    if (is_nan(x))
        return x;
    return a < J0_START ? 1 + a * a * j0_tail(a * a) : a < WAVE_LIMIT ? j0_pieces(a) : F(bessel_wave)(a, false).x;
}

OUTLINED real F(j1)(real x) {
    real a = fabs(x);
    if (is_nan(x))
        return x;
    if (a < J1_START)
        return x * (0.5 + a * a * j1_tail(a * a));
    return times_sign(a < WAVE_LIMIT ? j1_pieces(a) : F(bessel_wave)(a, true).x, x);
}

// Below its first piece, Y is 2 / pi log(x / zero) J + (x^2 - zero^2) R. Both terms vanish at the first zero of Y.
typedef struct {
    real logarithm, squares;
} Factors;

INLINE Factors first_zero_factors(real x, Pair zero, real log_zero) {
    real distance = x - zero.hi - zero.lo;
    real logarithm = 2 * x > zero.hi ? F(log1p)(tight_ratio(distance, zero.hi)) : F(log_pair)(x).hi - log_zero;
    return (Factors){2 * INVERSE_PI * logarithm, distance * (x + zero.hi)};
}

INLINE real special_y(real x) { return is_zero(x) ? -INFINITY : is_negative(x) || is_nan(x) ? NAN : 0; }

OUTLINED real F(y0)(real x) {
    if (!is_finite_positive(x))
        return special_y(x);
    if (x >= Y0_START)
        return x < WAVE_LIMIT ? y0_pieces(x) : F(bessel_wave)(x, false).y;
    Factors f = first_zero_factors(x, pair(Y0_ZERO_HI, Y0_ZERO_LO), Y0_LOG_ZERO);
    return f.logarithm * F(j0)(x) + f.squares * y0_rest(x * x);
}

OUTLINED real F(y1)(real x) {
    if (!is_finite_positive(x))
        return special_y(x);
    if (x >= Y1_START)
        return x < WAVE_LIMIT ? y1_pieces(x) : F(bessel_wave)(x, true).y;
    Factors f = first_zero_factors(x, pair(Y1_ZERO_HI, Y1_ZERO_LO), Y1_LOG_ZERO);
    return f.logarithm * F(j1)(x) + F(divide_exact)(f.squares * y1_rest(x * x), x);
}

// Order n from orders 0 and 1. It is stable for Y, and for J while n < a. It stops at an overflow.
INLINE real recur_upward(int n, real a, real previous, real current) {
    real step = F(divide_exact)(2, a);
    for (int k = 1; k < n && is_finite(current); k++) {
        real next = k * step * current - previous;
        previous = current;
        current = next;
    }
    return current;
}

// J of order n >= a, by Miller's method: from far above n, any start falls in with J, up to a factor.
INLINE real recur_downward(int n, real a) {
    real step = F(divide_exact)(2, a), above = 0, current = 1, wanted = 0;
    for (uint k = (uint)n + 12 + (uint)(4 * plain_sqrt(n)); k > 0; k--) {
        real next = k * step * current - above;
        wanted = k == (uint)n ? current : wanted;
        real factor = is_below(next, 32) ? 1 : power_of_two(-decompose(next).exponent);
        above = current * factor;
        current = next * factor;
        wanted *= factor;
    }
    bool by_first = fabs(current) > fabs(above);
    return wanted * tight_ratio(by_first ? F(j0)(a) : F(j1)(a), by_first ? current : above);
}

// The first term of the series, (a / 2)^n / n!.
INLINE real first_term(int n, real a) {
    real term = 1;
    for (int k = 0; k < n && !is_zero(term); k++)
        term *= loose_ratio(a, 2 * (real)(k + 1));
    return term;
}

// A negative order gives NaN, as in CUDA.
real F(jn)(int n, real x) {
    if (n < 2 || is_nan(x))
        return n < 0 || is_nan(x) ? NAN : n == 0 ? F(j0)(x) : F(j1)(x);
    real a = fabs(x), size;
    // J is below (e a / 2 n)^n, so with many more orders than a it vanishes.
    if (is_tiny(a) || (n > 2 * (MAX_EXPONENT + PRECISION) && (n > 2 * a)))
        size = is_tiny(a) ? first_term(n, a) : 0;
    else
        size = n < a ? recur_upward(n, a, F(j0)(a), F(j1)(a)) : recur_downward(n, a);
    return negate_if(is_negative(x) && n & 1, size);
}

real F(yn)(int n, real x) {
    if (n < 0 || !is_finite_positive(x))
        return n < 0 ? NAN : special_y(x);
    return n == 0 ? F(y0)(x) : recur_upward(n, x, F(y0)(x), F(y1)(x));
}

// I of order 0 or 1, for a >= 0.
INLINE real modified_bessel(real a, bool odd) {
    if (!is_below(a, 3)) {
        a = smaller(a, 1024);
        real t = tight_ratio(1, a) - 0.0625, ratio = odd ? i1_ratio(t) : i0_ratio(t);
        // The exponential overflows before the result does.
        return scaled_exp(a, -0.0, -8) * (ratio * tight_rsqrt(pair(a, 0))) * 256;
    }
    // The function grows so fast that what rounding takes from the square must come back, by a rough derivative.
    Pair z = exact_product(a, a);
    real series = odd ? 0.5 + z.hi * i1_tail(z.hi) : 1 + z.hi * i0_tail(z.hi);
    series += series * loose_ratio(z.lo, 2 * a + 2.5);
    return odd ? a * series : series;
}

real F(i0)(real x) { return is_nan(x) ? x : modified_bessel(fabs(x), false); }
real F(i1)(real x) { return is_nan(x) ? x : with_sign(modified_bessel(fabs(x), true), x); }

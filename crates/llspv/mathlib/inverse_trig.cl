// Inverse trigonometric functions. Each finds an arc, which is then given in radians or in half turns.

// The angle eighths pi / 4 + rest, which is not negative.
typedef struct {
    real eighths, rest;
} Arc;

INLINE real radians(Arc a) {
    Pair sum = ordered_sum(a.eighths * QUARTER_PI_HI, a.rest);
    return sum.hi + (sum.lo + a.eighths * QUARTER_PI_LO);
}

INLINE real half_turns(Arc a) { return 0.25 * a.eighths + a.rest * INVERSE_PI; }

// asin |x|, for |x| <= 1. Above one half it is pi / 2 - 2 asin(sqrt((1 - |x|) / 2)).
INLINE Arc asin_arc(real x) {
    bool small = is_below(x, -1);
    real z = small ? x * x : 0.5 - 0.5 * fabs(x);
    real t = small ? fabs(x) : is_zero(z) ? 0 : plain_sqrt(z);
    real arc = t + t * z * asin_tail(z);
    return (Arc){small ? 0 : 2, small ? arc : -2 * arc};
}

INLINE Arc acos_arc(real x) {
    Arc a = asin_arc(x);
    return (Arc){2 - times_sign(a.eighths, x), -times_sign(a.rest, x)};
}

// An arctangent is pi / 2, to the last place, from a slope of 2^SLOPE_LIMIT on.
#define SLOPE_LIMIT (PRECISION + 8)

// atan(y / x), where x is within 2^±SLOPE_LIMIT, and so is y unless it is smaller and x is 1. Turning the point back
// by up to two eighths leaves a slope of at most one half.
INLINE Arc slope_arc(real y, real x) {
    bool flat = 2 * y <= x, steep = y >= 2 * x;
    real top = flat ? y : steep ? -x : y - x, bottom = flat ? x : steep ? y : y + x;
    real t = bottom == 1 ? top : tight_ratio(top, bottom), z = t * t;
    return (Arc){flat ? 0 : steep ? 2 : 1, t + t * z * atan_tail(z)};
}

INLINE Arc atan_arc(real x) { return slope_arc(smaller(fabs(x), power_of_two(SLOPE_LIMIT)), 1); }

// |atan2(y, x)|, where neither is NaN.
INLINE Arc atan2_arc(real y, real x) {
    real rise = fabs(y), run = fabs(x);
    if (!(is_within(y, -SLOPE_LIMIT, SLOPE_LIMIT) && is_within(x, -SLOPE_LIMIT, SLOPE_LIMIT))) {
        real slope = is_zero(y) ? 0 : is_infinite(y) && is_infinite(x) ? 1 : F(divide_exact)(rise, run);
        rise = smaller(slope, power_of_two(SLOPE_LIMIT));
        run = 1;
    }
    Arc a = slope_arc(rise, run);
    return (Arc){is_negative(x) ? 4 - a.eighths : a.eighths, times_sign(a.rest, x)};
}

real F(asin)(real x) { return exceeds_one(x) ? NAN : with_sign(radians(asin_arc(x)), x); }
real F(asinpi)(real x) { return exceeds_one(x) ? NAN : with_sign(half_turns(asin_arc(x)), x); }
real F(acos)(real x) { return exceeds_one(x) ? NAN : radians(acos_arc(x)); }
real F(acospi)(real x) { return exceeds_one(x) ? NAN : half_turns(acos_arc(x)); }
real F(atan)(real x) { return is_nan(x) ? x : with_sign(radians(atan_arc(x)), x); }
real F(atanpi)(real x) { return is_nan(x) ? x : with_sign(half_turns(atan_arc(x)), x); }
real F(atan2)(real y, real x) { return is_nan(x) || is_nan(y) ? NAN : with_sign(radians(atan2_arc(y, x)), y); }
real F(atan2pi)(real y, real x) { return is_nan(x) || is_nan(y) ? NAN : with_sign(half_turns(atan2_arc(y, x)), y); }

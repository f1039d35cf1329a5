"""Writes the polynomials of the Bessel functions, of lgamma and of erf's relatives. Run `python3 fit_special.py`."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import pairwise
from pathlib import Path

from fit import Fit, Format, Real, polynomial
from mpmath import mp  # type: ignore[import-not-found, import-untyped, unused-ignore]

mp.prec = 200
POINTS = 160
WAVE_LIMIT = 12

# Between two neighbouring bounds lies one zero of the function.
PIECES = {
    "j0": ["1.25", "4", "7.125", "10.25", "12"],
    "j1": ["2", "5.375", "8.625", "12"],
    "y0": ["2.375", "5.5", "8.625", "12"],
    "y1": ["3.75", "7", "10.25", "12"],
}


@cache
def bessel(name: str, x: Real) -> Real:
    """The function `j0`, `y1`, `i0` or the like."""
    return getattr(mp, f"bessel{name[0]}")(int(name[1]), x)


@cache
def zero_of(name: str, low: Real, high: Real) -> Real:
    """The only zero between the bounds."""
    return mp.findroot(partial(bessel, name), (low, high), solver="anderson")


def relative(name: str, meaning: str, function: Callable[[Real], Real], interval: tuple[Real, Real], bits: int) -> Fit:
    """A fit whose relative error is bounded."""
    return Fit(name, meaning, function, lambda t: 1 / abs(function(t)), interval, bits, POINTS)


def absolute(name: str, meaning: str, function: Callable[[Real], Real], interval: tuple[Real, Real], bits: int) -> Fit:
    """A fit whose absolute error is bounded."""
    return Fit(name, meaning, function, lambda _: 1, interval, bits, POINTS)


def series_tail(real: Format, name: str, limit: Real) -> Fit:
    """J or I near zero, less its first term."""
    order = int(name[1])

    def series(z: Real) -> Real:
        return bessel(name, mp.sqrt(z)) / mp.sqrt(z) ** order

    def tail(z: Real) -> Real:
        return (series(z) - mp.ldexp(1, -order)) / z

    meaning = f"{name}(x) = " + ("x (1/2 + x^2 P(x^2))" if order else "1 + x^2 P(x^2)")
    return Fit(f"{name}_tail", meaning, tail, lambda z: z / series(z), (0, limit**2), real.bits + 1, POINTS)


def pieces(real: Format, name: str) -> Iterator[str]:
    """A polynomial about each zero, and the function that chooses among them."""
    bounds = [mp.mpf(bound) for bound in PIECES[name]]
    choices = []
    for index, (low, high) in enumerate(pairwise(bounds)):
        zero = zero_of(name, low, high)

        def ratio(d: Real, zero: Real = zero) -> Real:
            return bessel(name, zero + d) / d

        piece = f"{name}_piece_{index}"
        meaning = f"{name}({float(zero):.4f} + d) = d P(d)"
        yield from polynomial(real, relative(piece, meaning, ratio, (low - zero, high - zero), real.bits + 1))
        distance = f"x - {real.literal(zero)} - ({real.literal(zero - real.round(zero))})"
        test = f"if (x < {real.literal(high)}) " if high < WAVE_LIMIT else ""
        choices.append(f"    {test}{{\n        real d = {distance};\n        return d * {piece}(d);\n    }}")
    yield f"\n#define {name.upper()}_START {real.literal(bounds[0])}"
    yield f"INLINE real {name}_pieces(real x) {{"
    yield from choices
    yield "}"


def singular_part(real: Format, order: int) -> Iterator[str]:
    """Y below its first piece."""
    name = f"y{order}"
    limit = mp.mpf(PIECES[name][0])
    zero = zero_of(name, mp.mpf("0.5"), limit)

    def rest(z: Real) -> Real:
        x = mp.sqrt(z)
        return (bessel(name, x) - 2 / mp.pi * mp.log(x / zero) * bessel(f"j{order}", x)) * x**order / (z - zero**2)

    yield f"\n#define {name.upper()}_ZERO_HI {real.literal(zero)}"
    yield f"#define {name.upper()}_ZERO_LO ({real.literal(zero - real.round(zero))})"
    yield f"#define {name.upper()}_LOG_ZERO ({real.literal(mp.log(zero))})"
    meaning = f"{name}(x) = 2 / pi log(x / zero) j{order}(x) + (x^2 - zero^2) P(x^2)" + " / x" * order
    yield from polynomial(real, relative(f"{name}_rest", meaning, rest, (0, limit**2), real.bits + 1))


def far_fits(real: Format, order: int) -> Iterator[Fit]:
    """What is left of J, Y and I for large arguments, once the wave or the exponential is taken out."""

    def hankel(w: Real) -> Real:
        x = 1 / mp.sqrt(w)
        phase = x - (2 * order + 1) * mp.pi / 4
        return mp.sqrt(mp.pi * x / 2) * mp.mpc(bessel(f"j{order}", x), bessel(f"y{order}", x)) * mp.expj(-phase)

    def ratio(t: Real) -> Real:
        x = 1 / (t + mp.mpf(1) / 16)
        return bessel(f"i{order}", x) * mp.exp(-x) * mp.sqrt(x)

    waves = (0, mp.mpf(WAVE_LIMIT) ** -2)
    yield absolute(f"hankel_p{order}", "Hankel's P is P(1 / x^2)", lambda w: hankel(w).real, waves, real.bits)
    meaning = "Hankel's Q is P(1 / x^2) / x"
    yield absolute(f"hankel_q{order}", meaning, lambda w: hankel(w).imag / mp.sqrt(w), waves, real.bits - 3)
    meaning = f"i{order}(x) = exp(x) P(1 / x - 1/16) / sqrt(x)"
    yield relative(f"i{order}_ratio", meaning, ratio, (mp.mpf(1) / 1024 - 0.0625, mp.mpf(1) / 16), real.bits + 1)


def error_fits(real: Format) -> Iterator[Fit]:
    """The scaled complement, and the inverses."""

    def erfcx_excess(q: Real) -> Real:
        x = 3 * (1 + q) / (1 - q)
        return (1 + 2 * x) * mp.exp(x * x) * mp.erfc(x) - 1

    def erfinv_excess(z: Real) -> Real:
        return mp.erfinv(mp.sqrt(z)) / mp.sqrt(z) - 1

    def erfcinv_ratio(u: Real) -> Real:
        return u * mp.findroot(lambda x: mp.log(mp.erfc(x)) + 1 / u**2, 1 / u)

    meaning = "(1 + 2 x) exp(x^2) erfc(x) = 1 + P((x - 3) / (x + 3))"
    yield absolute("erfcx_excess", meaning, erfcx_excess, (mp.mpf(-1), mp.mpf(1)), real.bits + 2)
    yield absolute("erfinv_excess", "erfinv(y) = y + y P(y^2)", erfinv_excess, (0, mp.mpf(1) / 4), real.bits + 2)
    reach = (1 / mp.sqrt((real.max_exponent + real.bits) * mp.ln2), 1 / mp.sqrt(mp.ln2))
    yield relative("erfcinv_guess", "erfcinv(exp(-t^2)) = t P(1 / t)", erfcinv_ratio, reach, 14)


def log_gamma_fits(real: Format) -> Iterator[Fit]:
    """About the zeros at 1 and 2."""
    half = mp.mpf(1) / 2
    for zero, reach in [(1, half), (2, 2 * half)]:

        def ratio(d: Real, zero: int = zero) -> Real:
            return mp.loggamma(zero + d) / d

        yield relative(f"lgamma_about_{zero}", f"lgamma({zero} + d) = d P(d)", ratio, (-half, reach), real.bits + 1)


def header(real: Format) -> Iterator[str]:
    """The lines of one type's header."""
    yield "// Generated by fit_special.py. Do not edit.\n"
    yield f"#define INVERSE_SQRT_PI {real.literal(1 / mp.sqrt(mp.pi))}"
    yield f"#define HALF_SQRT_PI {real.literal(mp.sqrt(mp.pi) / 2)}"
    fits = [*error_fits(real), *log_gamma_fits(real)]
    for order in (0, 1):
        fits.append(series_tail(real, f"j{order}", mp.mpf(PIECES[f"j{order}"][0])))
        fits.append(series_tail(real, f"i{order}", mp.mpf(8)))
        fits += far_fits(real, order)
    for fit in fits:
        yield from polynomial(real, fit)
    for order in (0, 1):
        yield from singular_part(real, order)
    for name in PIECES:
        yield from pieces(real, name)


def main() -> None:
    """Writes a header for each type beside this file."""
    for real in [Format("f32", 24, 127, "f"), Format("f64", 53, 1023, "")]:
        Path(__file__).with_name(f"special_{real.name}.h").write_text("\n".join(header(real)) + "\n")


if __name__ == "__main__":
    main()

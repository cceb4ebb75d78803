"""Fit the polynomials of `elementary.py` and `special.py`: python tools/fit_polynomials.py

Each is the Chebyshev interpolant of a smooth remainder, worked out to 50 digits and then rounded.
"""

import mpmath as mp

mp.mp.dps = 50
# Rounding can put a reduced argument just outside its interval.
WIDEN = mp.mpf("1.0001")


def exp_remainder(r):
    return (mp.expm1(r) - r) / r**2


def log_remainder(z):
    s = mp.sqrt(z)
    return (2 * mp.atanh(s) - 2 * s) / s**3 if z else mp.mpf(2) / 3


def scaled_erfcx(t):
    if t == 1:
        return 1 / mp.sqrt(mp.pi)
    x = 4 * (1 + t) / (1 - t)
    return (x + 4) * mp.exp(x * x) * mp.erfc(x)


#: Each table's function, its interval, and its number of terms.
FITS = {
    "E": (exp_remainder, (-WIDEN * mp.log(2) / 2, WIDEN * mp.log(2) / 2), 10),
    "L": (log_remainder, (0, WIDEN * (3 - 2 * mp.sqrt(2)) ** 2), 7),
    "C": (scaled_erfcx, (-1, 1), 24),
}


def coefficients(name):
    """By rising power."""
    return tuple(float(c) for c in reversed(mp.chebyfit(*FITS[name])))


if __name__ == "__main__":
    for name in FITS:
        print(name, "=", coefficients(name))

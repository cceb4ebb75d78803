"""`exp` and `log` as polynomials. Numba calls the C library a value at a time; these vectorise.

Both are good to two units in the last place. `tools/fit_polynomials.py` makes the coefficients.
"""

import numpy as np

from .compiled import fma, side_by_side, where
from .jit.primitives import from_bits, to_bits

LOG2_E = 1.4426950408889634
LN2_HIGH, LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10
# Adding this rounds to an integer, which lands in the low bits already biased as an exponent.
ROUNDER = 1.5 * 2.0**52 + 1023
MANTISSA_BITS = np.uint64(52)
ONE_BITS, SQRT_HALF_BITS = np.uint64(0x3FF0000000000000), np.uint64(0x3FE6A09E667F3BCD)
# The low bits of 2⁵² count in ones, so a small integer put there is read as a float.
INTEGER_BITS = np.uint64(0x4330000000000000)
# Smaller values would soon be subnormal, which some processors multiply a hundred times slower.
UNDERFLOW = -690.0
# The exponent's bits would wrap round, and give a small number in place of infinity.
OVERFLOW = 710.0

# (exp(r) − 1 − r) / r² for |r| ≤ log(2) / 2
E = (
    0.5000000000000001,
    0.16666666666666669,
    0.04166666666662413,
    0.008333333333330062,
    0.0013888888917213717,
    0.00019841269863053618,
    2.4801521295954376e-05,
    2.7557268459997064e-06,
    2.7620088445409746e-07,
    2.510038549551032e-08,
)
# (2 artanh(s) − 2s) / s³, in powers of s², for |s| ≤ 3 − 2√2
L = (
    0.666666666666667,
    0.39999999999899444,
    0.2857142862600327,
    0.22222211130259878,
    0.18182889455674947,
    0.15331710618210773,
    0.14616585424888623,
)


@side_by_side
def exp(x: float) -> float:
    """e^x for x ≤ 709, and exactly 0 below `UNDERFLOW`. Beyond 709.4 it is not finite."""
    x = min(x, OVERFLOW)
    rounded = fma(x, LOG2_E, ROUNDER)
    k = rounded - ROUNDER
    r = fma(k, -LN2_LOW, fma(k, -LN2_HIGH, x))
    r2 = r * r
    even = fma(r2, fma(r2, fma(r2, fma(r2, E[8], E[6]), E[4]), E[2]), E[0])
    odd = fma(r2, fma(r2, fma(r2, fma(r2, E[9], E[7]), E[5]), E[3]), E[1])
    power = from_bits(to_bits(rounded) << MANTISSA_BITS)
    return where(x < UNDERFLOW, 0.0, fma(power, fma(r2, fma(r, odd, even), r), power))


@side_by_side
def log(x: float) -> float:
    """The natural logarithm of a finite x ≥ 2.3e-308."""
    bits = to_bits(x)
    biased = (bits + (ONE_BITS - SQRT_HALF_BITS)) >> MANTISSA_BITS
    k = from_bits(biased | INTEGER_BITS) - (2.0**52 + 1023)
    f = from_bits(bits + ONE_BITS - (biased << MANTISSA_BITS)) - 1.0
    s = f / (2.0 + f)
    z = s * s
    z2 = z * z
    even = fma(z2, fma(z2, fma(z2, L[6], L[4]), L[2]), L[0])
    odd = fma(z2, fma(z2, L[5], L[3]), L[1])
    return fma(k, LN2_HIGH, fma(k, LN2_LOW, fma(s, fma(z, fma(z, odd, even), -f), f)))

"""The scaled complementary error function as a polynomial, so that it vectorises."""

from .compiled import fma, side_by_side

# (x + 4) erfcx(x), in powers of (x − 4) / (x + 4): from `tools/fit_polynomials.py`.
C = (
    1.095995661000491,
    -0.976548729080882,
    0.7732087022652305,
    -0.5408538313132359,
    0.33085158787832425,
    -0.1740109372398951,
    0.0763815149035804,
    -0.02637005334114636,
    0.006112055709425008,
    -0.0002809588561761663,
    -0.00045505297648525974,
    0.0001768127558246703,
    -3.634189815734297e-06,
    -1.8860623869611058e-05,
    4.692357838082307e-06,
    1.423490191441101e-06,
    -8.436204025935691e-07,
    -7.434152285505024e-08,
    1.2250562055092748e-07,
    -3.182121907694927e-10,
    -1.5265540766876378e-08,
    7.222424596989434e-10,
    1.2056126062974666e-09,
    -7.944018485510838e-11,
)


@side_by_side
def erfcx(x: float) -> float:
    """exp(x²) erfc(x) for a finite x ≥ 0, to a few units in the last place."""
    inverse = 1.0 / (x + 4.0)
    t = (x - 4.0) * inverse
    u = t * t
    even = fma(u, fma(u, fma(u, fma(u, fma(u, C[22], C[20]), C[18]), C[16]), C[14]), C[12])
    odd = fma(u, fma(u, fma(u, fma(u, fma(u, C[23], C[21]), C[19]), C[17]), C[15]), C[13])
    even = fma(u, fma(u, fma(u, fma(u, fma(u, fma(u, even, C[10]), C[8]), C[6]), C[4]), C[2]), C[0])
    odd = fma(u, fma(u, fma(u, fma(u, fma(u, fma(u, odd, C[11]), C[9]), C[7]), C[5]), C[3]), C[1])
    return fma(t, odd, even) * inverse

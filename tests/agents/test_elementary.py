import runpy
from pathlib import Path

import numba
import numpy as np

from expert_agents import elementary, special


@numba.njit
def mapped(function, values):
    out = np.empty_like(values)
    for i in range(len(values)):
        out[i] = function(values[i])
    return out


def test_exp_over_its_whole_range():
    x = np.concatenate([np.linspace(-690, 709, 1_000_001), -np.geomspace(1e-300, 1, 1000), [0]])
    np.testing.assert_array_max_ulp(mapped(elementary.exp, x), np.exp(x), 2)
    assert not mapped(elementary.exp, np.array([-691, -1e9, -1e300, -np.inf])).any()
    assert np.isposinf(mapped(elementary.exp, np.array([710, 800, 1e300, np.inf]))).all()


def test_log_over_its_whole_range():
    x = np.concatenate([np.geomspace(2.3e-308, 1e308, 500_001), np.linspace(0.5, 2, 500_001)])
    np.testing.assert_array_max_ulp(mapped(elementary.log, x), np.log(x), 2)


def test_the_coefficients_are_those_that_the_script_fits():
    fit = runpy.run_path(Path(__file__).parents[2] / "tools" / "fit_polynomials.py")["coefficients"]
    for name, table in {"E": elementary.E, "L": elementary.L, "C": special.C}.items():
        np.testing.assert_allclose(table, fit(name), rtol=1e-15)

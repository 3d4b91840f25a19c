"""The number types `Real` and `Enclosure`."""

import math
from fractions import Fraction

import nashcert
import numpy as np
import pytest
from nashcert import Real


def test_real_implements_python_number_protocol():
    one_third, sqrt_two = Real(1) / 3, nashcert.sqrt(2)
    assert (Real(8) ** one_third, 4 ** Real(0.5), Real(2) ** -2, +one_third) == (
        2,
        2,
        0.25,
        one_third,
    )
    assert (Real(7) // 2, Real(-7) % 2, round(Real(5) / 2), round(sqrt_two, 2)) == (3, 1, 2, 1.41)
    assert (
        f"{one_third:.3f} {sqrt_two:>8.2e} {one_third} {Real(3) / 20:.1f}"
        == "0.333 1.41e+00 1/3 0.2"
    )
    assert f"{sqrt_two:.25f}" == "1.4142135623730950488016887"
    assert f"{sqrt_two * sqrt_two / 4:.0f}" == "[0, 1]"
    assert hash(one_third) == hash(Fraction(1, 3))
    with pytest.raises(ZeroDivisionError):
        one_third / 0
    with pytest.raises(ValueError, match="exact integer exponent"):
        Real(-1) ** one_third


@pytest.mark.parametrize(
    "function",
    [
        *(np.exp, np.log, np.sqrt, np.log2, np.log10, np.log1p, np.expm1, np.tanh, np.cos, np.abs),
        *(np.mean, np.std, np.cumsum, np.linalg.norm, np.floor, lambda x: np.clip(x, 1, 2) ** 1.5),
    ],
)
def test_numpy_functions_accept_reals(function):
    float_inputs = np.array([0.5, 1.25, 8])
    actual = function(np.array([Real(x) for x in float_inputs]))
    assert np.vectorize(float)(actual) == pytest.approx(function(float_inputs))


def test_oversized_exact_iterate_becomes_enclosure():
    x = Real(1) / 3
    for _ in range(40):
        x = x * (1 - x)
    assert not x.is_exact and x.upper - x.lower < 1e-30


def test_integer_array_assignment_does_not_truncate_real():
    seven_thirds = nashcert.Real(Fraction(7, 3))
    with pytest.raises(nashcert.InputError, match="truncate"):
        np.zeros(1, dtype=int)[0] = seven_thirds
    assert (
        math.floor(seven_thirds),
        math.ceil(seven_thirds),
        round(seven_thirds),
        int(3 * seven_thirds),
    ) == (2, 3, 2, 7)


def test_enclosure_comparison_raises_when_undecided():
    point, interval = (nashcert.Enclosure(Fraction(1, 10), Fraction(n, 10)) for n in (1, 2))
    assert point == 0.1 and 0.1 in point and interval != 1 and interval <= 0.2 and interval >= 0.1
    assert not nashcert.Enclosure(Fraction(0), Fraction(0))
    for comparison in (lambda: interval == 0.15, lambda: interval < 0.2, lambda: interval > point):
        with pytest.raises(nashcert.TooWide):
            comparison()

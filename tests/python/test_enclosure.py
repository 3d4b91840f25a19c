"""Arithmetic, formatting and tolerance checks of `Enclosure`."""

import decimal
import math
import operator
import pickle
from fractions import Fraction

import nashcert
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from nashcert import Enclosure, Real, TooWide

INF = math.inf
TINY = Fraction(1, 10**30)
NARROW = Enclosure(Fraction(1, 2) - TINY, Fraction(1, 2) + TINY, 30)
WIDE = Enclosure(Fraction(2, 5), Fraction(3, 5))
OPERATORS = [operator.add, operator.sub, operator.mul, operator.truediv]
FRACTIONS = st.one_of(
    st.fractions(-20, 20, max_denominator=50),
    # The endpoints are long enough to be rounded.
    st.integers(-(3**1500), 3**1500).map(lambda n: Fraction(n, 3**1499 + 2)),
)


@st.composite
def draw_enclosed_point(draw, allows_infinity=True):
    lower, point, upper = sorted(draw(st.lists(FRACTIONS, min_size=3, max_size=3)))
    lower = draw(st.sampled_from([lower, point, -INF][: 2 + allows_infinity]))
    upper = draw(st.sampled_from([upper, point, INF][: 2 + allows_infinity]))
    return Enclosure(lower, upper), point


def get_endpoints(enclosure):
    return enclosure.lower, enclosure.upper


@given(draw_enclosed_point(), draw_enclosed_point(), st.sampled_from(OPERATORS))
def test_arithmetic_encloses_exact_result(lhs, rhs, operation):
    (x, a), (y, b) = lhs, rhs
    assume(operation is not operator.truediv or 0 not in y)
    for result in (operation(x, y), operation(x, b), operation(a, y), operation(Real(a), y)):
        assert operation(a, b) in result
    assert operation(x, y).is_exact or not (x.is_exact and y.is_exact)


@given(draw_enclosed_point(), st.integers(-5, 5), st.integers(-1, 4))
def test_unary_operations_enclose_exact_result(operand, exponent, places):
    x, a = operand
    assert -a in -x and abs(a) in abs(x) and a * a in x * x and round(a, places) in round(x, places)
    assume(exponent >= 0 or 0 not in x)
    assert a**exponent in x**exponent


@given(draw_enclosed_point())
def test_functions_enclose_exact_result(operand):
    x, a = operand
    assert abs(a) in np.sqrt(x**2) and abs(a) in (x**2) ** 0.5
    assert a in np.log(np.exp(x)) and a in np.log2(2**x) and a in np.log1p(np.expm1(x))
    with decimal.localcontext(decimal.Context(400)):
        assert (decimal.Decimal(a.numerator) / a.denominator).exp() in np.exp(x)


@given(draw_enclosed_point(allows_infinity=False), st.sampled_from([".0f", ".3f", ".2e", ".4g"]))
def test_formatted_digits_are_proved(operand, specification):
    x, a = operand
    text = format(x, specification)
    if text.startswith("["):
        lower, upper = map(Fraction, text.strip("[]").split(", "))
        assert lower <= a <= upper
    else:
        with decimal.localcontext(decimal.Context(2000)):
            expected_text = format(decimal.Decimal(a.numerator) / a.denominator, specification)
        assert Fraction(text) == Fraction(expected_text)


def test_formatting_and_rounding():
    assert f"{NARROW:.3f} {NARROW:>9.2e} {NARROW:.1%}" == "0.500  5.00e-01 50.0%"
    assert f"{Enclosure(0.126, 0.564):.2f} {Enclosure(-TINY, TINY):.2f}" == "[0.12, 0.57] 0.00"
    assert f"{Enclosure(1, INF):.1f} {Enclosure(-INF, INF):.1f}" == "[1.0, inf] [-inf, inf]"
    assert (str(WIDE), repr(WIDE)) == ("[0.4, 0.6]", "Enclosure(0.4, 0.6)")
    assert repr(round(np.sqrt(4 * NARROW), 3)) == "Enclosure(1.414)" and np.round(NARROW, 2) == 0.5
    assert (round(WIDE + 0.2), math.floor(WIDE), math.ceil(WIDE), math.trunc(-WIDE)) == (1, 0, 1, 0)
    with pytest.raises(TooWide, match="different integers"):
        round(WIDE)
    with pytest.raises(nashcert.InputError, match="truncate"):
        int(NARROW)


@pytest.mark.parametrize(
    "tenth",
    [0.1, Fraction(1, 10), decimal.Decimal("0.1"), np.float64(0.1), np.float32(0.1), Real(0.1)],
)
def test_operands_are_read_exactly(tenth):
    one = Enclosure(1, 1)
    results = [one + tenth, tenth + one, one - tenth, tenth * one, one / tenth, tenth**one]
    assert all(isinstance(result, Enclosure) for result in results)
    assert results == [1.1, 1.1, 0.9, 0.1, 10, 0.1]


def test_fraction_base_is_not_rounded():
    assert Fraction(1, 3) ** Enclosure(2, 2) == Fraction(1, 9)


def test_numpy_reductions_return_enclosures():
    items = [NARROW, NARROW + 1, NARROW + 2]
    assert 4.5 in sum(items) and 4.5 in np.sum(items) and 1.5 in np.mean(items)
    assert np.std(items) ** 2 == pytest.approx(2 / 3) and 0 in np.std([NARROW, NARROW])
    products = np.array([0.1, 2], np.float32) * NARROW
    assert 0.05 in products[0] and 1 in (NARROW * np.array([1, 2]))[1]
    assert type(products.astype(float)) is np.ndarray and products.astype(float)[1] == 1
    assert pickle.loads(pickle.dumps(products))[0] == products[0]


def test_infinite_operands():
    infinity, unbounded = Enclosure(INF, INF), Enclosure(1, INF)
    assert (infinity + 1, -2 * infinity, 1 / infinity, 0 * infinity) == (INF, -INF, 0, 0)
    assert get_endpoints(infinity - infinity) == get_endpoints(infinity / INF) == (-INF, INF)
    assert get_endpoints(1 / unbounded) == (0, 1) and get_endpoints(np.log(unbounded)) == (0, INF)
    assert np.exp(-infinity) == 0 and np.log(Enclosure(0, 0)) == -INF
    assert np.isclose(infinity, INF) and not np.isclose(unbounded, INF)
    assert not np.isclose(1, unbounded) and not np.isclose(NARROW, math.nan)


@pytest.mark.parametrize(
    ("call", "error_type"),
    [
        (lambda: NARROW / 0, ZeroDivisionError),
        (lambda: 1 / (WIDE - 0.5), TooWide),
        (lambda: np.sqrt(WIDE - 0.5), TooWide),
        (lambda: (WIDE - 0.5) ** 0.5, TooWide),
        (lambda: np.log(-WIDE), ValueError),
        (lambda: (-WIDE) ** 0.5, ValueError),
        (lambda: NARROW + "1", TypeError),
        (lambda: Enclosure(2, 1), nashcert.InputError),
        (lambda: NARROW == 0.5, TooWide),
        (lambda: NARROW != 0.5, TooWide),
        (lambda: nashcert.generate("big-match").replace(discount=NARROW), nashcert.InputError),
    ],
)
def test_undefined_or_undecided_operation_raises(call, error_type):
    with pytest.raises(error_type):
        call()


@pytest.mark.parametrize(
    "step", [lambda x: x * (1 - x), lambda x: x * x, lambda x: (x + 2) * x, lambda x: x / 3 + 1]
)
@pytest.mark.parametrize("start", [NARROW, Enclosure("1/3", "1/3")])
def test_endpoint_size_is_bounded(step, start):
    x = start
    for _ in range(60):
        x = step(x)
    finite_endpoints = [end for end in get_endpoints(x) if isinstance(end, Fraction)]
    assert all(max(end.numerator, end.denominator) < 2**70_000 for end in finite_endpoints)


@pytest.mark.parametrize("digits", [100, 1000])
def test_high_precision_is_kept(digits):
    x = Enclosure(2, 2 + Fraction(1, 10**digits), digits)
    result = np.exp(np.log(np.sqrt(x * x / 7) ** 2 * 7) / 2)
    assert 2 in result and result.upper - result.lower < Fraction(2, 10**digits)


def test_float_of_derived_enclosure_is_nan_only_if_too_wide():
    gap = Enclosure(0.001, 0.001001, 6)
    assert float(100 * gap) == pytest.approx(0.10005) and math.isnan(float(1 / (gap - 0.0009999)))


def passes_assert_allclose(actual, expected):
    try:
        np.testing.assert_allclose(actual, expected)
    except AssertionError:
        return False
    return True


@pytest.mark.parametrize(
    "is_close",
    [
        np.isclose,
        np.allclose,
        math.isclose,
        passes_assert_allclose,
        lambda a, b: passes_assert_allclose(a * np.ones(2), b * np.ones(2)),
        lambda a, b: np.allclose([a, a], b),
        lambda a, b: a == pytest.approx(b),
        lambda a, b: pytest.approx(b) == a,
        lambda a, b: [a, 1] == pytest.approx([b, 1]),
        lambda a, b: pytest.approx({"gap": b}) == {"gap": a},
        lambda a, b: np.array([a]) == pytest.approx(np.array([b])),
    ],
)
def test_tolerance_check_accepts_only_narrow_enclosure(is_close):
    for a, b in [(NARROW, 0.5), (NARROW, 0.5 + 1e-12), (NARROW, NARROW), (NARROW, NARROW + TINY)]:
        assert is_close(a, b) and is_close(b, a)
    for a, b in [(NARROW, 0.51), (WIDE, 0.5), (WIDE, WIDE), (WIDE, NARROW), (WIDE - 0.5, 0)]:
        assert not is_close(a, b) and not is_close(b, a)


def test_tolerance_applies_to_whole_interval():
    # This enclosure has its requested digits, so float() returns the midpoint.
    gap = Enclosure(0.499999, 0.500001, 5)
    assert gap == pytest.approx(0.5, abs=2e-6) and gap != pytest.approx(0.5, abs=1e-7)
    assert np.isclose(gap, 0.5, rtol=0, atol=2e-6) and not np.isclose(gap, 0.5, rtol=0, atol=1e-7)


def test_enclosure_converts_to_real():
    assert Real(WIDE).lower <= 0.4 and Real(WIDE).upper >= 0.6 and Real(Enclosure(2, 2)).is_exact
    assert nashcert.log(NARROW) == pytest.approx(math.log(0.5))


@pytest.mark.parametrize(
    "compute",
    [lambda: NARROW * (1 / 3), lambda: np.array([1 / 3]) + NARROW, lambda: float(NARROW)],
)
def test_claim_rejects_rounded_float_with_enclosure(compute):
    game = nashcert.generate("big-match")
    assert nashcert.check(game, lambda case: case.at_most(NARROW * 0.1, 1))
    with pytest.raises(nashcert.InputError, match="may have been rounded"):
        nashcert.check(game, lambda case: case.at_most(compute(), 1))

"""Floating-point rounding must not affect the verdict of a custom claim."""

import math
from fractions import Fraction

import nashcert
import numpy as np
import pytest
from nashcert import Game, Real

BIG_MATCH = nashcert.generate("big-match")
TINY_OFFSET = Fraction(1, 10**90)


def get_verdict(claim, game=BIG_MATCH, **options):
    return nashcert.check(game, claim, **options).claims[0].verdict


def widen_enclosure(x):
    """Return ln 2 + `x` - ln 2: an enclosure of `x` whose radius is about 2^-precision."""
    return nashcert.log(2) + x - nashcert.log(2)


def test_false_bound_on_tiny_numbers_fails():
    def check_overstated_rate(case):
        value = 0
        for _ in range(300):
            value = 1 + case.gamma * value
        case.at_most(widen_enclosure(case.horizon - value), case.gamma**600 * case.horizon)

    assert get_verdict(check_overstated_rate, Game.from_arrays([1], [[[[1]]]], 0.5)) == "fails"


@pytest.mark.parametrize(
    "claim",
    [
        lambda case: case.at_most(case.horizon / 3, case.horizon * (1 / 3)),
        lambda case: case.at_most(math.log(2), 1),
        lambda case: case.at_most(0, 1, trivial=0.1 + 0.2),
        lambda case: case.equal(np.array([1 / 3]), 0),
        lambda case: case.equal(np.float32(1) / np.float32(3), 0),
        lambda case: case.equal(nashcert.sqrt(1 / 3), 0),
        lambda case: case.equal(case.value(np.full((3, 2), 1 / 3), case.f), 0),
        lambda case: case.at_most(float(1 + Real(TINY_OFFSET)), 1),
        lambda case: case.at_most(math.exp(case.gamma**400), 1),
        lambda case: case.at_most(math.log(1 + case.gamma**400), 0),
        lambda case: case.at_most(0.5**1074, 0),
        lambda case: case.gamma < 1 / 3,
    ],
)
def test_rejects_rounded_float_and_suggests_fraction(claim):
    with pytest.raises(nashcert.InputError, match=r"may have been rounded.*Fraction"):
        get_verdict(claim)


def test_short_decimals_and_integer_parameters_are_exact():
    def check_exact_arithmetic(case):
        case.equal(case.horizon / case.steps, case.horizon * (1 / case.steps))
        case.equal([2 / (case.steps + 4), case.steps**-1], [Fraction(2, 7), Fraction(1, 3)])
        case.equal([0.9, 0.5, 1e-30, 2**-20], ["9/10", "1/2", "1e-30", Fraction(1, 2**20)])
        case.equal(np.array([0.1], np.float32), float(case.gamma / 9))
        case.equal([0.1 * case.steps, 0.5 / case.steps], [0.3, Fraction(1, 6)])
        case.equal(0.5 ** (400 * case.steps), Fraction(1, 2**1200))
        case.equal((case.steps + 1) ** -0.5, 0.5)
        step_count = case.steps
        integer_conversions = [
            len(range(step_count)),
            len([0] * step_count),
            np.arange(step_count + 1)[step_count],
            int(f"{step_count:d}"),
            {3: 3}[step_count],
        ]
        case.equal(
            [
                *integer_conversions,
                Fraction(9, step_count),
                max(step_count, 1),
                step_count % 4,
                np.ones(step_count).size,
                math.isqrt(step_count * step_count),
            ],
            3,
        )
        case.equal(case.gamma**step_count * np.ones(2) / step_count, 0.243)
        case.equal(len(case.npg(case.x, step_count - 1)) * case.c(step_count) / case.c(3), 3)
        case.at_most(case.x, 1)

    assert get_verdict(check_exact_arithmetic, steps=3) == "holds"
    # Outside a claim, a float is read as its shortest decimal.
    assert Real(1 / 3).lower == Fraction("0.3333333333333333")


def test_argmin_and_rounding_of_enclosures_are_certified():
    matching_pennies = Game.from_arrays([[[1, 0], [0, 1]]], np.ones((1, 2, 2, 1)), 0.5)
    for offset, expected_column in ((TINY_OFFSET, 1), (-TINY_OFFSET, 0)):

        def check_argmin_and_rounding(case, offset=offset, expected_column=expected_column):
            x = [widen_enclosure(0.5) + offset, widen_enclosure(0.5) - offset]
            case.equal(case.best_response([x], "max")[0][expected_column], 1)
            case.equal(int(np.argmin(np.array(x))), expected_column)
            case.equal(int(np.argsort(np.array(x))[0]), expected_column)
            case.equal(
                [math.floor(x[0] + 0.5), math.trunc(-x[0] - 0.5)],
                [expected_column, -expected_column],
            )

        assert get_verdict(check_argmin_and_rounding, matching_pennies) == "holds"


def test_undefined_expression_never_holds():
    with pytest.raises(ValueError, match="must not be negative"):
        get_verdict(lambda case: case.at_most(nashcert.sqrt(widen_enclosure(-TINY_OFFSET)), 1))
    assert get_verdict(lambda case: case.at_most(0 * (1 / widen_enclosure(0)), 1)) == "undecided"

    def check_norm_of_zero(case):
        zero_enclosures = np.array([widen_enclosure(0), widen_enclosure(0)])
        case.at_most(
            [nashcert.norm(zero_enclosures, 2), nashcert.sqrt(sum(zero_enclosures**2) / 3)], 1
        )

    assert get_verdict(check_norm_of_zero) == "holds"


@pytest.mark.parametrize(
    "make_game",
    [
        lambda r: Game.from_arrays(r[None], np.ones((1, *r.shape, 1), int), 0.5),
        lambda r: nashcert.solve(r).game,
        lambda r: Game.from_json(
            {"discount": 0, "states": [{"name": "s", "reward": [[r.item(0)]], "next": [[{}]]}]}
        ),
        lambda r: Game.explore(0, lambda _: [[(r[0, 0], None)]], 0),
        lambda r: Game.from_transitions({"s": [0], "next": [0], "p": [1], "r": r[0, :1]}, 0),
    ],
)
def test_rejects_game_built_from_rounded_floats_in_claim(make_game):
    def make_claim_with_divisor(divisor):
        return lambda case: case.at_most(case.on(make_game(np.eye(2) / divisor)).optimal_value(), 1)

    assert get_verdict(make_claim_with_divisor(2)) == "holds"
    with pytest.raises(nashcert.InputError, match="may have been rounded"):
        get_verdict(make_claim_with_divisor(3))


def test_claim_on_float_transitions_uses_enclosures():
    rng = np.random.default_rng(0)
    transition = rng.dirichlet(np.ones(12), (12, 6, 6))
    game = nashcert.Game.from_arrays(rng.random((12, 6, 6)), transition, 0.9)
    assert nashcert.check(game, "lemma-3").claims[0].verdict == "agrees"

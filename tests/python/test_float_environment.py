"""Independence from the floating-point environment and from NumPy's print options."""

import ctypes
import platform
from contextlib import contextmanager
from fractions import Fraction

import nashcert
import numpy as np
import pytest
from nashcert import Game

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="requires x86-64 MXCSR")
LIBM = ctypes.CDLL("libm.so.6")
ROUND_UPWARD = 0x4000
MXCSR_INDEX = 7
FLUSH_TO_ZERO = 0x8040


def get_float_environment():
    environment = (ctypes.c_uint32 * 8)()
    LIBM.fegetenv(environment)
    return environment


def get_mode_bits():
    return get_float_environment()[MXCSR_INDEX] & 0xE040


@contextmanager
def set_mode_bits(mode_bits):
    saved_environment, modified_environment = get_float_environment(), get_float_environment()
    modified_environment[MXCSR_INDEX] |= mode_bits
    LIBM.fesetenv(modified_environment)
    try:
        yield
        assert get_mode_bits() == mode_bits
    finally:
        LIBM.fesetenv(saved_environment)


def assert_long_row_is_enclosed():
    """Assert that `solve` encloses V*(0) when state 0 has 19,999 successors of probability 1e-25.

    With upward rounding, the error of that row's sum exceeds the round-to-nearest error bound.
    """
    state_count, tiny_probability, expected_value = (
        20_000,
        Fraction(1, 10**25),
        Fraction(1001, 1000),
    )
    successors = {"0": 1 - tiny_probability * (state_count - 1)} | dict.fromkeys(
        map(str, range(1, state_count)), tiny_probability
    )
    states = [
        {
            "name": str(s),
            "reward": [[expected_value / 10]],
            "next": [[{"0": 1} if s else successors]],
        }
        for s in range(state_count)
    ]
    solution = nashcert.solve(Game.from_json({"discount": "9/10", "states": states}), 10)
    assert solution.lower[0] <= expected_value <= solution.upper[0]


def test_enclosure_is_sound_during_and_after_upward_rounding():
    with set_mode_bits(ROUND_UPWARD):
        nashcert.solve(nashcert.generate("garnet", states=3000), 3)
        assert_long_row_is_enclosed()
    assert_long_row_is_enclosed()


def test_subnormal_inputs_are_preserved_under_flush_to_zero():
    matrix = np.array([[-1e-40]], np.float32)
    transition = np.array([[[1, 1e-310]], [[0, 1]]])
    expected = Game.from_arrays([0, 1], transition, 0.5, "sat").to_json()
    with set_mode_bits(FLUSH_TO_ZERO):
        assert nashcert.solve(matrix).lower[0] == Fraction(-1, 10**40)
        assert Game.from_arrays([0, 1], transition, 0.5, "sat").to_json() == expected
        assert nashcert.Real(matrix[0, 0]).lower == Fraction(-1, 10**40)


def test_callbacks_run_in_caller_environment():
    observed_modes = set()

    def get_transitions(state):
        observed_modes.add(("step", get_mode_bits()))
        return [[(1, None)]]

    def check_claim(case):
        observed_modes.add(("claim", get_mode_bits()))
        case.at_most(case.gamma, 1)

    def handle_request(request):
        observed_modes.add(("respond", get_mode_bits()))
        return {"unsupported": True}

    with set_mode_bits(ROUND_UPWARD):
        Game.explore(0, get_transitions, 0.5)
        nashcert.falsify(check_claim, cases=20, climb=5)
        nashcert.conform(handle_request, "nash-value", cases=1)
        with pytest.raises(nashcert.InputError):
            Game.from_json("{}")
    assert observed_modes == {(name, ROUND_UPWARD) for name in ("step", "claim", "respond")}


@pytest.mark.parametrize(
    ("number", "expected_decimal"),
    [
        (np.float32(0.9876543), "0.9876543"),
        (np.longdouble("0.123456789012345"), "0.123456789012345"),
    ],
)
def test_numpy_print_options_do_not_round_inputs(number, expected_decimal):
    with np.printoptions(legacy="1.13"):
        assert nashcert.Real(number).lower == Fraction(expected_decimal)
        assert nashcert.solve(np.array([[number]])).lower[0] == Fraction(expected_decimal)
        assert Game.from_arrays([[[0]]], [[[[1]]]], number).discount == Fraction(expected_decimal)

"""`nashcert.conform`: faults injected into the example adapter, false positives and vectors."""

import nashcert
import numpy as np
import pytest

NASH_CALL = "compute_nash_value(reward, transition, gamma)}"
EVALUATE_CALL = (
    "value, system_matrix = evaluate_policies(reward + entropy_term, transition, gamma, x, f)"
)
HELPER_SOURCE = """
def run_sweeps(reward, transition, gamma, sweep_count,
               solve_stage_game=lambda q: solve_matrix_game(q)[0],
               should_stop=lambda value_change: False):
    value = np.zeros(len(reward))
    for _ in range(sweep_count):
        previous_value = value
        value = np.array([solve_stage_game(q) for q in reward + gamma * transition @ value])
        if should_stop(value - previous_value):
            break
    return value

def has_converged(value_change):
    return abs(value_change).max() < 1e-10

def build_arrays(request, termination_mode, padding_mode):
    from fractions import Fraction
    states = request["game"]["states"]
    state_names = [state["name"] for state in states]
    padded_shape = np.shape(request["reward"])[1:]
    reward = np.zeros((len(states), *padded_shape))
    transition = np.zeros((len(states), *padded_shape, len(states)))
    for s, state in enumerate(states):
        row_count, column_count = np.shape(state["reward"])
        state_after_termination = {"stay": s, "reset": 0}.get(termination_mode)
        filled_shape = (row_count, column_count) if padding_mode == "zeros" else padded_shape
        for a, b in np.ndindex(*filled_shape):
            i, j = min(a, row_count - 1), min(b, column_count - 1)
            reward[s, a, b] = Fraction(state["reward"][i][j])
            for successor_name, probability in (state["next"][i][j] or {"$end": 1}).items():
                successor_index = (state_after_termination if successor_name == "$end"
                                   else state_names.index(successor_name))
                if successor_index is not None:
                    transition[s, a, b, successor_index] += float(Fraction(probability))
    return reward, transition, request["discount"]
"""
SQUARE_GAME_CONDITION = " if reward.shape[1] == reward.shape[2] else " + NASH_CALL
SWEEPS_CALL = "run_sweeps(reward, transition, gamma, 9999, "

# Each entry is the expected `likely_cause` and the source that replaces NASH_CALL in the adapter.
NASH_VALUE_FAULTS = [
    ("sign-flipped", "-" + NASH_CALL),
    ("sign-flipped", "compute_nash_value(-reward, transition, gamma)}"),
    ("players-swapped", "-compute_nash_value(-reward, transition, gamma)}"),
    ("normalised-values", "(1 - gamma) * " + NASH_CALL),
    (
        "transposed-transitions",
        "run_sweeps(reward, transition.swapaxes(0, 3), gamma, 3000, should_stop=has_converged)}",
    ),
    (
        "transposed-transitions",
        "compute_nash_value(reward, transition.swapaxes(1, 2), gamma)" + SQUARE_GAME_CONDITION,
    ),
    ("missing-discount", "run_sweeps(reward, transition, 1, 30)}"),
    ("continued-after-end", "compute_nash_value(*build_arrays(request, 'stay', 'repeat'))}"),
    ("continued-after-end", "compute_nash_value(*build_arrays(request, 'reset', 'repeat'))}"),
    ("padded-actions", "compute_nash_value(*build_arrays(request, 'end', 'zeros'))}"),
    ("stopped-early", "run_sweeps(reward, transition, gamma, 50)}"),
    ("stopped-early", SWEEPS_CALL + "should_stop=lambda d: np.ptp(d) < 1e-6)}"),
    ("pure-strategies", SWEEPS_CALL + "lambda q: q.min(1).max(), has_converged)}"),
    (None, SWEEPS_CALL + "lambda q: max(solve_matrix_game(q)[0], 0), has_converged)}"),
    (None, SWEEPS_CALL + "lambda q: q.mean(1).max(), has_converged)}"),
]

# Each entry is the task, the expected `likely_cause`, adapter source, and its faulty replacement.
FAULTS = [
    *(
        ("nash-value", expected_cause, NASH_CALL, replacement_source)
        for expected_cause, replacement_source in NASH_VALUE_FAULTS
    ),
    (
        "matrix-game",
        "players-swapped",
        "solve_matrix_game(reward[0])",
        "(lambda v, x, y: (-v, x, y))(*solve_matrix_game(-reward[0]))",
    ),
    (
        "matrix-game",
        None,
        "return x @ payoff @ y, x, y",
        "return x @ payoff @ y, x, 0 * y + 1 / len(y)",
    ),
    (
        "policy-evaluation",
        "normalised-values",
        EVALUATE_CALL,
        EVALUATE_CALL.replace("reward + entropy_term", "(1 - gamma) * reward"),
    ),
    (
        "policy-evaluation",
        "transposed-transitions",
        EVALUATE_CALL,
        EVALUATE_CALL.replace("transition", "transition.swapaxes(0, 3)"),
    ),
    (
        "policy-evaluation",
        "scaled-values",
        EVALUATE_CALL,
        EVALUATE_CALL.replace("reward + entropy_term", "gamma * reward"),
    ),
    ("best-response", "players-swapped", "q.argmin(axis=1)", "q.argmax(axis=1)"),
    (
        "gradient",
        "normalised-values",
        "system_matrix.T, sigma)",
        "system_matrix.T, (1 - gamma) * sigma)",
    ),
    ("gradient", None, "(q - value[:, None])", "q"),
    ("npg-step", "sign-flipped", "np.exp(-rate", "np.exp(rate"),
    ("npg-step", "normalised-values", 'request["eta"] / (1 - gamma)', 'request["eta"]'),
    ("entropy-npg-step", "entropy-ignored", 'request.get("tau", 0)', "0"),
    ("entropy-npg-step", None, "f ** (1 - rate * tau)", "f"),
    ("optimistic-mirror-descent", "max-player-descends", "[-payoff @", "[payoff @"),
    (
        "optimistic-mirror-descent",
        "last-iterate",
        "iterate_sums[i] + iterates[i]",
        "iterate_sums[i] * i + iterates[i] * round_count ** (1 - i)",
    ),
]


@pytest.fixture
def load_adapter(repository_root):
    def load_module(original_source="", replacement_source=""):
        source = (repository_root / "examples/adapters/adapter.py").read_text()
        assert original_source in source
        namespace = {}
        exec(source.replace(original_source, replacement_source) + HELPER_SOURCE, namespace)
        return namespace

    return load_module


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("task", "expected_cause", "original_source", "replacement_source"), FAULTS
)
def test_injected_fault_is_detected_shrunk_and_diagnosed(
    load_adapter, task, expected_cause, original_source, replacement_source
):
    (result,) = nashcert.conform(
        load_adapter(original_source, replacement_source)["handle_request"], task
    ).tasks
    assert (result.outcome, result.likely_cause) == ("wrong-answer", expected_cause), result.message
    assert len(result.game.states) <= 3
    assert not result.shrink_limit_reached


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-9), (np.float32, 1e-3)])
def test_correct_solvers_have_no_false_positives(load_adapter, dtype, tolerance):
    handle_request = load_adapter()["handle_request"]
    for seed in range(100):
        result = nashcert.conform(
            lambda request: handle_request(request, dtype), tolerance=tolerance, seed=seed, cases=16
        )
        assert result, (seed, result)


def test_assert_solves_reports_shrunk_game(load_adapter):
    solver = load_adapter()["compute_nash_value"]
    nashcert.testing.assert_solves(solver)
    with pytest.raises(AssertionError, match=r"(?s)normalised-values.*a = 0 +1 -> s"):
        nashcert.testing.assert_solves(lambda r, p, gamma: (1 - gamma) * solver(r, p, gamma))
    with pytest.raises(AssertionError, match="the function raised"):
        nashcert.testing.assert_solves(solver, plain=False, cases=3)


def test_vectors_contain_certified_answers():
    for vector in nashcert.vectors("nash-value", cases=5):
        midpoints = [float(enclosure) for enclosure in vector.expected.value]
        assert nashcert.compare(
            nashcert.Game.from_json(vector.game), value=midpoints, tolerance=1e-12
        )


@pytest.mark.parametrize("swaps_temperatures", [False, True])
def test_conform_checks_regularised_equilibrium(swaps_temperatures):
    def handle_request(request):
        game = nashcert.Game.from_json(request["game"])
        tau, max_tau = (request["tau"], request["max_tau"])[:: -1 if swaps_temperatures else 1]
        solution = nashcert.solve(game, 9, tau=tau, max_tau=max_tau)
        return {"value": solution.value, "min_policy": solution.min_policy}

    assert (
        nashcert.conform(handle_request, "regularised-equilibrium", cases=10).passed
        != swaps_temperatures
    )

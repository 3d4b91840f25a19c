"""Timing, table output and game generators shared by the benchmarks."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

import nashcert
import numpy as np
from scipy import sparse

T = TypeVar("T")


def measure_time(function: Callable[[], T], repeat_count: int = 5) -> tuple[float, T]:
    """Return the minimum wall time of `function`, in seconds, and its last result.

    Calls it `repeat_count` times, or until the total time exceeds 4 s.
    """
    durations = []
    for _ in range(repeat_count):
        start_time = time.perf_counter()
        result = function()
        durations.append(time.perf_counter() - start_time)
        if sum(durations) > 4:
            break
    return min(durations), result


def require_agreement(label: str, actual: Any, expected: Any, tolerance: float = 0) -> None:
    """Exit unless every entry of `actual` is within `tolerance` of that of `expected`."""
    error = np.max(abs(actual - expected))
    if not error <= tolerance:
        raise SystemExit(
            f"{label}: got {actual}; expected {expected} within {tolerance} (error {error})"
        )


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|" + "---|" * len(cells))


def format_duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def format_comparison(peer_time: float, nashcert_time: float) -> tuple[str, str, str]:
    """Return the table cells for `peer_time`, `nashcert_time` and their ratio."""
    return (
        format_duration(peer_time),
        format_duration(nashcert_time),
        f"{peer_time / nashcert_time:.3g}",
    )


def make_garnet(
    state_count: int, discount: float, seed: int, action_count: int = 5
) -> nashcert.Game:
    """Return a Garnet game whose action counts and successor count all equal `action_count`."""
    size_options: dict[str, Any] = {
        "states": state_count,
        "actions": action_count,
        "successors": action_count,
    }
    return nashcert.generate("garnet", **size_options, discount=discount, seed=seed)


def make_dense_arrays(state_count: int, seed: int) -> tuple[Any, Any]:
    rng = np.random.default_rng(seed)
    transition = rng.random((state_count, 6, 6, state_count))
    transition /= transition.sum(axis=-1, keepdims=True)
    return rng.random((state_count, 6, 6)), transition


def make_dense_game(state_count: int, discount: float, seed: int) -> nashcert.Game:
    return nashcert.Game.from_arrays(*make_dense_arrays(state_count, seed), discount)


def to_sparse_arrays(game: nashcert.Game) -> tuple[Any, Any]:
    """Return the rewards and a CSR transition matrix with int32 indices, SciPy's fastest type."""
    arrays: Any = game.to_arrays(sparse=True)
    reward, transition, _ = arrays
    transition.indices, transition.indptr = (
        indices.astype(np.int32) for indices in (transition.indices, transition.indptr)
    )
    return reward, transition


def make_deterministic_game(reward: Any, next_states: Any, discount: float | str) -> nashcert.Game:
    csr_arrays = np.ones(reward.size), next_states.ravel(), np.arange(reward.size + 1)
    transition = sparse.csr_array(csr_arrays, shape=(reward.size, len(reward)))
    return nashcert.Game.from_arrays(reward, transition, discount)


def make_ring(state_count: int, discount: float | str, seed: int) -> nashcert.Game:
    """Return a ring of states with 3x3 actions, steps of -2 to 2 states and rewards of 0 to 9."""
    rng = np.random.default_rng(seed)
    shape = state_count, 3, 3
    next_states = np.arange(state_count)[:, None, None] + rng.integers(-2, 3, shape)
    return make_deterministic_game(rng.integers(0, 10, shape), next_states % state_count, discount)


def make_corridor(state_count: int, discount: float | str) -> nashcert.Game:
    """Return a chain MDP with the actions left and right, and a reward of 1 in the last state."""
    next_states = (np.arange(state_count)[:, None, None] + [[-1], [1]]).clip(0, state_count - 1)
    reward = np.zeros(next_states.shape)
    reward[-1] = 1
    return make_deterministic_game(reward, next_states, discount)


def make_degenerate_game(state_count: int, discount: float, seed: int) -> nashcert.Game:
    """Return a Garnet game with rewards in {0, 1} and two duplicate actions for each player."""
    reward: Any
    reward, transition, _ = make_garnet(state_count, discount, seed, 3).to_arrays(sparse=True)
    duplicated_indices = np.ix_(range(state_count), [0, 1, 2, 0, 1], [0, 1, 2, 1, 2])
    transition_rows = np.arange(reward.size).reshape(reward.shape)[duplicated_indices]
    return nashcert.Game.from_arrays(
        reward.round()[duplicated_indices], transition[transition_rows.ravel()], discount
    )

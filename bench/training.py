"""Benchmarks of training-loop calls, of the default precision, and of slowly mixing games."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import nashcert
import numpy as np
from measure import (
    format_comparison,
    make_corridor,
    make_dense_arrays,
    make_garnet,
    make_ring,
    measure_time,
    print_header,
    print_row,
    require_agreement,
    to_sparse_arrays,
)
from peers import newton, responses

#: The row label, the baseline's name, the baseline's time and nashcert's time.
ResultRow = tuple[str, str, float, float]


def measure_best_time(function: Callable[[], object]) -> float:
    """Return the minimum time of `function`, in up to 9 calls, or 102 if it takes under 5 ms."""
    initial_time = measure_time(function, 2)[0]
    return min(initial_time, measure_time(function, 100 if initial_time < 0.005 else 7)[0])


def sample_policies(shape: tuple[int, ...], seed: int) -> list[Any]:
    rng = np.random.default_rng(seed)
    return [rng.dirichlet(np.ones(action_count), shape[0]) for action_count in shape[1:]]


def benchmark_exploitability(seed: int) -> Iterator[ResultRow]:
    for game_label, peer_name, (reward, transition) in (
        ("dense, 100 states, 6x6", "NumPy", make_dense_arrays(100, seed)),
        ("Garnet, 10,000 states, 5x5", "SciPy", to_sparse_arrays(make_garnet(10_000, 0.99, seed))),
    ):
        game = nashcert.Game.from_arrays(reward, transition, 0.99)
        x, f = sample_policies(reward.shape, seed)
        run_peer = partial(responses.compute_duality_gap, reward, transition, 0.99, x, f)

        def run_nashcert(game: nashcert.Game = game, x: Any = x, f: Any = f) -> float:
            duality_gap = nashcert.exploitability(game, x, f).duality_gap
            assert isinstance(duality_gap, nashcert.Enclosure)
            return float(duality_gap)

        require_agreement(f"{game_label}: duality gap", run_nashcert(), run_peer(), 1e-5)
        label = f"both policies' exploitability to 6 digits: {game_label}"
        peer_time, nashcert_time = measure_best_time(run_peer), measure_best_time(run_nashcert)
        yield label, f"policy iteration in {peer_name}", peer_time, nashcert_time


def measure_newton_time(reward: Any, transition: Any, expected_value: Any) -> float:
    is_dense = isinstance(transition, np.ndarray)
    transition_matrix = transition.reshape(-1, len(reward)) if is_dense else transition
    run_peer = partial(
        newton.solve_game, reward, transition_matrix, 0.99, "dense" if is_dense else "krylov"
    )
    require_agreement("Newton peer's values", run_peer(), expected_value, 2e-8)
    return measure_best_time(run_peer)


def benchmark_solve(seed: int) -> Iterator[ResultRow]:
    small_arrays = make_dense_arrays(100, seed)

    def solve_from_arrays() -> Any:
        return nashcert.solve(nashcert.Game.from_arrays(*small_arrays, 0.99), 8).value

    peer_time = measure_newton_time(*small_arrays, solve_from_arrays())
    nashcert_time = measure_best_time(solve_from_arrays)
    yield "from arrays to 8 digits: dense, 100 states", "Newton", peer_time, nashcert_time
    large_game, large_arrays = make_garnet(10_000, 0.99, seed), make_dense_arrays(300, seed)
    many_action_game = nashcert.generate("garnet", states=300, actions=30, discount=0.99, seed=seed)
    for game_label, game, arrays in (
        ("Garnet, 10,000 states, 5x5", large_game, to_sparse_arrays(large_game)),
        ("dense, 300 states, 6x6", nashcert.Game.from_arrays(*large_arrays, 0.99), large_arrays),
        ("Garnet, 300 states, 30x30", many_action_game, to_sparse_arrays(many_action_game)),
    ):
        peer_time = measure_newton_time(*arrays, nashcert.solve(game).value)
        nashcert_time = measure_best_time(partial(nashcert.solve, game))
        yield f"V* to 30 digits: {game_label}", "Newton to 1e-8", peer_time, nashcert_time


def benchmark_evaluate_and_compare(seed: int) -> Iterator[ResultRow]:
    large_game = make_garnet(10_000, 0.99, seed)
    x, f = sample_policies((10_000, 5, 5), seed)
    solve_time = measure_best_time(partial(nashcert.solve, large_game))
    nashcert_time = measure_best_time(lambda: nashcert.evaluate(large_game, x, f).gap)
    yield "`evaluate(...).gap`: Garnet, 10,000 states", "our `solve`", solve_time, nashcert_time
    game = nashcert.Game.from_arrays(*make_dense_arrays(30, seed), 0.99)
    perturbed_value = nashcert.solve(game).value + np.random.default_rng(seed).normal(0, 0.1, 30)
    solve_time = measure_best_time(partial(nashcert.solve, game))
    nashcert_time = measure_best_time(
        lambda: nashcert.compare(game.replace(), value=perturbed_value).likely_cause
    )
    label = "`compare` of a wrong answer: dense, 30 states"
    yield label, "our `solve`", solve_time, nashcert_time


def benchmark_slow_mixing(seed: int) -> Iterator[ResultRow]:
    garnet_game = make_garnet(2000, 0.99, seed)
    ring_game = make_ring(3000, 0.9999, seed)
    ring_baseline = make_garnet(3000, 0.9999, seed, 3)
    high_discount_game = garnet_game.replace(discount="0." + "9" * 18)
    long_corridor, short_corridor = make_corridor(4000, 0.9999), make_corridor(400, 0.9999)
    for label, game, baseline_name, baseline_game in (
        ("ring, 3,000 states, 0.9999", ring_game, "our Garnet of that size", ring_baseline),
        ("corridor, 4,000 states, 0.9999", long_corridor, "our corridor of 400", short_corridor),
        ("Garnet, 2,000 states, 1 - 1e-18", high_discount_game, "the same at 0.99", garnet_game),
    ):
        durations = (
            measure_best_time(partial(nashcert.solve, timed_game))
            for timed_game in (baseline_game, game)
        )
        yield f"V* to 30 digits: {label}", baseline_name, next(durations), next(durations)


def print_tables(seed: int) -> None:
    print_header("Work", "Against", "Its time", "Our time", "Ratio")
    for run_benchmark in (
        benchmark_exploitability,
        benchmark_solve,
        benchmark_evaluate_and_compare,
        benchmark_slow_mixing,
    ):
        for label, baseline_name, baseline_time, nashcert_time in run_benchmark(seed):
            print_row(label, baseline_name, *format_comparison(baseline_time, nashcert_time))

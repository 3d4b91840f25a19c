"""Benchmarks against peer solvers. Each ratio is peer time / nashcert time on the same input."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import nashcert
import numba
import numpy as np
from measure import (
    format_comparison,
    make_degenerate_game,
    make_dense_game,
    make_garnet,
    measure_time,
    print_header,
    print_row,
    require_agreement,
    to_sparse_arrays,
)
from peers import algorithm_1, glpk, newton, sampling

#: The row label, the peer's name, the peer's time and nashcert's time, in seconds.
ResultRow = tuple[str, str, float, float]


def generate_games(seed: int) -> Iterator[tuple[str, nashcert.Game, list[str]]]:
    """Yield each game's label, the game, and the linear solvers to try in the Newton peer."""
    krylov_methods, sparse_methods = ["krylov"], ["krylov", "direct"]
    make_torus = partial(nashcert.generate, "torus", seed=seed)
    yield "Garnet, 10,000 states, 5x5, 0.99", make_garnet(10_000, 0.99, seed), krylov_methods
    yield "torus, 70x70, 4x4, 0.999", make_torus(width=70, discount=0.999), sparse_methods
    yield "dense float64, 100 states, 6x6, 0.99", make_dense_game(100, 0.99, seed), ["dense"]
    yield "Garnet, 1,000 states, 5x5, 0.9", make_garnet(1000, 0.9, seed), krylov_methods
    yield "Garnet, 50,000 states, 3x3, 0.999", make_garnet(50_000, 0.999, seed, 3), krylov_methods
    yield "torus, 150x150, 4x4, 0.99", make_torus(width=150, discount=0.99), sparse_methods
    yield "dense float64, 300 states, 6x6, 0.9", make_dense_game(300, 0.9, seed), ["dense"]
    yield "soccer, 760 states, 5x5, 0.9", nashcert.generate("soccer"), sparse_methods
    yield (
        "degenerate, 10,000 states, 5x5, 0.99",
        make_degenerate_game(10_000, 0.99, seed),
        krylov_methods,
    )


def benchmark_solve(seed: int) -> Iterator[ResultRow]:
    for game_label, game, linear_solvers in generate_games(seed):
        reward, transition = to_sparse_arrays(game)
        gamma = float(game.discount)
        if linear_solvers == ["dense"]:
            transition = transition.toarray()
        newton.solve_stage_games(reward)
        timed_runs = [
            measure_time(partial(newton.solve_game, reward, transition, gamma, linear_solver), 7)
            for linear_solver in linear_solvers
        ]
        peer_time, peer_values = min(timed_runs, key=lambda run: run[0])
        for digits in (8, 50):
            nashcert_time, solution = measure_time(partial(nashcert.solve, game, digits), 7)
            require_agreement(game_label, solution.value, peer_values, 2e-8)
            yield f"V* to {digits} digits: {game_label}", "Newton to 1e-8", peer_time, nashcert_time


def benchmark_matrix_game(command: list[str], seed: int, directory: Path) -> Iterator[ResultRow]:
    matrix = np.random.default_rng(seed).integers(1, 1001, (200, 200))
    np.savetxt(directory / "matrix.csv", matrix, fmt="%d", delimiter=",")
    glpk.write_linear_program(matrix.tolist(), directory / "matrix.lp")
    peer_time, peer_value = measure_time(lambda: glpk.solve_game_value(directory / "matrix.lp"), 3)
    args = [command[0], "solve", str(directory / "matrix.csv"), "--json", *command[1:]]
    nashcert_time, output = measure_time(
        lambda: subprocess.run(args, capture_output=True, check=True).stdout
    )
    value = nashcert.Real(json.loads(output)["value"]["s0"]["lower"])
    require_agreement("matrix game value", float(value), peer_value, 1e-9 * peer_value)
    yield "exact 200x200 matrix game, whole process", "`glpsol --xcheck`", peer_time, nashcert_time


def count_json_states(path: Path) -> int:
    return len(json.loads(path.read_bytes())["states"])


def benchmark_load(seed: int, directory: Path) -> Iterator[ResultRow]:
    for game_label, game in (
        ("Garnet", make_garnet(7500, 0.99, seed)),
        ("dense float64", make_dense_game(135, 0.99, seed)),
    ):
        path = directory / "game.json"
        document = json.loads(game.to_json())
        for state in document["states"]:
            state["reward"] = [[float(nashcert.Real(r)) for r in row] for row in state["reward"]]
            state["next"] = [
                [{t: float(nashcert.Real(p)) for t, p in successors.items()} for successors in row]
                for row in state["next"]
            ]
        path.write_text(json.dumps(document))
        del document
        peer_time, peer_state_count = measure_time(partial(count_json_states, path), 3)
        nashcert_time, loaded_game = measure_time(partial(nashcert.load, path))
        require_agreement("state count of the loaded game", loaded_game.states, peer_state_count)
        label = f"reading {path.stat().st_size / 1e6:.0f} MB exactly: {game_label}"
        yield label, "`json.load`", peer_time, nashcert_time


def benchmark_cpp_library(
    executable_path: str, seed: int, thread_count: int
) -> Iterator[ResultRow]:
    environment = {"NASHCERT_BENCH_SEED": str(seed), "NASHCERT_BENCH_THREADS": str(thread_count)}
    args = [
        executable_path,
        "--benchmark_format=json",
        "--benchmark_filter=evaluation|algorithm|sampling",
    ]
    output = subprocess.run(
        args, capture_output=True, check=True, env=os.environ | environment
    ).stdout
    run_by_name = {run["name"].split("/")[0]: run for run in json.loads(output)["benchmarks"]}
    for benchmark_name, run in run_by_name.items():
        if run.get("error_occurred"):
            raise SystemExit(f"benchmark {benchmark_name} failed: {run['error_message']}")
    durations = {
        benchmark_name: run["real_time"] * 1e-9 for benchmark_name, run in run_by_name.items()
    }
    for label, peer_name, benchmark_name in (
        ("exact policy evaluation, 500 states", "`fmpq_mat_solve` alone", "exact_evaluation"),
        ("policy evaluation to 100 digits, 500 states", "`arb_mat_solve`", "enclosed_evaluation"),
    ):
        yield label, peer_name, durations[f"{benchmark_name}_peer"], durations[benchmark_name]

    game = make_garnet(5, 0.9, seed, 3)
    document = json.loads(game.to_json())
    peer_time, peer_values = measure_time(
        lambda: algorithm_1.compute_final_value(document, 3, 100, 100, 256), 3
    )
    nashcert_value = type(peer_values[0])(run_by_name["algorithm_1"]["label"])
    require_agreement("Algorithm 1: V_K[0]", nashcert_value, peer_values[0], 1e-25)
    nashcert_time = durations["algorithm_1"]
    yield "enclosed Algorithm 1, 5 states, 3x3", "mpmath with gmpy2", peer_time, nashcert_time

    arrays: Any = game.to_arrays()
    sampler = sampling.Sampler(arrays.reward, arrays.transition, arrays.discount, seed)
    peer_time, _ = measure_time(
        lambda: [sampler.compute_direction(2000, is_greedy) for is_greedy in (False, True)], 3
    )
    nashcert_time = 4000 / run_by_name["sampling"]["items_per_second"]
    yield "Algorithms 3 and 4, 4,000 samples", "a NumPy loop", peer_time, nashcert_time


def run_benchmarks(build_directory: Path, seed: int, thread_count: int) -> Iterator[ResultRow]:
    nashcert.set_threads(thread_count)
    numba.set_num_threads(thread_count)
    yield from benchmark_solve(seed)
    with tempfile.TemporaryDirectory() as temporary_directory:
        command = [str(build_directory / "nashcert"), "--threads", str(thread_count)]
        yield from benchmark_matrix_game(command, seed, Path(temporary_directory))
        yield from benchmark_load(seed, Path(temporary_directory))
    yield from benchmark_cpp_library(
        str(build_directory / "bench" / "nashcert_bench"), seed, thread_count
    )


def print_tables(build_directory: Path, seed: int) -> None:
    serial_ratios = [
        peer_time / nashcert_time
        for _, _, peer_time, nashcert_time in run_benchmarks(build_directory, seed, 1)
    ]
    print_header("Work", "Peer", "Peer's time", "Our time", "Ratio", "One thread")
    for (label, peer_name, peer_time, nashcert_time), serial_ratio in zip(
        run_benchmarks(build_directory, seed, 2), serial_ratios, strict=True
    ):
        print_row(
            label, peer_name, *format_comparison(peer_time, nashcert_time), f"{serial_ratio:.3g}"
        )

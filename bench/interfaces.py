"""Timings of every command and its Python equivalent, by input size and by game family."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import nashcert
from measure import (
    format_duration,
    make_corridor,
    make_dense_game,
    make_garnet,
    make_ring,
    measure_time,
    print_header,
    print_row,
)
from training import sample_policies

ADAPTER_COMMAND = [
    sys.executable,
    str(Path(__file__).parent.parent / "examples/adapters/adapter.py"),
]

#: Maps a row label to the command-line arguments and the equivalent Python call.
CallsByLabel = dict[str, tuple[list[Any], Callable[[], object]]]


def make_game_calls(
    game: nashcert.Game, medium_game: nashcert.Game, directory: Path
) -> CallsByLabel:
    """Return the calls that take a game. Labels that end in * use `medium_game`."""
    game_path, medium_game_path = directory / "game.json", directory / "medium.json"
    solution_path = directory / "solution.json"
    game.save(game_path)
    medium_game.save(medium_game_path)
    solution = nashcert.solve(game)
    solution.save(solution_path)
    answer: dict[str, Any] = {"value": solution.value, "max_policy": solution.max_policy}
    x, f = sample_policies((game.states, game.max_actions[0], game.min_actions[0]), 0)
    policy_path = directory / "policies.json"
    policy_path.write_text(json.dumps({"max_policy": x.tolist(), "min_policy": f.tolist()}))

    def make_solve_call(args: list[Any], **options: Any) -> tuple[list[Any], Callable[[], object]]:
        return ["solve", game_path, "--digits", 8, *args], partial(
            nashcert.solve, game, 8, **options
        )

    return {
        "solve": (["solve", game_path], lambda: nashcert.solve(game).value),
        "solve, horizon 20": make_solve_call(["--horizon", 20], horizon=20),
        "solve, average": make_solve_call(["--average"], average=True),
        "solve, temperature 1": make_solve_call(["--temperature", 1], temperature=1),
        "verify": (["verify", game_path, solution_path], lambda: nashcert.verify(game, solution)),
        "eval": (["eval", game_path, policy_path], lambda: nashcert.evaluate(game, x, f).gradient),
        "exploitability": (
            ["exploitability", game_path, policy_path],
            lambda: nashcert.exploitability(game, x, f).duality_gap,
        ),
        "compare": (
            ["compare", game_path, solution_path],
            lambda: nashcert.compare(game.replace(), **answer),
        ),
        "convert": (
            ["convert", game_path, directory / "game.csv"],
            lambda: nashcert.convert(game_path, directory / "game.csv"),
        ),
        "generate": (
            ["generate", "garnet", "--states", game.states],
            lambda: nashcert.generate("garnet", states=game.states),
        ),
        "concentrability*": (
            ["concentrability", medium_game_path],
            lambda: nashcert.concentrability(medium_game),
        ),
        "check*": (["check", medium_game_path], lambda: nashcert.check(medium_game)),
        "run*": (["run", medium_game_path], lambda: nashcert.run(medium_game)),
        "run entropy*": (
            ["run", medium_game_path, "--algorithm", "entropy"],
            lambda: nashcert.run(medium_game, "entropy"),
        ),
        "run online*": (
            ["run", medium_game_path, "--algorithm", "online"],
            lambda: nashcert.run(medium_game, "online"),
        ),
        "run, all papers*": (
            ["run", medium_game_path, "--paper", "all", "--iterations", 10],
            lambda: nashcert.run(medium_game, paper="all", iterations=10),
        ),
        "rates*": (["rates", medium_game_path], lambda: nashcert.rates(medium_game)),
        "plan*": (["plan", medium_game_path, "--gap", "1"], lambda: nashcert.plan(medium_game, 1)),
    }


def make_search_calls(case_count: int) -> CallsByLabel:
    def make_call(command_name: str, args: list[Any], *python_args: Any) -> tuple[list[Any], Any]:
        call = partial(getattr(nashcert, command_name), *python_args, cases=case_count)
        return [command_name, "--cases", case_count, *args], call

    return {
        "falsify": make_call("falsify", ["--claim", "lemma-2"], "lemma-2"),
        "tighten": make_call("tighten", ["--claim", "lemma-2"], "lemma-2"),
        "vectors": make_call("vectors", []),
        "conform": make_call("conform", ["--", *ADAPTER_COMMAND], ADAPTER_COMMAND),
    }


def measure_calls(executable_path: Path, calls: CallsByLabel) -> dict[str, list[str]]:
    def run_command(args: list[Any]) -> None:
        subprocess.run(
            [executable_path, args[0], "--json", *map(str, args[1:])],
            check=True,
            stdout=subprocess.DEVNULL,
        )

    return {
        label: [
            format_duration(measure_time(function, 2)[0])
            for function in (partial(run_command, args), call)
        ]
        for label, (args, call) in calls.items()
    }


def print_family_table(seed: int) -> None:
    """Print the time of each Python call on each game family, at a large and a medium size."""
    families: dict[str, tuple[Callable[[int], nashcert.Game], int, int]] = {
        "Dense float64": (lambda state_count: make_dense_game(state_count, 0.9, seed), 100, 6),
        "Ring": (lambda state_count: make_ring(state_count, 0.9, seed), 2000, 100),
        "Corridor": (lambda state_count: make_corridor(state_count, 0.9), 10_000, 100),
        "Grid": (
            lambda side_length: nashcert.generate(
                "torus", width=side_length, discount=0.9, seed=seed
            ),
            100,
            5,
        ),
    }
    columns = []
    with tempfile.TemporaryDirectory() as directory:
        for make_game, large_size, medium_size in families.values():
            calls = make_game_calls(make_game(large_size), make_game(medium_size), Path(directory))
            del calls["generate"]
            columns.append(
                {
                    label: format_duration(measure_time(call, 2)[0])
                    for label, (_, call) in calls.items()
                }
            )
    print_header("Call", *families)
    for label in columns[0]:
        print_row(label, *(column[label] for column in columns))


def print_tables(build_directory: Path, seed: int) -> None:
    nashcert.set_threads(2)
    small_game = make_garnet(5, 0.9, seed, 3)
    with tempfile.TemporaryDirectory() as directory:
        columns = [
            measure_calls(
                build_directory / "nashcert",
                make_game_calls(game, medium_game, Path(directory)) | make_search_calls(case_count),
            )
            for game, medium_game, case_count in (
                (small_game, small_game, 10),
                (make_garnet(10_000, 0.9, seed, 3), make_garnet(200, 0.9, seed, 3), 300),
            )
        ]
    print_header("Command", "Small", "Small, Python", "Large", "Large, Python")
    for label in columns[0]:
        print_row(label, *columns[0][label], *columns[1][label])

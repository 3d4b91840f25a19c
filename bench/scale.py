"""Time and memory of certified solves, by state count and on ill-conditioned games."""

import json
import resource
from fractions import Fraction
from functools import partial
from typing import Any

import nashcert
from measure import (
    format_duration,
    make_degenerate_game,
    make_garnet,
    measure_time,
    print_header,
    print_row,
)


def attach_purgatory(game: nashcert.Game) -> nashcert.Game:
    """Return `game` with Purgatory's states appended, entered from state 0 by actions (0, 0)."""
    document: Any = json.loads(game.to_json())
    document["states"] += json.loads(nashcert.generate("purgatory").to_json())["states"]
    document["states"][0]["next"][0][0] = {"t1": 1}
    return nashcert.Game.from_json(document)


def print_tables(seed: int) -> None:
    nashcert.set_threads(2)
    high_discount = 1 - Fraction(1, 10**9)
    print_header("Game", "Digits", "Time")

    def benchmark_game(label: str, game: nashcert.Game, digits: int) -> None:
        duration, solution = measure_time(partial(nashcert.solve, game, digits), 3)
        if game.states <= 20_000 and not (verification := nashcert.verify(game, solution)).valid:
            raise SystemExit(
                f"{label}: verify rejected the solution with digits={digits}: {verification.reason}"
            )
        print_row(label, digits, format_duration(duration))

    for state_count, discount in (
        (10**4, 0.9),
        (10**4, 0.99),
        (10**4, 0.9999),
        (10**5, 0.99),
        (10**6, 0.99),
    ):
        benchmark_game(
            f"Garnet, {state_count:,} states, 3x3, {discount}",
            make_garnet(state_count, discount, seed, 3),
            12,
        )
    peak_gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    benchmark_game(
        "Purgatory, 7 levels, 1 - 1e-9", nashcert.generate("purgatory", discount=high_discount), 30
    )
    benchmark_game(
        "Big Match, 1 - 1e-30", nashcert.generate("big-match", discount=1 - Fraction(1, 10**30)), 30
    )
    benchmark_game(
        "degenerate, 10,000 states, 0.9999", make_degenerate_game(10_000, 0.9999, seed), 30
    )
    benchmark_game(
        "Oshi-Zumo, 30 coins, 7 cells, 0.99",
        nashcert.generate("oshi-zumo", coins=30, width=7, discount=0.99),
        30,
    )
    garnet_game = make_garnet(10_000, 0.9, seed, 3).replace(discount=high_discount)
    benchmark_game("Garnet, 10,000 states, 1 - 1e-9", garnet_game, 30)
    benchmark_game("the same, leading into Purgatory", attach_purgatory(garnet_game), 30)
    print(f"\nThe peak memory, with a million states, was {peak_gigabytes:.1f} GB.")

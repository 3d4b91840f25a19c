"""Entropy-regularised equilibria, compared with an uncertified Newton solver."""

from functools import partial
from typing import Any

import nashcert
from measure import (
    format_comparison,
    make_garnet,
    measure_time,
    print_header,
    print_row,
    require_agreement,
)
from peers import soft_newton


def print_entropy_table(seed: int) -> None:
    print_header("Garnet, 10,000 states, 5x5, to 8 digits", "Peer's time", "Our time", "Ratio")
    for discount, temperature in ((0.9, 0.1), (0.99, 1), (0.99, 0.1), (0.99, 0.05)):
        game = make_garnet(10_000, discount, seed)
        reward: Any
        reward, transition, _ = game.to_arrays(sparse=True)
        run_peer = partial(soft_newton.solve_game, reward, transition, discount, float(temperature))
        run_peer()
        peer_time, peer_values = measure_time(run_peer)
        nashcert_time, solution = measure_time(
            partial(nashcert.solve, game, 8, temperature=temperature)
        )
        require_agreement("regularised solution.value", solution.value, peer_values, 2e-8)
        label = f"discount {discount}, temperature {temperature}"
        print_row(label, *format_comparison(peer_time, nashcert_time))

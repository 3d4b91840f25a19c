"""Population quantities of a policy pair, compared with NumPy and SciPy."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import nashcert
from measure import (
    format_duration,
    make_dense_arrays,
    make_garnet,
    print_header,
    print_row,
    require_agreement,
    to_sparse_arrays,
)
from peers.population import PopulationPeer
from training import measure_best_time, sample_policies

DISCOUNT = 0.99
PEER_FUNCTIONS: dict[str, Callable[[PopulationPeer], Any]] = {
    "value": PopulationPeer.compute_value,
    "q": PopulationPeer.compute_q,
    "gradient": lambda peer: peer.compute_gradient("min"),
    "max_gradient": lambda peer: peer.compute_gradient("max"),
}


def generate_games(seed: int) -> Iterator[tuple[str, nashcert.Game, tuple[Any, Any]]]:
    reward, transition = make_dense_arrays(100, seed)
    dense_game = nashcert.Game.from_arrays(reward, transition, DISCOUNT)
    yield "dense, 100 states, 6x6", dense_game, (reward, transition.reshape(-1, 100))
    for state_count, action_count in (10_000, 5), (200_000, 3):
        game = make_garnet(state_count, DISCOUNT, seed, action_count)
        label = f"Garnet, {state_count:,} states, {action_count}x{action_count}"
        yield label, game, to_sparse_arrays(game)
    torus = nashcert.generate("torus", width=100, discount=DISCOUNT, seed=seed)
    yield "torus, 10,000 states, 4x4", torus, to_sparse_arrays(torus)


def measure_quantity(
    game: nashcert.Game, arrays: tuple[Any, Any], quantity: str, seed: int
) -> list[str]:
    """Return the cells for both forms of the peer, and for nashcert at each accuracy."""
    x, f = sample_policies(arrays[0].shape, seed)

    def run_peer(is_matrix_free: bool) -> Any:
        # This relative residual gives about 6 decimal places at the discount 0.99.
        return PEER_FUNCTIONS[quantity](
            PopulationPeer(arrays, DISCOUNT, (x, f), 1e-8, is_matrix_free)
        )

    def run_nashcert(digits: int) -> Any:
        return getattr(nashcert.evaluate(game, x, f, digits=digits), quantity)

    require_agreement(quantity, run_nashcert(6), run_peer(True), 1e-5)
    peer_times = [
        measure_best_time(partial(run_peer, is_matrix_free)) for is_matrix_free in (False, True)
    ]
    cells = [format_duration(peer_time) for peer_time in peer_times]
    for digits in (6, 30):
        duration = measure_best_time(partial(run_nashcert, digits))
        cells += [format_duration(duration), f"{min(peer_times) / duration:.2g}"]
    return cells


def print_table(seed: int) -> None:
    print_header(
        "Game", "Quantity", "Peer", "Peer, matrix-free", "6 digits", "Ratio", "30 digits", "Ratio"
    )
    for label, game, arrays in generate_games(seed):
        for quantity in PEER_FUNCTIONS:
            print_row(label, quantity, *measure_quantity(game, arrays, quantity, seed))

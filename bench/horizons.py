"""Finite-horizon and undiscounted games, compared with peer solvers."""

import random
from collections.abc import Iterator
from functools import partial
from typing import Any

import nashcert
import numpy as np
from compare import ResultRow
from measure import (
    format_comparison,
    format_duration,
    make_garnet,
    measure_time,
    print_header,
    print_row,
    require_agreement,
)
from peers import newton, storm
from scipy import sparse


def make_lake_states(side_length: int, seed: int) -> list[dict[str, Any]]:
    """Return the states of a FrozenLake grid in which a cell is a hole with probability 0.1.

    A step goes in the chosen direction with probability 0.8, and to each side with probability 0.1.
    """
    sample_uniform = random.Random(seed).random
    state_count = side_length * side_length

    def get_neighbour(s: int, direction: int) -> str:
        row = s // side_length + (0, 1, 0, -1)[direction % 4]
        column = s % side_length + (1, 0, -1, 0)[direction % 4]
        return str(
            row * side_length + column
            if 0 <= row < side_length and 0 <= column < side_length
            else s
        )

    def get_successors(s: int, direction: int) -> dict[str, float]:
        successors = [get_neighbour(s, direction)] * 8 + [
            get_neighbour(s, direction + 1),
            get_neighbour(s, direction - 1),
        ]
        return {t: successors.count(t) / 10 for t in successors}

    def make_state(s: int) -> dict[str, Any]:
        is_goal = s == state_count - 1
        is_terminal = is_goal or (s > 0 and sample_uniform() < 0.1)
        transitions = [
            [{} if is_terminal else get_successors(s, direction)] for direction in range(4)
        ]
        return {"name": str(s), "reward": [[int(is_goal)]] * 4, "next": transitions}

    return [make_state(s) for s in range(state_count)]


def make_pig_game(target_score: int) -> nashcert.Game:
    """Return the dice game Pig, whose value is the first player's probability of winning."""
    player, score, opponent_score, turn_total = np.nonzero(
        np.broadcast_to(
            np.arange(target_score)[:, None, None] + np.arange(target_score) < target_score,
            (2, target_score, target_score, target_score),
        )
    )
    state_indices = np.arange(len(player))
    state_index = np.full((2, target_score, target_score, target_score + 6), -1)
    state_index[player, score, opponent_score, turn_total] = state_indices
    roll_rows, hold_rows = 4 * state_indices, 4 * state_indices + 2 - player
    roll_successors = [
        state_index[player, score, opponent_score, turn_total + die_face]
        for die_face in range(2, 7)
    ]
    rows = np.concatenate([*[roll_rows] * 6, hold_rows])
    columns = np.concatenate(
        [
            *roll_successors,
            state_index[1 - player, opponent_score, score, 0],
            state_index[1 - player, opponent_score, score + turn_total, 0],
        ]
    )
    probabilities = np.where(rows % 4 == 0, 1 / 6, 1)
    win_probability = sum(successor < 0 for successor in roll_successors) / 6
    is_nonterminal = columns >= 0
    transition = sparse.csr_array(
        (probabilities[is_nonterminal], (rows[is_nonterminal], columns[is_nonterminal])),
        shape=(4 * len(state_indices), len(state_indices)),
    )
    reward, termination_probability = np.zeros((2, len(state_indices), 2, 2))
    termination_probability[:, 0, 0] = win_probability
    reward[:, 0, 0] = np.where(player == 0, win_probability, 0)
    has_choice = np.stack([np.ones(len(state_indices), bool), player == 0], axis=1)
    return nashcert.Game.from_arrays(
        reward,
        transition,
        1,
        ending=termination_probability,
        max_mask=has_choice,
        min_mask=has_choice ^ [False, True],
    )


def run_benchmarks(seed: int) -> Iterator[ResultRow]:
    for side_length in (100, 300):
        states = make_lake_states(side_length, seed)
        peer_time, method, peer_values = storm.run_fastest_method(states)
        game = nashcert.Game.from_json({"discount": 1, "states": states})
        nashcert_time, solution = measure_time(partial(nashcert.solve, game, 8), 3)
        require_agreement("lake: solution.status", solution.status, 0)
        # The tolerance is 1e-3 because not every method of Storm bounds its error.
        require_agreement("lake: solution.value", solution.value, peer_values, 1e-3)
        peer_name = f"Storm, {method.replace('_', ' ')}"
        yield (
            f"reachability: lake, {side_length}x{side_length}",
            peer_name,
            peer_time,
            nashcert_time,
        )

    game = make_garnet(10_000, 1, seed).replace(horizon=100)
    reward: Any
    reward, transition, _ = game.to_arrays(sparse=True)

    def run_backward_induction() -> Any:
        v = np.zeros(game.states)
        for _ in range(100):
            v, _ = newton.solve_stage_games(reward + (transition @ v).reshape(reward.shape))
        return v

    newton.solve_stage_games(reward)
    peer_time, peer_values = measure_time(run_backward_induction, 3)
    nashcert_time, solution = measure_time(partial(nashcert.solve, game, 8), 3)
    require_agreement("horizon 100: solution.value", solution.value, peer_values, 2e-8)
    yield (
        "horizon 100: Garnet, 10,000 states, 5x5",
        "induction over `minmax`",
        peer_time,
        nashcert_time,
    )


def print_tables(seed: int) -> None:
    print_header("V* to 8 digits", "Peer", "Peer's time", "Our time", "Ratio")
    for label, peer_name, peer_time, nashcert_time in run_benchmarks(seed):
        print_row(label, peer_name, *format_comparison(peer_time, nashcert_time))
    game = make_pig_game(100)
    nashcert_time, solution = measure_time(partial(nashcert.solve, game, 12))
    require_agreement("Pig: solution.status", solution.status, 0)
    require_agreement("Pig: solution.value[0]", round(solution.value[0], 4), 0.5306)
    duration = format_duration(nashcert_time)
    print(f"\nPig to 100, with {game.states:,} states, takes {duration} for 12 digits.")

"""Algorithm 1 in mpmath with the gmpy2 backend, without error bounds."""

from fractions import Fraction
from typing import Any

from mpmath import mp

Vector = list[Any]


def _apply_exponential_update(p: Vector, step_size: Any, payoffs: Vector) -> tuple[Vector, Vector]:
    factors = [mp.exp(step_size * entry) for entry in payoffs]
    return _normalise([a * b for a, b in zip(p, factors, strict=True)]), factors


def _normalise(weights: Vector) -> Vector:
    inverse_sum = 1 / mp.fsum(weights)
    return [weight * inverse_sum for weight in weights]


def _run_greedy_step(matrix: list[Vector], round_count: int, effective_horizon: Any) -> Vector:
    """Return the max player's average iterate of Algorithm 2 after `round_count` rounds.

    In self-play the step size stays at its upper limit, 1 / (1 + 10 effective_horizon^2).
    """
    eta, beta = 1 / (1 + 10 * effective_horizon**2), mp.mpf(1) / round_count**2
    player_matrices = [matrix, [list(column) for column in zip(*matrix, strict=True)]]
    iterates = [
        [mp.mpf(1) / len(player_matrix)] * len(player_matrix) for player_matrix in player_matrices
    ]
    mixed_iterates = list(iterates)
    iterate_sum = [mp.zero] * len(matrix)
    for _ in range(round_count):
        iterate_sum = [a + b for a, b in zip(iterate_sum, iterates[0], strict=True)]
        payoffs = [[mp.fdot(row, iterates[1 - i]) for row in player_matrices[i]] for i in (0, 1)]
        for i, step_size in enumerate((eta, -eta)):
            secondary_iterate, factors = _apply_exponential_update(
                mixed_iterates[i], step_size, payoffs[i]
            )
            retained_weight, uniform_weight = 1 - beta, beta / len(secondary_iterate)
            mixed_iterates[i] = [retained_weight * g + uniform_weight for g in secondary_iterate]
            iterates[i] = _normalise(
                [a * b for a, b in zip(mixed_iterates[i], factors, strict=True)]
            )
    return [entry / round_count for entry in iterate_sum]


def _parse_number(text: str) -> Any:
    fraction = Fraction(text)
    return mp.mpf(fraction.numerator) / fraction.denominator


def compute_final_value(
    game_document: dict[str, Any],
    outer_iteration_count: int,
    npg_step_count: int,
    greedy_round_count: int,
    precision_bits: int,
) -> Vector:
    """Return Algorithm 1's last value vector V_K on `game_document`, with eta = 1 - gamma."""
    mp.prec = precision_bits
    gamma = _parse_number(game_document["discount"])
    state_names = [state["name"] for state in game_document["states"]]
    reward = [
        [[_parse_number(r) for r in row] for row in state["reward"]]
        for state in game_document["states"]
    ]
    kernel = [
        [
            [
                [_parse_number(successors.get(name, "0")) for name in state_names]
                for successors in row
            ]
            for row in state["next"]
        ]
        for state in game_document["states"]
    ]
    states = range(len(state_names))
    value = [mp.zero for _ in states]
    for _ in range(outer_iteration_count):
        stage_games = [
            [
                [r + gamma * mp.fdot(p, value) for r, p in zip(*rows, strict=True)]
                for rows in zip(reward[s], kernel[s], strict=True)
            ]
            for s in states
        ]
        x = [
            _run_greedy_step(stage_game, greedy_round_count, 1 / (1 - gamma))
            for stage_game in stage_games
        ]
        mean_reward = [
            [mp.fdot(x[s], column) for column in zip(*reward[s], strict=True)] for s in states
        ]
        mean_kernel = [
            [
                [gamma * mp.fdot(x[s], p) for p in zip(*column, strict=True)]
                for column in zip(*kernel[s], strict=True)
            ]
            for s in states
        ]
        f = [[mp.mpf(1) / len(row)] * len(row) for row in mean_reward]
        for t in range(npg_step_count + 1):
            discounted_kernel = mp.matrix(
                [[mp.fdot(f[s], p) for p in zip(*mean_kernel[s], strict=True)] for s in states]
            )
            value = list(
                mp.lu_solve(
                    mp.eye(len(state_names)) - discounted_kernel,
                    [mp.fdot(f[s], mean_reward[s]) for s in states],
                )
            )
            for s in states if t < npg_step_count else ():
                f[s] = _apply_exponential_update(
                    f[s],
                    -1,
                    [
                        r + mp.fdot(p, value)
                        for r, p in zip(mean_reward[s], mean_kernel[s], strict=True)
                    ],
                )[0]
    return value

"""Newton's method for the regularised equilibrium, in float64 and uncertified.

Each stage game is solved by damped Newton steps on its logits, warm-started from the previous outer
iteration, in a parallel Numba loop. The values are updated by `newton.compute_newton_step`.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from .newton import FloatArray, compute_newton_step


def _compile_with_numba(function: Callable[..., Any]) -> Any:
    return numba.njit(fastmath=True)(function)


@_compile_with_numba
def _compute_residual(
    payoff: FloatArray, tau: float, logits: FloatArray, strategies: FloatArray, residual: FloatArray
) -> float:
    """Set `strategies` and `residual` from `logits`, and return the squared 2-norm of `residual`.

    Each array holds the max player's m entries, then the min player's n entries. For each player,
    `logits` is shifted to a maximum of 0, the strategy is softmax(logits), and the residual is
    tau * logits minus that player's action payoffs, centred to mean 0 under the strategy.
    """
    m, n = payoff.shape
    for begin, end in ((0, m), (m, m + n)):
        max_logit, weight_sum = logits[begin:end].max(), 0.0
        for i in range(begin, end):
            logits[i] -= max_logit
            strategies[i] = np.exp(logits[i])
            weight_sum += strategies[i]
        for i in range(begin, end):
            strategies[i] /= weight_sum
            residual[i] = tau * logits[i]
    for i in range(m):
        for j in range(n):
            residual[i] -= payoff[i, j] * strategies[m + j]
            residual[m + j] += payoff[i, j] * strategies[i]
    squared_norm = 0.0
    for begin, end in ((0, m), (m, m + n)):
        weighted_mean = 0.0
        for i in range(begin, end):
            weighted_mean += strategies[i] * residual[i]
        for i in range(begin, end):
            residual[i] -= weighted_mean
            squared_norm += residual[i] ** 2
    return squared_norm


@_compile_with_numba
def _compute_newton_direction(
    centred_payoff: FloatArray,
    tau: float,
    strategies: FloatArray,
    residual: FloatArray,
    schur_system: FloatArray,
    direction: FloatArray,
) -> None:
    """Set `direction` to the Newton direction of the logits, by solving an n x n Schur complement.

    `schur_system` is an n x (n + 1) scratch matrix, whose last column is the right-hand side.
    """
    m, n = centred_payoff.shape
    for j in range(n):
        for k in range(n + 1):
            partial_sum = 0.0
            for i in range(m):
                partial_sum += (
                    strategies[i]
                    * centred_payoff[i, j]
                    * (centred_payoff[i, k] * strategies[m + k] if k < n else residual[i])
                )
            schur_system[j, k] = partial_sum
        schur_system[j, j] += tau * tau
        schur_system[j, n] -= tau * residual[m + j]
    for j in range(n):
        for i in range(n):
            row_multiplier = schur_system[i, j] / schur_system[j, j] if i != j else 0.0
            for k in range(j + 1, n + 1):
                schur_system[i, k] -= row_multiplier * schur_system[j, k]
    for j in range(n):
        direction[m + j] = schur_system[j, n] / schur_system[j, j]
    for i in range(m):
        partial_sum = -residual[i]
        for j in range(n):
            partial_sum += centred_payoff[i, j] * strategies[m + j] * direction[m + j]
        direction[i] = partial_sum / tau


@_compile_with_numba
def _solve_stage_game(
    payoff: FloatArray,
    tau: float,
    logits: FloatArray,
    workspace: FloatArray,
    centred_payoff: FloatArray,
    schur_system: FloatArray,
) -> Any:
    m, n = payoff.shape
    strategies, residual, direction, previous_logits = (
        workspace[0],
        workspace[1],
        workspace[2],
        workspace[3],
    )
    squared_norm = _compute_residual(payoff, tau, logits, strategies, residual)
    for _ in range(200):
        if squared_norm < 1e-22:
            break
        for i in range(m):
            for j in range(n):
                centred_payoff[i, j] = (
                    payoff[i, j]
                    - (tau * logits[i] - residual[i])
                    + (tau * logits[m + j] - residual[m + j])
                )
        mean_payoff = 0.0
        for i in range(m):
            for j in range(n):
                mean_payoff += strategies[i] * centred_payoff[i, j] * strategies[m + j]
        centred_payoff -= mean_payoff
        _compute_newton_direction(
            centred_payoff, tau, strategies, residual, schur_system, direction
        )
        previous_logits[:] = logits
        previous_squared_norm, step_size = squared_norm, 1.0
        while squared_norm >= previous_squared_norm and step_size > 1e-6:
            for i in range(m + n):
                logits[i] = previous_logits[i] + step_size * direction[i]
            squared_norm = _compute_residual(payoff, tau, logits, strategies, residual)
            step_size /= 2
    value = 0.0
    for i in range(m + n):
        value += (tau if i >= m else -tau) * strategies[i] * np.log(strategies[i] + 1e-300)
    for i in range(m):
        for j in range(n):
            value += strategies[i] * payoff[i, j] * strategies[m + j]
    return value


def _solve_stage_games(
    q: FloatArray, tau: float, logits: FloatArray
) -> tuple[FloatArray, FloatArray]:
    state_count, m, n = q.shape
    values, joint_policy = np.empty(state_count), np.empty_like(q)
    for chunk_index in numba.prange(64):
        workspace, centred_payoff, schur_system = (
            np.empty((4, m + n)),
            np.empty((m, n)),
            np.empty((n, n + 1)),
        )
        for s in range(chunk_index * state_count // 64, (chunk_index + 1) * state_count // 64):
            values[s] = _solve_stage_game(
                q[s], tau, logits[s], workspace, centred_payoff, schur_system
            )
            for i in range(m):
                for j in range(n):
                    joint_policy[s, i, j] = workspace[0, i] * workspace[0, m + j]
    return values, joint_policy


_solve_stage_games_parallel = numba.njit(parallel=True)(_solve_stage_games)


def solve_game(reward: FloatArray, transition: Any, gamma: float, tau: float) -> FloatArray:
    """Return the regularised V* to an absolute error of 1e-8."""
    v = np.zeros(len(reward))
    logits = np.zeros((len(v), reward.shape[1] + reward.shape[2]))
    for _ in range(100):
        q = reward + gamma * (transition @ v).reshape(reward.shape)
        values, joint_policy = _solve_stage_games_parallel(q, tau, logits)
        residual_norm = np.abs(values - v).max()
        if residual_norm <= 1e-8 * (1 - gamma):
            return v
        v = v + compute_newton_step(transition, joint_policy, gamma, values - v, "krylov")
    raise RuntimeError(
        f"soft_newton.solve_game: the residual norm is {residual_norm} after 100 iterations, "
        f"with gamma={gamma} and tau={tau}; expected at most {1e-8 * (1 - gamma)}"
    )

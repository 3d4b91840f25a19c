"""An uncertified peer solver: safeguarded Newton's method on QuantEcon's `minmax`.

Stage games are solved in a parallel Numba loop. If a Newton step does not reduce the Bellman
residual, up to 10 steps of value iteration follow (as in RCPI, arXiv 2508.06661).
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray
from quantecon.optimize import minmax
from scipy import sparse
from scipy.sparse import linalg

FloatArray = NDArray[np.float64]


def _solve_stage_games(q: FloatArray) -> tuple[FloatArray, FloatArray]:
    values = np.empty(len(q))
    joint_policy = np.empty_like(q)
    for s in numba.prange(len(q)):
        values[s], x, y = minmax(q[s])
        joint_policy[s] = np.outer(x, y)
    return values, joint_policy


solve_stage_games: Callable[[FloatArray], tuple[FloatArray, FloatArray]] = numba.njit(
    parallel=True
)(_solve_stage_games)


def compute_newton_step(
    transition: Any,
    joint_policy: FloatArray,
    gamma: float,
    residual: FloatArray,
    linear_solver: str,
) -> Any:
    state_count, joint_action_count = len(joint_policy), joint_policy[0].size
    if linear_solver == "dense":
        kernel = (
            joint_policy.reshape(state_count, 1, joint_action_count)
            @ transition.reshape(state_count, joint_action_count, state_count)
        )[:, 0]
        return np.linalg.solve(np.eye(state_count) - gamma * kernel, residual)
    support = np.flatnonzero(joint_policy).astype(np.int32)
    row_offsets = np.searchsorted(support, np.arange(state_count + 1) * joint_action_count).astype(
        np.int32
    )
    kernel = (
        sparse.csr_array(
            (joint_policy.ravel()[support], support, row_offsets),
            shape=(state_count, joint_policy.size),
        )
        @ transition
    )
    if linear_solver == "direct":
        system_matrix = (sparse.eye_array(state_count) - gamma * kernel).tocsc()
        lu_factors = linalg.splu(
            system_matrix,
            permc_spec="MMD_AT_PLUS_A",
            diag_pivot_thresh=0,
            options={"SymmetricMode": True},
        )
        return lu_factors.solve(residual)
    system_operator = linalg.LinearOperator(
        (state_count, state_count), lambda v: v - gamma * (kernel @ v), dtype=float
    )
    residual_norm = np.abs(residual).max()
    return (
        residual_norm
        * linalg.bicgstab(
            system_operator, residual / residual_norm, rtol=min(1e-3, max(residual_norm / 10, 1e-9))
        )[0]
    )


def solve_game(
    reward: FloatArray, transition: Any, gamma: float, linear_solver: str, tolerance: float = 1e-8
) -> FloatArray:
    """Return V* to within `tolerance`.

    `transition` has one row per (s, a, b). `linear_solver` is "krylov", "direct" or "dense".
    """

    def compute_residual(v: FloatArray) -> tuple[FloatArray, FloatArray]:
        values, joint_policy = solve_stage_games(
            reward + gamma * (transition @ v).reshape(reward.shape)
        )
        return values - v, joint_policy

    v = np.zeros(len(reward))
    residual, joint_policy = compute_residual(v)
    previous_residual_norm = np.inf
    for _ in range(500):
        if np.abs(residual).max() <= tolerance * (1 - gamma):
            return v
        v = v + compute_newton_step(transition, joint_policy, gamma, residual, linear_solver)
        residual, joint_policy = compute_residual(v)
        for _ in range(10):
            if np.abs(residual).max() < previous_residual_norm:
                break
            v = v + residual
            residual, joint_policy = compute_residual(v)
        previous_residual_norm = np.abs(residual).max()
    raise RuntimeError(
        f"newton.solve_game: the residual norm is {previous_residual_norm} after 500 iterations; "
        f"expected at most tolerance * (1 - gamma) = {tolerance * (1 - gamma)}"
    )

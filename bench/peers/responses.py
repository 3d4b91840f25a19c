"""Best responses of both players by policy iteration, in NumPy or SciPy."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import linalg

FloatArray = NDArray[np.float64]


def _run_policy_iteration(reward: FloatArray, transition: Any, gamma: float) -> FloatArray:
    """Return the optimal values of a maximising MDP. `transition` has one row per (s, a)."""
    state_count, action_count = reward.shape
    row_offsets = np.arange(state_count) * action_count
    policy_rows = row_offsets + reward.argmax(axis=1)
    v = np.zeros(state_count)
    while True:
        kernel, r = transition[policy_rows], reward.ravel()[policy_rows]
        if sparse.issparse(kernel):
            v = linalg.bicgstab(sparse.eye_array(state_count) - gamma * kernel, r, v, rtol=1e-9)[0]
        else:
            v = np.linalg.solve(np.eye(state_count) - gamma * kernel, r)
        q = reward + gamma * (transition @ v).reshape(reward.shape)
        greedy_rows = row_offsets + q.argmax(axis=1)
        if (q.ravel()[greedy_rows] <= q.ravel()[policy_rows] + 1e-9).all():
            return v
        policy_rows = greedy_rows


def _build_induced_transitions(
    transition: Any, shape: tuple[int, ...], x: FloatArray, f: FloatArray
) -> tuple[Any, Any]:
    state_count, row_count, column_count = shape
    if not sparse.issparse(transition):
        min_transition = x[:, None, :] @ transition.reshape(state_count, row_count, -1)
        max_transition = f[:, None, None, :] @ transition
        return min_transition.reshape(-1, state_count), max_transition.reshape(-1, state_count)
    entry_count = state_count * row_count * column_count
    transition_rows = np.arange(entry_count, dtype=np.int32).reshape(shape)

    def average_transitions(policy: FloatArray, row_indices: Any) -> Any:
        weights = np.broadcast_to(policy[:, None, :], row_indices.shape).ravel()
        row_offsets = np.arange(0, entry_count + 1, policy.shape[1], dtype=np.int32)
        return sparse.csr_array((weights, row_indices.ravel(), row_offsets)) @ transition

    return average_transitions(x, transition_rows.swapaxes(1, 2)), average_transitions(
        f, transition_rows
    )


def compute_duality_gap(
    reward: FloatArray, transition: Any, gamma: float, x: FloatArray, f: FloatArray
) -> float:
    min_transition, max_transition = _build_induced_transitions(transition, reward.shape, x, f)
    max_guarantee = -_run_policy_iteration(
        -np.einsum("sa,sab->sb", x, reward), min_transition, gamma
    )
    min_guarantee = _run_policy_iteration(np.einsum("sb,sab->sa", f, reward), max_transition, gamma)
    return float((min_guarantee - max_guarantee).mean())

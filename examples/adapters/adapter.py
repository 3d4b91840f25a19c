"""An example adapter for `nashcert conform`. Replace its NumPy solvers with the ones to test.

nashcert conform -- python3 examples/adapters/adapter.py
"""

import json
import sys
from typing import Any

import numpy as np

Array = Any


def solve_matrix_game(payoff: Array) -> tuple[Array, Array, Array]:
    """Return the value and both optimal strategies, by the simplex method with Bland's rule."""
    row_count, column_count = payoff.shape
    payoff_range = max(np.ptp(payoff), 1e-12)
    tableau = np.zeros((row_count + 1, column_count + row_count + 1), dtype=payoff.dtype)
    tableau[:-1] = np.hstack(
        [(payoff - payoff.min()) / payoff_range + 1, np.eye(row_count), np.ones((row_count, 1))]
    )
    tableau[-1, :column_count] = -1
    basis = np.arange(column_count, column_count + row_count)
    tolerance = 30 * np.finfo(payoff.dtype).eps
    while (tableau[-1, :-1] < -tolerance).any():
        j = np.argmax(tableau[-1, :-1] < -tolerance)
        i = min(
            np.flatnonzero(tableau[:-1, j] > tolerance),
            key=lambda i: (tableau[i, -1] / tableau[i, j], basis[i]),
        )
        pivot_row = tableau[i] / tableau[i, j]
        tableau -= np.outer(tableau[:, j], pivot_row)
        tableau[i], basis[i] = pivot_row, j
    weights = np.zeros_like(tableau[0])
    weights[basis] = tableau[:-1, -1]
    x, y = (
        w.clip(0) / w.clip(0).sum() for w in (tableau[-1, column_count:-1], weights[:column_count])
    )
    return x @ payoff @ y, x, y


def evaluate_policies(
    reward: Array, transition: Array, gamma: float, x: Array, f: Array
) -> tuple[Array, Array]:
    """Return V^{x,f} and the matrix I - gamma P of the linear system that defines it."""
    system_matrix = np.eye(len(reward), dtype=reward.dtype) - gamma * np.einsum(
        "sa,sb,sabt->st", x, f, transition
    )
    return np.linalg.solve(system_matrix, np.einsum("sa,sb,sab->s", x, f, reward)), system_matrix


def compute_best_response(
    reward: Array, transition: Array, gamma: float, x: Array
) -> tuple[Array, Array]:
    """Return V^x and the min player's best response to `x`, by up to 20 policy iteration steps."""
    value = np.zeros_like(reward[:, 0, 0])
    for _ in range(20):
        q = np.einsum("sa,sab->sb", x, reward + gamma * transition @ value)
        f = np.eye(reward.shape[2], dtype=reward.dtype)[q.argmin(axis=1)]
        value, previous_value = evaluate_policies(reward, transition, gamma, x, f)[0], value
        if (value == previous_value).all():
            break
    return value, f


def compute_nash_value(reward: Array, transition: Array, gamma: float) -> Array:
    """Return V*, by up to 1000 iterations of the Hoffman-Karp algorithm."""
    value = np.zeros_like(reward[:, 0, 0])
    for _ in range(1000):
        x = np.array([solve_matrix_game(q)[1] for q in reward + gamma * transition @ value])
        value, previous_value = compute_best_response(reward, transition, gamma, x)[0], value
        if (
            abs(value - previous_value).max()
            <= 1000 * np.finfo(value.dtype).eps * (1 - gamma) * abs(value).max()
        ):
            break
    return value


def normalise_weights(weights: Array) -> Array:
    return weights / weights.sum(axis=-1, keepdims=True)


def run_optimistic_mirror_descent(payoff: Array, round_count: int) -> list[Array]:
    """Return both players' average iterates of Algorithm 2, with the step size eta = 1/11.

    That is the algorithm's upper limit on eta for payoffs in [0, 1].
    """
    eta, beta = 1 / 11, 1 / round_count**2
    iterates = [
        normalise_weights(np.ones(action_count, dtype=payoff.dtype))
        for action_count in payoff.shape
    ]
    secondary_iterates, iterate_sums = list(iterates), [0 * p for p in iterates]
    for _ in range(round_count):
        for i, loss in enumerate([-payoff @ iterates[1], iterates[0] @ payoff]):
            iterate_sums[i] = iterate_sums[i] + iterates[i]
            updated_iterate = normalise_weights(secondary_iterates[i] * np.exp(-eta * loss))
            secondary_iterates[i] = (1 - beta) * updated_iterate + beta / len(loss)
            iterates[i] = normalise_weights(secondary_iterates[i] * np.exp(-eta * loss))
    return [p / round_count for p in iterate_sums]


def compute_estimator_target(
    request: dict[str, Any], reward: Array, transition: Array, x: Array, f: Array, sigma: Array
) -> dict[str, Array]:
    """Return the response to the task gae, surrogate, kl or td-fixed-point."""
    task, gamma = request["task"], request["discount"]
    value, system_matrix = evaluate_policies(reward, transition, gamma, x, f)
    visitation = (1 - gamma) * np.linalg.solve(system_matrix.T, sigma)
    if task == "td-fixed-point":
        features = np.array(request["features"], reward.dtype)
        trace_matrix = evaluate_policies(reward, transition, gamma * request["td_lambda"], x, f)[1]
        projection = np.linalg.solve(trace_matrix.T, visitation[:, None] * features).T
        projection = projection @ system_matrix
        return {"td_fixed_point": np.linalg.solve(projection @ features, projection @ value)}
    is_max = request["player"] == "max"

    def average_over_opponent(table: Array) -> Array:
        return np.einsum("sb,sab->sa", f, table) if is_max else np.einsum("sa,sab->sb", x, table)

    def compute_td_errors(critic: Array) -> Array:
        return reward + gamma * transition @ critic - critic[:, None, None]

    if task == "gae":
        td_errors = compute_td_errors(np.array(request["critic"], reward.dtype))
        decay = gamma * request["gae_lambda"]
        later_errors = transition @ evaluate_policies(td_errors, transition, decay, x, f)[0]
        return {"gae": average_over_opponent(td_errors + decay * later_errors)}
    old_policy, new_policy = x if is_max else f, np.array(request["new_policy"], reward.dtype)
    ratio = np.divide(new_policy, old_policy, out=np.ones_like(new_policy), where=old_policy > 0)
    weights = visitation[:, None] * old_policy
    if task == "kl":
        return {"kl": (weights * -np.log(ratio)).sum()}
    advantage = average_over_opponent(compute_td_errors(value))
    clip = request.get("clip", np.inf)
    select_worse = np.minimum if is_max else np.maximum
    terms = select_worse(ratio * advantage, ratio.clip(1 - clip, 1 + clip) * advantage)
    return {"surrogate": (weights * terms).sum()}


def handle_request(request: dict[str, Any], dtype: Any = np.float64) -> dict[str, Array]:
    task, gamma = request["task"], request["discount"]
    reward, transition, x, f, sigma = (
        np.array(request.get(key, []), dtype)
        for key in ("reward", "transition", "max_policy", "min_policy", "sigma")
    )
    if task == "matrix-game":
        value, x, f = solve_matrix_game(reward[0])
        return {"value": value, "max_policy": x, "min_policy": f}
    if task == "optimistic-mirror-descent":
        x, f = run_optimistic_mirror_descent(reward[0], request["rounds"])
        return {"max_policy": x, "min_policy": f}
    if task == "nash-value":
        return {"value": compute_nash_value(reward, transition, gamma)}
    if task == "best-response":
        value, f = compute_best_response(reward, transition, gamma, x)
        return {"value": value, "min_policy": f}
    if task in ("gae", "surrogate", "kl", "td-fixed-point"):
        return compute_estimator_target(request, reward, transition, x, f, sigma)
    tau = request.get("tau", 0)
    entropy_term = tau * np.log(f)[:, None, :] if tau else 0
    value, system_matrix = evaluate_policies(reward + entropy_term, transition, gamma, x, f)
    q = np.einsum("sa,sab->sb", x, reward + gamma * transition @ value)
    if task == "policy-evaluation":
        return {"value": value}
    if task == "gradient":
        return {
            "gradient": np.linalg.solve(system_matrix.T, sigma)[:, None] * f * (q - value[:, None])
        }
    if task in ("npg-step", "entropy-npg-step"):
        rate = request["eta"] / (1 - gamma)
        weights = f ** (1 - rate * tau) * np.exp(-rate * (q - q.min(axis=1, keepdims=True)))
        return {"min_policy": normalise_weights(weights)}
    return {"unsupported": np.True_}


if __name__ == "__main__":
    for line in sys.stdin:
        response = handle_request(json.loads(line))
        print(json.dumps({key: array.tolist() for key, array in response.items()}), flush=True)

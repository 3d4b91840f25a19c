"""Sharp bounds from the literature. Each is false if its parameter `factor` is below 1.

`make_scaled_claim(bound_name, factor)` returns a bound as a claim, and `bench/run search` measures
the time to refute it. In the docstrings, L is 1/(1 - gamma) and T is the Bellman operator.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import nashcert
import numpy as np
from nashcert import Case, kl, log, maximum, norm, softmax

Bound = Callable[[Case, Fraction], None]
BOUNDS: dict[str, tuple[Bound, dict[str, Any]]] = {}


def register_bound(bound_name: str, **search_space: Any) -> Callable[[Bound], Bound]:
    """Return a decorator that stores a bound and its `search_space` in BOUNDS[bound_name]."""
    return lambda bound: BOUNDS.setdefault(bound_name, (bound, search_space))[0]


def make_scaled_claim(
    bound_name: str, factor: Fraction = Fraction(19, 20)
) -> Callable[[Case], None]:
    """Return BOUNDS[bound_name] as a claim, which is true for `factor` 1 and false below 1."""
    bound, search_space = BOUNDS[bound_name]

    def check_bound(case: Case) -> None:
        bound(case, factor)

    check_bound.__name__, check_bound.__doc__ = bound_name, bound.__doc__
    return nashcert.claim(**search_space)(check_bound)


def compute_policy_distance(p: Any, q: Any) -> Any:
    """Return the maximum over states of the total variation distance between `p` and `q`."""
    return maximum([norm(a - b, 1) for a, b in zip(p, q, strict=True)]) / 2


@register_bound("wei")
def check_duality_gap_bound(case: Case, factor: Fraction) -> None:
    """The duality gap is at most 2 L times the maximum duality gap in the stage games Q*(s)."""
    x, f = case.x, case.f
    stage_gaps = [
        nashcert.matrix_gap(q, x[s], f[s]) for s, q in enumerate(case.q(case.optimal_value()))
    ]
    case.at_most(
        case.guarantee(f) - case.guarantee(x), factor * 2 * case.horizon * maximum(stage_gaps)
    )


@register_bound("perolat")
def check_error_propagation(case: Case, factor: Fraction) -> None:
    """Perolat et al.: the sup-norm error propagation bound of approximate value iteration."""
    gamma, effective_horizon, optimal_value = case.gamma, case.horizon, case.optimal_value()
    v, max_noise_norm = case.v, nashcert.Real(0)
    initial_error = norm(optimal_value - v)
    for k in range(1, case.integer("k", 1, 3) + 1):
        loss = norm(optimal_value - case.guarantee(case.greedy(v)[0]))
        error_term = (gamma - gamma**k) * effective_horizon**2 * max_noise_norm
        case.at_most(loss, factor * 2 * (error_term + gamma**k * effective_horizon * initial_error))
        noise = case.vector(f"e{k}", len(v), -1, 1)
        v, max_noise_norm = case.bellman(v) + noise, maximum(max_noise_norm, norm(noise))


@register_bound("agarwal", states=6, actions=(2, 1))
def check_npg_rate(case: Case, factor: Fraction) -> None:
    """NPG's gap after t steps is at most (ln 2 / eta + L^2) / t. `factor` < 1 replaces L^2 by L."""
    eta, f = case.real("eta", Fraction(1, 10), 100), case.uniform("min")
    rate_constant = log(2) / eta + case.horizon ** (1 if factor < 1 else 2)
    optimal_value = case.guarantee(f)
    for t, x in enumerate(case.npg(f, case.integer("T", 1, 8), eta)[1:], 1):
        case.at_most(case.rho @ (optimal_value - case.value(x, f)), rate_constant / t, at=t)


@register_bound("magnet", states=1)
def check_mmd_rate(case: Case, factor: Fraction) -> None:
    """Magnetic mirror descent's KL divergence to equilibrium decays as (1 + eta tau)^-t.

    The step size eta is its upper limit tau / ||payoff||^2, or 4 times that if `factor` < 1.
    """
    payoff, tau = 2 * case.reward()[0] - 1, case.real("tau", Fraction(1, 100), 1)
    case.assume(norm(payoff) > 0, "the payoff matrix is nonzero")
    eta = (4 if factor < 1 else 1) * tau / norm(payoff) ** 2
    _, x_star, f_star = nashcert.matrix_game(payoff, tau)
    x, f = case.uniform("max")[0], case.uniform("min")[0]
    initial_kl, contraction_factor = kl(x_star, x) + kl(f_star, f), 1 / (1 + eta * tau)
    for t in range(1, 6):
        x, f = (
            softmax(contraction_factor * (log(x) + eta * payoff @ f)),
            softmax(contraction_factor * (log(f) - eta * x @ payoff)),
        )
        case.at_most(kl(x_star, x) + kl(f_star, f), contraction_factor**t * initial_kl, at=t)


@register_bound("residual")
def check_residual_bound(case: Case, factor: Fraction) -> None:
    """||v - V*|| <= L ||T v - v||."""
    v = case.v
    case.at_most(norm(v - case.optimal_value()), factor * case.horizon * norm(case.bellman(v) - v))


@register_bound("greedy_by_residual", discount=(0.5, 0.99))
def check_greedy_loss_by_residual(case: Case, factor: Fraction) -> None:
    """Williams and Baird: v's greedy policy is suboptimal by at most 2 gamma L ||T v - v||."""
    v = case.v
    loss = case.optimal_value() - case.guarantee(case.greedy(v)[0])
    case.at_most(loss, factor * 2 * case.gamma * case.horizon * norm(case.bellman(v) - v))


@register_bound("greedy_by_q", discount=0.9)
def check_greedy_loss_by_q_error(case: Case, factor: Fraction) -> None:
    """The greedy policy of an estimate Q of Q* is suboptimal by at most 2 L ||Q - Q*||."""
    optimal_value = case.optimal_value()
    q_noise = [case.vector(f"e{s}", r.shape, -1, 1) for s, r in enumerate(case.reward())]
    q_estimates = [
        nashcert.rounded(q + e) for q, e in zip(case.q(optimal_value), q_noise, strict=True)
    ]
    max_q_error = maximum(
        [norm(estimate - q) for estimate, q in zip(q_estimates, case.q(optimal_value), strict=True)]
    )
    x = [nashcert.matrix_game(q).x for q in q_estimates]
    case.at_most(optimal_value - case.guarantee(x, "max"), factor * 2 * case.horizon * max_q_error)


@register_bound("hoffman_karp", discount=(0.5, 0.99))
def check_hoffman_karp_contraction(case: Case, factor: Fraction) -> None:
    """A Hoffman-Karp step multiplies the sup-norm distance to V* by at most gamma."""
    v, optimal_value = case.guarantee(case.x), case.optimal_value()
    case.at_most(
        norm(optimal_value - case.guarantee(case.greedy(v)[0])),
        factor * case.gamma * norm(optimal_value - v),
    )


@register_bound("simulation", discount=(0.5, 0.99))
def check_simulation_lemma(case: Case, factor: Fraction) -> None:
    """Policies at total variation d differ in value by <= L - (1 - d) / (1 - gamma (1 - d))."""
    x, y = case.x, case.policy("y", "max")
    overlap = 1 - compute_policy_distance(x, y)
    case.assume(overlap >= 0.75, "the total variation distance of x and y is at most 1/4")
    bound = case.horizon - overlap / (1 - case.gamma * overlap)
    case.at_most(norm(case.value(x, case.f) - case.value(y, case.f)), factor * bound)


@register_bound("visitation_shift", discount=(0.5, 0.99))
def check_visitation_shift(case: Case, factor: Fraction) -> None:
    """TV(visitations) <= gamma d / (1 - gamma + gamma d), for d = max_s TV(x[s], y[s])."""
    x, y, gamma = case.x, case.policy("y", "max"), case.gamma
    visitation_distance = (
        norm(case.visitation(x, case.f, case.rho) - case.visitation(y, case.f, case.rho), 1) / 2
    )
    distance = compute_policy_distance(x, y)
    case.at_most(visitation_distance, factor * gamma * distance / (1 - gamma + gamma * distance))


@register_bound("entropy_bias")
def check_entropy_bias(case: Case, factor: Fraction) -> None:
    """With at most n actions, entropy regularisation changes V* by at most tau L ln n."""
    tau = case.real("tau", Fraction(1, 100), 1)
    max_action_count = max(max(r.shape) for r in case.reward())
    value_bias = norm(case.optimal_value(temperature=tau) - case.optimal_value())
    case.assume(max_action_count > 1, "the maximum action count exceeds 1")
    case.at_most(value_bias, factor * tau * case.horizon * log(max_action_count))


@register_bound("softmax_slope", states=1)
def check_softmax_lipschitz_bound(case: Case, factor: Fraction) -> None:
    """||softmax(u) - softmax(w)||_1 <= ||u - w||."""
    u, w = case.vector("u", 4, -5, 5), case.vector("w", 4, -5, 5)
    case.at_most(norm(softmax(u) - softmax(w), 1), factor * norm(u - w))


@register_bound("hoeffding", states=1)
def check_hoeffding_lemma(case: Case, factor: Fraction) -> None:
    """ln E exp(eta gain) <= eta E gain + eta^2 / 8, for a gain in [0, 1]."""
    p, gain, eta = case.x[0], case.reward()[0][:, 0], case.real("eta", 0, 4)
    case.at_most(log(p @ np.exp(eta * gain)) - eta * p @ gain, factor * eta**2 / 8)


@register_bound("span", discount=(0.5, 0.99))
def check_span_bound(case: Case, factor: Fraction) -> None:
    """MacQueen: v's greedy policy is suboptimal by at most gamma L times the span of T v - v."""
    v = case.v
    residual = case.bellman(v) - v
    loss = case.optimal_value() - case.guarantee(case.greedy(v)[0])
    case.at_most(
        loss, factor * case.gamma * case.horizon * (maximum(residual) + maximum(-residual))
    )

"""`nashcert.compute_policy_gradient`, against JAX's automatic differentiation and NumPy."""

import functools
from fractions import Fraction

import jax
import jax.numpy as jnp
import nashcert
import numpy as np
import pytest
import scipy.sparse
from nashcert import Game, InputError, compute_policy_gradient
from numpy.testing import assert_allclose

STATE_COUNT, HIDDEN_COUNT, HORIZON, GAMMA = 4, 2, 3, 0.8
PLAYERS = ("max", "min")
ACTION_COUNTS = {"max": 3, "min": 4}
OBJECTIVES = {
    "discounted": {"discount": GAMMA},
    "finite": {"discount": GAMMA, "horizon": HORIZON, "terminal": [1, 0, -1, 2]},
    "average": {"average": True},
}

RNG = np.random.default_rng(0)
REWARD = RNG.normal(size=(STATE_COUNT, 3, 4))
TRANSITION = RNG.dirichlet(np.ones(STATE_COUNT), REWARD.shape)
START = np.array([0.5, 0.25, 0.25, 0])
OBSERVATIONS = RNG.normal(size=(STATE_COUNT, 2))
FEATURES = {
    player: RNG.normal(size=(HORIZON, STATE_COUNT, count, 5)) * (RNG.random((count, 5)) < 0.7)
    for player, count in ACTION_COUNTS.items()
}
FULL_MASKS = {player: np.ones((STATE_COUNT, n), bool) for player, n in ACTION_COUNTS.items()}
# The available actions are a prefix of each row, so the game can also be given as lists by state.
PREFIX_MASKS = {
    "max": np.arange(3) < np.array([[3], [1], [2], [3]]),
    "min": np.arange(4) < np.array([[2], [4], [3], [1]]),
}

parametrize_by_player = pytest.mark.parametrize("player", PLAYERS)


def compute_network_logits(player, theta):
    input_weights, output_weights = theta[: 2 * HIDDEN_COUNT], theta[2 * HIDDEN_COUNT :]
    hidden = jnp.tanh(OBSERVATIONS @ input_weights.reshape(2, HIDDEN_COUNT))
    return hidden @ output_weights.reshape(HIDDEN_COUNT, ACTION_COUNTS[player])


def compute_linear_logits(player, theta):
    return FEATURES[player][0] @ theta


def compute_step_logits(player, theta):
    return FEATURES[player] @ theta


def compute_value_and_visitation(objective, log_policies, tau):
    """Return V(START) and the visitation by step and state, as differentiable JAX arrays."""
    step_count = HORIZON if objective == "finite" else 1
    log_x, log_f = (
        jnp.broadcast_to(log_policies[player], (step_count, STATE_COUNT, ACTION_COUNTS[player]))
        for player in PLAYERS
    )
    x, f = jnp.exp(log_x), jnp.exp(log_f)
    r = jnp.einsum("hsa,hsb,sab->hs", x, f, REWARD)
    r += tau["min"] * (f * log_f).sum(-1) - tau["max"] * (x * log_x).sum(-1)
    P = jnp.einsum("hsa,hsb,sabt->hst", x, f, TRANSITION)
    if objective == "finite":
        occupancies = [START]
        for h in range(HORIZON):
            occupancies.append(GAMMA * occupancies[-1] @ P[h])
        mu = jnp.stack(occupancies[:-1])
        terminal_value = occupancies[-1] @ np.array(OBJECTIVES["finite"]["terminal"], float)
        return (mu * r).sum() + terminal_value, mu / mu.sum()
    identity = np.eye(STATE_COUNT)
    if objective == "average":
        mu = jnp.linalg.solve(identity - P[0].T + 1, np.ones(STATE_COUNT))
    else:
        mu = jnp.linalg.solve(identity - GAMMA * P[0].T, START)
    return mu @ r[0], mu[None] / mu.sum()


# Compilation takes far longer than execution, so these options minimise its time.
@functools.partial(
    jax.jit,
    static_argnums=(0, 1),
    compiler_options={"xla_backend_optimization_level": 0, "xla_cpu_use_fusion_emitters": False},
)
def differentiate(model, objective, thetas, vectors, masks, tau):
    """Return each player's logits, Jacobian, gradient, and the KL's Hessian times a vector."""

    def compute_log_policies(thetas):
        return {
            player: jax.nn.log_softmax(jnp.where(masks[player], model(player, theta), -1e30))
            for player, theta in thetas.items()
        }

    gradients, visitation = jax.grad(
        lambda thetas: compute_value_and_visitation(objective, compute_log_policies(thetas), tau),
        has_aux=True,
    )(thetas)
    old = compute_log_policies(thetas)

    def sum_mean_kls(new_thetas):
        new = compute_log_policies(new_thetas)
        return sum(
            (visitation[..., None] * jnp.exp(old[p]) * (old[p] - new[p])).sum() for p in PLAYERS
        )

    return {
        "logits": {p: model(p, thetas[p]) for p in PLAYERS},
        "jacobian": {p: jax.jacfwd(model, argnums=1)(p, thetas[p]) for p in PLAYERS},
        "gradient": gradients,
        "product": jax.jvp(jax.grad(sum_mean_kls), (thetas,), (vectors,))[1],
        "vector": vectors,
    }


def compute_reference(model, objective="discounted", masks=FULL_MASKS, tau=0.0, max_tau=0.0):
    rng = np.random.default_rng(1)
    sizes = {
        player: HIDDEN_COUNT * (2 + count) if model is compute_network_logits else 5
        for player, count in ACTION_COUNTS.items()
    }
    thetas, vectors = ({p: rng.normal(size=sizes[p]) for p in PLAYERS} for _ in range(2))
    with jax.enable_x64():
        reference = differentiate(
            model, objective, thetas, vectors, masks, {"max": max_tau, "min": tau}
        )
    return jax.tree.map(np.asarray, reference)


def make_game(objective="discounted", **options):
    return Game.from_arrays(REWARD, TRANSITION, rho=START, **OBJECTIVES[objective], **options)


def assert_matches_reference(result, reference, player, tolerance=1e-11):
    vector = reference["vector"][player]
    for actual, name in (
        (result.gradient, "gradient"),
        (result.multiply_fisher(vector), "product"),
        (result.fisher @ vector, "product"),
    ):
        assert_allclose(actual, reference[name][player], rtol=0, atol=tolerance)


def compute_from_logits(game, logits, player, jacobian, digits=12, **options):
    return compute_policy_gradient(
        game, logits["max"], logits["min"], player, jacobian, digits=digits, logits=True, **options
    )


@parametrize_by_player
@pytest.mark.parametrize("digits", [6, 12, 40])
@pytest.mark.parametrize(
    ("model", "objective"),
    [
        (compute_network_logits, "discounted"),
        (compute_network_logits, "finite"),
        (compute_linear_logits, "discounted"),
        (compute_linear_logits, "average"),
        (compute_step_logits, "finite"),
    ],
)
def test_gradient_and_fisher_product_match_autodiff(model, objective, digits, player):
    reference = compute_reference(model, objective)
    result = compute_from_logits(
        make_game(objective), reference["logits"], player, reference["jacobian"][player], digits
    )
    assert_matches_reference(result, reference, player, max(10.0**-digits, 1e-11))


@parametrize_by_player
@pytest.mark.parametrize("objective", ["discounted", "finite"])
@pytest.mark.parametrize(
    ("options", "tau", "max_tau"),
    [({"temperature": 0.3}, 0.3, 0.3), ({"tau": 0.5}, 0.5, 0.0), ({"max_tau": 0.2}, 0.0, 0.2)],
)
def test_entropy_gradient_matches_autodiff(objective, options, tau, max_tau, player):
    reference = compute_reference(compute_network_logits, objective, tau=tau, max_tau=max_tau)
    result = compute_from_logits(
        make_game(objective), reference["logits"], player, reference["jacobian"][player], **options
    )
    assert_matches_reference(result, reference, player)


@parametrize_by_player
@pytest.mark.parametrize(
    "to_sparse", [scipy.sparse.csr_array, scipy.sparse.coo_array, scipy.sparse.csc_matrix]
)
@pytest.mark.parametrize(
    ("model", "objective"), [(compute_linear_logits, "discounted"), (compute_step_logits, "finite")]
)
def test_sparse_jacobian_matches_autodiff(model, objective, to_sparse, player):
    reference = compute_reference(model, objective)
    jacobian = to_sparse(reference["jacobian"][player].reshape(-1, 5))
    result = compute_from_logits(make_game(objective), reference["logits"], player, jacobian)
    assert_matches_reference(result, reference, player)


@parametrize_by_player
def test_features_of_game_match_autodiff(player):
    reference = compute_reference(compute_linear_logits)
    game = make_game(max_features=FEATURES["max"][0], min_features=FEATURES["min"][0])
    result = compute_from_logits(game, reference["logits"], player, "features")
    assert_matches_reference(result, reference, player)


@parametrize_by_player
@pytest.mark.parametrize("mask_source", ["game", -np.inf, -1e9])
def test_masked_actions_match_autodiff(mask_source, player):
    masks = {name: mask[:, ::-1] for name, mask in PREFIX_MASKS.items()}
    reference = compute_reference(compute_network_logits, masks=masks, tau=0.1, max_tau=0.1)
    if mask_source == "game":
        game, logits = make_game(max_mask=masks["max"], min_mask=masks["min"]), reference["logits"]
    else:
        game = make_game()
        logits = {p: np.where(masks[p], reference["logits"][p], mask_source) for p in PLAYERS}
    jacobian = reference["jacobian"][player]
    result = compute_from_logits(game, logits, player, jacobian, temperature=0.1)
    assert_matches_reference(result, reference, player)


@parametrize_by_player
@pytest.mark.parametrize("jacobian_format", ["list", "dict", "padded", "matrix", "sparse"])
def test_unequal_action_counts_match_autodiff(jacobian_format, player):
    reference = compute_reference(compute_network_logits, masks=PREFIX_MASKS)
    indices = [(s, *np.ix_(PREFIX_MASKS["max"][s], PREFIX_MASKS["min"][s])) for s in range(4)]
    game = Game.from_arrays(
        [REWARD[i] for i in indices], [TRANSITION[i] for i in indices], GAMMA, rho=START
    )

    def remove_padding(name, player):
        pairs = zip(reference[name][player], PREFIX_MASKS[player], strict=True)
        return [row[mask] for row, mask in pairs]

    matrices = remove_padding("jacobian", player)
    jacobian = {
        "list": matrices,
        "dict": dict(reversed(list(zip(game.names, matrices, strict=True)))),
        "padded": reference["jacobian"][player],
        "matrix": np.concatenate(matrices),
        "sparse": scipy.sparse.csr_array(np.concatenate(matrices)),
    }[jacobian_format]
    logits = {p: remove_padding("logits", p) for p in PLAYERS}
    assert_matches_reference(compute_from_logits(game, logits, player, jacobian), reference, player)


@parametrize_by_player
def test_float32_jax_arrays_match_autodiff_to_their_precision(player):
    reference = compute_reference(compute_network_logits)
    inputs = jax.tree.map(lambda array: jax.device_put(array.astype(np.float32)), reference)
    result = compute_from_logits(make_game(), inputs["logits"], player, inputs["jacobian"][player])
    assert result.gradient.dtype == np.float64
    assert_matches_reference(result, reference, player, 1e-5)
    product = result.multiply_fisher(inputs["vector"][player])
    assert_allclose(product, reference["product"][player], atol=1e-5)


def compute_least_squares_terms(result, logits, player, jacobian):
    """Return the matrix and the target of the compatible least-squares problem, with NumPy."""
    x, f = (np.exp(logits[p]) / np.exp(logits[p]).sum(-1, keepdims=True) for p in PLAYERS)
    subscripts, policy, opponent = ("sab,sb->sa", x, f) if player == "max" else ("sab,sa->sb", f, x)
    advantage = np.einsum(subscripts, result.evaluation.advantage, opponent)
    scores = jacobian - np.einsum("sa,sak->sk", policy, jacobian)[:, None]
    root_weights = np.sqrt(result.evaluation.visitation[:, None] * policy)
    weighted_scores = (root_weights[..., None] * scores).reshape(policy.size, -1)
    return weighted_scores, (root_weights * advantage).ravel()


def make_jacobian(kind, player):
    shape = (STATE_COUNT, ACTION_COUNTS[player])
    rng = np.random.default_rng(2)
    integers = rng.integers(-3, 4, (*shape, 3))
    return {
        "full_rank": rng.normal(size=(*shape, 3)),
        "overparametrised": rng.normal(size=(*shape, 30)),
        "duplicate_column": rng.normal(size=(*shape, 3))[..., [0, 1, 2, 0]],
        "dependent_integers": integers @ np.array([[1, 0, 0, 2], [0, 1, 0, -1], [0, 0, 1, 3]]),
        "one_hot": np.eye(np.prod(shape)).reshape(*shape, -1),
        "constant": np.ones((*shape, 2)),
    }[kind]


LOGITS = {player: RNG.normal(size=(STATE_COUNT, n)) for player, n in ACTION_COUNTS.items()}


@parametrize_by_player
@pytest.mark.parametrize("damping", [0, 0.01])
@pytest.mark.parametrize(
    "kind",
    [
        "full_rank",
        "overparametrised",
        "duplicate_column",
        "dependent_integers",
        "one_hot",
        "constant",
    ],
)
def test_natural_gradient_and_approximation_error_match_numpy(kind, damping, player):
    jacobian = make_jacobian(kind, player)
    result = compute_from_logits(make_game(), LOGITS, player, jacobian, damping=damping)
    scores, target = compute_least_squares_terms(result, LOGITS, player, jacobian)
    fisher = scores.T @ scores
    eigenvalues, eigenvectors = np.linalg.eigh(fisher + damping * np.eye(len(fisher)))
    basis, eigenvalues = eigenvectors[:, eigenvalues > 1e-10], eigenvalues[eigenvalues > 1e-10]
    weights = basis @ (target @ scores @ basis / eigenvalues)
    assert_allclose(result.fisher, fisher, atol=1e-10)
    assert_allclose(result.natural_gradient, weights / (1 - GAMMA), atol=1e-8)
    expected_error = np.sum((scores @ weights - target) ** 2)
    assert float(result.approximation_error) == pytest.approx(expected_error, abs=1e-9)


@parametrize_by_player
@pytest.mark.parametrize("damping", [0, 0.01])
def test_default_jacobian_is_identity(damping, player):
    tabular, one_hot = (
        compute_from_logits(make_game(), LOGITS, player, jacobian, damping=damping)
        for jacobian in (None, make_jacobian("one_hot", player))
    )
    for name in ("gradient", "fisher", "natural_gradient"):
        assert_allclose(getattr(tabular, name), getattr(one_hot, name), atol=1e-11)
    assert float(tabular.approximation_error) == pytest.approx(float(one_hot.approximation_error))


def test_rank_that_depends_on_rounding_errors_requires_damping():
    features = make_jacobian("full_rank", "max")
    jacobian = np.concatenate([features, features @ [[0.1], [0.7], [1 / 3]]], axis=-1)
    result = compute_from_logits(make_game(), LOGITS, "max", jacobian)
    for name in ("natural_gradient", "approximation_error"):
        with pytest.raises(InputError, match=r"rank cannot be established.*positive damping"):
            getattr(result, name)
    for damping in (1e-3, 1e-15):
        damped = compute_from_logits(make_game(), LOGITS, "max", jacobian, damping=damping)
        direction = damped.natural_gradient
        assert_allclose(result.fisher @ direction + damping * direction, result.gradient, atol=1e-9)


def test_exact_jacobian_has_its_exact_rank():
    """The two columns differ by 1e-30, which no float resolves, and they span both scores."""
    game = Game.from_arrays([[[0], [1], [5]]], np.ones((1, 3, 1, 1)), 0.5)
    jacobian = [[[0, 0], [1, 1], [0, Fraction(1, 10**30)]]]
    result = compute_policy_gradient(game, jacobian=jacobian)
    assert_allclose(result.natural_gradient, [-1e31, 1e31], rtol=1e-15)
    assert result.approximation_error.lower <= 0 <= result.approximation_error.upper


def test_unvisited_state_does_not_affect_natural_gradient():
    game = Game.from_arrays(
        [[[1], [0]], [[7], [0]]], np.eye(2)[:, None, None] + [[[0]], [[0]]], 0.5
    )
    result = compute_policy_gradient(game, jacobian=[[[1, 0], [0, 0]], [[0, 1], [0, 0]]], start=0)
    assert_allclose(result.fisher, [[0.25, 0], [0, 0]], atol=1e-6)
    assert_allclose(result.natural_gradient, [2, 0], atol=1e-6)


def test_total_reward_has_gradient_but_no_fisher_matrix():
    """The value is p / (1 - p / 2) at p = 1/2, and dp/dtheta is 1/4."""
    game = Game.from_arrays([[[1], [0]]], [[[[0.5]], [[0]]]], 1, ending="missing")
    result = compute_policy_gradient(game, jacobian=[[[1], [0]]])
    assert_allclose(result.gradient, [4 / 9], atol=1e-6)
    for name in ("fisher", "natural_gradient", "approximation_error"):
        with pytest.raises(InputError, match="undefined for the objective total"):
            getattr(result, name)


def test_fisher_product_is_available_above_matrix_size_limit():
    game = nashcert.generate("garnet", states=3000, actions=3, min_actions=1)
    result = compute_policy_gradient(game)
    with pytest.raises(nashcert.LimitError, match=r"9000 parameters.*use multiply_fisher"):
        _ = result.fisher
    vector = np.tile([1.0, 0, -1], 3000)
    expected = np.repeat(result.evaluation.visitation, 3) * vector / 3
    assert_allclose(result.multiply_fisher(vector), expected, atol=1e-6)
    assert len(repr(result)) < 100


def test_results_do_not_depend_on_thread_count():
    game = nashcert.generate("garnet", states=1500, actions=3)
    jacobian = np.random.default_rng(3).normal(size=(1500, 3, 8))
    outputs = []
    try:
        for thread_count in (1, 4):
            nashcert.set_threads(thread_count)
            result = compute_policy_gradient(game, jacobian=jacobian, damping=1e-3)
            arrays = result.gradient, result.fisher, result.natural_gradient
            outputs.append([array.tobytes() for array in arrays])
    finally:
        nashcert.set_threads(0)
    assert outputs[0] == outputs[1]


def make_jacobian_with_entry(entry):
    jacobian = np.ones((STATE_COUNT, 3, 2))
    jacobian[1, 2, 1] = entry
    return jacobian


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ({"player": "row"}, r"player.*'row'"),
        ({"jacobian": "tabular"}, r"jacobian is 'tabular'; expected"),
        ({"jacobian": np.ones((4, 4, 2))}, r"jacobian has the shape \(4, 4, 2\); expected \(4, 3,"),
        ({"jacobian": np.ones((4, 3, 0))}, r"jacobian has the shape \(4, 3, 0\)"),
        ({"jacobian": np.ones(12)}, r"jacobian has the shape \(12,\)"),
        ({"jacobian": np.ones((11, 2))}, r"jacobian has 11 rows; expected 12"),
        ({"jacobian": scipy.sparse.eye_array(13)}, r"jacobian has 13 rows; expected 12"),
        ({"jacobian": [np.ones((3, 2))] * 3 + [np.ones((3, 1))]}, r"jacobian: state .*\(3, 1\)"),
        ({"jacobian": [np.ones((3, 2)), np.ones((2, 2))]}, r"jacobian has 2 entries; expected"),
        ({"jacobian": make_jacobian_with_entry(np.nan)}, r"jacobian has the entry nan in row 5"),
        ({"jacobian": make_jacobian_with_entry(np.inf)}, r"jacobian has the entry inf in row 5"),
        ({"jacobian": scipy.sparse.eye_array(12) * np.nan}, r"jacobian has the entry nan"),
        ({"jacobian": np.ones((3, 4, 3, 2)), "horizon": 3}, r"jacobian has 36 rows.*expected 12"),
        ({"damping": -1}, r"damping is -1; expected"),
        ({"damping": np.nan}, r"damping.*nan"),
        ({"damping": np.inf}, r"damping.*inf"),
        ({"max_policy": np.full((2, 4, 3), 1 / 3)}, r"max_policy or min_policy has a batch axis"),
        ({"min_policy": np.ones((4, 4))}, r"min_policy"),
    ],
)
def test_invalid_argument_is_named(options, expected_message):
    with pytest.raises(InputError, match=expected_message):
        compute_policy_gradient(make_game(), **options)


@pytest.mark.parametrize(
    ("vector", "expected_message"),
    [
        (np.ones(11), "vector has 11 entries; expected 12"),
        (np.ones((3, 4)), r"vector has the shape \(3, 4\); expected \(12,\)"),
        (np.full(12, np.nan), "vector.*nan"),
        (np.full(12, np.inf), "vector.*inf"),
    ],
)
def test_invalid_vector_is_named(vector, expected_message):
    with pytest.raises(InputError, match=expected_message):
        compute_policy_gradient(make_game()).multiply_fisher(vector)

"""`nashcert.evaluate`: the population quantities of a policy pair, against NumPy."""

import pickle
from fractions import Fraction

import nashcert
import numpy as np
import pytest
import scipy.sparse
from nashcert import Game, InputError, evaluate
from numpy.testing import assert_allclose, assert_array_equal

STATE_COUNT, HORIZON, GAMMA = 5, 4, 0.9
IDENTITY = np.eye(STATE_COUNT)
ARRAY_NAMES = (
    "value",
    "q",
    "advantage",
    "visitation",
    "gradient",
    "max_gradient",
    "natural_gradient",
    "max_natural_gradient",
)

RNG = np.random.default_rng(0)
REWARD = RNG.normal(size=(STATE_COUNT, 2, 3))
TRANSITION = RNG.dirichlet(np.ones(STATE_COUNT), REWARD.shape)
START = RNG.dirichlet(np.ones(STATE_COUNT))
X, NEW_X = RNG.dirichlet(np.ones(2), (2, STATE_COUNT))
F, NEW_F = RNG.dirichlet(np.ones(3), (2, STATE_COUNT))
POLICIES, NEW_POLICIES = {"max": X, "min": F}, {"max": NEW_X, "min": NEW_F}
CRITIC = RNG.normal(size=STATE_COUNT)
FEATURES = RNG.normal(size=(STATE_COUNT, 3))
# The rewards and the transition matrix of the Markov chain under X and F.
CHAIN_REWARD = np.einsum("sa,sb,sab->s", X, F, REWARD)
CHAIN = np.einsum("sa,sb,sabt->st", X, F, TRANSITION)

parametrize_by_player = pytest.mark.parametrize("player", ["max", "min"])
# These accuracies select float64, 128-bit fixed point and rising precision, in that order.
parametrize_by_digits = pytest.mark.parametrize("digits", [9, 30, 50])


@pytest.fixture
def game():
    return Game.from_arrays(REWARD, TRANSITION, GAMMA, rho=START)


def assert_close(actual, expected):
    assert_allclose(actual, expected, rtol=0, atol=1e-9)


def average_over_opponent(player, table):
    return (
        np.einsum("sab,sb->sa", table, F) if player == "max" else np.einsum("sab,sa->sb", table, X)
    )


def compute_reference():
    """Return the discounted quantities of X and F by name."""
    value = np.linalg.solve(IDENTITY - GAMMA * CHAIN, CHAIN_REWARD)
    q = REWARD + GAMMA * TRANSITION @ value
    occupancy = np.linalg.solve(IDENTITY - GAMMA * CHAIN.T, START)
    reference = {
        "value": value,
        "q": q,
        "advantage": q - value[:, None, None],
        "visitation": (1 - GAMMA) * occupancy,
    }
    for player, prefix in (("max", "max_"), ("min", "")):
        advantage = average_over_opponent(player, reference["advantage"])
        reference[f"{prefix}gradient"] = occupancy[:, None] * POLICIES[player] * advantage
        centred_advantage = advantage - advantage.mean(-1, keepdims=True)
        reference[f"{prefix}natural_gradient"] = centred_advantage / (1 - GAMMA)
    return reference


@parametrize_by_digits
@pytest.mark.parametrize("logits", [False, True])
def test_discounted_quantities_match_numpy(game, logits, digits):
    policies = (np.log(X) + 3, np.log(F) - 700) if logits else (X, F)
    evaluation = evaluate(game, *policies, logits=logits, digits=digits)
    for name, expected in compute_reference().items():
        assert_close(getattr(evaluation, name), expected)


@pytest.mark.parametrize("digits", [2, 6, 12, 30])
@pytest.mark.parametrize(("scale", "discount"), [(1, 0.5), (1e6, 0.999), (1e-9, 0.999999)])
def test_floats_have_requested_digits_or_one_rounding_error(scale, discount, digits):
    game = Game.from_arrays(scale * REWARD, TRANSITION, discount, rho=START)
    actual, expected = evaluate(game, X, F, digits=digits), evaluate(game, X, F, exact=True)
    for name in ARRAY_NAMES:
        error = np.abs(getattr(actual, name) - getattr(expected, name))
        assert (error <= np.maximum(10.0**-digits, np.spacing(abs(getattr(expected, name))))).all()


def test_only_read_quantities_are_computed(game):
    evaluation = evaluate(game, X, F)
    assert evaluation.value is evaluation.value
    assert vars(evaluation).keys() & {*ARRAY_NAMES, "gap", "data", "_report"} == {"value"}


@parametrize_by_digits
@pytest.mark.parametrize("masked_logit", [-np.inf, -1e9])
def test_masked_logit_acts_as_probability_zero(game, masked_logit, digits):
    f = F * [1, 0, 1] / (1 - F[:, 1:2])
    logits = np.where([True, False, True], np.log(F), masked_logit)
    actual, expected = (
        evaluate(game, np.log(X), logits, logits=True, digits=digits),
        evaluate(game, X, f),
    )
    for name in ("value", "q", "visitation", "gradient", "max_gradient", "max_natural_gradient"):
        assert_close(getattr(actual, name), getattr(expected, name))
    assert_close(float(actual.duality_gap), float(expected.duality_gap))


@parametrize_by_digits
@pytest.mark.parametrize(
    ("masked_logit", "expected"), [(-np.inf, [[0, 0], [0, 0]]), (-1e9, [[-1, 1], [1, -1]])]
)
def test_finite_logit_stays_in_support_of_natural_gradient(masked_logit, expected, digits):
    """Only the second action of state 0 leads to state 1, whose value is 1."""
    transition = [[[[1, 0]], [[0, 1]]], [[[0, 1]], [[0, 1]]]]
    game = Game.from_arrays([[[0], [0.5]], [[1], [0]]], transition, 0.5, rho=[1, 0])
    evaluation = evaluate(game, [[0, masked_logit], [0, 0]], logits=True, digits=digits)
    assert_close(evaluation.max_natural_gradient, expected)


def test_batch_stacks_evaluations(game):
    batch = evaluate(game, np.stack([X, NEW_X]), F, digits=9)
    assert len(batch) == 2
    for index, x in enumerate((X, NEW_X)):
        evaluation = evaluate(game, x, F, digits=9)
        for name in (*ARRAY_NAMES, "max_guarantee", "min_guarantee"):
            assert_array_equal(getattr(batch, name)[index], getattr(evaluation, name))
        for name in ("gap", "duality_gap"):
            assert float(getattr(batch, name)[index]) == float(getattr(evaluation, name))


def test_batch_option_overrides_step_axis(game):
    policies = np.stack([X, NEW_X])
    assert evaluate(game, policies, F, horizon=2).value.shape == (STATE_COUNT,)
    assert evaluate(game, policies, F, horizon=2, batch=True).value.shape == (2, STATE_COUNT)


class FakeTorchTensor:
    """Converts to an array only after detach(), as a tensor that requires a gradient does."""

    def __init__(self, array, is_detached=False):
        self.array, self.is_detached = array, is_detached
        self.shape, self.ndim = array.shape, array.ndim

    def detach(self):
        return FakeTorchTensor(self.array, is_detached=True)

    def cpu(self):
        return self

    def __array__(self, dtype=None, copy=None):
        assert self.is_detached
        return self.array


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-5), (np.float16, 0.05)])
def test_tensors_are_accepted(game, dtype, tolerance):
    x, f, critic, features = (FakeTorchTensor(a.astype(dtype)) for a in (X, F, CRITIC, FEATURES))
    actual, expected = evaluate(game, x, f), evaluate(game, X, F)
    for actual_array, expected_array in (
        (actual.value, expected.value),
        (actual.compute_gae("max", 0.5, critic), expected.compute_gae("max", 0.5, CRITIC)),
        (actual.compute_td_fixed_point(features), expected.compute_td_fixed_point(FEATURES)),
    ):
        assert_allclose(actual_array, expected_array, atol=tolerance)


def test_pickle_keeps_attributes_and_rejects_methods(game):
    evaluation = evaluate(game, X, F)
    copy = pickle.loads(pickle.dumps(evaluate(game, X, F)))
    for name in ARRAY_NAMES:
        assert_array_equal(getattr(copy, name), getattr(evaluation, name))
    assert float(copy.duality_gap) == float(evaluation.duality_gap)
    with pytest.raises(InputError, match="GAE is not stored in this unpickled evaluation"):
        copy.compute_gae("max", 0.5)
    batch = pickle.loads(pickle.dumps(evaluate(game, np.stack([NEW_X, X]), F)))
    assert_array_equal(batch.value[1], evaluation.value)


@parametrize_by_digits
def test_finite_horizon_matches_backward_induction(game, digits):
    evaluation = evaluate(game, X, np.stack([F] * HORIZON), horizon=HORIZON, digits=digits)
    occupancies = [START @ np.linalg.matrix_power(GAMMA * CHAIN, h) for h in range(HORIZON)]
    value, gradients = np.zeros(STATE_COUNT), {"max": [], "min": []}
    for occupancy in reversed(occupancies):
        q = REWARD + GAMMA * TRANSITION @ value
        value = CHAIN_REWARD + GAMMA * CHAIN @ value
        for player, policy in POLICIES.items():
            advantage = average_over_opponent(player, q) - value[:, None]
            gradients[player].insert(0, occupancy[:, None] * policy * advantage)
    assert_close(evaluation.value, value)
    assert_close(evaluation.q, q)
    assert_close(evaluation.visitation, sum(occupancies) / np.sum(occupancies))
    assert_close(evaluation.gradient, gradients["min"])
    assert_close(evaluation.max_gradient, sum(gradients["max"]))


@parametrize_by_digits
def test_differential_value_of_periodic_chain(digits):
    cycle = np.roll(np.eye(3), 1, axis=1)[:, None, None]
    game = Game.from_arrays([0, 0, 1], cycle, average=True)
    evaluation = evaluate(game, digits=digits)
    assert_close(evaluation.value, [1 / 3] * 3)
    assert_close(evaluation.visitation, [1 / 3] * 3)
    assert_close(evaluation.differential_value, [-1 / 3, 0, 1 / 3])
    assert_close(evaluation.q.ravel(), [-1 / 3, 0, 1 / 3])


@parametrize_by_digits
def test_average_quantities_match_numpy(game, digits):
    evaluation = evaluate(game, X, F, average=True, digits=digits)
    stationary = np.linalg.solve(IDENTITY - CHAIN.T + 1, np.ones(STATE_COUNT))
    gain = stationary @ CHAIN_REWARD
    bias = np.linalg.solve(IDENTITY - CHAIN + stationary, CHAIN_REWARD - gain)
    q = REWARD - gain + TRANSITION @ bias
    assert_close(evaluation.value, [gain] * STATE_COUNT)
    assert_close(evaluation.visitation, stationary)
    assert_close(evaluation.differential_value, bias)
    assert_close(evaluation.q, q)
    assert_close(evaluation.advantage, q - bias[:, None, None])


@parametrize_by_digits
def test_average_gradient_includes_choice_of_recurrent_class(digits):
    """State 0 leads to the gain 1 with probability p = 1/4, so the gradient is p (1 - p)."""
    transition = np.eye(3)[[[1, 2], [1, 1], [2, 2]]][:, :, None]
    game = Game.from_arrays([0, 1, 0], transition, average=True, rho=[1, 0, 0])
    evaluation = evaluate(game, [[0.25, 0.75]] * 3, digits=digits)
    assert_close(evaluation.value, [0.25, 1, 0])
    assert_close(evaluation.visitation, [0, 0.25, 0.75])
    assert_close(evaluation.max_gradient, [[3 / 16, -3 / 16], [0, 0], [0, 0]])


@parametrize_by_digits
def test_total_reward_with_termination_equals_discounted_reward(digits):
    game = Game.from_arrays(REWARD, GAMMA * TRANSITION, 1, ending="missing", rho=START)
    evaluation, reference = evaluate(game, X, F, digits=digits), compute_reference()
    for name in ("value", "q", "advantage", "gradient", "max_gradient"):
        assert_close(getattr(evaluation, name), reference[name])


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({"discount": GAMMA}, "differential_value"),
        ({"horizon": 2}, "differential_value"),
        ({"discount": 1}, "visitation"),
        ({"discount": 1}, "natural_gradient"),
    ],
)
def test_undefined_quantity_raises_when_read(options, name):
    evaluation = evaluate(Game.from_arrays(REWARD, TRANSITION / 2, ending="missing", **options))
    assert np.isfinite(evaluation.value).all()
    with pytest.raises(InputError, match="is undefined for"):
        getattr(evaluation, name)


def test_infinite_total_reward_has_value_but_no_q():
    evaluation = evaluate(Game.from_arrays(abs(REWARD), TRANSITION, 1))
    assert_array_equal(pickle.loads(pickle.dumps(evaluation)).value, [np.inf] * STATE_COUNT)
    with pytest.raises(InputError, match="q and advantage are undefined"):
        _ = evaluation.q
    with pytest.raises(InputError, match="the total reward is not a convergent sum"):
        _ = evaluation.gradient


def test_repr_omits_gaps_that_are_unavailable(game):
    text = repr(evaluate(game, np.log(X), logits=True, average=True))
    assert "value=" in text and "gap" not in text


def compute_gae_series(player, gae_lambda, critics):
    """Sum the expected TD errors from the step of `critics[0]` to that of `critics[-1]`."""
    first_error = average_over_opponent(player, REWARD + GAMMA * TRANSITION @ critics[1])
    later_errors = sum(
        np.linalg.matrix_power(GAMMA * gae_lambda * CHAIN, h - 1)
        @ (CHAIN_REWARD + GAMMA * CHAIN @ critics[h + 1] - critics[h])
        for h in range(1, len(critics) - 1)
    ) + np.zeros(STATE_COUNT)
    continuation = average_over_opponent(player, GAMMA * gae_lambda * TRANSITION @ later_errors)
    return first_error - critics[0][:, None] + continuation


@parametrize_by_player
@parametrize_by_digits
@pytest.mark.parametrize("gae_lambda", [0, 0.7, 1])
def test_gae_matches_series_of_td_errors(game, gae_lambda, digits, player):
    evaluation = evaluate(game, X, F, digits=digits)
    expected = compute_gae_series(player, gae_lambda, [CRITIC] * 260)
    assert_close(evaluation.compute_gae(player, gae_lambda, CRITIC), expected)
    assert_close(evaluation.compute_gae(player, gae_lambda, CRITIC[:, None]), expected)
    advantage = average_over_opponent(player, compute_reference()["advantage"])
    assert_close(evaluation.compute_gae(player, gae_lambda), advantage)


@parametrize_by_player
@pytest.mark.parametrize("has_step_axis", [False, True])
def test_gae_with_horizon_ends_in_terminal_values(has_step_axis, player):
    terminal = np.arange(STATE_COUNT)
    game = Game.from_arrays(REWARD, TRANSITION, GAMMA, horizon=HORIZON, terminal=terminal)
    critics = np.stack([CRITIC * (1 + h * has_step_axis) for h in range(HORIZON)])
    actual = evaluate(game, X, F).compute_gae(player, 0.7, critics if has_step_axis else CRITIC)
    expected = [compute_gae_series(player, 0.7, [*critics[h:], terminal]) for h in range(HORIZON)]
    assert_close(actual, expected)


@parametrize_by_player
@parametrize_by_digits
@pytest.mark.parametrize("clip", [None, 0, 0.2, 2])
def test_surrogate_matches_numpy(game, clip, digits, player):
    reference, old, new = compute_reference(), POLICIES[player], NEW_POLICIES[player]
    advantage = average_over_opponent(player, reference["advantage"])
    terms = new / old * advantage
    if clip is not None:
        select_worse = np.minimum if player == "max" else np.maximum
        terms = select_worse(terms, np.clip(new / old, 1 - clip, 1 + clip) * advantage)
    surrogate = evaluate(game, X, F, digits=digits).compute_surrogate(player, new, clip)
    assert_close(float(surrogate), reference["visitation"] @ (old * terms).sum(-1))
    assert surrogate.upper - surrogate.lower <= Fraction(1, 10**digits)


@parametrize_by_player
@parametrize_by_digits
def test_kl_matches_numpy_for_probabilities_and_logits(game, digits, player):
    old, new = POLICIES[player], NEW_POLICIES[player]
    expected = compute_reference()["visitation"] @ (old * np.log(old / new)).sum(-1)
    from_probabilities = evaluate(game, X, F, digits=digits)
    from_logits = evaluate(game, np.log(X), np.log(F), logits=True, digits=digits)
    for kl in (
        from_probabilities.compute_kl(player, new),
        from_probabilities.compute_kl(player, np.log(new) + 1, logits=True),
        from_logits.compute_kl(player, np.log(new) + 1),
        from_logits.compute_kl(player, new, logits=False),
    ):
        assert_close(float(kl), expected)


def test_kl_is_infinite_only_if_new_policy_omits_played_action(game):
    pure_policy = [[1, 0]] * STATE_COUNT
    assert float(evaluate(game, X, F, digits=9).compute_kl("max", pure_policy)) == np.inf
    assert_close(float(evaluate(game, pure_policy).compute_kl("max", [[0.5, 0.5]] * 5)), np.log(2))


@parametrize_by_digits
@pytest.mark.parametrize("td_lambda", [0, 0.6, 1])
@pytest.mark.parametrize("state_weights", [None, [0.5, 0.125, 0.125, 0.25, 0]])
def test_td_fixed_point_matches_numpy(game, state_weights, td_lambda, digits):
    d = compute_reference()["visitation"] if state_weights is None else state_weights
    projection = FEATURES.T * d @ np.linalg.inv(IDENTITY - GAMMA * td_lambda * CHAIN)
    expected = np.linalg.solve(
        projection @ (IDENTITY - GAMMA * CHAIN) @ FEATURES, projection @ CHAIN_REWARD
    )
    evaluation = evaluate(game, X, F, digits=digits)
    assert_close(evaluation.compute_td_fixed_point(FEATURES, td_lambda, state_weights), expected)


def test_td_fixed_point_of_one_hot_features_is_value(game):
    evaluation = evaluate(game, X, F)
    features = scipy.sparse.eye_array(STATE_COUNT)
    assert_close(evaluation.compute_td_fixed_point(features, 0.5), evaluation.value)


@pytest.mark.parametrize("digits", [6, 30])
def test_results_do_not_depend_on_thread_count(digits):
    game = nashcert.generate("garnet", states=2500, actions=3)
    x, f = np.random.default_rng(1).dirichlet(np.ones(3), (2, game.states))
    outputs = []
    try:
        for thread_count in (1, 4):
            nashcert.set_threads(thread_count)
            evaluation = evaluate(game, x, f, digits=digits)
            outputs.append([getattr(evaluation, name).tobytes() for name in ARRAY_NAMES[::-1]])
    finally:
        nashcert.set_threads(0)
    assert outputs[0] == outputs[1]


def replace_row(array, row):
    return np.vstack([array[:2], [row], array[3:]])


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ({"max_policy": X[:4]}, "max_policy"),
        ({"min_policy": X}, "min_policy"),
        ({"max_policy": replace_row(X, [np.nan, 1])}, "max_policy.*nan"),
        ({"max_policy": replace_row(X, [1.5, -0.5])}, "max_policy.*-0.5"),
        ({"min_policy": replace_row(F, [0.5, 0.5, 0.5])}, "min_policy.*1.5"),
        ({"max_policy": replace_row(X, [np.nan, 1]), "logits": True}, "max_.*nan"),
        ({"max_policy": replace_row(X, [np.inf, 1]), "logits": True}, "max_.*inf"),
        ({"min_policy": replace_row(F, [-np.inf] * 3), "logits": True}, "min_.*-inf"),
        ({"max_policy": np.stack([X, 2 * X])}, "index 1 of the batch: max_policy"),
        ({"max_policy": np.stack([X] * 2), "min_policy": np.stack([F] * 3)}, "got 2 and 3"),
        ({"max_policy": X, "batch": True}, "batch=True requires a leading batch axis"),
        ({"temperature": np.nan}, "temperature.*nan"),
        ({"start": [0.5, 0.5]}, "start"),
        ({"start": [0.5] * 5}, "start"),
        ({"start": [np.nan, 1, 0, 0, 0]}, "start"),
    ],
)
def test_invalid_argument_is_named(game, options, expected_message):
    with pytest.raises(InputError, match=expected_message):
        evaluate(game, **options)


@pytest.mark.parametrize(
    ("method_name", "arguments", "expected_message"),
    [
        ("compute_gae", ("row", 0.5), "player.*'row'"),
        ("compute_gae", ("max", 1.5), r"gae_lambda is 3/2; expected a number in \[0, 1\]"),
        ("compute_gae", ("max", np.nan), "gae_lambda.*nan"),
        ("compute_gae", ("max", 0.5, CRITIC[:4]), "critic"),
        ("compute_gae", ("max", 0.5, []), "critic"),
        ("compute_gae", ("max", 0.5, CRITIC * np.nan), "critic.*nan"),
        ("compute_gae", ("max", 0.5, CRITIC + np.inf), "critic.*inf"),
        ("compute_surrogate", ("max", F), "new_policy"),
        ("compute_surrogate", ("max", X, -0.2), "clip is -1/5; expected"),
        ("compute_surrogate", ("max", X, np.nan), "clip.*nan"),
        ("compute_kl", ("min", 2 * F), "new_policy"),
        ("compute_kl", ("min", F * np.nan), "new_policy.*nan"),
        ("compute_td_fixed_point", (FEATURES.T,), r"features has the shape \(3, 5\); expected"),
        ("compute_td_fixed_point", (FEATURES[:, :0],), "features is 5 x 0; expected"),
        ("compute_td_fixed_point", (FEATURES * np.nan,), "features.*nan"),
        ("compute_td_fixed_point", (FEATURES[:, [0, 1, 0]],), "features.*linearly independent"),
        ("compute_td_fixed_point", (FEATURES, np.nan), "td_lambda.*nan"),
        ("compute_td_fixed_point", (FEATURES, -1), "td_lambda is -1; expected"),
        ("compute_td_fixed_point", (FEATURES, 0, [1, 1, 0, 0, 0]), "state_weights"),
        ("compute_td_fixed_point", (FEATURES, 0, [np.nan, 1, 0, 0, 0]), "state_weights"),
        ("compute_td_fixed_point", (FEATURES, 0, [0.5, 0.5]), "state_weights"),
    ],
)
def test_invalid_method_argument_is_named(game, method_name, arguments, expected_message):
    with pytest.raises(InputError, match=expected_message):
        getattr(evaluate(game, X, F, digits=6), method_name)(*arguments)


def test_estimators_reject_unsupported_objective(game):
    with pytest.raises(InputError, match="GAE with a critic is undefined"):
        evaluate(game, average=True).compute_gae("max", 0.5, CRITIC)
    with pytest.raises(InputError, match="the TD fixed point is undefined"):
        evaluate(game, horizon=2).compute_td_fixed_point(FEATURES)

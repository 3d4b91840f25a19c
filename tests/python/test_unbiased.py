"""Tests `assert_unbiased` on a vectorised rollout sampler, with and without planted bugs."""

import pickle

import nashcert
import numpy as np
import pytest
from nashcert.testing import WrongAnswer, assert_unbiased

ROLLOUT_COUNT = 20_000


def draw_indices(generator, probabilities):
    """Draw a column of each row. The index past the last column has the remaining probability."""
    return (generator.random((len(probabilities), 1)) >= probabilities.cumsum(axis=1)).sum(axis=1)


def shift_steps(table, offset):
    """Return table[t + offset] for each step t, and 0 outside the rollout."""
    return np.pad(table, ((1, 1), (0, 0)))[1 + offset : 1 + offset + len(table)]


def sum_following_steps(terms, decay):
    sums = terms.copy()
    for t in reversed(range(len(sums) - 1)):
        sums[t] += decay * sums[t + 1]
    return sums


class Rollouts:
    """Rollouts under random softmax policies. Arrays are indexed by time step and rollout."""

    def __init__(self, game, length, seed=0, start=None, player="max", logit_scale=0.5):
        reward, transition, self.gamma = game.to_arrays()[:3]
        self.game, self.player = game, player
        # The index game.states is the terminal state, in which the reward is 0.
        reward = np.pad(reward, ((0, 1), (0, 0), (0, 0)))
        transition = np.pad(transition, ((0, 1), (0, 0), (0, 0), (0, 0)))
        policy_generator, generator = np.random.default_rng(1), np.random.default_rng(seed)
        weights = [
            np.exp(logit_scale * policy_generator.normal(size=(len(reward), count)))
            for count in reward.shape[1:]
        ]
        x, f = (table / table.sum(axis=1, keepdims=True) for table in weights)
        self.policies = x[:-1], f[:-1]
        self.pi = x if player == "max" else f
        self.value = np.append(nashcert.evaluate(game, *self.policies, digits=9).value, 0)
        self.q = reward + self.gamma * transition @ self.value[:-1]
        start = np.eye(game.states)[0] if start is None else start
        states, actions, rewards, q = (
            [generator.choice(game.states, ROLLOUT_COUNT, p=start)],
            [],
            [],
            [],
        )
        for _ in range(length):
            s = states[-1]
            a, b = draw_indices(generator, x[s, :-1]), draw_indices(generator, f[s, :-1])
            actions.append(a if player == "max" else b)
            rewards.append(reward[s, a, b])
            q.append(self.q[s, a, b])
            states.append(draw_indices(generator, transition[s, a, b]))
        self.states, self.actions, self.rewards, self.q = map(
            np.array, (states, actions, rewards, q)
        )
        self.values = self.value[self.states]

    def compute_returns(self):
        return sum_following_steps(self.rewards, self.gamma)

    def compute_gae(self, gae_lambda, reward_offset=0, value_offset=0, bootstraps=True):
        values = shift_steps(self.values, value_offset).copy()
        values[-1] *= bootstraps
        deltas = shift_steps(self.rewards, reward_offset) + self.gamma * values[1:] - values[:-1]
        return sum_following_steps(deltas, self.gamma * gae_lambda)

    def estimate_gradients(self, advantages, weight_decay=None):
        """Return sum_t weight_decay^t score_t advantages[t], by rollout, state and action."""
        decay = self.gamma if weight_decay is None else weight_decay
        terms = decay ** np.arange(len(advantages))[:, None] * advantages
        rows = np.arange(ROLLOUT_COUNT) * len(self.pi) + self.states[:-1]
        indices = rows * self.pi.shape[1] + self.actions
        sums = np.bincount(indices.ravel(), terms.ravel(), ROLLOUT_COUNT * self.pi.size)
        sums = sums.reshape(-1, *self.pi.shape)
        return (sums - self.pi * sums.sum(axis=2, keepdims=True))[:, :-1]

    def check_samples(self, samples, **options):
        options = {"start": 0, "player": self.player} | options
        return assert_unbiased(self.game, *self.policies, samples, **options)

    def get_failure(self, samples, **options):
        with pytest.raises(WrongAnswer, match="Statistical, not proved") as failure:
            self.check_samples(samples, **options)
        return failure.value


def make_garnet(**options):
    sizes = {"states": 5, "actions": 2, "successors": 2, "discount": 0.8, "seed": 1}
    return nashcert.generate("garnet", **sizes | options)


@pytest.fixture(scope="module")
def rollouts():
    return Rollouts(make_garnet(), 42)


@pytest.fixture(scope="module")
def correct_samples(rollouts):
    return rollouts.estimate_gradients(rollouts.compute_gae(0.9))


@pytest.mark.parametrize(("seed", "player"), [(1, "max"), (2, "min"), (3, "max")])
def test_correct_estimators_pass(seed, player):
    rollouts = Rollouts(make_garnet(), 42, seed, player=player)
    for advantages in (rollouts.compute_returns(), rollouts.compute_gae(0)):
        result = rollouts.check_samples(rollouts.estimate_gradients(advantages).astype(np.float32))
        assert (result.evidence, result.likely_cause) == ("statistical", None)
        assert (result.samples.count, result.samples.level) == (ROLLOUT_COUNT, 1e-6)


def test_actions_that_are_never_sampled_pass():
    rollouts = Rollouts(make_garnet(actions=3), 42, logit_scale=9)
    action_count = len(np.unique(3 * rollouts.states[:-1] + rollouts.actions))
    assert action_count < 15
    assert rollouts.check_samples(rollouts.estimate_gradients(rollouts.compute_returns()))


def test_jacobian_with_a_singular_covariance(rollouts, correct_samples):
    jacobian = np.random.default_rng(0).normal(size=(5, 2, 200))
    samples = np.tensordot(correct_samples, jacobian)
    result = rollouts.check_samples(samples, jacobian=jacobian)
    gradient = nashcert.compute_policy_gradient(
        rollouts.game, *rollouts.policies, jacobian=jacobian, start=0, digits=9
    ).gradient
    assert result.samples.expected == pytest.approx(gradient, abs=1e-7)
    assert rollouts.get_failure(-samples, jacobian=jacobian).likely_cause == "sign-flipped"


def test_detectable_bias_is_detected(rollouts, correct_samples):
    test = rollouts.check_samples(correct_samples).samples
    assert 0 < test.detectable_scale_error < 0.2
    centred_samples = correct_samples.reshape(-1, 10) - test.mean + test.expected
    rollouts.get_failure(centred_samples + test.detectable_bias * np.eye(10)[3])
    rollouts.get_failure(centred_samples + test.detectable_scale_error * np.array(test.expected))
    assert rollouts.check_samples(centred_samples + 0.5, tolerance="1/2")


def test_small_bias_in_many_parameters_is_detected():
    game = nashcert.generate("garnet", states=100, actions=2, discount=0.5)
    generator = np.random.default_rng(0)
    gradient = nashcert.compute_policy_gradient(game).gradient
    samples = gradient + 10 * generator.normal(0.02, size=(ROLLOUT_COUNT, 200))
    result = nashcert.compare(game, samples=samples, diagnose=False)
    assert not result.passed
    assert (abs(result.samples.mean - gradient) < result.samples.margins).all()


PLANTED_BUGS = {
    "sum without gamma^t": ("missing-gamma-t", lambda r: (r.compute_gae(0.9), 1)),
    "mean without gamma^t": ("missing-gamma-t", lambda r: (r.compute_gae(0.9) / 42, 1)),
    "extra 1 - gamma": ("wrong-normalisation", lambda r: (0.2 * r.compute_gae(0),)),
    "missing 1 - gamma": ("wrong-normalisation", lambda r: (5 * r.compute_gae(0),)),
    "reward as baseline": ("action-dependent-baseline", lambda r: (r.compute_gae(0) - r.rewards,)),
    "action as baseline": (
        "action-dependent-baseline",
        lambda r: (r.compute_gae(0) - r.actions / 3,),
    ),
    "next reward": ("gae-shifted", lambda r: (r.compute_gae(0.5, reward_offset=1),)),
    "next values": ("gae-shifted", lambda r: (r.compute_gae(0, value_offset=1),)),
    "previous advantage": ("gae-shifted", lambda r: (shift_steps(r.compute_gae(0.9), -1),)),
}


@pytest.mark.parametrize("bug", PLANTED_BUGS)
def test_planted_bug_is_named(rollouts, bug):
    cause, make_arguments = PLANTED_BUGS[bug]
    failure = rollouts.get_failure(rollouts.estimate_gradients(*make_arguments(rollouts)))
    assert failure.likely_cause == cause


def test_bugs_with_the_expectation_zero_are_tied(rollouts):
    next_advantages = shift_steps(rollouts.compute_gae(0.9), 1)
    for advantages in (next_advantages, rollouts.compute_returns() - rollouts.q):
        failure = rollouts.get_failure(rollouts.estimate_gradients(advantages))
        assert failure.likely_cause is None
        assert failure.result.tied_causes == ["action-dependent-baseline", "gae-shifted"]


def test_min_player_bugs_are_named(correct_samples):
    rollouts = Rollouts(make_garnet(), 42, player="min")
    samples = rollouts.estimate_gradients(-rollouts.compute_gae(0.9))
    assert rollouts.get_failure(samples).likely_cause == "sign-flipped"
    assert rollouts.get_failure(correct_samples).likely_cause == "players-swapped"


@pytest.mark.parametrize("start", ["uniform", "stationary", "s3"])
def test_wrong_start_is_named(rollouts, start):
    probabilities = {
        "uniform": np.full(5, 0.2),
        "stationary": np.bincount(rollouts.states[20:].ravel()) / rollouts.states[20:].size,
        "s3": np.eye(5)[3],
    }[start]
    other_rollouts = Rollouts(rollouts.game, 42, start=probabilities)
    failure = rollouts.get_failure(other_rollouts.estimate_gradients(other_rollouts.compute_gae(0)))
    assert failure.likely_cause == "other-start"
    assert start in failure.result.samples.fits["other-start"]


@pytest.mark.parametrize("options", [{}, {"rollout_length": 4}])
def test_truncation_bugs_are_named(options):
    rollouts = Rollouts(make_garnet(), 4)
    for bootstraps in (False, True):
        samples = rollouts.estimate_gradients(rollouts.compute_gae(1, bootstraps=bootstraps))
        failure = rollouts.get_failure(samples, **options)
        assert failure.likely_cause == "truncation-as-termination"
        variant = failure.result.samples.fits[failure.likely_cause]
        assert variant == "bootstrapped " * bootstraps + "rollouts of length 4"


def test_finite_horizon():
    rollouts = Rollouts(make_garnet(), 6)
    returns = rollouts.compute_returns()
    assert rollouts.check_samples(rollouts.estimate_gradients(returns), horizon=6)
    failure = rollouts.get_failure(rollouts.estimate_gradients(returns, 1), horizon=6)
    assert failure.likely_cause == "missing-gamma-t"


def test_game_that_terminates():
    reward, transition, _ = make_garnet().to_arrays()
    game = nashcert.Game.from_arrays(reward, 0.75 * transition, 0.7, ending=np.full(5, 0.25))
    rollouts = Rollouts(game, 35)
    advantages = rollouts.compute_gae(0.9)
    assert rollouts.check_samples(rollouts.estimate_gradients(advantages))
    failure = rollouts.get_failure(rollouts.estimate_gradients(advantages, 1))
    assert failure.likely_cause == "missing-gamma-t"
    assert failure.result.samples.fits["missing-gamma-t"] == "the sum over complete episodes"


def test_compare_returns_the_rejection(rollouts, correct_samples):
    x, f = map(np.log, rollouts.policies)
    result = nashcert.compare(
        rollouts.game, samples=-correct_samples, max_policy=x, min_policy=f, logits=True, start=0
    )
    assert (result.passed, result.status, result.likely_cause) == (False, 1, "sign-flipped")
    assert pickle.loads(pickle.dumps(result)).samples == result.samples


def test_padding_of_unequal_action_counts():
    game = nashcert.generate("big-match")
    samples = np.zeros((1000, 3, 2))
    assert len(assert_unbiased(game, None, None, samples).samples.mean) == 4
    samples[0, 2, 1] = 1
    with pytest.raises(nashcert.InputError, match="expected 0 in the padding"):
        assert_unbiased(game, None, None, samples)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"samples": None}, "samples is None"),
        ({"samples": np.zeros((50, 10))}, "samples has 50 rows; expected at least"),
        ({"samples": np.zeros((0, 5, 2))}, "samples has 0 rows"),
        ({"samples": np.zeros((500, 9))}, "samples has 4500 entries in 9 columns"),
        ({"samples": np.zeros((500, 2, 5))}, r"samples has the shape \(500, 2, 5\)"),
        ({"samples": np.full((500, 10), np.nan)}, "samples has the entry nan in row 0"),
        ({"samples": np.ones((500, 10), complex)}, "samples is not a rectangular array of real"),
        ({"samples": [[0], [0, 1]]}, "samples is not a rectangular array"),
        ({"samples": np.ma.masked_all((500, 10))}, "samples has masked entries"),
        ({"max_policy": np.full((3, 5, 2), 0.5)}, "has a batch axis"),
        ({"level": 0}, "level is 0"),
        ({"rollout_length": -1}, "rollout_length is -1"),
        ({"player": "row"}, "player"),
    ],
)
def test_invalid_argument_is_named(options, message):
    arguments = {"max_policy": None, "min_policy": None, "samples": np.zeros((500, 10))} | options
    with pytest.raises(nashcert.InputError, match=message):
        assert_unbiased(make_garnet(), **arguments)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"samples": np.zeros((500, 10)), "value": np.zeros(5)}, "value must be omitted"),
        ({"samples": np.zeros((500, 10)), "temperature": 1}, "temperature must be omitted"),
        ({"value": np.zeros(5), "rollout_length": 5}, "rollout_length applies only to samples"),
    ],
)
def test_compare_refuses_unused_arguments(options, message):
    with pytest.raises(nashcert.InputError, match=message):
        nashcert.compare(make_garnet(), **options)

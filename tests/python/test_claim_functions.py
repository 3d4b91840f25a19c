"""The mathematical functions and `Case` methods available to custom claims."""

import math
from fractions import Fraction

import nashcert
import numpy as np
import pytest
from nashcert import Game, entropy, log, matrix_game, norm, project, softmax

GARNET = nashcert.generate("garnet", states=3, min_actions=2, seed=2)


def test_vector_functions_return_known_values():
    assert project([0.5, 1, -3]).tolist() == [0.25, 0.75, 0]
    tied_projection = project([nashcert.sqrt(2), nashcert.sqrt(2)])
    assert nashcert.rounded_policy(tied_projection).tolist() == [0.5, 0.5]
    assert nashcert.rounded_policy(softmax([0, -1000]), 3).tolist() == [0.999, 0.001]
    assert float(nashcert.logsumexp([1000, 1000])) == pytest.approx(1000 + math.log(2))
    assert np.vectorize(float)(entropy([[1, 0], [0.5, 0.5]])) == pytest.approx([0, math.log(2)])
    assert norm([3, -4], 2) == 5 and norm([2, 9], 3, weights=[1, 0]) == 2
    value, x, f = matrix_game([[3, 0], [1, 2]])
    assert (value, x[0], f[0], nashcert.matrix_gap([[3, 0], [1, 2]], [1, 0], f)) == (
        1.5,
        0.25,
        0.5,
        1.5,
    )
    with pytest.raises(nashcert.InputError, match="must be a distribution"):
        entropy([1, 1])


def get_verdict(claim, game=GARNET):
    return nashcert.check(game, claim).claims[0].verdict


@pytest.mark.parametrize("player", ["max", "min"])
def test_gradients_and_best_responses_are_consistent_for_each_player(player):
    def check_claim(case):
        policies = {"max": case.policy("x", "max", positive=True), "min": case.f}
        opponent_policy = policies["min" if player == "max" else "max"]

        def compute_value(policy, **temperatures):
            return case.sigma @ case.value(*(policies | {player: policy}).values(), **temperatures)

        step_size, logits = Fraction(1, 10**9), log(policies[player][0])
        direction = np.array([1, -1, 0][: len(logits)])
        finite_difference = (
            compute_value([policies[player][0] + step_size * direction, *policies[player][1:]])
            - compute_value(policies[player])
        ) / step_size
        case.at_most(
            abs(
                finite_difference - case.direct_gradient(*policies.values(), player)[0] @ direction
            ),
            1e-6,
        )
        perturbed_value = compute_value(
            [softmax(logits + step_size * direction), *policies[player][1:]], temperature=0.5
        )
        finite_difference = (
            perturbed_value - compute_value(policies[player], temperature=0.5)
        ) / step_size
        gradient = case.softmax_gradient(*policies.values(), player, temperature=0.5)
        case.at_most(abs(finite_difference - gradient[0] @ direction), 1e-6)
        for temperatures in ({}, {"tau": 0.25, "max_tau": 0.5}):
            best_response = case.best_response(opponent_policy, **temperatures)
            case.equal(
                compute_value(best_response, **temperatures),
                case.sigma @ case.guarantee(opponent_policy, **temperatures),
            )
        last_iterate = case.npg(opponent_policy, 30, 10)[-1]
        case.at_most(
            abs(compute_value(last_iterate) - case.sigma @ case.guarantee(opponent_policy)), 1e-6
        )

    assert get_verdict(check_claim) == "agrees"


def test_case_arrays_and_regularised_equilibrium_satisfy_bellman_equation():
    def check_claim(case):
        for r, p, q in zip(case.reward(), case.transition(), case.q(case.v), strict=True):
            case.equal(r + case.gamma * p @ case.v, q)
        optimal_value = case.optimal_value(temperature=0.1)
        case.equal(case.bellman(optimal_value, temperature=0.1), optimal_value)
        case.at_most(
            case.duality_gap(*case.greedy(optimal_value, temperature=0.1), temperature=0.1), 1e-25
        )

    assert get_verdict(check_claim) == "agrees"


def test_finite_horizon_accepts_enclosed_policy_per_step():
    def check_claim(case):
        step_policies = [softmax([h * row for row in case.x]) for h in range(3)]
        v = case.terminal
        for h in (2, 1, 0):
            v = case.bellman(v, step_policies[h], step=h)
            case.equal(case.guarantee(step_policies, step=h), v)
            case.at_most(v, case.optimal_value(step=h))

    assert get_verdict(check_claim, GARNET.replace(horizon=3)) == "agrees"


@pytest.mark.parametrize(("bound", "expected_verdict"), [(0.5, "consistent"), (0.25, "rejected")])
def test_in_expectation_gives_statistical_verdict(bound, expected_verdict):
    def check_claim(case):
        case.in_expectation(case.rng().integers(2, size=400), bound, most=1)

    assert get_verdict(check_claim) == expected_verdict


def test_maximum_and_minimum_broadcast_like_numpy():
    assert nashcert.maximum([-1, 2], 0).tolist() == [0, 2]
    assert nashcert.minimum([-1, 2], 0, [[5], [-3]]).tolist() == [[-1, 0], [-3, -3]]
    assert (nashcert.maximum([-1, 2]), nashcert.maximum(-1, 2)) == (2, 2)


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        (lambda case: case.guarantee(case.f, "max"), "policy of the min player; expected"),
        (lambda case: case.bellman(case.v, case.f.copy()), "policy of the min player; expected"),
        (lambda case: nashcert.kl([0.1, 0.1], [0.5, 0.5]), "must be a distribution"),
        (lambda case: case.value(case.x, case.x), "policy of the max player; expected"),
        (lambda case: case.value(case.best_response(case.x), case.f), "policy of the min player"),
        (lambda case: case.value(case.x, case.f, tau=-1), "tau must not be negative"),
        (lambda case: case.at_most(np.ma.array([2], mask=[1]), 1), "masked"),
    ],
)
def test_rejects_invalid_argument_in_claim(claim, message):
    with pytest.raises(nashcert.InputError, match=message):
        get_verdict(claim, Game.from_arrays([[[1, 0], [0, 1]]], np.ones((1, 2, 2, 1)), 0.5))


def test_ambiguous_policy_list_requires_player():
    square_game = Game.from_arrays([[[1, 0], [0, 0]]], np.ones((1, 2, 2, 1)), 0)
    rectangular_game = Game.from_arrays([[[1, 0, 0], [0, 0, 0]]], np.ones((1, 2, 3, 1)), 0)

    def make_claim(*player_args):
        return lambda case: case.at_most(
            case.value(case.x, list(case.f)), case.guarantee(list(case.f), *player_args)
        )

    with pytest.raises(nashcert.InputError, match='player="min"'):
        get_verdict(make_claim(), square_game)
    assert (
        get_verdict(make_claim("min"), square_game)
        == get_verdict(make_claim(), rectangular_game)
        == "holds"
    )


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.float16])
def test_kl_accepts_float_policies(dtype):
    p, q = np.random.default_rng(0).dirichlet(np.full(7, 5), (2, 3))
    expected = pytest.approx((p * np.log(p / q)).sum(axis=1), abs=10 * float(np.finfo(dtype).eps))
    p, q = p.astype(dtype), q.astype(dtype)
    assert nashcert.kl(p, q) == expected
    assert [nashcert.kl(list(p_row), q_row) for p_row, q_row in zip(p, q, strict=True)] == expected
    assert nashcert.kl(p[0], p[0]) == 0 and nashcert.entropy(p).shape == (3,)


def test_kl_accepts_ragged_policies_and_joint_distributions():
    policy = nashcert.solve(nashcert.generate("big-match")).max_policy
    assert nashcert.kl(policy, policy).tolist() == [0, 0, 0]
    assert nashcert.kl([[0.5, 0], [0, 0.5]], np.full((2, 2), 0.25)) == pytest.approx(np.log(2))


@pytest.mark.parametrize(
    ("p", "q", "message"),
    [
        ([0.333, 0.333, 0.333], [0.2, 0.3, 0.5], "p must be a distribution"),
        ([0.5, 0.5], [nashcert.Real("1/3"), 0.6666666], "q must be a distribution"),
        ([1.5, -0.5], [0.5, 0.5], "p must be a distribution"),
        (np.eye(2), np.full((3, 2), 0.5), "equal numbers of rows; got 2 and 3"),
    ],
)
def test_kl_rejects_invalid_policies(p, q, message):
    with pytest.raises(nashcert.InputError, match=message):
        nashcert.kl(p, q)

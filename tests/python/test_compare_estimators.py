"""The arguments of `compare` for estimator targets, and for gradients with a finite horizon."""

import nashcert
import numpy as np
import pytest
from nashcert import InputError

GAME = nashcert.generate("big-match")
FEATURES = [[1, 0], [1, 1], [0, 2]]


@pytest.mark.parametrize("player", ["max", "min"])
@pytest.mark.parametrize("horizon", [None, 4])
def test_compare_checks_results_of_evaluate(player, horizon):
    evaluation = nashcert.evaluate(GAME, horizon=horizon)
    critic, new_policy = np.array([1.0, 2, 3]), {"s0": [0.125, 0.875]}
    answer = {
        "gae": evaluation.compute_gae(player, 0.75, critic),
        "surrogate": float(evaluation.compute_surrogate(player, new_policy, 0.2)),
        "kl": float(evaluation.compute_kl(player, new_policy)),
    }
    inputs = {"player": player, "gae_lambda": 0.75, "critic": critic, "clip": 0.2}
    inputs |= {"new_policy": new_policy, "horizon": horizon}
    assert set(nashcert.compare(GAME, **answer, **inputs).parts) == set(answer)
    assert nashcert.compare(GAME, **answer, **inputs)
    assert not nashcert.compare(GAME, **answer, **inputs | {"gae_lambda": 0.5})
    assert nashcert.compare(GAME, **answer | {"kl": 9}, **inputs).worst_state is None


def test_compare_checks_td_fixed_point():
    state_weights = [0.5, 0.25, 0.25]
    weights = nashcert.evaluate(GAME).compute_td_fixed_point(FEATURES, 0.5, state_weights)
    answer = {"td_fixed_point": weights, "features": FEATURES, "td_lambda": 0.5}
    assert nashcert.compare(GAME, **answer, state_weights=state_weights)
    assert not nashcert.compare(GAME, **answer)


def test_compare_accepts_gradient_with_step_axis():
    game = nashcert.generate("garnet", states=3).replace(horizon=2)
    shape = np.shape(nashcert.evaluate(game).gradient)
    policy = np.random.default_rng(0).dirichlet(np.ones(shape[1]), (2, 3))
    gradient = nashcert.evaluate(game, None, policy).gradient
    assert nashcert.compare(game, min_policy=policy, gradient=gradient)
    assert not nashcert.compare(game, min_policy=policy, gradient=gradient[::-1])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"gae": [[0, 0], [0], [0]], "gae_lambda": 1}, "player is None"),
        ({"gae": [0], "gae_lambda": 1, "player": "max"}, "gae: .* 1 entries for 3 states"),
        ({"value": [5, 10, 0], "critic": [0, 0, 0]}, "critic has no effect"),
        ({"td_fixed_point": [0, 0], "features": FEATURES[:2]}, r"features has the shape \(2, 2\)"),
        ({"td_fixed_point": [0] * 4, "features": FEATURES}, "4 entries; expected 2"),
        ({"td_fixed_point": [0], "features": [[1], [np.nan], [0]]}, "features"),
        ({"solution": nashcert.solve(GAME), "clip": 0.2}, "clip must be omitted"),
    ],
)
def test_compare_rejects_invalid_estimator_argument(arguments, message):
    with pytest.raises(InputError, match=message):
        nashcert.compare(GAME, **arguments)

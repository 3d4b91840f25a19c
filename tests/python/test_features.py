"""Feature vectors that are passed as arrays."""

import json
import pickle

import nashcert
import numpy as np
import pytest
from nashcert import Game

REWARD, TRANSITION = np.arange(12).reshape(2, 3, 2), np.full((2, 3, 2, 2), 0.5)
FEATURES = np.arange(24, dtype=np.float32).reshape(2, 3, 4) / 10


def test_features_are_stored_exactly():
    game = Game.from_arrays(REWARD, TRANSITION, 0.5, max_features=FEATURES)
    game = pickle.loads(pickle.dumps(game))
    assert game.max_features.tolist() == (np.arange(24).reshape(2, 3, 4) / 10).tolist()
    assert game.min_features is None
    changed_game = game.replace(min_features=[None, [[1], ["1/3"]]])
    assert "1/3" in str(json.loads(changed_game.to_json())["states"][1]["min_features"])
    assert [table.shape for table in changed_game.min_features] == [(0, 1), (2, 1)]
    assert game.min_features is None and changed_game.max_features.shape == (2, 3, 4)


def test_features_of_masked_actions_are_dropped():
    mask = np.array([[True, False, True], [True, True, True]])
    game = Game.from_arrays(REWARD, TRANSITION, 0.5, max_mask=mask, max_features=FEATURES)
    np.testing.assert_allclose(game.max_features, FEATURES * mask[..., None], atol=1e-6)
    assert len(json.loads(game.to_json())["states"][0]["max_features"]) == 2


def test_online_algorithm_uses_features():
    game = Game.from_arrays(REWARD, TRANSITION, 0.5, max_features=np.zeros((2, 3, 1)))
    result = nashcert.run(game, "online", outer=1, steps=2, greedy_steps=2, samples=np.inf)
    np.testing.assert_allclose(result.max_policies, 1 / 3)


@pytest.mark.parametrize(
    ("features", "message"),
    [
        (FEATURES[:1], "got 1 entries"),
        (3, "got int"),
        (FEATURES[:, :2], r"state .*got 2 rows; expected the shape \(3, d\)"),
        (FEATURES[:, :, 0], "got 1 axes"),
        ([FEATURES[0], FEATURES[1, :, :2]], r"lengths \[2, 4\]"),
        (FEATURES * np.nan, "max_features: state"),
        (nashcert.exp(FEATURES), "inexact"),
    ],
)
def test_rejects_invalid_features(features, message):
    with pytest.raises(nashcert.InputError, match=message):
        Game.from_arrays(REWARD, TRANSITION, 0.5, max_features=features)

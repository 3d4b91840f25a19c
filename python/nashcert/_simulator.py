"""The episodes of a game, as the Gymnasium and PettingZoo environments both play them."""

from __future__ import annotations

import math
import operator
from collections.abc import Mapping
from numbers import Integral
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from . import _core
from ._dynamics import Dynamics
from ._game import Game
from ._observations import Observation, ObservationBatch, ObservationEncoder
from ._policies import convert_tensor
from ._types import ByStep, Floats, Horizon, Numbers

Info: TypeAlias = dict[str, Any]
#: A policy for ``evaluate``. It is keyed by state name if the order of a list would be ambiguous.
GamePolicy: TypeAlias = ByStep | dict[str, Floats] | list[dict[str, Floats]]

#: The largest value of gamma**t at which a discounted episode is truncated by default.
_TRUNCATION_WEIGHT = 1e-6
_MIN_DISCOUNTED_STEP_LIMIT = 100
_UNDISCOUNTED_STEP_LIMIT = 1000
#: The accepted error in the sum of an agent's probabilities, unless they have a 16-bit dtype.
_SUM_TOLERANCE = 1e-5


def _select_step_limit(
    dynamics: Dynamics, max_episode_steps: Horizon, terminate_on_discount: bool
) -> int | None:
    """Return the number of steps after which an episode is truncated, or None if it never is."""
    if max_episode_steps == math.inf:
        return None
    if max_episode_steps is not None:
        if not isinstance(max_episode_steps, Integral) or max_episode_steps < 1:
            raise _core.InputError(
                f"max_episode_steps is {max_episode_steps!r}; expected a positive integer, "
                "math.inf or None"
            )
        return int(max_episode_steps)
    gamma = dynamics.discount
    if dynamics.horizon or (terminate_on_discount and gamma < 1):
        return None
    if gamma == 1:
        return _UNDISCOUNTED_STEP_LIMIT
    step_count = math.ceil(math.log(_TRUNCATION_WEIGHT, gamma)) if gamma > 0 else 0
    return max(step_count, _MIN_DISCOUNTED_STEP_LIMIT)


def _read_agent_probabilities(game: Game, action_count: int, probabilities: Numbers) -> Floats:
    """Validate an agent's action distributions; return them indexed as [step][state][action]."""
    probabilities, sum_tolerance = convert_tensor(probabilities)
    try:
        array = np.asarray(probabilities, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise _core.InputError(f"probabilities must be an array of numbers: {error}") from None
    shapes: list[tuple[int, ...]] = [(game.states, action_count)]
    if game.horizon:
        shapes += [(game.horizon * game.states, action_count), (game.horizon, *shapes[0])]
    if array.shape not in shapes:
        raise _core.InputError(
            f"probabilities has the shape {array.shape}; expected {' or '.join(map(str, shapes))}, "
            "with a row for each observation and a column for each action"
        )
    rows = array.reshape(-1, action_count)
    sums = rows.sum(axis=1)
    is_valid = (rows >= 0).all(axis=1) & (abs(sums - 1) <= max(sum_tolerance, _SUM_TOLERANCE))
    if not is_valid.all():
        index = int(is_valid.argmin())
        raise _core.InputError(
            f"row {index} of probabilities is {np.array2string(rows[index], threshold=10)}; "
            "expected non-negative numbers whose sum is 1"
        )
    distributions: Floats = rows / sums[:, None]
    return distributions.reshape(-1, *shapes[0])


class Simulator:
    """The rules of an environment and the state of its current episode.

    `make_parallel_env` documents the parameters.
    """

    def __init__(
        self,
        game: Game,
        observations: Numbers,
        start: Numbers,
        max_episode_steps: Horizon,
        terminate_on_discount: bool,
        unavailable_action: str,
    ) -> None:
        if unavailable_action not in ("uniform", "error"):
            raise _core.InputError(
                f'unavailable_action is {unavailable_action!r}; expected "uniform" or "error"'
            )
        self.encoder = ObservationEncoder(game, observations)
        self.dynamics = Dynamics(game, start)
        self.step_limit = _select_step_limit(
            self.dynamics, max_episode_steps, terminate_on_discount
        )
        self.terminate_on_discount = terminate_on_discount
        self._rejects_unavailable_actions = unavailable_action == "error"
        self._state_count = game.states
        self._observation_index: int | None = None
        self._played_actions: dict[str, int] = {}
        self._is_running = False
        self.state = 0
        self.step = 0

    def make_action_space(self, player: str) -> spaces.Discrete[np.int64]:
        return spaces.Discrete(self.dynamics.masks[player].shape[1])

    def start_episode(
        self, options: Mapping[str, Any] | None, generator: np.random.Generator
    ) -> None:
        """Start at `options["state"]`, or at a sampled state. Other keys belong to wrappers."""
        if options and "state" in options:
            self.state = self.dynamics.game.index(options["state"])
        else:
            self.state = self.dynamics.sample_start_state(generator)
        self.step = 0
        self._observation_index = self.state
        self._played_actions = {}
        self._is_running = True

    def require_running_episode(self) -> None:
        if not self._is_running:
            raise ResetNeeded(
                "step was called before reset, or after the episode terminated or was truncated; "
                "expected a call of reset first"
            )

    def resolve_action(
        self, player: str, action: SupportsIndex, generator: np.random.Generator
    ) -> int:
        """Validate an agent's action, and replace it by an available one if it is unavailable."""
        mask = self.dynamics.masks[player]
        try:
            column = operator.index(action)
        except TypeError:
            column = -1
        if not 0 <= column < mask.shape[1]:
            raise _core.InputError(
                f"the action of the {player} player is {action!r}; expected an integer from 0 to "
                f"{mask.shape[1] - 1}"
            )
        if mask.item(self.state, column):
            return column
        available_actions: list[int] = mask[self.state].nonzero()[0].tolist()
        if self._rejects_unavailable_actions:
            raise _core.InputError(
                f"the action {column} of the {player} player is unavailable at the state "
                f"{self.dynamics.game.names[self.state]!r}; expected one of {available_actions}"
            )
        return available_actions[generator.integers(len(available_actions))]

    def play_actions(
        self, actions: Mapping[str, int], generator: np.random.Generator
    ) -> tuple[dict[str, float], bool, bool]:
        """Play each player's available action. Return the rewards, `terminated` and `truncated`."""
        reward, next_state = self.dynamics.sample_transition(
            self.step, self.state, actions["max"], actions["min"], generator
        )
        if self.terminate_on_discount and generator.random() >= self.dynamics.discount:
            next_state = None
        self.step += 1
        self._played_actions = {"max_action": actions["max"], "min_action": actions["min"]}
        if next_state is not None:
            self.state = next_state
            self._observation_index = self.step * self._state_count + next_state
        is_terminated = next_state is None
        is_truncated = not is_terminated and self.step == self.step_limit
        self._is_running = not (is_terminated or is_truncated)
        return {"max": reward, "min": 0.0 - reward}, is_terminated, is_truncated

    def make_observation(self) -> Observation:
        if self._observation_index is None:
            raise ResetNeeded("there is no state before reset; expected a call of reset first")
        return self.encoder.encode_index(self._observation_index)

    def get_action_mask(self, player: str) -> NDArray[np.bool_]:
        mask: NDArray[np.bool_] = self.dynamics.masks[player][self.state]
        return mask

    def make_info(self, player: str) -> Info:
        action_mask = self.get_action_mask(player).astype(np.int8)
        info = {"state": self.state, "step": self.step, "action_mask": action_mask}
        return info | self._played_actions

    def to_game_policy(self, player: str, probabilities: Numbers) -> GamePolicy:
        """Return the distributions of `resolve_action` for an agent with `probabilities`."""
        game, mask = self.dynamics.game, self.dynamics.masks[player]
        rows = _read_agent_probabilities(game, mask.shape[1], probabilities)
        unavailable_mass = np.where(mask, 0, rows).sum(axis=2)
        if self._rejects_unavailable_actions and unavailable_mass.max() > _SUM_TOLERANCE:
            index = int(unavailable_mass.argmax())
            raise _core.InputError(
                f"row {index} of probabilities gives {unavailable_mass.max():.3g} to unavailable "
                'actions; expected 0, since unavailable_action is "error"'
            )
        rows_by_step = (rows + (unavailable_mass / mask.sum(axis=1))[..., None])[:, mask]
        layout, quantity = game._layout, f"{player}_policy"
        if not layout.has_permuted_numbers:
            return layout.reshape_steps(quantity, rows_by_step.ravel())
        tables = [
            dict(zip(game.names, layout.reshape_ragged(quantity, step_rows), strict=True))
            for step_rows in rows_by_step
        ]
        return tables if len(tables) > 1 else tables[0]


class GameEnv:
    """The members that the Gymnasium and PettingZoo environments share."""

    _simulator: Simulator

    @property
    def game(self) -> Game:
        """The game that is simulated."""
        return self._simulator.dynamics.game

    @property
    def discount(self) -> float:
        """The discount to give the agent: 1 with ``terminate_on_discount``, and otherwise gamma."""
        return 1.0 if self._simulator.terminate_on_discount else self._simulator.dynamics.discount

    @property
    def max_episode_steps(self) -> int | None:
        """The number of steps after which an episode is truncated, or None if it never is."""
        return self._simulator.step_limit

    def list_observations(self) -> ObservationBatch:
        """Return the observation of every state, as a batch in the order of ``game.names``.

        If the observations depend on the time step, the states of step 0 are followed by those of
        step 1, and so on.
        """
        return self._simulator.encoder.encode_all_indices()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.game!r}>"

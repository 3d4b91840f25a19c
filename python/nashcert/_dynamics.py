"""Samples the start states, actions and transitions of a game in float64."""

from __future__ import annotations

import numpy as np

from . import _core
from ._game import Game
from ._policies import default_to_uniform, read_policy
from ._types import Floats, Numbers


def _sample_index(cumulative_weights: Floats, generator: np.random.Generator) -> int:
    """Draw an index with a probability proportional to its weight. A weight of 0 is never drawn."""
    threshold = generator.random() * cumulative_weights.item(-1)
    return int(cumulative_weights.searchsorted(threshold, "right"))


class TransitionTable:
    """The rewards and sparse transitions of one time step, by state-action index."""

    def __init__(self, native_game: _core.Game) -> None:
        self.rewards, offsets, next_states, self._probabilities = native_game.to_flat_arrays()
        self._offsets = offsets.astype(np.int64)
        self._next_states = next_states.astype(np.int64)
        self._can_terminate = native_game.can_terminate

    def sample_next_state(self, state_action: int, generator: np.random.Generator) -> int | None:
        """Draw the next state, or return None if the game terminates."""
        begin, end = self._offsets.item(state_action), self._offsets.item(state_action + 1)
        cumulative_probabilities = self._probabilities[begin:end].cumsum()
        if not self._can_terminate:  # The deficit of the row is a rounding error.
            return self._next_states.item(
                begin + _sample_index(cumulative_probabilities, generator)
            )
        index = begin + int(cumulative_probabilities.searchsorted(generator.random(), "right"))
        return self._next_states.item(index) if index < end else None


class Dynamics:
    """A game and a start distribution, as immutable arrays that deep copies share."""

    def __init__(self, game: Game, start: Numbers) -> None:
        self.game = game
        self.horizon = game.horizon
        self.discount = float(game.discount)
        self.masks = {player: game._layout.get_mask(player) for player in ("max", "min")}
        #: For each player, the index of each available action among those of its state.
        self.action_indices = {
            player: mask.cumsum(axis=1, dtype=np.int32) - 1 for player, mask in self.masks.items()
        }
        self._min_action_counts = game.min_actions
        joint_action_counts = game.max_actions * game.min_actions
        self._state_action_offsets = joint_action_counts.cumsum() - joint_action_counts
        self._cumulative_start = game._core.parse_start_array(
            game._format_distribution(start)
        ).cumsum()
        table_count = self.horizon if self.horizon and game._core.is_step_dependent else 1
        self._tables = [TransitionTable(game._core.at_step(step)) for step in range(table_count)]
        if not all(np.isfinite(table.rewards).all() for table in self._tables):
            raise _core.InputError(
                "game has a reward outside the range of float64; expected magnitudes below 1.8e308"
            )
        self.terminal_values = game.terminal if self.horizon else np.zeros(0)

    def sample_start_state(self, generator: np.random.Generator) -> int:
        return _sample_index(self._cumulative_start, generator)

    def sample_transition(
        self, step: int, s: int, max_action: int, min_action: int, generator: np.random.Generator
    ) -> tuple[float, int | None]:
        """Return the max player's reward and a next state, which is None on termination.

        Each action is an available column of its player's mask. The reward of the last step of a
        horizon includes the discounted terminal value, and that step terminates the game.
        """
        a = self.action_indices["max"].item(s, max_action)
        b = self.action_indices["min"].item(s, min_action)
        state_action = self._state_action_offsets.item(s) + a * self._min_action_counts.item(s) + b
        table = self._tables[step % len(self._tables)]
        reward = table.rewards.item(state_action)
        next_state = table.sample_next_state(state_action, generator)
        if step + 1 == self.horizon and next_state is not None:
            return reward + self.discount * self.terminal_values.item(next_state), None
        return reward, next_state

    def __deepcopy__(self, _memo: dict[int, object]) -> Dynamics:
        return self


class PolicySampler:
    """Draws the actions of a fixed policy, as columns of its player's mask."""

    def __init__(self, game: Game, player: str, policy: Numbers, are_logits: bool) -> None:
        native_policy = read_policy(game, player, policy, are_logits)
        probabilities = default_to_uniform(game, player, native_policy).get_probabilities()
        mask = game._layout.get_mask(player)
        rows_by_step = probabilities.reshape(-1, np.count_nonzero(mask))
        padded_rows = np.zeros((len(rows_by_step), *mask.shape))
        padded_rows[:, mask] = rows_by_step
        self._cumulative_rows = padded_rows.cumsum(axis=2)

    def sample_action(self, step: int, s: int, generator: np.random.Generator) -> int:
        return _sample_index(self._cumulative_rows[step % len(self._cumulative_rows), s], generator)

"""The shapes of a game's arrays by state."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._explore import StateKeys
from ._types import ByState, ByStep, Floats


class Layout:
    """The action counts of each state, and the actions' positions in padded arrays."""

    def __init__(
        self, game: _core.Game, masks: Mapping[str, NDArray[np.bool_]], keys: StateKeys
    ) -> None:
        self.game = game
        self.keys = keys
        self.masks = masks
        self.action_offsets = {
            player: game.get_action_offsets(player == "max") for player in ("max", "min")
        }
        self.action_counts = {
            player: np.diff(offsets).astype(np.int64)
            for player, offsets in self.action_offsets.items()
        }
        self.max_action_counts = {
            player: int(counts.max()) for player, counts in self.action_counts.items()
        }
        self.is_rectangular = all(np.ptp(counts) == 0 for counts in self.action_counts.values())

    def get_players(self, quantity: str) -> tuple[str, ...]:
        """Return the players whose actions index the table `quantity`."""
        if quantity in ("q", "advantage"):
            return ("max", "min")
        if not quantity.endswith(("policy", "logits", "gradient", "gae")):
            return ()
        return ("max",) if quantity.startswith("max_") else ("min",)

    def get_mask(self, player: str) -> NDArray[np.bool_]:
        counts = self.action_counts[player]
        return self.masks.get(player, np.arange(counts.max()) < counts[:, None])

    def get_actions(self, player: str, s: int) -> list[Any]:
        """Return `player`'s actions at state `s` as user objects, mask columns or labels."""
        if user_actions := self.keys.actions.get(self.names[s]):
            return user_actions[player == "min"]
        if player in self.masks:
            return list(map(int, np.flatnonzero(self.masks[player][s])))
        return self.game.get_action_labels(player == "max", s) or list(
            range(self.action_counts[player][s])
        )

    def get_probabilities_by_action(
        self, player: str, s: int, flat_array: Floats
    ) -> dict[Any, float]:
        offset = int(self.action_offsets[player][s])
        return {
            action: float(flat_array[offset + i])
            for i, action in enumerate(self.get_actions(player, s))
        }

    @cached_property
    def names(self) -> list[str]:
        return self.game.names

    def get_entry_mask(self, players: tuple[str, ...]) -> NDArray[np.bool_]:
        """Return the mask of the entries of a padded table that exist in the game."""
        masks = [self.get_mask(player) for player in players]
        if len(masks) == 2:
            return masks[0][:, :, None] & masks[1][:, None, :]
        return masks[0] if masks else np.ones(self.game.state_count, dtype=bool)

    def reshape_padded(self, quantity: str, flat_array: Floats) -> ByState:
        """Reshape `flat_array` by state, padded to the shape of the user's action masks.

        The padding is NaN in a matrix by (a, b), and otherwise 0. Without a mask for the players
        of `quantity`, the result is that of `reshape_ragged`.
        """
        players = self.get_players(quantity)
        if not self.masks.keys() & players:
            return self.reshape_ragged(quantity, flat_array)
        entry_mask = self.get_entry_mask(players)
        padded_array = np.full(entry_mask.shape, np.nan if len(players) == 2 else 0.0)
        padded_array[entry_mask] = flat_array
        return padded_array

    def reshape_steps(self, quantity: str, flat_array: Floats) -> ByStep:
        """Apply `reshape_padded` to a table by action, with a step axis if it has several steps."""
        players = self.get_players(quantity)
        step_size = int(self.action_offsets[players[0]][-1])
        if len(players) == 2 or len(flat_array) == step_size:
            return self.reshape_padded(quantity, flat_array)
        steps: list[Any] = [
            self.reshape_padded(quantity, step) for step in flat_array.reshape(-1, step_size)
        ]
        return steps if isinstance(steps[0], list) else np.array(steps)

    def reshape_ragged(self, quantity: str, flat_array: NDArray[Any]) -> ByState:
        """Reshape a flat array by state without padding: to a list if the action counts differ."""
        counts_by_player = [self.action_counts[player] for player in self.get_players(quantity)]
        if all(np.ptp(player_counts) == 0 for player_counts in counts_by_player):
            return flat_array.reshape(-1, *(player_counts[0] for player_counts in counts_by_player))
        state_arrays = np.split(flat_array, np.cumsum(np.prod(counts_by_player, axis=0))[:-1])
        return [
            array.reshape(shape)
            for array, shape in zip(state_arrays, zip(*counts_by_player, strict=True), strict=True)
        ]

    @cached_property
    def mdp_player(self) -> str | None:
        """The only player with a choice of actions; "max" if neither has one, None if both have."""
        if self.action_counts["min"].max() == 1:
            return "max"
        return "min" if self.action_counts["max"].max() == 1 else None

    @cached_property
    def has_permuted_numbers(self) -> bool:
        """Whether the state names are consecutive integers from 0 or 1, but not in index order."""
        return self.game.has_permuted_numbers()

"""A game against a fixed opponent, with Gymnasium's API. Importing it requires gymnasium."""

from __future__ import annotations

from typing import Any, SupportsIndex

import gymnasium
import numpy as np
from numpy.typing import NDArray

from ._arguments import check_arguments
from ._dynamics import PolicySampler
from ._observations import Observation
from ._simulator import GameEnv, GamePolicy, Info, Simulator
from ._types import Numbers, PlayerName


class GymnasiumEnv(GameEnv, gymnasium.Env[Observation, SupportsIndex]):
    """The result of ``make_gymnasium_env``."""

    #: The player whom the agent controls.
    player: PlayerName

    def __init__(
        self, simulator: Simulator, player: PlayerName, opponent_policy: Numbers, are_logits: bool
    ) -> None:
        self._simulator = simulator
        self._opponent = "min" if player == "max" else "max"
        self.player = player
        self.observation_space = simulator.encoder.make_space()
        self.action_space = simulator.make_action_space(player)
        self.set_opponent_policy(opponent_policy, logits=are_logits)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        """Start an episode.

        Parameters
        ----------
        seed : int, optional
            A new seed for the start states, the transitions and the opponent's actions.
        options : dict, optional
            The key "state" selects the start state, in any form that ``Game.index`` accepts.

        Returns
        -------
        tuple
            The observation and the info.
        """
        super().reset(seed=seed)
        self._simulator.start_episode(options, self.np_random)
        return self._simulator.make_observation(), self._simulator.make_info(self.player)

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, Info]:
        """Play the agent's action together with a sampled action of the opponent.

        Parameters
        ----------
        action : int
            An element of ``action_space``.

        Returns
        -------
        tuple
            The observation, the agent's reward, ``terminated``, ``truncated`` and the info.
        """
        simulator, generator = self._simulator, self.np_random
        simulator.require_running_episode()
        actions = {
            self.player: simulator.resolve_action(self.player, action, generator),
            self._opponent: self._opponent_sampler.sample_action(
                simulator.step, simulator.state, generator
            ),
        }
        rewards, is_terminated, is_truncated = simulator.play_actions(actions, generator)
        observation, info = simulator.make_observation(), simulator.make_info(self.player)
        return observation, rewards[self.player], is_terminated, is_truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Return True for each available action. sb3-contrib's MaskablePPO requires this name."""
        return self._simulator.get_action_mask(self.player).copy()

    @check_arguments
    def set_opponent_policy(self, policy: Numbers, *, logits: bool = False) -> None:
        """Replace the opponent's policy, from the next step on.

        Parameters
        ----------
        policy : array_like, dict, Solution or None
            The policy, in any form that ``evaluate`` accepts except a batch. None means uniform.
        logits : bool, default False
            Whether ``policy`` holds logits instead of probabilities.
        """
        self._opponent_sampler = PolicySampler(self.game, self._opponent, policy, logits)

    def to_game_policy(self, probabilities: Numbers) -> GamePolicy:
        """Convert the agent's action probabilities to the policy that it plays in the game.

        Parameters
        ----------
        probabilities : array_like
            A distribution over ``action_space`` for each observation of ``list_observations()``.

        Returns
        -------
        ndarray, list or dict
            A policy for ``evaluate`` and ``exploitability``. At each state, the probability of the
            unavailable actions is divided equally among the available ones.
        """
        return self._simulator.to_game_policy(self.player, probabilities)

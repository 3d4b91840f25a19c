"""A game with PettingZoo's parallel API. Importing it requires pettingzoo."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, SupportsIndex

import numpy as np
import pettingzoo
from gymnasium import spaces
from gymnasium.utils import seeding
from numpy.typing import NDArray

from . import _core
from ._observations import Observation
from ._policies import is_max_player
from ._simulator import GameEnv, GamePolicy, Info, Simulator
from ._types import Numbers, PlayerName

_PLAYERS = ("max", "min")


class ParallelEnv(GameEnv, pettingzoo.ParallelEnv[str, Observation, SupportsIndex]):
    """The result of ``make_parallel_env``. Its agents are "max" and "min"."""

    def __init__(self, simulator: Simulator) -> None:
        self._simulator = simulator
        self.metadata = {"name": "nashcert_v0", "render_modes": [], "is_parallelizable": True}
        self.render_mode = None
        self.possible_agents = list(_PLAYERS)
        self.agents: list[str] = []
        self.observation_spaces = {player: simulator.encoder.make_space() for player in _PLAYERS}
        self.action_spaces = {player: simulator.make_action_space(player) for player in _PLAYERS}
        self.state_space = simulator.encoder.make_space()
        self._generator: np.random.Generator | None = None

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        """Return the observation space of the agent "max" or "min"."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        """Return the ``Discrete`` action space of the agent "max" or "min"."""
        return self.action_spaces[agent]

    def _make_observations(self) -> dict[str, Observation]:
        return {player: self._simulator.make_observation() for player in _PLAYERS}

    def _make_infos(self) -> dict[str, Info]:
        return {player: self._simulator.make_info(player) for player in _PLAYERS}

    def _get_generator(self) -> np.random.Generator:
        """Return the generator. It is created on first use, so that unseeded copies differ."""
        if self._generator is None:
            self._generator = np.random.default_rng()
        return self._generator

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], dict[str, Info]]:
        """Start an episode.

        Parameters
        ----------
        seed : int, optional
            A new seed for the start states and the transitions.
        options : dict, optional
            The key "state" selects the start state, in any form that ``Game.index`` accepts.

        Returns
        -------
        tuple of two dict
            The observations and the infos, by agent.
        """
        if seed is not None:
            self._generator = seeding.np_random(seed)[0]
        self._simulator.start_episode(options, self._get_generator())
        self.agents = list(_PLAYERS)
        return self._make_observations(), self._make_infos()

    def step(
        self, actions: Mapping[str, SupportsIndex]
    ) -> tuple[
        dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], dict[str, Info]
    ]:
        """Play one joint action.

        Parameters
        ----------
        actions : dict
            The action of each of the agents "max" and "min".

        Returns
        -------
        tuple of five dict
            The observations, rewards, terminations, truncations and infos, by agent.
        """
        simulator, generator = self._simulator, self._get_generator()
        simulator.require_running_episode()
        if not isinstance(actions, Mapping) or actions.keys() != set(_PLAYERS):
            raise _core.InputError(
                f'actions is {actions!r}; expected a dictionary with the keys "max" and "min"'
            )
        rewards, is_terminated, is_truncated = simulator.play_actions(
            {
                player: simulator.resolve_action(player, actions[player], generator)
                for player in _PLAYERS
            },
            generator,
        )
        if is_terminated or is_truncated:
            self.agents = []
        return (
            self._make_observations(),
            rewards,
            dict.fromkeys(_PLAYERS, is_terminated),
            dict.fromkeys(_PLAYERS, is_truncated),
            self._make_infos(),
        )

    def state(self) -> NDArray[Any]:
        """Return the current observation, which both agents share, as an array."""
        return np.asarray(self._simulator.make_observation())

    def to_game_policy(self, player: PlayerName, probabilities: Numbers) -> GamePolicy:
        """Convert an agent's action probabilities to the policy that it plays in the game.

        Parameters
        ----------
        player : {"max", "min"}
            The agent.
        probabilities : array_like
            A distribution over its action space for each observation of ``list_observations()``.

        Returns
        -------
        ndarray, list or dict
            A policy for ``evaluate`` and ``exploitability``. At each state, the probability of the
            unavailable actions is divided equally among the available ones.
        """
        is_max_player(player)
        return self._simulator.to_game_policy(player, probabilities)

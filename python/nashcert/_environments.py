"""Creates reinforcement-learning environments from games. Their packages are optional."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Literal

from . import _core
from ._arguments import check_arguments
from ._game import Game
from ._policies import is_max_player
from ._types import Horizon, Numbers, PlayerName

if TYPE_CHECKING:
    from ._gymnasium_env import GymnasiumEnv
    from ._parallel_env import ParallelEnv
else:  # check_arguments evaluates the return annotations, even without the optional packages.
    GymnasiumEnv = ParallelEnv = object


def _require_package(function_name: str, package_name: str) -> None:
    try:
        importlib.import_module(package_name)
    except ImportError as error:
        raise ImportError(
            f"{function_name} requires {package_name}, whose import failed ({error}); "
            f"run pip install {package_name}"
        ) from error


def _select_player(
    player: PlayerName | None, max_policy: Numbers, min_policy: Numbers
) -> tuple[PlayerName, Numbers]:
    """Return the player whom the agent controls, and the policy of the opponent."""
    if player is None:
        player = "max" if max_policy is None else "min"
    own_policy, opponent_policy = (
        (max_policy, min_policy) if is_max_player(player) else (min_policy, max_policy)
    )
    if own_policy is not None:
        raise _core.InputError(
            f"got {player}_policy, but the agent is the {player} player; expected only the "
            "opponent's policy: min_policy for a max agent, or max_policy for a min agent"
        )
    return player, opponent_policy


@check_arguments
def make_parallel_env(
    game: Game,
    *,
    observations: Numbers = "index",
    start: Numbers = None,
    max_episode_steps: Horizon = None,
    terminate_on_discount: bool = False,
    unavailable_action: Literal["uniform", "error"] = "uniform",
) -> ParallelEnv:
    """Create a PettingZoo parallel environment in which two agents play a game.

    The agents are "max" and "min". The agent "max" receives the game's reward, and the agent "min"
    receives its negative. A horizon terminates the episode, and the last reward then includes gamma
    times the terminal value. Each info holds the "state", the "step" and the "action_mask".

    Parameters
    ----------
    game : Game
        The game to simulate.
    observations : {"index", "one-hot"}, array_like or dict, default "index"
        What an agent observes. "index" is the index of the state in a ``Discrete`` space, or
        ``step * game.states + state`` if the game has a horizon. "one-hot" is that index as a
        float32 vector. An array of shape (states, d) or (horizon, states, d), or a dictionary by
        state, gives your own vectors.
    start : array_like, dict, int or str, optional
        The start distribution. The default is that of ``evaluate``: the game's sigma if the game
        specifies one, and otherwise its rho.
    max_episode_steps : int or math.inf, optional
        The number of steps after which an episode is truncated. By default there is no limit if the
        game has a horizon, or if gamma < 1 and ``terminate_on_discount`` is true. Otherwise the
        default is 1000 for gamma = 1, and the smallest t >= 100 with ``gamma**t <= 1e-6`` for
        gamma < 1.
    terminate_on_discount : bool, default False
        Whether the episode also terminates with probability 1 - gamma after each step. The expected
        undiscounted sum of the rewards is then the discounted value.
    unavailable_action : {"uniform", "error"}, default "uniform"
        The effect of an action that the current state does not have. "uniform" plays a uniformly
        drawn available action instead, and "error" raises ``InputError``.

    Returns
    -------
    pettingzoo.ParallelEnv
        The environment. Its method ``list_observations()`` returns every observation, and
        ``to_game_policy(player, probabilities)`` converts an agent's action probabilities at those
        observations to a policy for ``evaluate`` and ``exploitability``.

    Raises
    ------
    ImportError
        If pettingzoo is not installed.
    InputError
        If an argument is invalid or does not fit the game.

    Examples
    --------
    >>> game = nashcert.Game.from_arrays([[[3, 0], [1, 2]]], np.ones((1, 2, 2, 1)), 0.9)
    >>> env = nashcert.make_parallel_env(game)
    >>> observations, infos = env.reset(seed=0)
    >>> env.step({"max": 1, "min": 1})[1]
    {'max': 2.0, 'min': -2.0}
    """
    _require_package("make_parallel_env", "pettingzoo")
    from ._parallel_env import ParallelEnv  # noqa: PLC0415 (pettingzoo is optional.)
    from ._simulator import Simulator  # noqa: PLC0415

    return ParallelEnv(
        Simulator(
            game, observations, start, max_episode_steps, terminate_on_discount, unavailable_action
        )
    )


@check_arguments
def make_gymnasium_env(
    game: Game,
    min_policy: Numbers = None,
    *,
    max_policy: Numbers = None,
    player: PlayerName | None = None,
    logits: bool = False,
    observations: Numbers = "index",
    start: Numbers = None,
    max_episode_steps: Horizon = None,
    terminate_on_discount: bool = False,
    unavailable_action: Literal["uniform", "error"] = "uniform",
) -> GymnasiumEnv:
    """Create a Gymnasium environment in which one agent plays a game against a fixed opponent.

    The agent always maximises: as the min player, it receives the negative of the game's reward. A
    horizon terminates the episode, and the last reward then includes gamma times the terminal
    value. Each info holds the "state", the "step" and the "action_mask".

    Parameters
    ----------
    game : Game
        The game to simulate.
    min_policy : array_like, dict or Solution, optional
        The opponent's policy if the agent is the max player, in any form that ``evaluate`` accepts
        except a batch. The default is uniform.
    max_policy : array_like, dict or Solution, optional
        The opponent's policy if the agent is the min player, in the same forms.
    player : {"max", "min"}, optional
        The player whom the agent controls. The default is "min" if ``max_policy`` is given, and
        otherwise "max".
    logits : bool, default False
        Whether the opponent's policy holds logits instead of probabilities.
    observations : {"index", "one-hot"}, array_like or dict, default "index"
        What an agent observes. "index" is the index of the state in a ``Discrete`` space, or
        ``step * game.states + state`` if the game has a horizon. "one-hot" is that index as a
        float32 vector. An array of shape (states, d) or (horizon, states, d), or a dictionary by
        state, gives your own vectors.
    start : array_like, dict, int or str, optional
        The start distribution. The default is that of ``evaluate``: the game's sigma if the game
        specifies one, and otherwise its rho.
    max_episode_steps : int or math.inf, optional
        The number of steps after which an episode is truncated. By default there is no limit if the
        game has a horizon, or if gamma < 1 and ``terminate_on_discount`` is true. Otherwise the
        default is 1000 for gamma = 1, and the smallest t >= 100 with ``gamma**t <= 1e-6`` for
        gamma < 1.
    terminate_on_discount : bool, default False
        Whether the episode also terminates with probability 1 - gamma after each step. The expected
        undiscounted sum of the rewards is then the discounted value.
    unavailable_action : {"uniform", "error"}, default "uniform"
        The effect of an action that the current state does not have. "uniform" plays a uniformly
        drawn available action instead, and "error" raises ``InputError``.

    Returns
    -------
    gymnasium.Env
        The environment. Its method ``list_observations()`` returns every observation, and
        ``to_game_policy(probabilities)`` converts the agent's action probabilities at those
        observations to a policy for ``evaluate`` and ``exploitability``.
        ``set_opponent_policy(policy)`` replaces the opponent.

    Raises
    ------
    ImportError
        If gymnasium is not installed.
    InputError
        If an argument is invalid or does not fit the game, or the agent's own policy is given.

    Examples
    --------
    >>> game = nashcert.Game.from_arrays([[[3, 0], [1, 2]]], np.ones((1, 2, 2, 1)), 0.9)
    >>> env = nashcert.make_gymnasium_env(game, min_policy=[[1.0, 0.0]])
    >>> observation, info = env.reset(seed=0)
    >>> env.step(0)[1:4]
    (3.0, False, False)
    """
    _require_package("make_gymnasium_env", "gymnasium")
    from ._gymnasium_env import GymnasiumEnv  # noqa: PLC0415 (gymnasium is optional.)
    from ._simulator import Simulator  # noqa: PLC0415

    player, opponent_policy = _select_player(player, max_policy, min_policy)
    simulator = Simulator(
        game, observations, start, max_episode_steps, terminate_on_discount, unavailable_action
    )
    return GymnasiumEnv(simulator, player, opponent_policy, logits)

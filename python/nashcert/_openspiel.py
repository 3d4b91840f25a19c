"""Adapts an OpenSpiel game to the callbacks of `Game.explore`."""

import math
import random
from collections.abc import Callable, Hashable, Iterator, Mapping
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from . import _core
from ._arguments import ArgumentError
from ._distribution_parser import DistributionParser, to_fraction

#: The number of random moves in which `has_sampled_cycle` looks for a cycle.
_SAMPLED_MOVE_COUNT = 300
#: The action that a player with no legal action submits at a simultaneous node.
_NO_ACTION = -1


class _CountedState(NamedTuple):
    state: Any
    #: The number of player moves from the initial state, excluding chance moves.
    move_count: int


def _require_markov_game(game: Any) -> None:
    game_type = game.get_type()
    violations = {
        "has hidden information; expected a state that both players observe": (
            game_type.information.name == "IMPERFECT_INFORMATION"
        ),
        f"has {game.num_players()} players; expected 1 or 2": game.num_players() > 2,
        f"has the utility {game_type.utility.name}; expected a zero-sum or constant-sum game": (
            game.num_players() == 2 and game_type.utility.name not in ("ZERO_SUM", "CONSTANT_SUM")
        ),
        "samples its chance moves; expected explicit chance outcomes": (
            game_type.chance_mode.name == "SAMPLED_STOCHASTIC"
        ),
        "is a mean-field game; expected sequential or simultaneous dynamics": (
            game_type.dynamics.name == "MEAN_FIELD"
        ),
    }
    for description, is_violated in violations.items():
        if is_violated:
            raise _core.InputError(f"from_openspiel: game {game_type.short_name!r} {description}")


def _find_horizon_parameter(parameters: Mapping[str, Any]) -> int | None:
    """Return the parameter `horizon`, searching wrapped games' parameters too, or None."""
    nested_horizons = [
        _find_horizon_parameter(x) for x in parameters.values() if isinstance(x, Mapping)
    ]
    horizons = parameters.get("horizon"), *nested_horizons
    return next((horizon for horizon in horizons if horizon is not None), None)


class OpenSpielRules:
    """The start state, action sets, step function and state key of an OpenSpiel game."""

    def __init__(self, game: Any, key: Callable[[Any], Hashable] | None) -> None:
        if isinstance(game, str):
            import pyspiel  # noqa: PLC0415 (OpenSpiel is optional.)

            game = pyspiel.load_game(game)
        if not hasattr(game, "new_initial_state"):
            raise ArgumentError(
                f"from_openspiel: game must be a pyspiel.Game or a name, not {type(game).__name__}"
            )
        _require_markov_game(game)
        self._player_count = game.num_players()
        self.horizon_parameter = _find_horizon_parameter(game.get_parameters())
        #: OpenSpiel's maximum episode length, or None if a negative `horizon` disables the limit.
        self.step_limit: int | None = (
            None if (self.horizon_parameter or 0) < 0 else game.max_game_length()
        )
        self.counts_moves = False
        self._user_key = key
        self._has_step_rewards = game.get_type().reward_model.name == "REWARDS"
        self._distribution_parser = DistributionParser()
        self.action_count = game.num_distinct_actions()
        self.start = _CountedState(game.new_initial_state(), 0)
        if self.start.state.is_terminal():
            raise _core.InputError(
                f"from_openspiel: the initial state of game is terminal in {game}; "
                "expected at least one move"
            )

    @property
    def key(self) -> Callable[[Any], Hashable]:
        return partial(_key, self.counts_moves, user_key=self._user_key)

    def has_sampled_cycle(self) -> bool:
        """Return True if a short random rollout visits the same key twice in one episode."""
        generator = random.Random(0)
        node, visited_keys = self.start, {self.key(self.start)}
        for _ in range(_SAMPLED_MOVE_COUNT):
            outcomes = self.apply_step(node, *map(generator.choice, self.get_actions(node)))[1]
            node = generator.choice(outcomes)[0]
            if node is None:
                node, visited_keys = self.start, set()
            if self.key(node) in visited_keys:
                return True
            visited_keys.add(self.key(node))
        return False

    def get_actions(self, node: _CountedState) -> tuple[list[int], list[int]]:
        """Return both players' legal actions. A player with none gets the single action 0."""
        max_actions, min_actions = (
            self._get_legal_actions(node.state, player) or [0] for player in (0, 1)
        )
        return max_actions, min_actions

    def apply_step(
        self, node: _CountedState, a: int, b: int
    ) -> tuple[Fraction, list[tuple[Any, Fraction]]]:
        """Return the expected reward and the successor distribution of the joint action (a, b)."""
        state, move_count = node
        next_state = state.clone()
        if state.is_simultaneous_node():
            next_state.apply_actions(
                [
                    action if self._get_legal_actions(state, i) else _NO_ACTION
                    for i, action in enumerate((a, b)[: self._player_count])
                ]
            )
        elif not state.is_chance_node():
            next_state.apply_action((a, b)[state.current_player()])
        move_count += not state.is_chance_node()
        outcomes = list(self._expand_chance_nodes(next_state, Fraction(1)))
        previous_return = state.returns()[0] if node is not self.start else 0.0
        reward = sum(p * self._compute_reward(previous_return, outcome) for outcome, p in outcomes)
        return Fraction(reward), [
            (None if outcome.is_terminal() else _CountedState(outcome, move_count), p)
            for outcome, p in outcomes
        ]

    def get_notes(self, depends_on_step_count: bool) -> list[str]:
        notes = self._distribution_parser.get_notes()
        if depends_on_step_count and self.start.state.is_chance_node():
            notes.append(
                "State 0 is OpenSpiel's initial chance node, which counts as one time step."
            )
        return notes

    def _compute_reward(self, previous_return: float, state: Any) -> Fraction:
        """Return player 0's return at `state` minus `previous_return`.

        returns() accumulates rounding error, so rewards() is used instead if the two agree.
        """
        return_difference = to_fraction(state.returns()[0]) - to_fraction(previous_return)
        if not self._has_step_rewards:
            return return_difference
        reward = to_fraction(state.rewards()[0])
        is_close = math.isclose(
            reward, return_difference, abs_tol=1e-12 * max(1, abs(previous_return))
        )
        return reward if is_close else return_difference

    def _get_legal_actions(self, state: Any, player: int) -> list[int]:
        has_turn = state.is_simultaneous_node() or state.current_player() == player
        return (
            sorted(state.legal_actions(player)) if has_turn and player < self._player_count else []
        )

    def _expand_chance_nodes(self, state: Any, p: Fraction) -> Iterator[tuple[Any, Fraction]]:
        if not state.is_chance_node():
            yield state, p
            return
        actions, probabilities = zip(*state.chance_outcomes(), strict=True)
        distribution = self._distribution_parser.parse_probabilities(probabilities)
        for action, probability in zip(actions, distribution, strict=True):
            yield from self._expand_chance_nodes(state.child(action), p * probability)


# Pickled games refer to this function, and to its parameter `user_key`, by name.
def _key(
    counts_moves: bool, user_state: Any, user_key: Callable[[Any], Hashable] | None = None
) -> Hashable:
    """Return the hashable key of a _CountedState, or of a pyspiel.State that the user passed."""
    is_counted = isinstance(user_state, _CountedState)
    state, move_count = user_state if is_counted else (user_state, None)
    if user_key:
        key = user_key(state)
    else:
        key = f"{str(state).rstrip()} ({_describe_current_player(state)} to move)"
    if not counts_moves:
        return key
    move_count = _count_moves(state) if move_count is None else move_count
    return (key, move_count) if user_key else f"{key} after {move_count}"


def _describe_current_player(state: Any) -> str:
    if state.is_chance_node():
        return "chance"
    return "both" if state.is_simultaneous_node() else f"player {state.current_player()}"


def _count_moves(state: Any) -> int:
    """Count the player moves in the history, where a simultaneous move has an entry per player."""
    game = state.get_game()
    entry_count = sum(entry.player >= 0 for entry in state.full_history())
    is_simultaneous = game.get_type().dynamics.name == "SIMULTANEOUS"
    return int(entry_count // game.num_players() if is_simultaneous else entry_count)

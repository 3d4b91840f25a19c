"""Decides whether the states of an OpenSpiel game must include the move count."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from ._core import InputError
from ._explore import AmbiguousStateError, StateLimitError
from ._openspiel import OpenSpielRules
from ._types import Horizon

if TYPE_CHECKING:
    from ._game import Game

#: OpenSpiel's default for its parameter `horizon`. If `count_moves` is None, a smaller positive
#: value makes the states include the move count.
_DEFAULT_MOVE_LIMIT = 1000
#: If `count_moves` is None, a game whose move limit is reachable is rejected when the limit times
#: the number of (s, a, b) exceeds this bound.
_MAX_COUNTED_SIZE = 200_000

_ExploreFunction = Callable[[OpenSpielRules, int], "Game"]


def explore_with_limit(
    rules: OpenSpielRules,
    explore_game: _ExploreFunction,
    count_moves: bool | None,
    horizon: Horizon,
    max_states: int,
) -> tuple["Game", list[str]]:
    """Return the explored game and its notes; `explore_game` takes `rules` and a state limit."""
    if count_moves is None and 0 < (rules.horizon_parameter or 0) < _DEFAULT_MOVE_LIMIT:
        count_moves = True
    step_limit = rules.step_limit
    try:
        if (
            count_moves is None
            and step_limit is not None
            and (horizon is None or horizon >= step_limit)
        ):
            return _explore_with_automatic_step_count(
                rules, explore_game, step_limit, max_states
            ), []
        rules.counts_moves = bool(count_moves)
        game = explore_game(rules, max_states)
    except AmbiguousStateError as error:
        hint = "; if they differ in the move count, omit count_moves=False"
        raise InputError(
            f"state {error.state_name!r} has two different sets of transitions; expected one. Pass "
            "a key= that distinguishes such states, such as key=lambda state: "
            "tuple(state.history())" + (hint if count_moves is False else "")
        ) from None
    if count_moves or step_limit is None or not _can_exceed_step_limit(game, rules, step_limit):
        return game, []
    return game, [
        f"The game ignores OpenSpiel's limit of {step_limit} time steps, and any reward that is "
        "paid at that limit. Pass count_moves=True to apply the limit."
    ]


def _explore_with_automatic_step_count(
    rules: OpenSpielRules, explore_game: _ExploreFunction, step_limit: int, max_states: int
) -> "Game":
    size_error = InputError(
        f"count_moves is None, but play can reach the limit of {step_limit} moves, and counting "
        f"moves would exceed the size limit of {_MAX_COUNTED_SIZE:,}. Pass count_moves=False to "
        f"ignore the move limit, which may change the value, or count_moves=True to apply it, with "
        f"up to {step_limit} times as many states"
    )
    # With a cycle the move limit is reachable, so a smaller state limit rejects a large game early.
    state_limit = (
        _MAX_COUNTED_SIZE // max(step_limit, 1) if rules.has_sampled_cycle() else max_states
    )
    try:
        game = explore_game(rules, min(state_limit, max_states))
    except StateLimitError:
        if state_limit < max_states:
            raise size_error from None
        raise
    except AmbiguousStateError as ambiguity_error:
        rules.counts_moves = True
        try:
            return explore_game(rules, min(_MAX_COUNTED_SIZE // 10, max_states))
        except StateLimitError:
            raise ambiguity_error from None
    if not _can_exceed_step_limit(game, rules, step_limit):
        return game
    if int(game.max_actions @ game.min_actions) * step_limit > _MAX_COUNTED_SIZE:
        raise size_error
    rules.counts_moves = True
    return explore_game(rules, max_states)


def _can_exceed_step_limit(game: "Game", rules: OpenSpielRules, step_limit: int) -> bool:
    """Return True if an episode from state 0 can continue after `step_limit` player moves."""
    _, offsets, next_states, _ = (part.astype(np.int64) for part in game._core.to_flat_arrays())
    state_by_state_action = np.repeat(np.arange(game.states), game.max_actions * game.min_actions)
    source_states = np.repeat(state_by_state_action, np.diff(offsets))
    can_continue = np.ones(game.states, dtype=bool)
    for _ in range(step_limit + rules.start.state.is_chance_node()):
        could_continue = can_continue
        can_continue = (
            np.bincount(source_states[could_continue[next_states]], minlength=game.states) > 0
        )
        if not can_continue[0] or np.array_equal(could_continue, can_continue):
            break
    return bool(can_continue[0])

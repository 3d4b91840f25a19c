"""Enumerates the reachable states of a game that is defined by a step function."""

import pickle
import random
from collections.abc import Callable, Hashable, Iterable, Mapping
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arguments import call_user_code
from ._progress import ProgressLine

#: The object that describes one state in the JSON game format.
_StateDescription = dict[str, Any]

# Limits on the repeated calls of `step`, which detect a `step` that samples its outcomes and a
# `key` that merges states with different transitions.
_MAX_RECHECKED_STATES = 1000
_MAX_RECHECKED_TRANSITIONS = 25_000
_MAX_WALK_DEPTH = 900


class StateLimitError(_core.InputError):
    """More than max_states states are reachable."""


class AmbiguousStateError(_core.InputError):
    """Two states with the same key have different rewards or transitions."""

    def __init__(self, message: str, state_name: str = "") -> None:
        super().__init__(message)
        self.state_name = state_name


# Pickled games refer to `_itself`, `_lost_key`, StateKeys and its attributes by name.
def _itself(state: Any) -> Any:
    """Return `state`; this is the default key function."""
    return state


def _lost_key(state: Any) -> Hashable:
    """Raise InputError; this replaces a key function that could not be pickled."""
    raise _core.InputError(
        f"cannot look up the state {state!r}, since the game's key function could not be pickled; "
        "expected a state name from game.names"
    )


def _replace_if_unpicklable(value: Any, fallback: Any) -> Any:
    try:
        pickle.dumps(value)
    except (pickle.PicklingError, AttributeError, TypeError):
        return fallback
    return value


class StateKeys:
    """Maps the user's state objects or keys to the state names of an explored game."""

    def __init__(self, key: Callable[[Any], Hashable] | None = None) -> None:
        self.key = key or _itself
        self.names: dict[Hashable, str] = {}
        #: The user's action objects for the max and the min player, by state name.
        self.actions: dict[str, tuple[list[Any], list[Any]]] = {}

    def __getstate__(self) -> dict[str, Any]:
        fallbacks = {"key": _lost_key, "names": {}, "actions": {}}
        return {
            name: _replace_if_unpicklable(value, fallbacks[name])
            for name, value in vars(self).items()
        }

    def get_name(self, state: Any) -> str:
        if not isinstance(state, str) and not (isinstance(state, Hashable) and state in self.names):
            state = self.key(state)
        return self.names.get(state, str(state))


def make_action_masks(
    keys: StateKeys, state_names: list[str], min_width: int = 0
) -> dict[str, NDArray[np.bool_]]:
    """Return the action masks of the players whose actions are all integers.

    A mask has at least `min_width` columns, unless the player's only action is 0.
    """
    masks = {}
    for player_index, player in enumerate(("max", "min")):
        action_lists = [keys.actions[name][player_index] for name in state_names]
        if not all(isinstance(action, Integral) for actions in action_lists for action in actions):
            continue
        width = 1 + max(map(max, action_lists))
        masks[player] = np.zeros(
            (len(state_names), max(width, min_width) if width > 1 else 1), dtype=bool
        )
        for s, actions in enumerate(action_lists):
            masks[player][s, actions] = True
    return masks


class Explorer:
    """Numbers states in breadth-first order, and describes each in the JSON game format."""

    def __init__(
        self, step: Callable[..., Any], actions: Any, keys: StateKeys, max_states: int
    ) -> None:
        self._step = step
        self._actions = actions
        self._keys = keys
        self._max_states = max_states
        self._discovered_states: list[tuple[str, Any]] = []
        #: The most recent state object for each name in use; "$end" is reserved for termination.
        self._latest_state_by_name: dict[str, Any] = {"$end": None}

    def enumerate_states(
        self, start: Any, shows_progress: bool, terminal: Callable[[Any], Any] | None
    ) -> list[_StateDescription]:
        """Return the description of each reachable state, with that of `start` first.

        The others are sorted by key if all keys are non-negative integers, and otherwise are in
        breadth-first order. If `terminal` is not None, it gives each state's terminal value.
        """
        with ProgressLine(shows_progress) as progress:
            descriptions = self._describe_reachable_states(start, progress)
        if terminal is not None:
            states_by_name = dict(self._discovered_states)
            for description in descriptions:
                description["terminal"] = _core.format_number(
                    call_user_code(terminal, states_by_name[description["name"]])
                )
        return descriptions

    def _describe_reachable_states(
        self, start: Any, progress: ProgressLine
    ) -> list[_StateDescription]:
        self._register_state(start)
        descriptions = {}
        for name, state in self._discovered_states:
            descriptions[name] = self._describe_state(name, state)[0]
            progress.set_status(
                f"exploring: {len(descriptions):,} of {len(self._discovered_states):,} known states"
            )
        transition_count = sum(
            len(row) for description in descriptions.values() for row in description["reward"]
        )
        recheck_count = min(
            _MAX_RECHECKED_STATES,
            _MAX_RECHECKED_TRANSITIONS * len(descriptions) // max(transition_count, 1),
        )
        for completed_count, (name, description) in enumerate(descriptions.items()):
            progress.set_status(
                f"checking that step is deterministic: {completed_count:,} of "
                f"{len(descriptions):,} states"
            )
            for _ in range(1 + recheck_count // len(descriptions)):
                self._recheck_transitions(self._latest_state_by_name[name], description)
        self._check_random_walk(start, descriptions, recheck_count)
        keys: list[Any] = list(self._keys.names)
        if all(isinstance(key, Integral) and int(key) >= 0 for key in keys):
            keys[1:] = sorted(keys[1:])
        return [descriptions[self._keys.names[key]] for key in keys]

    def _check_random_walk(
        self, start: Any, descriptions: Mapping[str, _StateDescription], step_count: int
    ) -> None:
        """Recheck the states on a random walk, since a state may hold data that its key omits."""
        choose_successor = random.Random(0).choice
        state, depth = start, 0
        for _ in range(step_count):
            successors = self._recheck_transitions(state, descriptions[self._register_state(state)])
            can_continue = successors and depth < _MAX_WALK_DEPTH
            state, depth = (choose_successor(successors), depth + 1) if can_continue else (start, 0)

    def _recheck_transitions(
        self, state: Any, expected_description: _StateDescription
    ) -> list[Any]:
        """Call `step` on `state` again, and return the successor states.

        Raise AmbiguousStateError if the rewards or outcomes differ from `expected_description`.
        """
        name = expected_description["name"]
        actual_description, successors = self._describe_state(name, state)
        if actual_description != expected_description and _to_exact_transitions(
            actual_description
        ) != _to_exact_transitions(expected_description):
            actual, expected = (
                f"rewards {description['reward']} and successors {description['next']}"[:200]
                for description in (actual_description, expected_description)
            )
            raise AmbiguousStateError(
                f"state {name!r} has two different sets of transitions: got {actual}; expected "
                f"{expected}, as on an earlier call. "
                "step must return every outcome with its probability, not a sample, and key must "
                "distinguish states with different transitions, for example by a step count",
                name,
            )
        return successors

    def _register_state(self, state: Any) -> str:
        """Return the name of `state`, and append the state to the queue if its key is new."""
        key = state if self._keys.key is _itself else call_user_code(self._keys.key, state)
        name = self._keys.names.get(key)
        if name is None:
            if len(self._discovered_states) == self._max_states:
                raise StateLimitError(
                    f"more than {self._max_states} states are reachable; expected at most "
                    f"max_states={self._max_states}, so increase max_states. Setting horizon "
                    "does not limit the enumeration"
                )
            name = str(key)
            if name in self._latest_state_by_name:
                name = f"{key} #{len(self._discovered_states)}"
            self._keys.names[key] = name
            self._discovered_states.append((name, state))
        self._latest_state_by_name[name] = state
        return name

    def _format_outcomes(
        self, outcomes: Mapping[Any, Any] | Iterable[tuple[Any, Any]] | None, successors: list[Any]
    ) -> dict[str, str]:
        if outcomes is None:
            return {}
        probabilities_by_state: dict[str, list[Any]] = {}
        for state, p in outcomes.items() if isinstance(outcomes, Mapping) else outcomes:
            if p == 0:
                continue
            probabilities_by_state.setdefault(
                "$end" if state is None else self._register_state(state), []
            ).append(p)
            if state is not None:
                successors.append(state)
        return {
            name: _format_exact_sum(probabilities)
            for name, probabilities in probabilities_by_state.items()
        }

    def _describe_state(self, name: str, state: Any) -> tuple[_StateDescription, list[Any]]:
        """Return the JSON description of `state`, and its successor states."""
        description: _StateDescription = {"name": name}
        successors: list[Any] = []
        if self._actions is None:
            transitions = [list(row) for row in call_user_code(self._step, state)]
        else:
            action_sets = self._actions
            if callable(action_sets):
                action_sets = call_user_code(action_sets, state)
            max_actions, min_actions = (
                list(actions) if isinstance(actions, Iterable) else list(range(actions))
                for actions in action_sets
            )
            self._keys.actions[name] = max_actions, min_actions
            transitions = [
                [call_user_code(self._step, state, a, b) for b in min_actions] for a in max_actions
            ]
            for player, actions in (("max", max_actions), ("min", min_actions)):
                if (labels := list(map(str, actions))) != list(map(str, range(len(actions)))):
                    description[f"{player}_actions"] = labels
        try:
            description["reward"] = [
                [_core.format_number(reward) for reward, _ in row] for row in transitions
            ]
            description["next"] = [
                [self._format_outcomes(outcomes, successors) for _, outcomes in row]
                for row in transitions
            ]
        except StateLimitError:
            raise
        except (TypeError, ValueError) as error:
            raise _core.InputError(
                f"state {name!r}: {error} (step must return pairs of a reward and its outcomes)"
            ) from None
        return description, successors


def _to_exact_transitions(description: _StateDescription) -> _StateDescription:
    """Convert the rewards and probabilities to Fractions, so that equal numbers compare equal."""
    return {
        "reward": [[_core.parse_fraction(text) for text in row] for row in description["reward"]],
        "next": [
            [
                {name: _core.parse_fraction(p) for name, p in (outcomes or {"$end": "1"}).items()}
                for outcomes in row
            ]
            for row in description["next"]
        ],
    }


def _format_exact_sum(probabilities: list[Any]) -> str:
    """Format the exact sum of `probabilities`, as a fraction if any term is one.

    A sum of decimals is formatted as a decimal, since the parser normalises only decimal rows.
    """
    texts = [_core.format_number(p) for p in probabilities]
    if len(texts) == 1:
        return texts[0]
    if any(text.startswith("-") for text in texts):
        raise ValueError(f"a probability is negative in {texts}; expected non-negative numbers")
    probability_sum = sum(map(_core.parse_fraction, texts))
    if any("/" in text for text in texts):
        return _core.format_number(probability_sum)
    decimal_places = max(len(text.partition(".")[2]) for text in texts)
    return f"{int(probability_sum * 10**decimal_places)}e-{decimal_places}"

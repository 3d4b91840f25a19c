"""Converts the transition table of a Gymnasium toy-text environment to a game document."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from numbers import Integral
from typing import Any

from . import _core
from ._arguments import ArgumentError
from ._distribution_parser import DistributionParser, to_fraction
from ._explore import StateKeys
from ._types import Horizon

_PASSIVE_WRAPPERS = {
    "HumanRendering",
    "OrderEnforcing",
    "PassiveEnvChecker",
    "RecordEpisodeStatistics",
    "RecordVideo",
    "RenderCollection",
    "TimeLimit",
}


def _to_ordered_dict(table: Any) -> dict[Any, Any]:
    """Convert a list or a mapping to a dictionary, sorted by key if all keys are integers."""
    if not isinstance(table, Mapping):
        return dict(enumerate(table))
    has_integer_keys = all(isinstance(key, Integral) for key in table)
    return dict(sorted(table.items()) if has_integer_keys else table)


def _list_wrappers(env: Any) -> list[Any]:
    return [env, *_list_wrappers(env.env)] if hasattr(env, "env") else []


def _require_unmodified_dynamics(env: Any) -> None:
    """Raise InputError if a wrapper or a subclass may make `env` deviate from its table P."""
    for wrapper in _list_wrappers(env):
        if type(wrapper).__name__ not in _PASSIVE_WRAPPERS:
            raise _core.InputError(
                f"env has the wrapper {type(wrapper).__name__}, which may change the dynamics in "
                "the table P; pass env.unwrapped, or a table that includes the wrapper's effect"
            )
    base_env = getattr(env, "unwrapped", env)
    for method in ("step", "reset"):
        defining_classes = [cls for cls in type(base_env).__mro__ if method in vars(cls)]
        implementations = [cls for cls in defining_classes if not cls.__module__.endswith(".core")]
        if len(implementations) > 1 or method in getattr(base_env, "__dict__", ()):
            raise _core.InputError(
                f"env: {type(base_env).__name__} overrides {method}, so its dynamics may differ "
                "from its table P. If they are equal, pass env.unwrapped.P, and set rho with "
                "Game.replace"
            )


def _find_time_limit(env: Any) -> int | None:
    """Return the minimum step limit of the TimeLimit wrappers and `env.spec`, or None if none."""
    limits = [vars(wrapper).get("_max_episode_steps") for wrapper in _list_wrappers(env)]
    limits.append(getattr(getattr(env, "spec", None), "max_episode_steps", None))
    return min(filter(None, limits), default=None)


class GymnasiumTable:
    """The table P of an environment, where P[s][a] lists (probability, next, reward, done)."""

    def __init__(self, env: Any) -> None:
        _require_unmodified_dynamics(env)
        self._env = getattr(env, "unwrapped", env)
        self._time_limit = _find_time_limit(env)
        table = getattr(self._env, "P", env)
        if not isinstance(table, Mapping | Sequence) or isinstance(table, str):
            raise ArgumentError(
                "from_gymnasium: env must be an environment with a transition table P, or such a "
                f"table; got {type(self._env).__name__}"
            )
        if getattr(self._env, "fickle_passenger", False):
            raise _core.InputError(
                "env has fickle_passenger=True, whose effect is not in the table P; "
                "expected fickle_passenger=False"
            )
        self._table = _to_ordered_dict(table)
        self._parser = DistributionParser()
        self.keys = StateKeys()
        self.keys.names = {state: str(state) for state in self._table}

    def to_document(self) -> dict[str, Any]:
        states = [
            self._describe_state(state, _to_ordered_dict(entries_by_action))
            for state, entries_by_action in self._table.items()
        ]
        document = {"discount": 1, "states": states}
        if (rho := getattr(self._env, "initial_state_distrib", None)) is not None:
            document["rho"] = self._parser.parse_probabilities(map(float, rho))
        return document

    def get_notes(self, horizon: Horizon) -> list[str]:
        notes = self._parser.get_notes()
        if self._time_limit and (horizon is None or horizon > self._time_limit):
            notes.append(
                f"The game ignores the environment's limit of {self._time_limit} time steps. "
                f"Pass horizon={self._time_limit} to apply that limit."
            )
        return notes

    def _describe_state(self, state: Any, entries_by_action: dict[Any, Any]) -> dict[str, Any]:
        name = str(state)
        self.keys.actions[name] = list(entries_by_action), [0]
        transitions = [self._read_transition(state, *entry) for entry in entries_by_action.items()]
        has_default_actions = list(entries_by_action) == list(range(len(transitions)))
        return {
            "name": name,
            "reward": [[reward] for reward, _ in transitions],
            "next": [[outcomes] for _, outcomes in transitions],
        } | ({} if has_default_actions else {"max_actions": list(map(str, entries_by_action))})

    def _read_transition(
        self, state: Any, action: Any, entries: Any
    ) -> tuple[Fraction, dict[str, Fraction]]:
        """Return the expected reward and the successor distribution of (`state`, `action`)."""
        reward = Fraction(0)
        outcomes: dict[str, Fraction] = {}
        try:
            probabilities = self._parser.parse_probabilities(entry[0] for entry in entries)
            for p, (_, next_state, outcome_reward, done) in zip(
                probabilities, entries, strict=True
            ):
                if not done and next_state not in self._table:
                    raise ValueError(
                        f"the next state {next_state!r} is not among the {len(self._table)} "
                        "states of P"
                    )
                name = "$end" if done else self.keys.names[next_state]
                outcomes[name] = outcomes.get(name, 0) + p
                reward += p * to_fraction(outcome_reward)
        except (TypeError, ValueError) as error:
            raise _core.InputError(
                f"P[{state!r}][{action!r}]: {error} "
                "(expected a list of (probability, next state, reward, done))"
            ) from None
        return reward, outcomes

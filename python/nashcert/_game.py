"""The Game class, with its constructors from arrays, tables, callbacks and other packages."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Hashable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from numbers import Integral
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arguments import check_arguments, make_entropy_weights
from ._conventions import add_step_to_errors, normalise_mdp_arrays, split_by_step
from ._encoding import format_json, format_options, make_objective_options, make_required_objective
from ._explore import Explorer, StateKeys, make_action_masks
from ._features import export_features, read_features
from ._from_arrays import normalise_arrays
from ._gymnasium import GymnasiumTable
from ._layout import Layout
from ._number_arrays import to_number_array
from ._openspiel import OpenSpielRules
from ._openspiel_limit import explore_with_limit
from ._tables import Arrays, TableReader
from ._to_arrays import export_arrays
from ._transitions import read_columns
from ._types import ByState, Floats, Horizon, Number, Numbers, Path


def _key_by_state_name(state_names: list[str], start_distribution: Numbers) -> Numbers:
    is_list = np.ndim(start_distribution) == 1 and len(start_distribution) == len(state_names)
    return (
        dict(zip(state_names, start_distribution, strict=True)) if is_list else start_distribution
    )


class Game:
    """A two-player zero-sum Markov game.

    At each state, the max player chooses a row action and the min player chooses a column action.
    The min player then pays a reward to the max player, and the next state is drawn. A Markov
    decision process (MDP) is a game in which one player has a single action.

    Create a game with ``nashcert.load``, ``nashcert.generate``, or a class method such as
    ``Game.from_arrays``. A game does not change after its creation; ``replace`` returns a modified
    copy. Every number is stored exactly, and a float means its shortest decimal, so 0.9 is 9/10.
    """

    def __init__(
        self,
        instance: _core.Instance,
        masks: Mapping[str, NDArray[np.bool_]] | None = None,
        keys: StateKeys | None = None,
    ) -> None:
        """Wrap a native game. Use `load`, `generate` or a class method to construct a game."""
        self._instance = instance
        self._core = instance.game
        self._masks = dict(masks or {})
        self._keys = keys or StateKeys()
        self._oracles: dict[int, _core.Oracle] = {}
        self._optimal_solutions: dict[int, _core.Solution] = {}

    @classmethod
    @check_arguments
    def from_json(cls, document: str | Mapping[str, Any]) -> Game:
        """Create a game from a document in nashcert's JSON format.

        Parameters
        ----------
        document : str or dict
            The JSON text, or the dictionary that it encodes. If the document is a counterexample,
            the game keeps the policies and parameters that ``check`` needs to replay it.

        Returns
        -------
        Game
            The validated game.

        Raises
        ------
        InputError
            If ``document`` is not a valid game.

        Warns
        -----
        UserWarning
            If a distribution was divided by a sum that differs from 1 by more than 1e-6.
        """
        text = document if isinstance(document, str) else format_json(document)
        return cls(_core.parse_game(text))._warn_if_normalised()

    @classmethod
    @check_arguments
    def from_arrays(
        cls,
        reward: Numbers,
        transition: Numbers,
        discount: Number | None = None,
        axes: str = "sabt",
        *,
        horizon: Horizon = None,
        terminal: Numbers = None,
        average: bool = False,
        reward_axes: str | None = None,
        pairs: tuple[Numbers, Numbers] | None = None,
        row_player: Literal["max", "min"] = "max",
        actions: tuple[int, int] | None = None,
        max_mask: Numbers = None,
        min_mask: Numbers = None,
        ending: Numbers = None,
        names: Sequence[str] = (),
        rho: Numbers = None,
        sigma: Numbers = None,
        max_features: Numbers = None,
        min_features: Numbers = None,
    ) -> Game:
        """Create a game from arrays of rewards and transition probabilities.

        The entries may be floats, integers or Fractions. In the shapes below, s is the state, a is
        the row player's action, b is the column player's action, and t is the next state.

        Parameters
        ----------
        reward : array_like
            The rewards r[s], r[s, a, b] or r[s, a, b, t], or a list with an array for each state.
            The reward ``-inf`` forbids an action of the max player, and ``inf`` forbids an action
            of the min player. An MDP's rewards r[s, a, t] may be sparse, in the same forms as
            ``transition``.
        transition : array_like or sparse matrix
            The transition probabilities P[s, a, b, t], or a list with an array for each state. It
            may also be a SciPy sparse matrix with a row for each (s, a, b), or a list of that
            matrix's blocks along the first axes: by state for ``axes="sabt"``, and by action for
            ``axes="abst"``.
        discount : number, optional
            The discount factor gamma, from 0 to 1. The discount 1 without a horizon selects the
            total reward. It is required unless ``horizon`` or ``average`` is set.
        axes : str, default "sabt"
            The order of the axes of ``transition``, as letters. A player whose letter is absent has
            one action. The letter j is the joint action ``a * columns + b``. A leading letter h is
            the time step, and the length of that axis is the horizon. QuantEcon's MDPs use "sat".
            The MDPs of pymdptoolbox use "ast", with rewards r[s, a].
        horizon : int, optional
            The number of time steps of a finite-horizon game. By default the horizon is infinite.
        terminal : array_like of shape (states,), optional
            The value of each state at the end of a finite horizon. The default is 0.
        average : bool, default False
            Whether the objective is the long-run average reward per time step.
        reward_axes : str, optional
            The order of the axes of ``reward``, if it differs from ``axes``.
        pairs : tuple of two array_like, optional
            The ``s_indices`` and ``a_indices`` of QuantEcon's state-action pair form, for
            ``axes="sat"``.
        row_player : {"max", "min"}, default "max"
            The role of the player whose actions are on the axis a.
        actions : tuple of two int, optional
            The numbers of row actions and column actions. They are required if ``axes`` has the
            letter j.
        max_mask : array_like of shape (states, actions), optional
            True where an action of the max player is available. Masked entries in a NumPy masked
            array also mark actions as unavailable.
        min_mask : array_like of shape (states, actions), optional
            True where an action of the min player is available.
        ending : array_like or {"missing"}, optional
            The termination probability, by state or in the shape of r[s, a, b]. With "missing", it
            is 1 minus the sum of each row of ``transition``. By default the game never terminates.
        names : sequence of str, optional
            The name of each state.
        rho : array_like, dict, int or str, optional
            The start distribution under which the optimality gap is measured. It is a probability
            for each state, a dictionary by state, one state's name or index, or "uniform". The
            default is uniform.
        sigma : array_like, dict, int or str, optional
            The start distribution that the papers' algorithms optimise. It has the same forms as
            ``rho``. The default is uniform.
        max_features : array_like of shape (states, actions, d), optional
            The feature vector of each action of the max player, for the log-linear policies of the
            online algorithms. It may also be a list with an array of shape (actions, d) for each
            state, in which None gives that state one-hot features. The rows of unavailable actions
            are ignored.
        min_features : array_like of shape (states, actions, d), optional
            The feature vector of each action of the min player, in the same forms as
            ``max_features``.

        Returns
        -------
        Game
            The validated game.

        Raises
        ------
        InputError
            If the shapes are inconsistent, or a row of ``transition`` is not a distribution.

        Warns
        -----
        UserWarning
            If a distribution was divided by a sum that differs from 1 by more than 1e-6.

        Examples
        --------
        >>> reward = np.array([[[3, 0], [1, 2]]])  # One state, with 2 x 2 joint actions.
        >>> game = nashcert.Game.from_arrays(reward, np.ones((1, 2, 2, 1)), discount=0.9)
        >>> game.states, game.discount
        (1, Fraction(9, 10))
        """
        if row_player not in ("max", "min"):
            raise _core.InputError(f'row_player must be "max" or "min", not {row_player!r}')
        deficit_terminates = isinstance(ending, str) and ending == "missing"
        step_axes, step_arrays = split_by_step(
            reward, transition, None if deficit_terminates else ending, axes, reward_axes
        )
        step_instances, masks = [], {}
        for step, (r, P, step_ending) in enumerate(step_arrays):
            with add_step_to_errors(step if "h" in axes else None):
                normalised_arrays = normalise_arrays(
                    *normalise_mdp_arrays(r, P, step_axes, reward_axes, pairs),
                    step_ending,
                    step_axes,
                    actions,
                    row_player == "min",
                )
                for name, mask in (("max_mask", max_mask), ("min_mask", min_mask)):
                    if mask is not None:
                        normalised_arrays.restrict_actions(name, to_number_array(mask))
                if terminal is not None and step == 0:
                    normalised_arrays.arrays["terminal"] = to_number_array(terminal)
                masks = normalised_arrays.get_masks()
                arguments = (
                    normalised_arrays.axes,
                    normalised_arrays.arrays,
                    normalised_arrays.sparse,
                )
                step_instances.append(
                    _core.build_game_from_arrays(
                        *arguments, deficit_terminates, list(map(str, names))
                    )
                )
        instance = step_instances[0]
        if "h" in axes:
            instance = _core.make_time_dependent_game(
                [step_instance.game for step_instance in step_instances]
            )
            horizon = len(step_instances) if horizon is None else horizon
        if terminal is not None and horizon is None:
            raise _core.InputError(
                "terminal holds each state's value at the horizon, so it requires a horizon; got "
                "horizon=None. Use `ending` to mark the states where play terminates"
            )
        if terminal is not None and np.asarray(terminal).dtype == bool:
            raise _core.InputError(
                "terminal must hold each state's value at the horizon; got the dtype bool. "
                "Use `ending` to mark the states where play terminates"
            )
        instance = instance.with_objective(make_required_objective(discount, horizon, average), [])
        game = cls(instance, masks)._with_features(max_features, min_features)
        if game._layout.has_permuted_numbers:  # A list rho or sigma is in index order.
            rho, sigma = (_key_by_state_name(game.names, start) for start in (rho, sigma))
        return game._with_overrides({}, rho, sigma)._warn_if_normalised()

    @classmethod
    @check_arguments
    def from_transitions(
        cls,
        table: Any,
        discount: Number | None = None,
        *,
        horizon: Horizon = None,
        average: bool = False,
        row_player: Literal["max", "min"] | None = None,
        ending: Literal["missing"] | None = None,
        rho: Numbers = None,
        sigma: Numbers = None,
    ) -> Game:
        """Create a game from a table that has one transition in each row.

        Parameters
        ----------
        table : DataFrame, dict of columns, or list of records
            The transitions. The columns are state, action (or max_action and min_action),
            next_state, probability, reward and optionally done. The other column names that CSV
            files may use are accepted too.
        discount : number, optional
            The discount factor gamma, from 0 to 1. The discount 1 without a horizon selects the
            total reward. It is required unless ``horizon`` or ``average`` is set.
        horizon : int, optional
            The number of time steps of a finite-horizon game. By default the horizon is infinite.
        average : bool, default False
            Whether the objective is the long-run average reward per time step.
        row_player : {"max", "min"}, optional
            The role of the first player in the input. The default is "max".
        ending : {"missing"}, optional
            With "missing", the termination probability of a joint action is 1 minus the sum of its
            listed probabilities. By default such a deficit is an error.
        rho : array_like, dict, int or str, optional
            The start distribution under which the optimality gap is measured. It is a probability
            for each state, a dictionary by state, one state's name or index, or "uniform". The
            default is uniform.
        sigma : array_like, dict, int or str, optional
            The start distribution that the papers' algorithms optimise. It has the same forms as
            ``rho``. The default is uniform.

        Returns
        -------
        Game
            The validated game.

        Raises
        ------
        InputError
            If a column is missing or repeated, or the rows do not form a valid game.

        Warns
        -----
        UserWarning
            If a distribution was divided by a sum that differs from 1 by more than 1e-6.
        """
        options = make_objective_options(discount, horizon, average)
        options |= format_options(row_player=row_player, ending=ending)
        game = cls(_core.build_game_from_transitions(*read_columns(table), options))
        return game._with_overrides({}, rho, sigma)._warn_if_normalised()

    @classmethod
    @check_arguments
    def from_gymnasium(
        cls,
        env: Any,
        discount: Number | None = None,
        *,
        horizon: Horizon = None,
        average: bool = False,
    ) -> Game:
        """Create the MDP of a Gymnasium environment that has a transition table ``P``.

        States and actions keep their numbers. A transition whose done flag is true terminates the
        game.

        Parameters
        ----------
        env : gymnasium.Env or table
            The environment, or its table. ``P[state][action]`` lists tuples (probability, next
            state, reward, done).
        discount : number, optional
            The discount factor gamma, from 0 to 1. The discount 1 without a horizon selects the
            total reward. It is required unless ``horizon`` or ``average`` is set.
        horizon : int, optional
            The number of time steps. A time limit that a wrapper of ``env`` sets applies only if
            you pass it here.
        average : bool, default False
            Whether the objective is the long-run average reward per time step.

        Returns
        -------
        Game
            The validated game.

        Raises
        ------
        InputError
            If ``env`` has no valid table, or has a wrapper or a subclass that may change its
            dynamics.
        """
        table = GymnasiumTable(env)
        instance = _core.parse_game(format_json(table.to_document()))
        instance = instance.with_objective(
            make_required_objective(discount, horizon, average), table.get_notes(horizon)
        )
        masks = make_action_masks(table.keys, instance.game.names)
        return cls(instance, masks, table.keys)._warn_if_normalised()

    @classmethod
    @check_arguments
    def from_openspiel(
        cls,
        game: Any,
        discount: Number = 1,
        *,
        horizon: Horizon = None,
        count_moves: bool | None = None,
        key: Callable[[Any], Hashable] | None = None,
        max_states: int = 1_000_000,
        progress: bool = True,
    ) -> Game:
        """Create a game from an OpenSpiel game that has no hidden information.

        OpenSpiel's player 0 is the max player, and the initial state is state 0. Chance nodes
        become transition probabilities, and actions keep their numbers.

        Parameters
        ----------
        game : pyspiel.Game or str
            The OpenSpiel game, or its name.
        discount : number, default 1
            The discount factor gamma. The default gives the total reward.
        horizon : int, optional
            The number of time steps of a finite-horizon game. By default the horizon is infinite.
        count_moves : bool, optional
            Whether each state includes the number of time steps so far, which OpenSpiel's limit on
            the game length needs. False gives the game without that limit. By default, the count is
            included if the limit is reachable, and ``InputError`` is raised if that would make the
            game too large.
        key : callable, optional
            A function that maps a ``pyspiel.State`` to a hashable identifier. By default, two
            states are the same if their text is equal.
        max_states : int, default 1_000_000
            The maximum number of states to enumerate.
        progress : bool, default True
            Whether an enumeration that takes over two seconds shows its progress on standard error.

        Returns
        -------
        Game
            The validated game.

        Raises
        ------
        InputError
            If ``game`` is not a zero-sum Markov game, if it is too large, or if two different
            states have the same key.
        """

        def explore_rules(rules: OpenSpielRules, state_limit: int) -> Game:
            return cls.explore(
                rules.start,
                rules.apply_step,
                discount,
                horizon=horizon,
                actions=rules.get_actions,
                key=rules.key,
                max_states=state_limit,
                progress=progress,
            )

        rules = OpenSpielRules(game, key)
        explored_game, notes = explore_with_limit(
            rules, explore_rules, count_moves, horizon, max_states
        )
        notes += rules.get_notes(explored_game.objective != "total")
        masks = make_action_masks(explored_game._keys, explored_game.names, rules.action_count)
        return cls(explored_game._instance.with_objective({}, notes), masks, explored_game._keys)

    @classmethod
    @check_arguments
    def explore(
        cls,
        start: Any,
        step: Callable[..., Any],
        discount: Number | None = None,
        *,
        horizon: Horizon = None,
        terminal: Callable[[Any], Number] | None = None,
        average: bool = False,
        actions: Any = None,
        key: Callable[[Any], Hashable] | None = None,
        max_states: int = 1_000_000,
        progress: bool = True,
    ) -> Game:
        """Create the game of all states that are reachable from a start state.

        Parameters
        ----------
        start : object
            The start state. It becomes state 0, and the start distribution rho gives it probability
            1. Tables that you pass with this game may be dictionaries keyed by your state objects.
        step : callable
            The rules. With ``actions``, ``step(state, a, b)`` returns a pair (reward, outcomes).
            Without ``actions``, ``step(state)`` returns a matrix of such pairs, as a list of rows.
            The outcomes are a dictionary from next states to probabilities, or a list of such
            pairs. The next state None, or an empty set of outcomes, terminates the game. ``step``
            must be deterministic, since it is called several times with the same arguments.
        discount : number, optional
            The discount factor gamma, from 0 to 1. The discount 1 without a horizon selects the
            total reward. It is required unless ``horizon`` or ``average`` is set.
        horizon : int, optional
            The number of time steps of a finite-horizon game. By default the horizon is infinite.
        terminal : callable, optional
            A function that maps a state to its value at the end of a finite horizon. The default is
            0.
        average : bool, default False
            Whether the objective is the long-run average reward per time step.
        actions : tuple or callable, optional
            A pair with the actions of the max player and the min player, each as a count or a list.
            It may also be a function that maps a state to such a pair.
        key : callable, optional
            A function that maps a state to a hashable identifier, which also names the state. It is
            required if the states are not hashable.
        max_states : int, default 1_000_000
            The maximum number of states to enumerate.
        progress : bool, default True
            Whether an enumeration that takes over two seconds shows its progress on standard error.

        Returns
        -------
        Game
            The validated game.

        Raises
        ------
        InputError
            If repeated calls of ``step`` disagree, or more than ``max_states`` states are
            reachable.

        Examples
        --------
        >>> def step(lead, a, b):
        ...     lead += 1 if a == b else -1
        ...     return (lead // 2, {None: 1}) if abs(lead) == 2 else (0, {lead: 1})
        >>> nashcert.Game.explore(0, step, 0.9, actions=(2, 2)).names
        ['0', '1', '-1']
        """
        objective = make_required_objective(discount, horizon, average)
        keys = StateKeys(key)
        state_descriptions = Explorer(step, actions, keys, max_states).enumerate_states(
            start, progress, terminal
        )
        text = format_json(
            {"discount": 1, "rho": {state_descriptions[0]["name"]: 1}, "states": state_descriptions}
        )
        return cls(
            _core.parse_game(text).with_objective(objective, []), keys=keys
        )._warn_if_normalised()

    @check_arguments
    def replace(
        self,
        *,
        discount: Number | None = None,
        horizon: Horizon = None,
        average: bool = False,
        rho: Numbers = None,
        sigma: Numbers = None,
        max_features: Numbers = None,
        min_features: Numbers = None,
    ) -> Game:
        """Return a copy of the game with another objective, start distribution or features.

        The copy keeps whatever you omit. Arrays by state follow the order of ``game.names``.

        Parameters
        ----------
        discount : number, optional
            A discount factor that replaces the game's own.
        horizon : int or math.inf, optional
            A number of time steps that replaces the game's horizon. ``math.inf`` removes a finite
            horizon.
        average : bool, default False
            Whether to replace the game's objective by the long-run average reward per time step.
        rho : array_like, dict, int or str, optional
            A replacement for the start distribution under which the optimality gap is measured. It
            is a probability for each state, a dictionary by state, one state's name or index, or
            "uniform".
        sigma : array_like, dict, int or str, optional
            A replacement for the start distribution that the papers' algorithms optimise. It has
            the same forms as ``rho``.
        max_features : array_like of shape (states, actions, d), optional
            The feature vector of each action of the max player, for the log-linear policies of the
            online algorithms. It may also be a list with an array of shape (actions, d) for each
            state, in which None gives that state one-hot features. The rows of unavailable actions
            are ignored.
        min_features : array_like of shape (states, actions, d), optional
            The feature vector of each action of the min player, in the same forms as
            ``max_features``.

        Returns
        -------
        Game
            The modified copy.

        Raises
        ------
        InputError
            If the arguments conflict, if ``rho`` or ``sigma`` is not a distribution over the
            states, or if the features do not fit the game.

        Examples
        --------
        >>> nashcert.generate("big-match").replace(discount=0.5).discount
        Fraction(1, 2)
        """
        objective = make_objective_options(discount, horizon, average)
        game = self._with_features(max_features, min_features)
        return game._with_overrides(objective, rho, sigma)._warn_if_normalised(self)

    def _with_features(self, max_features: Numbers, min_features: Numbers) -> Game:
        game = self
        for player, features in (("max", max_features), ("min", min_features)):
            if features is not None:
                tables = read_features(self._layout, player, features)
                instance = game._instance.with_features(player == "max", tables)
                game = Game(instance, self._masks, self._keys)
        return game

    def _with_objective(self, horizon: Horizon, average: bool) -> Game:
        objective = make_objective_options(None, horizon, average)
        return self._with_overrides(objective, None, None) if objective else self

    def _with_overrides(self, objective: dict[str, str], rho: Numbers, sigma: Numbers) -> Game:
        starts = map(self._format_distribution, (rho, sigma))
        return Game(self._instance.with_overrides(objective, *starts), self._masks, self._keys)

    @check_arguments
    def at_step(self, step: int) -> Game:
        """Return the rewards and transitions of one time step, as a game without a horizon.

        Parameters
        ----------
        step : int
            The zero-based time step.

        Returns
        -------
        Game
            The game that has the rewards and transitions of ``step`` at every time step.

        Raises
        ------
        InputError
            If ``step`` is not less than the horizon, or is not 0 in a game without a horizon.
        """
        if step >= (self.horizon or 1):
            raise _core.InputError(
                f"the game has no step {step}; expected 0 <= step < {self.horizon or 1}"
            )
        return Game(_core.Instance(self._core.at_step(step)), self._masks, self._keys)

    def index(self, state: Any) -> int:
        """Return the index of a state in the game's arrays.

        Parameters
        ----------
        state : object
            The state's name, or your own object for the state if the game came from
            ``Game.explore``. An index is accepted too, unless some state has a number as its name.

        Returns
        -------
        int
            The position of the state in ``game.names``.

        Raises
        ------
        InputError
            If the game has no such state.
        """
        is_index = isinstance(state, Integral) and 0 <= int(state) < self.states
        if is_index and not self._has_numeric_names:
            return int(state)
        is_name = isinstance(state, str) and state in self._index_by_name
        name = state if is_name else self._keys.get_name(state)
        if name in self._index_by_name:
            return self._index_by_name[name]
        raise _core.InputError(f"the game has no state {name!r}; expected one of game.names")

    def _get_optimal_solution(self, digits: int) -> _core.Solution:
        if digits not in self._optimal_solutions:
            no_entropy = make_entropy_weights()
            self._optimal_solutions[digits] = _core.solve_game(
                self._core, digits, False, no_entropy
            )
        return self._optimal_solutions[digits]

    def _to_user_action_index(self, player: str, state: str, action_index: int) -> int:
        """Convert an index among the available actions of `state` to a column of the mask."""
        if player not in self._masks:
            return action_index
        return int(np.flatnonzero(self._masks[player][self._index_by_name[state]])[action_index])

    @cached_property
    def _has_numeric_names(self) -> bool:
        return any(name.removeprefix("-").isdigit() for name in self.names)

    @cached_property
    def _index_by_name(self) -> dict[str, int]:
        return {name: s for s, name in enumerate(self.names)}

    def _format_distribution(self, distribution: Numbers) -> str | None:
        if isinstance(distribution, Integral):
            distribution = {self.names[self.index(distribution)]: 1}
        if isinstance(distribution, Mapping):
            distribution = {
                s if isinstance(s, str) else self._keys.get_name(s): distribution[s]
                for s in distribution
            }
        if distribution is None or isinstance(distribution, str):
            return distribution
        return format_json(distribution)

    def _warn_if_normalised(self, original_game: Game | None = None) -> Game:
        """Warn if normalisation changed a distribution by more than 1e-6, and return the game.

        Smaller changes are within float32 rounding. There is no warning unless the change also
        exceeds that of `original_game`, which has been reported already.
        """
        previous_error = original_game._core.max_rounding_error if original_game else 0
        if self._core.max_rounding_error > max(previous_error, Fraction(1, 10**6)):
            warnings.warn(" ".join(self._core.rounding_notes), stacklevel=3)
        return self

    @property
    def notes(self) -> list[str]:
        """Messages about input that was inferred, ignored or normalised.

        Every result of this game repeats them.
        """
        return self._core.notes + self._core.rounding_notes

    @cached_property
    def _layout(self) -> Layout:
        return Layout(self._core, self._masks, self._keys)

    @cached_property
    def _table_reader(self) -> TableReader:
        return TableReader(self._layout)

    @cached_property
    def names(self) -> list[str]:
        """The name of each state, in the order that arrays by state follow."""
        return self._core.names

    @property
    def states(self) -> int:
        """The number of states."""
        return self._core.state_count

    @property
    def discount(self) -> Fraction:
        """The discount factor gamma, as an exact fraction."""
        return self._core.gamma.lower

    @property
    def objective(self) -> str:
        """The objective: "discounted", "finite", "total" or "average"."""
        return self._core.objective

    @property
    def horizon(self) -> int | None:
        """The number of time steps, or None if the horizon is infinite."""
        return self._core.horizon

    @property
    def rho(self) -> Floats:
        """The start distribution under which the optimality gap is measured.

        It is a float64 array of shape (states,).
        """
        return self._core.get_start_array(True)

    @property
    def sigma(self) -> Floats:
        """The start distribution that the papers' algorithms optimise.

        It is a float64 array of shape (states,).
        """
        return self._core.get_start_array(False)

    @property
    def terminal(self) -> Floats:
        """The value of each state at the end of a finite horizon, as a float64 array."""
        return np.array([float(value) for value in self._core.terminal])

    @property
    def max_actions(self) -> NDArray[np.int64]:
        """The max player's number of actions at each state, as an array of shape (states,)."""
        return self._layout.action_counts["max"].copy()

    @property
    def min_actions(self) -> NDArray[np.int64]:
        """The min player's number of actions at each state, as an array of shape (states,)."""
        return self._layout.action_counts["min"].copy()

    @property
    def max_features(self) -> ByState | None:
        """The max player's feature vectors in float64, or None if all are one-hot.

        The array has the shape (states, actions, d), with zeros for masked actions. It is a list
        with an array for each state if the states' shapes differ. A state with one-hot features has
        an empty array in that list.
        """
        return export_features(self._layout, "max")

    @property
    def min_features(self) -> ByState | None:
        """The min player's feature vectors, in the same form as ``max_features``."""
        return export_features(self._layout, "min")

    @check_arguments
    def to_arrays(
        self,
        axes: str = "sabt",
        *,
        reward_axes: str | None = None,
        plain: bool = False,
        sparse: bool = False,
    ) -> Arrays:
        """Return the rewards, the transition probabilities and the discount in float64.

        Parameters
        ----------
        axes : str, default "sabt"
            The order of the axes of the transitions: s is the state, a is the max player's action,
            b is the min player's action, and t is the next state. The letter of a player who has
            one action may be omitted, as in "sat".
        reward_axes : str, optional
            The order of the axes of the rewards. The default is ``axes`` without t. For
            ``axes="ast"`` the default is "sa", as in pymdptoolbox.
        plain : bool, default False
            Whether to return rectangular arrays whose rows sum to 1, without changing any state's
            value. A state with fewer actions then repeats its last action, and termination becomes
            an additional last state. If ``plain`` is false, unequal action counts give lists by
            state, and a row that can terminate sums to less than 1.
        sparse : bool, default False
            Whether to return the transitions as a SciPy sparse matrix with a row for each (s, a,
            b).

        Returns
        -------
        Arrays
            The named tuple (reward, transition, discount).

        Raises
        ------
        InputError
            If the axes do not fit the game, or the dense arrays would have over 500 million
            entries.

        Examples
        --------
        >>> reward, transition, discount = nashcert.generate("big-match").to_arrays(plain=True)
        >>> reward.shape, transition.shape
        ((3, 2, 2), (3, 2, 2, 3))
        """
        return export_arrays(self._core, self._layout, axes, reward_axes, plain, sparse)

    def to_json(self) -> str:
        """Return the game as text in nashcert's JSON format, with every number exact."""
        return self._instance.to_json()

    @check_arguments
    def save(self, path: Path) -> None:
        """Write the game to a file.

        Parameters
        ----------
        path : path-like
            The output file. Its extension selects the format: .json, .npz, .csv or .nfg.

        Raises
        ------
        InputError
            If the extension is unknown, or the format cannot represent the game.
        OSError
            If the file cannot be written.

        Warns
        -----
        UserWarning
            If the format cannot store some part of the game, such as its start distributions.
        """
        for note in self._instance.save(path):
            warnings.warn(note, stacklevel=3)

    def __repr__(self) -> str:
        return (
            f"<Game with {self.states} states, {self._core.transition_count} transitions "
            f"and {self._core.objective_text}>"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Game, (self._instance, self._masks, self._keys)

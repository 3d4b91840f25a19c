"""The quantities that a claim can compute on its game, for either player."""

from __future__ import annotations

import operator
from functools import cached_property
from numbers import Integral
from typing import Any, Literal, NamedTuple, SupportsIndex, TypeAlias

import numpy as np

from . import _core
from ._action_indices import flatten_actions
from ._arguments import ArgumentError, check_arguments, make_entropy_weights
from ._core import Real
from ._functions import flatten_reals
from ._game import Game
from ._summary import format_summary
from ._toolbox import MatrixGame, Policy, to_real_array
from ._types import Number, Numbers, Vector

Player: TypeAlias = Literal["max", "min"]
_Rows: TypeAlias = list[list[Real]]


class OuterStep(NamedTuple):
    """The iterates of outer iteration k of Algorithm 1 of zhao-2021."""

    #: The max player's policy :math:`x^k`.
    x: Policy
    #: The min player's policy :math:`f^k`.
    f: Policy
    #: The value iterate :math:`V_k`, with one ``Real`` for each state.
    value: Vector

    def __repr__(self) -> str:
        return format_summary("OuterStep", self._asdict())


def validate_player(player: str) -> str:
    if player not in ("max", "min"):
        raise _core.InputError(f"player must be 'max' or 'min', not {player!r}")
    return player


def _is_list(item: object) -> bool:
    return isinstance(item, list | tuple | np.ndarray)


def _parse_entropy_weights(keywords: dict[str, Number | None]) -> _core.EntropyWeights:
    if unknown_names := keywords.keys() - {"temperature", "tau", "max_tau"}:
        raise ArgumentError(
            f"unknown keyword {min(unknown_names)!r}; expected temperature, tau or max_tau"
        )
    return make_entropy_weights(**keywords)


class Quantities:
    """The values, Bellman operators and gradients of one game, for use inside a claim.

    Every number is a ``Real``, which is exact or has proved bounds. x is a policy of the max
    player, and f is a policy of the min player. In a game with a finite horizon, a policy whose
    value is computed may also be a list with one policy for each time step.
    """

    #: The discount factor.
    gamma: Real
    #: Another name for ``gamma``.
    discount: Real

    def __init__(self, native_case: _core.Case) -> None:
        self._core = native_case
        self._game = native_case.game
        self.gamma = self.discount = self._game.gamma

    def __repr__(self) -> str:
        fields = {"states": self._game.state_count, "objective": self._game.objective}
        return format_summary(type(self).__name__, fields | {"gamma": self.gamma})

    @cached_property
    def game(self) -> Game:
        """The game whose quantities are computed."""
        return Game(_core.Instance(self._game))

    @cached_property
    def rho(self) -> Vector:
        """The start distribution under which the optimality gap is measured."""
        return to_real_array(self._game.rho)

    @cached_property
    def sigma(self) -> Vector:
        """The start distribution that the papers' algorithms optimise."""
        return to_real_array(self._game.sigma)

    @cached_property
    def terminal(self) -> Vector:
        """The value of each state at the end of a finite horizon."""
        return to_real_array(self._game.terminal)

    @property
    def horizon(self) -> Real:
        """The effective horizon ``L = 1 / (1 - gamma)``, or the number of time steps if finite."""
        step_count = self._game.horizon
        return self._game.get_effective_horizon() if step_count is None else Real(step_count)

    @check_arguments
    def on(self, game: Game) -> Quantities:
        """Return the quantities of another game, such as a perturbed copy of this one.

        Parameters
        ----------
        game : Game
            The other game. Its rewards are not normalised.

        Returns
        -------
        Quantities
            An object with the same methods for values, operators and gradients as the case.
        """
        return Quantities(self._core.with_game(game._core))

    def _read_policy(self, player: str, policy: Numbers) -> _Rows:
        """Return the rows of `policy`, concatenated over steps. None gives no rows."""
        if policy is None:
            return []
        if isinstance(policy, Policy) and policy.player != player:
            raise _core.InputError(
                f"got a policy of the {policy.player} player; expected one of the {player} player"
            )
        rows: list[Any] = list(policy)
        if {getattr(row, "player", None) for row in rows} == {"max", "min"}:
            raise _core.InputError(
                f"expected one policy of the {player} player; got a pair of both players' "
                "policies, so unpack it as x, f"
            )
        if not rows:
            raise _core.InputError(
                f"invalid policy of the {player} player: it is empty; expected a row for each state"
            )
        if _is_list(rows[0]) and len(rows[0]) > 0 and _is_list(rows[0][0]):
            return [row for step in rows for row in self._read_policy(player, step)]
        if all(isinstance(row, Integral) for row in rows):
            layout = self.game._layout
            rows = list(
                layout.reshape_ragged(f"{player}_policy", flatten_actions(layout, player, rows))
            )
        return [flatten_reals(row) for row in rows]

    def _read_policy_pair(self, x: Numbers, f: Numbers) -> tuple[_Rows, _Rows]:
        if x is None or f is None:
            raise _core.InputError(f"{'x' if x is None else 'f'} is None; expected both policies")
        return self._read_policy("max", x), self._read_policy("min", f)

    def _read_single_policy(self, policy: Numbers, player: Player | None) -> tuple[_Rows, _Rows]:
        """Return the rows of x and f: those of `policy` for its player, and [] for the opponent."""
        if policy is None:
            raise _core.InputError("policy is None; expected a policy of either player")
        first_step = policy[0] if type(policy) is list and policy else None
        policy_player = player or getattr(policy, "player", getattr(first_step, "player", None))
        policy_player = validate_player(policy_player or self._infer_player(policy))
        rows = self._read_policy(policy_player, policy)
        return (rows, []) if policy_player == "max" else ([], rows)

    def _infer_player(self, policy: Numbers) -> str:
        """Return the player whose action counts match `policy`, or "max" if neither matches.

        If both match, raise InputError, unless each player has one action at every state.
        """
        action_counts = self.game._layout.action_counts

        def matches_action_counts(player: str) -> bool:
            try:
                row_lengths = list(map(len, self._read_policy(player, policy)))
            except _core.InputError:
                return False
            return row_lengths == np.resize(action_counts[player], len(row_lengths)).tolist()

        matching_players = list(filter(matches_action_counts, ("max", "min")))
        if (
            len(matching_players) == 2
            and max(action_counts["max"].max(), action_counts["min"].max()) > 1
        ):
            raise _core.InputError(
                "player is None, and the row lengths of policy match the action counts of both "
                'players; pass player="max" or player="min"'
            )
        # If `policy` matches neither player, reading it as the max player's reports the mismatch.
        return matching_players[0] if matching_players else "max"

    def _compute_value(self, x: _Rows, f: _Rows, entropy: dict[str, Any], step: int = 0) -> Vector:
        return to_real_array(self._core.compute_value(x, f, _parse_entropy_weights(entropy), step))

    def zeros(self) -> Vector:
        """Return the value function that is 0 at every state."""
        return to_real_array([Real(0)] * self._game.state_count)

    def uniform(self, player: Player) -> Policy:
        """Return the policy that gives equal probability to each action of a state.

        Parameters
        ----------
        player : {"max", "min"}
            The player to whom the policy belongs.

        Returns
        -------
        Policy
            The uniform policy.

        Raises
        ------
        InputError
            If ``player`` is neither "max" nor "min".
        """
        offsets = self._game.get_action_offsets(validate_player(player) == "max").astype(int)
        return Policy(player, [[Real(1) / n] * n for n in np.diff(offsets).tolist()])

    def reward(self, *, step: int = 0) -> list[Vector]:
        """Return the exact rewards.

        Parameters
        ----------
        step : int, default 0
            The zero-based time step, in a game with a finite horizon.

        Returns
        -------
        list of ndarray of Real
            For each state, the matrix r[a, b], where a is the max player's action and b is the min
            player's action.
        """
        return self.q(self.zeros(), step)

    def transition(self, *, step: int = 0) -> list[Vector]:
        """Return the exact transition probabilities.

        Parameters
        ----------
        step : int, default 0
            The zero-based time step, in a game with a finite horizon.

        Returns
        -------
        list of ndarray of Real
            For each state, the array P[a, b, t], where (a, b) is the joint action and t is the next
            state.
        """
        return [
            to_real_array(self._core.get_transition_rows(s, step)).reshape((*r.shape, -1))
            for s, r in enumerate(self.reward(step=step))
        ]

    def q(self, v: Numbers, step: int = 0) -> list[Vector]:
        r"""Compute the action values :math:`Q = r + \gamma P v` of a value function.

        Parameters
        ----------
        v : array_like of shape (states,)
            A value for each state.
        step : int, default 0
            The zero-based time step, in a game with a finite horizon.

        Returns
        -------
        list of ndarray of Real
            For each state, the matrix Q[a, b] over the joint actions.

        Raises
        ------
        InputError
            If ``v`` does not have one entry for each state.
        """
        return [
            to_real_array(matrix) for matrix in self._core.compute_q_values(flatten_reals(v), step)
        ]

    def bellman(
        self,
        v: Numbers,
        x: Numbers = None,
        f: Numbers = None,
        *,
        step: int = 0,
        **entropy: Number | None,
    ) -> Vector:
        r"""Apply a Bellman operator to a value function.

        A player whose policy is omitted plays optimally in each state's matrix
        :math:`r + \gamma P v`. With neither policy, the operator is Shapley's operator T.

        Parameters
        ----------
        v : array_like of shape (states,)
            A value for each state.
        x : Policy or array_like, optional
            The max player's policy.
        f : Policy or array_like, optional
            The min player's policy.
        step : int, default 0
            The zero-based time step, in a game with a finite horizon.
        **entropy : number
            The entropy weights: ``temperature`` for both players, ``tau`` for the min player, or
            ``max_tau`` for the max player. The default is no regularisation.

        Returns
        -------
        ndarray of Real, of shape (states,)
            :math:`T v`, :math:`T_x v`, :math:`T^f v` or :math:`T_{x,f} v`, according to the
            policies that were passed.

        Raises
        ------
        InputError
            If a policy or a vector does not fit the game.
        """
        policies = self._read_policy("max", x), self._read_policy("min", f)
        arguments = flatten_reals(v), *policies, _parse_entropy_weights(entropy), step
        return to_real_array(self._core.apply_bellman_operator(*arguments))

    def greedy(
        self, v: Numbers, *, step: int = 0, **entropy: Number | None
    ) -> tuple[Policy, Policy]:
        r"""Compute the policies that are optimal in each state's matrix :math:`r + \gamma P v`.

        If a matrix has inexact entries and may be degenerate, the case is discarded, as in
        ``matrix_game``.

        Parameters
        ----------
        v : array_like of shape (states,)
            A value for each state.
        step : int, default 0
            The zero-based time step, in a game with a finite horizon.
        **entropy : number
            The entropy weights: ``temperature`` for both players, ``tau`` for the min player, or
            ``max_tau`` for the max player. The default is no regularisation.

        Returns
        -------
        tuple of two Policy
            The max player's policy and the min player's policy.

        Raises
        ------
        InputError
            If ``v`` does not have one entry for each state.
        """
        q_values = self._core.compute_q_values(flatten_reals(v), step)
        games = [MatrixGame(q, _parse_entropy_weights(entropy)) for q in q_values]
        x = Policy("max", [list(game.x) for game in games])
        return x, Policy("min", [list(game.f) for game in games])

    def value(
        self,
        x: Numbers,
        f: Numbers,
        tau: Number | None = None,
        *,
        step: int = 0,
        **entropy: Number | None,
    ) -> Vector:
        """Compute the value :math:`V^{x,f}` of a pair of policies.

        Parameters
        ----------
        x : Policy or array_like
            The max player's policy, with a row of probabilities or an action index for each state.
        f : Policy or array_like
            The min player's policy, in the same forms as ``x``.
        tau : number, optional
            The weight of the min player's entropy only.
        step : int, default 0
            The zero-based time step, in a game with a finite horizon.
        **entropy : number
            The other entropy weights: ``temperature`` for both players, or ``max_tau`` for the max
            player.

        Returns
        -------
        ndarray of Real, of shape (states,)
            The expected return from each state.

        Raises
        ------
        InputError
            If a policy or a vector does not fit the game.
        """
        return self._compute_value(*self._read_policy_pair(x, f), entropy | {"tau": tau}, step)

    def guarantee(
        self,
        policy: Numbers,
        player: Player | None = None,
        *,
        step: int = 0,
        **entropy: Number | None,
    ) -> Vector:
        r"""Compute the value of a policy against a best response.

        The value is :math:`V^x = \min_f V^{x,f}` for a policy x of the max player, and
        :math:`V^f = \max_x V^{x,f}` for a policy f of the min player.

        Parameters
        ----------
        policy : Policy or array_like
            The fixed policy of either player, with a row of probabilities or an action index for
            each state.
        player : {"max", "min"}, optional
            The player to whom ``policy`` belongs. It is required if ``policy`` is a plain list that
            fits both players.
        step : int, default 0
            The zero-based time step, in a game with a finite horizon.
        **entropy : number
            The entropy weights: ``temperature`` for both players, ``tau`` for the min player, or
            ``max_tau`` for the max player. The default is no regularisation.

        Returns
        -------
        ndarray of Real, of shape (states,)
            The value from each state.

        Raises
        ------
        InputError
            If ``policy`` does not fit the game, or if it fits both players and ``player`` is
            omitted.
        """
        return self._compute_value(*self._read_single_policy(policy, player), entropy, step)

    def optimal_value(self, *, step: int = 0, **entropy: Number | None) -> Vector:
        """Compute the value :math:`V^*` of the game.

        Parameters
        ----------
        step : int, default 0
            The zero-based time step, in a game with a finite horizon.
        **entropy : number
            The entropy weights: ``temperature`` for both players, ``tau`` for the min player, or
            ``max_tau`` for the max player. The default is no regularisation.

        Returns
        -------
        ndarray of Real, of shape (states,)
            The expected return from each state when both players play optimally.
        """
        return self._compute_value([], [], entropy, step)

    def duality_gap(self, x: Numbers, f: Numbers, **entropy: Number | None) -> Real:
        r"""Compute the duality gap :math:`V^f(\rho) - V^x(\rho)` of a pair of policies.

        Each term is the value of one policy against a best response, under the start distribution
        rho.

        Parameters
        ----------
        x : Policy or array_like
            The max player's policy, with a row of probabilities or an action index for each state.
        f : Policy or array_like
            The min player's policy, in the same forms as ``x``.
        **entropy : number
            The entropy weights: ``temperature`` for both players, ``tau`` for the min player, or
            ``max_tau`` for the max player. The default is no regularisation.

        Returns
        -------
        Real
            The duality gap, which is 0 at a Nash equilibrium.

        Raises
        ------
        InputError
            If a policy or a vector does not fit the game.
        """
        max_rows, min_rows = self._read_policy_pair(x, f)
        min_guarantee = self._compute_value([], min_rows, entropy)
        max_guarantee = self._compute_value(max_rows, [], entropy)
        return _core.compute_maximum([Real(0), self.rho @ (min_guarantee - max_guarantee)])

    def best_response(
        self, policy: Numbers, player: Player | None = None, **entropy: Number | None
    ) -> Policy:
        """Compute a policy of the opponent that is proved to be a best response to ``policy``.

        Parameters
        ----------
        policy : Policy or array_like
            The fixed policy of either player, with a row of probabilities or an action index for
            each state.
        player : {"max", "min"}, optional
            The player to whom ``policy`` belongs. It is required if ``policy`` is a plain list that
            fits both players.
        **entropy : number
            The entropy weights: ``temperature`` for both players, ``tau`` for the min player, or
            ``max_tau`` for the max player. The default is no regularisation.

        Returns
        -------
        Policy
            The opponent's best response.

        Raises
        ------
        InputError
            If ``policy`` does not fit the game, or if only its own player has an entropy weight.
        """
        x, f = self._read_single_policy(policy, player)
        rows = self._core.compute_best_response(x, f, _parse_entropy_weights(entropy))
        return Policy("min" if x else "max", rows)

    def visitation(self, x: Numbers, f: Numbers, start: Numbers = None) -> Vector:
        r"""Compute the discounted state visitation distribution of a pair of policies.

        The weight of state s is :math:`(1 - \gamma) \sum_t \gamma^t \Pr(s_t = s)`.

        Parameters
        ----------
        x : Policy or array_like
            The max player's policy, with a row of probabilities or an action index for each state.
        f : Policy or array_like
            The min player's policy, in the same forms as ``x``.
        start : array_like of shape (states,), optional
            The start distribution. The default is ``case.sigma``.

        Returns
        -------
        ndarray of Real, of shape (states,)
            The weight of each state.

        Raises
        ------
        InputError
            If a policy or a vector does not fit the game.
        """
        return to_real_array(
            self._core.compute_visitation(
                *self._read_policy_pair(x, f), self._read_start_distribution(start)
            )
        )

    def direct_gradient(
        self, x: Numbers, f: Numbers, player: Player, start: Numbers = None
    ) -> list[Vector]:
        """Compute the gradient of the value with respect to one player's probabilities.

        The value is :math:`V^{x,f}`, averaged over ``start``.

        Parameters
        ----------
        x : Policy or array_like
            The max player's policy, with a row of probabilities or an action index for each state.
        f : Policy or array_like
            The min player's policy, in the same forms as ``x``.
        player : {"max", "min"}
            The player with respect to whose policy the value is differentiated.
        start : array_like of shape (states,), optional
            The start distribution. The default is ``case.sigma``.

        Returns
        -------
        list of ndarray of Real
            For each state, one derivative for each action of ``player``.

        Raises
        ------
        InputError
            If a policy or a vector does not fit the game.
        """
        return self._compute_gradient(x, f, player, False, start, {})

    def softmax_gradient(
        self,
        x: Numbers,
        f: Numbers,
        player: Player,
        start: Numbers = None,
        **entropy: Number | None,
    ) -> list[Vector]:
        """Compute the gradient of the value with respect to one player's softmax logits.

        The value is :math:`V^{x,f}`, averaged over ``start``.

        Parameters
        ----------
        x : Policy or array_like
            The max player's policy, with a row of probabilities or an action index for each state.
        f : Policy or array_like
            The min player's policy, in the same forms as ``x``.
        player : {"max", "min"}
            The player with respect to whose policy the value is differentiated.
        start : array_like of shape (states,), optional
            The start distribution. The default is ``case.sigma``.
        **entropy : number
            The entropy weights: ``temperature`` for both players, ``tau`` for the min player, or
            ``max_tau`` for the max player. The default is no regularisation.

        Returns
        -------
        list of ndarray of Real
            For each state, one derivative for each action of ``player``.

        Raises
        ------
        InputError
            If a policy or a vector does not fit the game.
        """
        return self._compute_gradient(x, f, player, True, start, entropy)

    def _compute_gradient(
        self,
        x: Numbers,
        f: Numbers,
        player: Player,
        in_logits: bool,
        start: Numbers,
        entropy: dict[str, Number | None],
    ) -> list[Vector]:
        policies = self._read_policy_pair(x, f)
        is_max = validate_player(player) == "max"
        gradient = self._core.compute_gradient(
            *policies,
            is_max,
            in_logits,
            self._read_start_distribution(start),
            _parse_entropy_weights(entropy),
        )
        return [to_real_array(row) for row in gradient]

    def _read_start_distribution(self, start: Numbers) -> list[Real]:
        return flatten_reals(self.sigma if start is None else start)

    def npg(
        self,
        policy: Numbers,
        steps: SupportsIndex | None = None,
        eta: Number | None = None,
        tau: Number = 0,
        player: Player | None = None,
    ) -> list[Policy]:
        """Run natural policy gradient (NPG) for the opponent of a fixed policy.

        The opponent starts from the uniform policy.

        Parameters
        ----------
        policy : Policy or array_like
            The fixed policy of either player, with a row of probabilities or an action index for
            each state.
        steps : int, optional
            The number T of NPG steps. The default is ``case.steps``.
        eta : number, optional
            The step size. The default is ``case.eta``.
        tau : number, default 0
            The weight of the opponent's entropy.
        player : {"max", "min"}, optional
            The player to whom ``policy`` belongs. It is required if ``policy`` is a plain list that
            fits both players.

        Returns
        -------
        list of Policy
            The opponent's T + 1 policies, from the initial policy to the last iterate.

        Raises
        ------
        InputError
            If a policy or a vector does not fit the game.
        """
        x, f = self._read_single_policy(policy, player)
        step_count = operator.index(self._core.get_parameters()[1] if steps is None else steps)
        step_size = self._core.get_parameters()[3] if eta is None else Real(eta)
        iterates = self._core.run_npg(x, f, step_count, step_size, Real(tau))
        return [Policy("min" if x else "max", rows) for rows in iterates]

    def outer_steps(self) -> list[OuterStep]:
        """Run Algorithm 1 of zhao-2021, and return the iterates of its K outer iterations."""
        return [
            OuterStep(Policy("max", x), Policy("min", f), to_real_array(v))
            for x, f, v in self._core.get_outer_steps()
        ]

    def c(self, j: int) -> Real:
        """Return the concentrability coefficient c(j) of Definition 1 of zhao-2021.

        c(j) is the largest ratio of a state's probability after j time steps from rho to its
        probability under sigma, over all policies. It requires sigma to be positive at every state.

        Parameters
        ----------
        j : int
            The number of time steps.

        Returns
        -------
        Real
            The coefficient.
        """
        return self._core.c(j)

    def c_prime(self) -> Real:
        r"""Return the concentrability coefficient C' of Definition 1 of zhao-2021.

        It equals :math:`(1 - \gamma)^2 \sum_{j \ge 0} (j + 1) \gamma^j c(j)`, and requires sigma to
        be positive at every state.
        """
        return self._core.c_prime()

    def s_sum(self, first: int, last: int) -> Real:
        r"""Return the sum :math:`S(l, k) = \sum_{i=l}^{k-1} \sum_{j \ge i} \gamma^j c(j)`.

        c(j) is the concentrability coefficient that ``case.c(j)`` returns. The sum requires sigma
        to be positive at every state.

        Parameters
        ----------
        first : int
            The index l.
        last : int
            The index k.

        Returns
        -------
        Real
            The sum.
        """
        return self._core.s_sum(first, last)

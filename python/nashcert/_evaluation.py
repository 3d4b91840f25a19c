"""The command evaluate: the population quantities of a pair of policies."""

from __future__ import annotations

import contextlib
import math
from functools import cached_property
from typing import Any, Literal, cast, overload

from . import _core
from ._arguments import check_arguments, make_entropy_weights, to_optional_real, to_real
from ._batch import Batch
from ._core import DEFAULT_DIGITS
from ._enclosure import Enclosure
from ._enclosure_array import EnclosureArray
from ._game import Game
from ._number_arrays import to_number_array
from ._policies import (
    convert_tensor,
    default_to_uniform,
    is_max_player,
    map_policy_batch,
    read_policy,
)
from ._records import Record
from ._result import LazyResult
from ._summary import MAX_DISPLAYED_STATES
from ._types import ByState, ByStep, Floats, Horizon, Number, Numbers, PlayerName


class Evaluation(LazyResult):
    """The result of ``evaluate``: the values, gradients and gaps of a pair of policies.

    Here x is the max player's policy and f is the min player's policy. Each entry of an array
    is proved to be within ``10**-digits`` or one rounding error of the true value, and ``data`` has
    the enclosures. No sign changes for the min player. A table by state and action is a list of
    arrays if the action counts differ between states. An attribute is computed when you first read
    it. Reading an attribute that is undefined for the game's objective raises ``InputError``.
    """

    #: The max player's policy, as exact numbers in strings, keyed by state name.
    max_policy: dict[str, list[str]]
    #: The min player's policy, as exact numbers in strings, keyed by state name.
    min_policy: dict[str, list[str]]
    #: Each state's block of the Fisher matrix of the min player's softmax policy, keyed by state
    #: name. It is None unless ``fisher=True`` was passed.
    fisher: dict[str, list[list[Enclosure]]] | None
    #: The pseudo-inverse of each block of ``fisher``, or None.
    fisher_inverse: dict[str, list[list[Enclosure]]] | None
    #: The min player's entropy weight as an exact number in a string, or None.
    tau: str | None
    #: The max player's entropy weight as an exact number in a string, or None.
    max_tau: str | None
    #: The start distribution of the visitation and the gradients, as a name such as "rho" or as a
    #: table by state.
    start: str | Record | None

    def __init__(
        self, game: Game, native_evaluation: _core.Evaluation, digits: int, are_logits: bool
    ) -> None:
        self._make_report = native_evaluation.make_report
        self._digits = digits
        self._game = game
        self._core = native_evaluation
        self._state_count = game.states
        self._are_logits = are_logits

    def _summarise(self) -> dict[str, object]:
        summary: dict[str, object] = {"states": self._state_count or None}
        for name in ("gap", "duality_gap", "value"):
            if self._state_count <= MAX_DISPLAYED_STATES or name in vars(self):
                # The gaps of logits need a discount or a horizon.
                with contextlib.suppress(_core.InputError):
                    summary[name] = getattr(self, name)
        return summary

    def _get_native_evaluation(self, quantity: str) -> _core.Evaluation:
        if self._core is None:
            raise _core.NotApplicable(
                f"{quantity} is not stored in this unpickled evaluation; expected a quantity that "
                "exists for the game's objective, or call evaluate again"
            )
        return self._core

    def _compute_array(self, quantity: str) -> Floats:
        return self._get_native_evaluation(quantity).compute_array(quantity)

    def _compute_table(self, quantity: str) -> ByStep:
        array = self._compute_array(quantity)
        return self._game._layout.reshape_steps(quantity, array)

    def _read_new_policy(self, player: str, policy: Numbers, logits: bool | None) -> _core.Policy:
        are_logits = self._are_logits if logits is None else logits
        try:
            return default_to_uniform(
                self._game, player, read_policy(self._game, player, policy, are_logits)
            )
        except _core.InputError as error:
            raise type(error)(f"new_policy: {error}") from None

    @cached_property
    def value(self) -> Floats:
        """The value :math:`V^{x,f}` of the policy pair at each state, of shape (states,).

        With a finite horizon, it is the value at the first time step. For the average objective, it
        is the long-run reward per time step.
        """
        return self._compute_array("value")

    @cached_property
    def differential_value(self) -> Floats:
        """The differential value (bias) h of each state, for the average objective.

        It solves ``value + h = r + P @ h``, and its long-run mean is 0.
        """
        return self._compute_array("differential_value")

    @cached_property
    def visitation(self) -> Floats:
        """The discounted state visitation distribution from ``start``, of shape (states,).

        It is the sum of ``gamma**t * Pr(s_t = s)`` over the time steps t, divided by the sum of
        ``gamma**t``. For the average objective, it is the long-run frequency of each state.
        """
        return self._compute_array("visitation")

    @cached_property
    def max_guarantee(self) -> Floats:
        """The value :math:`V^x` of the max player's policy against a best response, by state."""
        return self._compute_array("max_guarantee")

    @cached_property
    def min_guarantee(self) -> Floats:
        """The value :math:`V^f` of the min player's policy against a best response, by state."""
        return self._compute_array("min_guarantee")

    @cached_property
    def q(self) -> ByState:
        """The action values :math:`Q^{x,f}`, indexed as [state][max action][min action].

        With a finite horizon, they are those of the first time step. For the average objective,
        they are ``r - value + P @ differential_value``.
        """
        return cast(ByState, self._compute_table("q"))

    @cached_property
    def advantage(self) -> ByState:
        """The advantages :math:`Q^{x,f} - V^{x,f}`, indexed in the same way as ``q``."""
        return cast(ByState, self._compute_table("advantage"))

    @cached_property
    def gradient(self) -> ByStep:
        """The gradient of the value from ``start`` with respect to the min player's logits.

        It is indexed as [state][action], with a leading axis of time steps if the policy has one.
        """
        return self._compute_table("gradient")

    @cached_property
    def natural_gradient(self) -> ByStep:
        """The min player's natural policy gradient, indexed as [state][action].

        It is the pseudo-inverse of the Fisher matrix times ``gradient``.
        """
        return self._compute_table("natural_gradient")

    @cached_property
    def max_gradient(self) -> ByStep:
        """The gradient of the value from ``start`` with respect to the max player's logits.

        It is indexed as [state][action], with a leading axis of time steps if the policy has one.
        """
        return self._compute_table("max_gradient")

    @cached_property
    def max_natural_gradient(self) -> ByStep:
        """The max player's natural policy gradient, indexed in the same way as ``max_gradient``."""
        return self._compute_table("max_natural_gradient")

    @cached_property
    def gap(self) -> Enclosure:
        r"""The optimality gap :math:`V^*(\rho) - V^x(\rho)` of the max player's policy.

        Here :math:`V^x = \min_f V^{x,f}` is the value of the max player's policy x against a best
        response.
        """
        return self._parse_enclosure(self._core.compute_gap_json(False))

    @cached_property
    def duality_gap(self) -> Enclosure:
        r"""The duality gap :math:`V^f(\rho) - V^x(\rho)`, which is 0 at a Nash equilibrium.

        It is the difference of ``min_guarantee`` and ``max_guarantee`` under the start distribution
        rho.
        """
        return self._parse_enclosure(self._core.compute_gap_json(True))

    @check_arguments
    def compute_gae(self, player: PlayerName, gae_lambda: Number, critic: Numbers = None) -> ByStep:
        r"""Compute the expectation of the generalised advantage estimate (GAE).

        The estimate is :math:`\sum_l (\gamma \lambda)^l \delta_{t+l}`, where
        :math:`\delta_t = r_t + \gamma c(s_{t+1}) - c(s_t)` for the critic c. The expectation is
        conditional on the state and on one player's action at time t.

        Parameters
        ----------
        player : {"max", "min"}
            The player whose action is given. The rewards are those of the max player.
        gae_lambda : number
            The decay :math:`\lambda`, from 0 to 1.
        critic : array_like or dict, optional
            The critic's value of each state. With a finite horizon, it may have a leading axis of
            time steps, and the game's terminal values follow the last step. The default is the true
            value, for which the result is the advantage of the player's action.

        Returns
        -------
        ndarray or list of ndarray
            The expectation, indexed as [state][action]. With a finite horizon above 1, it has a
            leading axis of time steps.

        Raises
        ------
        InputError
            If an argument is invalid, or ``critic`` is given for a game that has neither a discount
            below 1 nor a horizon.
        """
        native_evaluation, is_max = self._get_native_evaluation("GAE"), is_max_player(player)
        if critic is not None:
            critic = convert_tensor(critic)[0]
            if getattr(critic, "shape", None) == (self._game.states, 1):
                critic = critic[:, 0]  # A network with one output keeps that axis.
            critic = self._game._table_reader.flatten("critic", critic)
        expectations = native_evaluation.compute_gae(
            is_max, to_real("gae_lambda", gae_lambda), critic
        )
        return self._game._layout.reshape_steps(f"{player}_gradient", expectations)

    @check_arguments
    def compute_surrogate(
        self,
        player: PlayerName,
        new_policy: Numbers,
        clip: Number | None = None,
        *,
        logits: bool | None = None,
    ) -> Enclosure:
        """Compute the surrogate objective of TRPO, or the clipped one of PPO.

        It is the expectation of ``ratio * advantage``. The state is drawn from ``visitation``, and
        the action from the player's evaluated policy. The ratio is the action's new probability
        over its old one, and the advantage is that of the player's action.

        Parameters
        ----------
        player : {"max", "min"}
            The player whose policy changes. The max player raises the result, and the min player
            lowers it.
        new_policy : array_like or dict
            That player's new policy, in any form that ``evaluate`` accepts.
        clip : number, optional
            PPO's epsilon. Each term is replaced by the term with the ratio clamped to
            ``[1 - clip, 1 + clip]`` if that is smaller for the max player, or larger for the min
            player.
        logits : bool, optional
            Whether ``new_policy`` holds logits. The default is the ``logits`` that was passed to
            ``evaluate``.

        Returns
        -------
        Enclosure
            The surrogate objective.

        Raises
        ------
        InputError
            If ``new_policy`` does not fit the game, or ``clip`` is negative.
        """
        native_evaluation, is_max = self._get_native_evaluation("surrogate"), is_max_player(player)
        policy = self._read_new_policy(player, new_policy, logits)
        epsilon = to_optional_real("clip", clip)
        surrogate = native_evaluation.compute_surrogate(is_max, policy, epsilon)
        return Enclosure(surrogate.lower, surrogate.upper, self._digits)

    @check_arguments
    def compute_kl(
        self, player: PlayerName, new_policy: Numbers, *, logits: bool | None = None
    ) -> Enclosure:
        """Compute the mean Kullback-Leibler divergence KL(old || new) under ``visitation``.

        Parameters
        ----------
        player : {"max", "min"}
            The player whose policy changes. The old policy is the evaluated one.
        new_policy : array_like or dict
            That player's new policy, in any form that ``evaluate`` accepts.
        logits : bool, optional
            Whether ``new_policy`` holds logits. The default is the ``logits`` that was passed to
            ``evaluate``.

        Returns
        -------
        Enclosure
            The divergence. It is infinite if, at a visited state, the new policy gives probability
            0 to an action that the old policy plays.

        Raises
        ------
        InputError
            If ``new_policy`` does not fit the game.
        """
        native_evaluation, is_max = self._get_native_evaluation("KL"), is_max_player(player)
        kl = native_evaluation.compute_kl(is_max, self._read_new_policy(player, new_policy, logits))
        if str(kl) == "inf":  # An infinite Real has no endpoints.
            infinity: Any = math.inf
            return Enclosure(infinity, infinity, self._digits)
        return Enclosure(kl.lower, kl.upper, self._digits)

    @check_arguments
    def compute_td_fixed_point(
        self, features: Numbers, td_lambda: Number = 0, state_weights: Numbers = None
    ) -> Floats:
        r"""Compute the fixed point of the expected update of linear TD(lambda), for a discount.

        The weights w solve :math:`\Phi^T D (I - \gamma \lambda P)^{-1} (r + \gamma P \Phi w -
        \Phi w) = 0`. Here r and P are the rewards and transitions under the two policies, and the
        diagonal matrix D holds the distribution of the states that are updated.

        Parameters
        ----------
        features : array_like
            The matrix :math:`\Phi`, of shape (states, weights). It may be a SciPy sparse matrix.
        td_lambda : number, default 0
            The decay :math:`\lambda` of the eligibility trace, from 0 to 1.
        state_weights : array_like or dict, optional
            The diagonal of D, as a distribution. The default is ``visitation``. For TD along one
            endless trajectory, pass the ``visitation`` of an evaluation with ``average=True``.

        Returns
        -------
        ndarray
            The weights w. The critic is ``features @ w``.

        Raises
        ------
        InputError
            If an argument is invalid, the game is not discounted, or the weights are not proved to
            be unique.
        """
        native_evaluation = self._get_native_evaluation("the TD fixed point")
        features = features.toarray() if hasattr(features, "toarray") else features
        matrix = to_number_array(convert_tensor(features)[0])
        if matrix.ndim != 2 or len(matrix) != self._game.states:
            raise _core.InputError(
                f"features has the shape {matrix.shape}; expected ({self._game.states}, weights), "
                "with one row for each state"
            )
        return native_evaluation.compute_td_fixed_point(
            matrix,
            matrix.shape[1],
            to_real("td_lambda", td_lambda),
            self._game._format_distribution(state_weights),
        )


class Evaluations(Batch[Evaluation]):
    """The result of ``evaluate`` for a batch of policies.

    ``batch[i]`` is the ``Evaluation`` of item i, and ``len(batch)`` is the batch size. Each
    attribute is that of ``Evaluation`` with a leading batch axis.
    """

    @property
    def value(self) -> Floats:
        """The ``value`` of each item."""
        return cast("Floats", self._stack("value"))

    @property
    def differential_value(self) -> Floats:
        """The ``differential_value`` of each item."""
        return cast("Floats", self._stack("differential_value"))

    @property
    def visitation(self) -> Floats:
        """The ``visitation`` of each item."""
        return cast("Floats", self._stack("visitation"))

    @property
    def max_guarantee(self) -> Floats:
        """The ``max_guarantee`` of each item."""
        return cast("Floats", self._stack("max_guarantee"))

    @property
    def min_guarantee(self) -> Floats:
        """The ``min_guarantee`` of each item."""
        return cast("Floats", self._stack("min_guarantee"))

    @property
    def q(self) -> Floats | list[ByStep]:
        """The ``q`` of each item."""
        return cast("Floats | list[ByStep]", self._stack("q"))

    @property
    def advantage(self) -> Floats | list[ByStep]:
        """The ``advantage`` of each item."""
        return cast("Floats | list[ByStep]", self._stack("advantage"))

    @property
    def gradient(self) -> Floats | list[ByStep]:
        """The ``gradient`` of each item."""
        return cast("Floats | list[ByStep]", self._stack("gradient"))

    @property
    def max_gradient(self) -> Floats | list[ByStep]:
        """The ``max_gradient`` of each item."""
        return cast("Floats | list[ByStep]", self._stack("max_gradient"))

    @property
    def natural_gradient(self) -> Floats | list[ByStep]:
        """The ``natural_gradient`` of each item."""
        return cast("Floats | list[ByStep]", self._stack("natural_gradient"))

    @property
    def max_natural_gradient(self) -> Floats | list[ByStep]:
        """The ``max_natural_gradient`` of each item."""
        return cast("Floats | list[ByStep]", self._stack("max_natural_gradient"))

    @property
    def gap(self) -> EnclosureArray:
        """The ``gap`` of each item."""
        return cast("EnclosureArray", self._stack_gaps("gap"))

    @property
    def duality_gap(self) -> EnclosureArray:
        """The ``duality_gap`` of each item."""
        return cast("EnclosureArray", self._stack_gaps("duality_gap"))


@overload
def evaluate(
    game: Game,
    max_policy: Numbers = ...,
    min_policy: Numbers = ...,
    *,
    logits: bool = ...,
    batch: Literal[True],
    start: Numbers = ...,
    temperature: Number | None = ...,
    tau: Number | None = ...,
    max_tau: Number | None = ...,
    fisher: bool = ...,
    exact: bool = ...,
    horizon: Horizon = ...,
    average: bool = ...,
    digits: int = ...,
) -> Evaluations: ...
@overload
def evaluate(
    game: Game,
    max_policy: Numbers = ...,
    min_policy: Numbers = ...,
    *,
    logits: bool = ...,
    batch: Literal[False] = ...,
    start: Numbers = ...,
    temperature: Number | None = ...,
    tau: Number | None = ...,
    max_tau: Number | None = ...,
    fisher: bool = ...,
    exact: bool = ...,
    horizon: Horizon = ...,
    average: bool = ...,
    digits: int = ...,
) -> Evaluation: ...
@check_arguments
def evaluate(
    game: Game,
    max_policy: Numbers = None,
    min_policy: Numbers = None,
    *,
    logits: bool = False,
    batch: bool = False,
    start: Numbers = None,
    temperature: Number | None = None,
    tau: Number | None = None,
    max_tau: Number | None = None,
    fisher: bool = False,
    exact: bool = False,
    horizon: Horizon = None,
    average: bool = False,
    digits: int = DEFAULT_DIGITS,
) -> Evaluation | Evaluations:
    """Compute the values, gradients and gaps of a pair of policies.

    This function matches the command ``nashcert eval``, and ``nashcert.eval`` is another name for
    it. Each quantity is computed when you first read it. A policy may be a tensor of a neural
    network. On a large game, ``digits=6`` is several times faster than the default.

    Parameters
    ----------
    game : Game
        The game in which the policies are played.
    max_policy : array_like, dict or Solution, optional
        The max player's policy. It has a row of probabilities for each state, as an array of shape
        (states, actions), a list or a dictionary by state. It may also be one action for each
        state, or a ``Solution``. In a game with a finite horizon, it may have a leading axis of
        time steps. An additional leading axis makes a batch of policies. The default is uniform.
    min_policy : array_like, dict or Solution, optional
        The min player's policy, in the same forms. If it is omitted and ``max_policy`` is a
        ``Solution``, that solution supplies both policies. Otherwise the default is uniform.
    logits : bool, default False
        Whether the arrays hold logits instead of probabilities.
    batch : bool, default False
        Whether the leading axis is a batch axis. Pass True for a batch of action indices, or if the
        batch size equals the game's horizon.
    start : array_like, dict, int or str, optional
        The start distribution of the visitation and the gradients. The default is the game's sigma
        if the game specifies one, and otherwise its rho.
    temperature : number, optional
        The weight of the entropy regularisation of both players. The default is no regularisation.
    tau : number, optional
        The weight of the min player's entropy only.
    max_tau : number, optional
        The weight of the max player's entropy only.
    fisher : bool, default False
        Whether to compute the Fisher matrix of the min player's policy, and its pseudo-inverse.
    exact : bool, default False
        Whether to require exact rational results.
    horizon : int or math.inf, optional
        A number of time steps that replaces the game's horizon. ``math.inf`` removes a finite
        horizon.
    average : bool, default False
        Whether to replace the game's objective by the long-run average reward per time step.
    digits : int, default 30
        The requested accuracy, as a number of decimal places.

    Returns
    -------
    Evaluation or Evaluations
        Arrays such as ``value`` and ``q``, and the enclosures ``gap`` and ``duality_gap``. The type
        is ``Evaluations`` if either policy has a batch axis.

    Raises
    ------
    InputError
        If a policy or ``start`` does not fit the game, or is not a distribution.

    Examples
    --------
    >>> game = nashcert.Game.from_arrays([[[3, 0], [1, 2]]], np.ones((1, 2, 2, 1)), 0.9)
    >>> print(f"{nashcert.evaluate(game, max_policy=[[0.5, 0.5]]).gap:.3f}")
    5.000
    """
    game = game._with_objective(horizon, average)
    entropy_weights = make_entropy_weights(temperature, tau, max_tau)
    start_text = game._format_distribution(start)

    def evaluate_pair(x: _core.Policy | None, f: _core.Policy | None) -> Evaluation:
        policies = default_to_uniform(game, "max", x), default_to_uniform(game, "min", f)
        native_evaluation = _core.Evaluation(
            game._core, *policies, entropy_weights, fisher, exact, digits, start_text
        )
        evaluation = Evaluation(game, native_evaluation, digits, logits)
        if exact:
            evaluation.status  # noqa: B018 - This raises LimitError if a value is irrational.
        return evaluation

    results = map_policy_batch(game, max_policy, min_policy, logits, batch, evaluate_pair)
    return Evaluations(results) if isinstance(results, list) else results

"""The gradient, Fisher matrix and natural gradient of a parametrised policy."""

from __future__ import annotations

from functools import cached_property

from . import _core
from ._arguments import check_arguments, to_real
from ._enclosure import Enclosure
from ._evaluation import Evaluation, evaluate
from ._game import Game
from ._jacobian import read_jacobian
from ._number_arrays import to_number_array
from ._policies import convert_tensor, is_max_player
from ._summary import format_summary
from ._types import Floats, Horizon, Number, Numbers, PlayerName


class PolicyGradient:
    r"""The result of ``compute_policy_gradient``. An attribute is computed when you first read it.

    Here :math:`\psi(s, a) = \nabla \ln \pi(a \mid s)` is the score of the player's policy, and d is
    the normalised visitation. Each entry of an array is proved to be within ``10**-digits`` or one
    rounding error of the true value.
    """

    #: The evaluation of the policy pair, which shares its linear solutions with this object.
    evaluation: Evaluation

    def __init__(self, evaluation: Evaluation, native_gradient: _core.PolicyGradient) -> None:
        self.evaluation = evaluation
        self._core = native_gradient

    @cached_property
    def gradient(self) -> Floats:
        """The gradient of the value from ``start``, of shape (parameters,).

        It has the same sign for both players: the max player adds it, and the min player subtracts
        it.
        """
        return self._core.compute_gradient()

    @cached_property
    def fisher(self) -> Floats:
        r"""The Fisher matrix :math:`F = E_{s \sim d, a \sim \pi} \psi \psi^T`, without damping."""
        return self._core.compute_fisher().reshape(-1, self._core.parameter_count)

    @cached_property
    def natural_gradient(self) -> Floats:
        """The pseudo-inverse of ``fisher + damping * I`` times ``gradient``.

        Without damping, reading it raises ``InputError`` if the rank of the Fisher matrix depends
        on the rounding errors in the Jacobian, as it often does for a neural network.
        """
        return self._core.compute_natural_gradient()

    @cached_property
    def approximation_error(self) -> Enclosure:
        r"""The compatible approximation error :math:`E_{s \sim d, a \sim \pi} (w^T \psi - A)^2`.

        Here A(s, a) is the advantage of the player's action, averaged over the opponent's action,
        and w is ``(1 - gamma) * natural_gradient``. Without damping, that w minimises the error,
        which is 0 for a tabular policy. With damping, the error is an upper bound on that minimum.
        """
        error = self._core.compute_approximation_error()
        return Enclosure(error.lower, error.upper, self.evaluation._digits)

    @check_arguments
    def multiply_fisher(self, vector: Numbers) -> Floats:
        """Multiply the Fisher matrix by a vector, without forming the matrix and without damping.

        Parameters
        ----------
        vector : array_like
            One entry for each parameter.

        Returns
        -------
        ndarray
            The product, of shape (parameters,).

        Raises
        ------
        InputError
            If ``vector`` has another shape, or an entry that is not finite.
        """
        array = to_number_array(convert_tensor(vector)[0])
        if array.ndim != 1:
            raise _core.InputError(
                f"vector has the shape {array.shape}; expected ({self._core.parameter_count},)"
            )
        return self._core.multiply_fisher(array)

    def __repr__(self) -> str:
        names = ("gradient", "natural_gradient", "approximation_error")
        fields = {name: vars(self).get(name) for name in names}
        return format_summary("PolicyGradient", {"parameters": self._core.parameter_count} | fields)


@check_arguments
def compute_policy_gradient(
    game: Game,
    max_policy: Numbers = None,
    min_policy: Numbers = None,
    player: PlayerName = "max",
    jacobian: Numbers = None,
    damping: Number = 0,
    digits: int = 6,
    *,
    logits: bool = False,
    start: Numbers = None,
    temperature: Number | None = None,
    tau: Number | None = None,
    max_tau: Number | None = None,
    horizon: Horizon = None,
    average: bool = False,
) -> PolicyGradient:
    """Compute the exact gradient, Fisher matrix and natural gradient of a parametrised policy.

    One player's policy is the softmax of logits that depend on parameters. The function needs only
    the current policy and the derivatives of its logits, so any model will do.

    Parameters
    ----------
    game : Game
        The game in which the policies are played.
    max_policy : array_like, dict or Solution, optional
        The max player's current policy, in any form that ``evaluate`` accepts except a batch. The
        default is uniform.
    min_policy : array_like, dict or Solution, optional
        The min player's current policy, in the same forms.
    player : {"max", "min"}, default "max"
        The player whose parameters vary.
    jacobian : array_like, sparse matrix or "features", optional
        ``jacobian[s, a, k]`` is the derivative of the player's logit (s, a) in parameter k. For a
        log-linear policy it holds the features, and "features" selects those of the game. It may be
        a list or dictionary with a matrix for each state, or a dense or SciPy sparse matrix with a
        row for each (s, a). It has a leading axis of time steps if the policy has one. By default
        the parameters are the logits themselves, concatenated over the states.
    damping : number, default 0
        The multiple of the identity that is added to the Fisher matrix for ``natural_gradient``.
    digits : int, default 6
        The requested accuracy, as a number of decimal places.
    logits : bool, default False
        Whether the policies hold logits instead of probabilities.
    start : array_like, dict, int or str, optional
        The start distribution. The default is the game's sigma if the game specifies one, and
        otherwise its rho.
    temperature : number, optional
        The weight of the entropy regularisation of both players. The default is no regularisation.
    tau : number, optional
        The weight of the min player's entropy only.
    max_tau : number, optional
        The weight of the max player's entropy only.
    horizon : int or math.inf, optional
        A number of time steps that replaces the game's horizon.
    average : bool, default False
        Whether to replace the game's objective by the long-run average reward per time step.

    Returns
    -------
    PolicyGradient
        The attributes ``gradient``, ``fisher``, ``natural_gradient`` and ``approximation_error``,
        and the method ``multiply_fisher``.

    Raises
    ------
    InputError
        If a policy, ``jacobian`` or ``start`` does not fit the game or is not finite, or if
        ``damping`` is negative.

    Examples
    --------
    >>> game = nashcert.Game.from_arrays([[[3, 0], [1, 2]]], np.ones((1, 2, 2, 1)), 0.9)
    >>> result = nashcert.compute_policy_gradient(game, player="min", jacobian=[[[1], [0]]])
    >>> print(result.gradient.round(6), result.natural_gradient.round(6))
    [2.5] [10.]
    """
    is_max = is_max_player(player)
    evaluation: object = evaluate(
        game,
        max_policy,
        min_policy,
        logits=logits,
        start=start,
        temperature=temperature,
        tau=tau,
        max_tau=max_tau,
        horizon=horizon,
        average=average,
        digits=digits,
    )
    if not isinstance(evaluation, Evaluation):
        raise _core.InputError(
            "max_policy or min_policy has a batch axis; expected one policy for each player, "
            "indexed by state and action"
        )
    native_jacobian = read_jacobian(evaluation._game, player, jacobian)
    return PolicyGradient(
        evaluation,
        _core.PolicyGradient(
            evaluation._core, is_max, native_jacobian, to_real("damping", damping)
        ),
    )

"""Reads, converts and generates games."""

from __future__ import annotations

from typing import Any, Literal

from . import _core
from ._arguments import check_arguments, to_optional_real
from ._encoding import format_options, make_objective_options
from ._game import Game
from ._types import Horizon, Number, Numbers, Path


@check_arguments
def load(
    path: Path,
    *,
    discount: Number | None = None,
    horizon: Horizon = None,
    average: bool = False,
    rho: Numbers = None,
    sigma: Numbers = None,
    row_player: Literal["max", "min"] | None = None,
    axes: str | None = None,
    reward_axes: str | None = None,
    labels: Literal["none", "rows", "columns", "both"] | None = None,
    separator: Literal["comma", "semicolon", "tab", "bar"] | None = None,
    decimal: Literal["point", "comma"] | None = None,
    ending: Literal["missing"] | None = None,
    rewards: str | int | None = None,
    reach: str | None = None,
) -> Game:
    """Read a game from a .json, .nfg, .csv, .tra or .npz file.

    If a file can be read in two ways, ``load`` raises an error that names the keyword which selects
    one.

    Parameters
    ----------
    path : path-like
        The input file.
    discount : number, optional
        The discount factor, which supplies or replaces that of the file.
    horizon : int or math.inf, optional
        A number of time steps that replaces the game's horizon. ``math.inf`` removes a finite
        horizon.
    average : bool, default False
        Whether to replace the game's objective by the long-run average reward per time step.
    rho : array_like, dict, int or str, optional
        A replacement for the start distribution under which the optimality gap is measured. It is a
        probability for each state, a dictionary by state, one state's name or index, or "uniform".
    sigma : array_like, dict, int or str, optional
        A replacement for the start distribution that the papers' algorithms optimise. It has the
        same forms as ``rho``.
    row_player : {"max", "min"}, optional
        The role of the first player in the input. The default is "max".
    axes : str, optional
        The order of the axes of the transitions in an .npz file, as in ``Game.from_arrays``.
    reward_axes : str, optional
        The order of the axes of the rewards in an .npz file, if it differs from ``axes``.
    labels : {"none", "rows", "columns", "both"}, optional
        The action labels of a payoff matrix in a CSV file: "rows" for a first column of labels, and
        "columns" for a header row.
    separator : {"comma", "semicolon", "tab", "bar"}, optional
        The field separator of a CSV file. By default it is detected.
    decimal : {"point", "comma"}, optional
        The decimal mark of a CSV file. By default it is detected.
    ending : {"missing"}, optional
        With "missing", the termination probability of a joint action is 1 minus the sum of its
        listed probabilities. By default such a deficit is an error.
    rewards : str or int, optional
        The name or number of the reward structure to read from a PRISM export.
    reach : str, optional
        A label of a PRISM export. The value of the game is then the probability of reaching a state
        with this label.

    Returns
    -------
    Game
        The validated game.

    Raises
    ------
    InputError
        If the file cannot be read or is not a valid game, or if a keyword does not apply to the
        file's format.

    Warns
    -----
    UserWarning
        If a distribution was divided by a sum that differs from 1 by more than 1e-6.
    """
    options = format_options(
        row_player=row_player,
        axes=axes,
        reward_axes=reward_axes,
        labels=labels,
        separator=separator,
        decimal=decimal,
        ending=ending,
        rewards=rewards,
        reach=reach,
    )
    options |= make_objective_options(discount, horizon, average)
    # Formatting rho and sigma requires the game, so they are set after reading. The placeholder
    # tells the reader that they were passed, since it rejects them for a payoff matrix.
    starts = {"rho": rho, "sigma": sigma}
    options |= {name: "uniform" for name, start in starts.items() if start is not None}
    game = Game(_core.read_game(path, options))
    return game._with_overrides({}, rho, sigma)._warn_if_normalised()


@check_arguments
def convert(source: Path, target: Path, **options: Any) -> None:
    """Convert a game file to another format.

    Parameters
    ----------
    source : path-like
        The input file.
    target : path-like
        The output file. Its extension selects the format: .json, .npz, .csv or .nfg.
    **options : object
        Keywords of ``load``, which say how to read ``source``.

    Raises
    ------
    InputError
        If ``source`` is not a valid game, or the output format cannot represent the game.
    OSError
        If ``target`` cannot be written.
    """
    load(source, **options).save(target)


@check_arguments
def generate(family: str, *, discount: Number | None = None, seed: int = 0, **sizes: int) -> Game:
    """Create a game from one of the built-in families.

    Parameters
    ----------
    family : str
        The family: "garnet", "torus", "soccer", "oshi-zumo", "big-match", "purgatory" or "ratio".
        The first two are random.
    discount : number, optional
        The discount factor. The default depends on the family.
    seed : int, default 0
        The seed of the random rewards, transitions and features.
    **sizes : int
        The family's size parameters, which are among ``states``, ``actions``, ``min_actions``,
        ``successors``, ``width``, ``height``, ``coins`` and ``levels``. Every family also accepts
        ``features``, the length of random feature vectors.

    Returns
    -------
    Game
        The generated game.

    Raises
    ------
    InputError
        If ``family`` or a size parameter is unknown, or a size is out of range.

    Examples
    --------
    >>> nashcert.generate("garnet", states=20, actions=3, seed=1).states
    20
    """
    return Game(_core.generate_game(family, sizes, to_optional_real("discount", discount), seed))

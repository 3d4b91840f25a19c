"""Hypothesis strategies that generate games, policies and distributions with exact numbers.

This module requires Hypothesis, which the package's extra `hypothesis` installs.
"""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from typing import Any, Literal, get_args

from hypothesis import strategies as st

from ._core import InputError, Real, make_adversarial_games
from ._game import Game
from ._oracle import parse_reward_range
from ._types import Number, Objective

__all__ = ["discounts", "distributions", "games", "policies"]


def discounts(most: float = 0.99) -> st.SearchStrategy[Fraction]:
    """Return a strategy for exact discount factors, which shrink towards 0.

    Parameters
    ----------
    most : float, default 0.99
        The maximum discount, inclusive.

    Returns
    -------
    SearchStrategy of Fraction
        It draws the numbers among 0, 0.01, 0.25, 0.5, 0.75, 0.9, 0.99 and 0.999
        that are at most `most`.
    """
    candidates = map(Fraction, ("0", "1/2", "3/4", "1/4", "9/10", "1/100", "99/100", "999/1000"))
    return st.sampled_from([gamma for gamma in candidates if gamma <= Fraction(str(most))])


def distributions(size: int, *, positive: bool = False) -> st.SearchStrategy[list[Fraction]]:
    """Return a strategy for exact distributions, which shrink towards the uniform distribution.

    Parameters
    ----------
    size : int
        The number of entries. Nonzero entries differ by a factor of at most 1000.
    positive : bool, default False
        Whether every entry is positive.

    Returns
    -------
    SearchStrategy of list of Fraction
        It draws lists of `size` probabilities that sum to exactly 1.
    """
    entries = st.sampled_from([1, 2, 3, 1000] if positive else [1, 0, 2, 3, 1000])
    weights = st.lists(entries, min_size=size, max_size=size)
    return weights.map(lambda w: w if any(w) else [1] * size).map(
        lambda w: [Fraction(weight, sum(w)) for weight in w]
    )


def policies(
    game: Game, player: Literal["max", "min"], *, positive: bool = False
) -> st.SearchStrategy[list[list[Fraction]]]:
    """Return a strategy for exact policies, with one distribution for each state.

    Parameters
    ----------
    game : Game
        The game that sets the action counts.
    player : {"max", "min"}
        The player whose policies are drawn.
    positive : bool, default False
        Whether every probability is positive.

    Returns
    -------
    SearchStrategy of list of list of Fraction
        It draws policies that are indexed by state and then by action.
    """
    action_counts = game.max_actions if player == "max" else game.min_actions
    return st.tuples(*(distributions(int(n), positive=positive) for n in action_counts)).map(list)


#: The reward ranges that `games` draws from if `rewards` is None.
_DEFAULT_REWARD_RANGES = [
    (Fraction(low), Fraction(high))
    for low, high in ((0, 1), (-1, 1), (-2, -1), (-100, 100), (-10_000, 10_000), ("-1e-3", "1e-3"))
]


def _make_successor_strategy(
    outcomes: list[str], includes_rare_transitions: bool
) -> st.SearchStrategy[dict[str, Fraction]]:
    def make_two_point_distribution(
        first_state: str, second_state: str, p: Fraction
    ) -> dict[str, Fraction]:
        return (
            {first_state: Fraction(1)}
            if first_state == second_state
            else {first_state: 1 - p, second_state: p}
        )

    outcome_strategy = st.sampled_from(outcomes)
    probabilities = [
        Fraction(1, n) for n in ((2, 10**4, 10**9) if includes_rare_transitions else (2,))
    ]
    two_point_distributions = st.builds(
        make_two_point_distribution,
        outcome_strategy,
        outcome_strategy,
        st.sampled_from(probabilities),
    )
    if len(outcomes) > 6:
        return two_point_distributions
    return st.one_of(
        outcome_strategy.map(lambda name: {name: Fraction(1)}),
        distributions(len(outcomes)).map(lambda p: dict(zip(outcomes, p, strict=True))),
        two_point_distributions,
    )


@st.composite
def _draw_random_game(
    draw: st.DrawFn,
    size_limits: tuple[st.SearchStrategy[int], int],
    reward_ranges: list[tuple[Fraction, Fraction]],
    discount_strategy: st.SearchStrategy[Fraction],
    options: dict[str, Any],
) -> Game:
    objective = options["objective"]
    state_names = [f"s{s}" for s in range(draw(size_limits[0]))]
    outcomes = [*state_names, "$end"] if options["ending"] or objective == "total" else state_names
    low, high = draw(st.sampled_from(reward_ranges))
    rewards = st.fractions(0, 1, max_denominator=8).map(lambda r: low + (high - low) * r)
    entries = {"reward": rewards, "next": _make_successor_strategy(outcomes, options["rare"])}
    # Hypothesis limits the draws per example, so games with over 12 states get at most 2 actions.
    action_counts = st.integers(
        1, size_limits[1] if len(state_names) <= 12 else min(size_limits[1], 2)
    )
    shapes = st.tuples(action_counts, action_counts)
    common_shape = draw(shapes)
    is_finite = objective == "finite"

    def draw_state(name: str) -> dict[str, Any]:
        row_count, column_count = draw(shapes) if options["ragged"] else common_shape
        matrices: dict[str, list[list[Any]]] = {
            key: [[draw(entry) for _ in range(column_count)] for _ in range(row_count)]
            for key, entry in entries.items()
        }
        if objective == "total":
            matrices["reward"] = [
                [r if distribution.get("$end") else 0 for r, distribution in zip(*row, strict=True)]
                for row in zip(matrices["reward"], matrices["next"], strict=True)
            ]
        return {"name": name, **matrices} | ({"terminal": draw(rewards)} if is_finite else {})

    setting: dict[str, Any] = {"discount": 1, "average": objective == "average"}
    if objective == "discounted" or (is_finite and (options["discounts"] or draw(st.booleans()))):
        setting["discount"] = draw(discount_strategy)
    if is_finite:
        setting["horizon"] = draw(st.integers(1, options["max_horizon"]))
    return Game.from_json(setting | {"states": [draw_state(name) for name in state_names]})


def _make_discount_strategy(
    max_discount: float, user_discounts: Iterable[Number] | None
) -> st.SearchStrategy[Fraction]:
    if user_discounts is None:
        return discounts(max_discount)
    gammas = [Real(gamma).lower for gamma in user_discounts]
    if not gammas:
        raise InputError("discounts is empty; pass at least one, or None for the defaults")
    for index, gamma in enumerate(gammas):
        if not 0 <= gamma < 1:
            raise InputError(f"discounts[{index}] must be in [0, 1); got {gamma}")
    return st.sampled_from(gammas)


def games(
    *,
    max_states: int | None = None,
    max_actions: int = 3,
    max_discount: float = 0.999,
    rewards: tuple[Number, Number] | None = None,
    discounts: Iterable[Number] | None = None,
    rare: bool = True,
    ragged: bool = False,
    ending: bool = False,
    objective: Objective = "discounted",
    max_horizon: int = 6,
) -> st.SearchStrategy[Game]:
    """Return a strategy for exact games, in which ties and deterministic transitions are common.

    With the default arguments, it also draws the adversarial games of `conform`, which are small
    games on which well-known solution methods fail.

    Parameters
    ----------
    max_states : int, optional
        The maximum number of states. By default most games have up to 3, and a few have up to 30.
    max_actions : int, default 3
        The maximum number of actions of each player.
    max_discount : float, default 0.999
        The maximum discount, if `discounts` is None.
    rewards : (number, number), optional
        The minimum and the maximum reward. By default, the rewards have either sign, and each game
        has a reward scale between 0.001 and 10,000.
    discounts : iterable of numbers, optional
        The discounts to draw from, each in [0, 1).
    rare : bool, default True
        Whether some transitions have the probability 1e-4 or 1e-9.
    ragged : bool, default False
        Whether action counts may differ between states.
    ending : bool, default False
        Whether a transition may terminate the game.
    objective : {"discounted", "finite", "total", "average"}, default "discounted"
        The objective of the games. With "total", only transitions that can terminate have a
        reward, so that the values are finite.
    max_horizon : int, default 6
        The maximum number of time steps, if `objective` is "finite".

    Returns
    -------
    SearchStrategy of Game
        It draws games whose rewards, probabilities and discount are exact fractions.

    Raises
    ------
    InputError
        If `objective`, `rewards` or `discounts` is invalid.
    """
    if objective not in get_args(Objective):
        raise InputError(
            f"objective must be one of {', '.join(get_args(Objective))}; got {objective!r}"
        )
    if discounts is not None and objective in ("total", "average"):
        raise InputError(f'discounts must be None for objective="{objective}"; got {discounts!r}')
    reward_bounds = parse_reward_range(rewards)
    state_counts = (
        st.sampled_from([1, 2, 3] * 4 + [5, 12, 30])
        if max_states is None
        else st.integers(1, max_states)
    )
    options = {"objective": objective, "ragged": ragged, "ending": ending, "rare": rare}
    random_games = _draw_random_game(
        (state_counts, max_actions),
        _DEFAULT_REWARD_RANGES
        if reward_bounds is None
        else [(reward_bounds[0].lower, reward_bounds[1].lower)],
        _make_discount_strategy(max_discount, discounts),
        options | {"max_horizon": max_horizon, "discounts": discounts is not None},
    )
    adversarial_games = [
        game
        for game in map(Game, make_adversarial_games())
        if game.states <= (max_states or 3)
        and max(*game.max_actions, *game.min_actions) <= max_actions
        and game.discount <= Fraction(str(max_discount))
    ]
    if not (
        adversarial_games and rare and objective == "discounted" and rewards is discounts is None
    ):
        return random_games
    return st.integers(0, 7).flatmap(
        lambda i: st.sampled_from(adversarial_games) if i == 7 else random_games
    )

"""Encodes the state and the time step of a game as an agent's observation."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from . import _core
from ._game import Game
from ._policies import convert_tensor
from ._types import Numbers

Observation: TypeAlias = np.int64 | NDArray[np.float32]
ObservationBatch: TypeAlias = NDArray[np.int64] | NDArray[np.float32]


def _read_vectors(game: Game, observations: Numbers) -> NDArray[np.float32]:
    """Return a copy of the user's vectors, with a row for each state or each step and state."""
    if isinstance(observations, Mapping):
        observations = game._table_reader._order_by_state("observations", observations)
    shapes_text = f"({game.states}, d)"
    if game.horizon:
        shapes_text += f" or ({game.horizon}, {game.states}, d)"
    try:
        with np.errstate(over="ignore"):
            vectors = np.array(convert_tensor(observations)[0], dtype=np.float32)
    except (TypeError, ValueError) as error:
        raise _core.InputError(
            f'observations must be "index", "one-hot" or a dense array of the shape {shapes_text}; '
            f"got a {type(observations).__name__}: {error}"
        ) from None
    if vectors.size == 0 or vectors.shape[:-1] not in ((game.states,), (game.horizon, game.states)):
        raise _core.InputError(
            f"observations has the shape {vectors.shape}; expected {shapes_text}, with a vector "
            "of length d for each state"
        )
    if not np.isfinite(vectors).all():
        index = tuple(np.argwhere(~np.isfinite(vectors))[0].tolist())
        raise _core.InputError(
            f"observations is {vectors[index]} in float32 at index {index}; expected finite numbers"
        )
    return vectors.reshape(-1, vectors.shape[-1])


class ObservationEncoder:
    """Maps the index `step * states + state` to an observation. Deep copies share this object."""

    def __init__(self, game: Game, observations: Numbers) -> None:
        is_name = isinstance(observations, str)
        if is_name and observations not in ("index", "one-hot"):
            raise _core.InputError(
                f'observations is {observations!r}; expected "index", "one-hot" or an array'
            )
        self._is_one_hot = is_name and observations == "one-hot"
        self._vectors = None if is_name else _read_vectors(game, observations)
        #: The number of distinct indices. It is the number of states if the step is not observed.
        self._index_count = (
            game.states * (game.horizon or 1) if self._vectors is None else len(self._vectors)
        )

    def make_space(self) -> spaces.Space[Any]:
        if self._vectors is not None:  # Gymnasium warns about a Box whose bounds are equal.
            lower, upper = min(self._vectors.min(), 0), max(self._vectors.max(), 1)
            return spaces.Box(lower, upper, self._vectors.shape[1:], np.float32)
        if self._is_one_hot:
            return spaces.Box(0, 1, (self._index_count,), np.float32)
        return spaces.Discrete(self._index_count)

    def encode_index(self, index: int) -> Observation:
        index %= self._index_count
        if self._vectors is not None:
            return np.array(self._vectors[index])
        if not self._is_one_hot:
            return np.int64(index)
        vector = np.zeros(self._index_count, np.float32)
        vector[index] = 1
        return vector

    def encode_all_indices(self) -> ObservationBatch:
        if self._vectors is not None:
            return self._vectors.copy()
        if self._is_one_hot:
            return np.eye(self._index_count, dtype=np.float32)
        return np.arange(self._index_count, dtype=np.int64)

    def __deepcopy__(self, _memo: dict[int, object]) -> ObservationEncoder:
        return self

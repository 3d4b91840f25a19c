"""Type aliases for the package's arguments and results."""

import os
from decimal import Decimal
from fractions import Fraction
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._core import Real

#: A number that is read exactly. A float means its shortest round-trip decimal, so 0.1 is 1/10.
Number: TypeAlias = int | float | Fraction | Decimal | str | Real | np.number[Any]
#: A number of steps, or math.inf to remove a game's finite horizon.
Horizon: TypeAlias = int | float | None
Objective: TypeAlias = Literal["discounted", "finite", "total", "average"]
Path: TypeAlias = str | os.PathLike[str]
Floats: TypeAlias = NDArray[np.float64]
#: A single array if all states have equal action counts, and otherwise a list of arrays by state.
ByState: TypeAlias = Floats | list[Floats]
#: A ByState, or one for each time step of a finite horizon.
ByStep: TypeAlias = ByState | list[list[Floats]]
PlayerName: TypeAlias = Literal["max", "min"]
#: Arrays or nested lists of numbers, or a mapping from state names to entries.
Numbers: TypeAlias = Any
#: A list, tuple or array of numbers, as opposed to a single number.
NumberArray: TypeAlias = list[Any] | tuple[Any, ...] | NDArray[Any]
#: A NumPy array of Real, which supports +, -, * and @.
Vector: TypeAlias = NDArray[np.object_]
#: The row player's payoffs, as rows of numbers or an array.
Matrix: TypeAlias = Any

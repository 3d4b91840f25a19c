"""Solutions of two-player zero-sum Markov games, with proved bounds.

- Create a game with ``Game.from_arrays``, ``load`` or ``generate``.
- Compute its value and optimal policies with ``solve``.
- Measure your own policies with ``exploitability`` and ``evaluate``.
- Train an agent on a game with ``make_gymnasium_env`` and ``make_parallel_env``.
- Test your own solver with ``compare`` and ``nashcert.testing``.
- Check the claims of a paper, or your own, with ``check``, ``falsify`` and ``tighten``.
"""

from . import testing
from ._arguments import set_threads
from ._case import Case
from ._claims import check, claim, claims
from ._core import InputError, LimitError, Real, TooWide
from ._core import version as __version__
from ._enclosure import Enclosure
from ._environments import make_gymnasium_env, make_parallel_env
from ._evaluation import Evaluation, Evaluations, evaluate
from ._exploitability import Exploitabilities, Exploitability, exploitability
from ._functions import exp, log, maximum, minimum, norm, sqrt
from ._game import Game
from ._loading import convert, generate, load
from ._oracle import Comparison, Conformance, compare, conform, vectors
from ._plots import Instances
from ._policy_gradient import PolicyGradient, compute_policy_gradient
from ._quantities import OuterStep
from ._race import Race
from ._real import install_real_methods
from ._result import Result
from ._searches import falsify, tighten
from ._solution import (
    Solution,
    StateSolution,
    Step,
    Verification,
    solve,
    verify,
)
from ._tables import Arrays
from ._toolbox import (
    MatrixGame,
    entropy,
    kl,
    logsumexp,
    matrix_game,
    matrix_gap,
    project,
    rounded,
    rounded_policy,
    softmax,
)
from ._verdicts import Catalogue, Check, Finding, Search, SearchFinding, Tightening
from ._zhao import (
    Concentrability,
    Iteration,
    Plan,
    Rates,
    Run,
    Sweep,
    concentrability,
    plan,
    rates,
    run,
)

install_real_methods()
eval = evaluate  # An alias named after the command. __all__ omits it, as it shadows the built-in.

__all__ = [
    "Arrays",
    "Case",
    "Catalogue",
    "Check",
    "Comparison",
    "Concentrability",
    "Conformance",
    "Enclosure",
    "Evaluation",
    "Evaluations",
    "Exploitabilities",
    "Exploitability",
    "Finding",
    "Game",
    "InputError",
    "Instances",
    "Iteration",
    "LimitError",
    "MatrixGame",
    "OuterStep",
    "Plan",
    "PolicyGradient",
    "Race",
    "Rates",
    "Real",
    "Result",
    "Run",
    "Search",
    "SearchFinding",
    "Solution",
    "StateSolution",
    "Step",
    "Sweep",
    "Tightening",
    "TooWide",
    "Verification",
    "__version__",
    "check",
    "claim",
    "claims",
    "compare",
    "compute_policy_gradient",
    "concentrability",
    "conform",
    "convert",
    "entropy",
    "evaluate",
    "exp",
    "exploitability",
    "falsify",
    "generate",
    "kl",
    "load",
    "log",
    "logsumexp",
    "make_gymnasium_env",
    "make_parallel_env",
    "matrix_game",
    "matrix_gap",
    "maximum",
    "minimum",
    "norm",
    "plan",
    "project",
    "rates",
    "rounded",
    "rounded_policy",
    "run",
    "set_threads",
    "softmax",
    "solve",
    "sqrt",
    "testing",
    "tighten",
    "vectors",
    "verify",
]

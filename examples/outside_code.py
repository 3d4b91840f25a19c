"""Checks QuantEcon, pymdptoolbox and Nashpy, and solves OpenSpiel's markov_soccer.

pip install quantecon pymdptoolbox nashpy open_spiel
"""

import warnings
from importlib.metadata import version
from typing import Any

import mdptoolbox.mdp
import nashcert
import nashpy
import numpy as np
import pyspiel
import quantecon

Message = dict[str, Any]


def build_induced_mdp(request: Message) -> tuple[Any, Any]:
    """Return the rewards and transitions of the min player's MDP against `request["max_policy"]`.

    The rewards are negated, because QuantEcon and pymdptoolbox maximise.
    """
    x = np.array(request["max_policy"], dtype=float)
    transition = np.einsum("sa,sabt->sbt", x, request["transition"])
    transition /= transition.sum(axis=-1, keepdims=True)
    return -np.einsum("sa,sab->sb", x, request["reward"]), transition


def solve_with_quantecon_minmax(request: Message) -> Message:
    value, x, y = quantecon.optimize.minmax(np.array(request["matrix"], dtype=float))
    return {"value": value, "max_policy": x, "min_policy": y}


def solve_with_quantecon_ddp(request: Message) -> Message:
    mdp = quantecon.markov.DiscreteDP(*build_induced_mdp(request), request["discount"])
    return {"value": -mdp.solve().v}


def make_mdptoolbox_handler(class_name: str) -> Any:
    def handle_request(request: Message) -> Message:
        reward, transition = build_induced_mdp(request)
        if request["discount"] == 0:
            return {"unsupported": True}
        solver_class = getattr(mdptoolbox.mdp, class_name)
        solver = solver_class(transition.swapaxes(0, 1), reward, request["discount"])
        solver.run()
        return {"value": -np.array(solver.V)}

    return handle_request


def solve_with_nashpy_lp(request: Message) -> Message:
    x, y = nashpy.Game(np.array(request["matrix"])).linear_program()
    return {"max_policy": x, "min_policy": y}


def solve_with_nashpy_enumeration(request: Message) -> Message:
    x, y = next(nashpy.Game(np.array(request["matrix"])).support_enumeration())
    return {"max_policy": x, "min_policy": y}


def main() -> None:
    warnings.simplefilter("ignore")
    for package_name, solver_name, task, handle_request in (
        ("quantecon", "minmax", "matrix-game", solve_with_quantecon_minmax),
        ("quantecon", "DiscreteDP", "best-response", solve_with_quantecon_ddp),
        *(
            ("pymdptoolbox", solver_name, "best-response", make_mdptoolbox_handler(solver_name))
            for solver_name in ("PolicyIteration", "ValueIteration")
        ),
        ("nashpy", "linear_program", "matrix-game", solve_with_nashpy_lp),
        ("nashpy", "support_enumeration", "matrix-game", solve_with_nashpy_enumeration),
    ):
        (result,) = nashcert.conform(handle_request, task, cases=300).tasks
        cause, message = result.likely_cause or "", result.get("message", "")
        print(package_name, version(package_name), solver_name, result.outcome, cause, message)

    game = nashcert.Game.from_openspiel(pyspiel.load_game("markov_soccer"), 0.9, count_moves=False)
    solution = nashcert.solve(game, 20)
    assert nashcert.verify(game, solution).valid
    value = solution.data["value"][game.names[0]]
    print("open_spiel", version("open_spiel"), "markov_soccer", game.states, "states", value)


if __name__ == "__main__":
    main()

"""Solves a matrix game as a linear program with `glpsol --xcheck`."""

import re
import subprocess
from pathlib import Path


def write_linear_program(matrix: list[list[int]], lp_path: Path) -> None:
    """Write the LP max sum y subject to A y <= 1. For A > 0, the game's value is 1 / optimum."""
    lines = ["Maximize", " + ".join(f"y{j}" for j in range(len(matrix[0]))), "Subject To"]
    lines += [
        " + ".join(f"{entry} y{j}" for j, entry in enumerate(row)) + " <= 1" for row in matrix
    ]
    lp_path.write_text("\n".join([*lines, "End", ""]))


def solve_game_value(lp_path: Path) -> float:
    output = subprocess.run(
        ["glpsol", "--lp", lp_path, "--xcheck"], capture_output=True, text=True, check=True
    ).stdout
    return 1 / float(re.findall(r"objval =\s*(\S+)", output)[-1])

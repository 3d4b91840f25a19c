"""Prints the tables of docs/performance.md. Run it through bench/run."""

import argparse
import secrets
from collections.abc import Callable
from pathlib import Path

import compare
import falsification
import horizons
import interfaces
import population_quantities
import regularised
import scale
import training


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts",
        nargs="*",
        help="the parts to run, such as peers or population; default: all",
    )
    parser.add_argument(
        "--seed", type=int, default=secrets.randbelow(10**6), help="default: a random seed"
    )
    options = parser.parse_args()
    build_directory = Path(__file__).parent.parent / "build/release"
    # "scale" runs first, because its peak memory includes every earlier allocation of the process.
    parts: dict[str, Callable[[], None]] = {
        "scale": lambda: scale.print_tables(options.seed),
        "peers": lambda: compare.print_tables(build_directory, options.seed),
        "training": lambda: training.print_tables(options.seed),
        "population": lambda: population_quantities.print_table(options.seed),
        "horizons": lambda: horizons.print_tables(options.seed),
        "entropy": lambda: regularised.print_entropy_table(options.seed),
        "search": lambda: falsification.print_search_table(options.seed),
        "interfaces": lambda: interfaces.print_tables(build_directory, options.seed),
        "kinds": lambda: interfaces.print_family_table(options.seed),
    }
    if unknown_parts := set(options.parts) - parts.keys():
        parser.error(f"parts: expected any of {', '.join(parts)}; got {min(unknown_parts)!r}")
    print(f"Seed {options.seed}")
    for part_name, print_tables in parts.items():
        if part_name in (options.parts or parts):
            print_tables()


if __name__ == "__main__":
    main()

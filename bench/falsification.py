"""The success rate and time of `falsify` on sharp bounds that are scaled down by 5%."""

import runpy
import statistics
from functools import partial
from pathlib import Path

import nashcert
from measure import format_duration, measure_time, print_header, print_row


def print_search_table(seed: int) -> None:
    sharp_bounds = runpy.run_path(str(Path(__file__).parent.parent / "examples/sharp_bounds.py"))
    print_header("Lowered bound", "Refuted, of 20 seeds", "Median time", "Longest")
    for bound_name in sharp_bounds["BOUNDS"]:
        claim = sharp_bounds["make_scaled_claim"](bound_name)
        timed_runs = [
            measure_time(partial(nashcert.falsify, claim, seed=seed + i), 1) for i in range(20)
        ]
        durations = [duration for duration, _ in timed_runs]
        refuted_count = sum(result.status == 1 for _, result in timed_runs)
        print_row(
            bound_name,
            refuted_count,
            *map(format_duration, (statistics.median(durations), max(durations))),
        )

"""Maximum reachability probabilities in Storm, with each method that finishes before a timeout."""

import multiprocessing
import time
from typing import Any

import stormpy

METHODS = ("value_iteration", "topological", "optimistic_value_iteration", "policy_iteration")


def _build_model(states: list[dict[str, Any]]) -> Any:
    """Build a Storm MDP whose goal is the last state. A terminating action becomes a self-loop."""
    matrix_builder = stormpy.SparseMatrixBuilder(0, 0, 0, False, True, 0)
    row_index = 0
    for s, state in enumerate(states):
        matrix_builder.new_row_group(row_index)
        for (successors,) in state["next"]:
            for t, p in sorted((int(t), p) for t, p in successors.items()) or [(s, 1.0)]:
                matrix_builder.add_next_value(row_index, t, p)
            row_index += 1
    state_labels = stormpy.storage.StateLabeling(len(states))
    for label, s in (("init", 0), ("goal", len(states) - 1)):
        state_labels.add_label(label)
        state_labels.add_label_to_state(label, s)
    return stormpy.storage.SparseMdp(
        stormpy.SparseModelComponents(matrix_builder.build(), state_labels)
    )


def _measure_method(states: list[dict[str, Any]], method: str) -> tuple[float, str, list[float]]:
    model = _build_model(states)
    environment = stormpy.Environment()
    solver_options = environment.solver_environment.minmax_solver_environment
    solver_options.method = getattr(stormpy.MinMaxMethod, method)
    solver_options.precision = stormpy.Rational("1/100000000")
    (reachability_property,) = stormpy.parse_properties('Pmax=? [F "goal"]')
    start_time = time.perf_counter()
    result = stormpy.model_checking(model, reachability_property, environment=environment)
    return time.perf_counter() - start_time, method, list(result.get_values())


def run_fastest_method(states: list[dict[str, Any]]) -> tuple[float, str, list[float]]:
    """Return the fastest method's time, name and values.

    Each method runs in a subprocess. Its timeout is the best time so far plus 10 s, or 600 s if no
    method has finished.
    """
    completed_runs: list[tuple[float, str, list[float]]] = []
    for method in METHODS:
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            pending_run = pool.apply_async(_measure_method, (states, method))
            pending_run.wait(min(completed_runs)[0] + 10 if completed_runs else 600)
            if pending_run.ready():
                completed_runs.append(pending_run.get())
    return min(completed_runs)

"""The counterexample searches `falsify` and `tighten`, run in this process or on an executor."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeAlias

from . import _core
from ._arguments import ArgumentError, check_arguments, format_parameters
from ._claims import AnyClaim, compile_claim, to_claim_list
from ._core import DEFAULT_DIGITS
from ._encoding import format_json
from ._game import Game
from ._loading import load
from ._result import Result
from ._types import Number, Path
from ._verdicts import Catalogue, Search, Tightening

#: A starting point of the local search: a game, a file, or the `instance` of a result.
Start: TypeAlias = Game | Path | Mapping[str, Any]
_PackedOptions: TypeAlias = tuple[bool, int, int, int, str, int | None, list[str]]
_SearchSegment: TypeAlias = tuple[Any, ...]


@dataclass(frozen=True)
class _SearchJob:
    """A picklable description of the search for one claim."""

    claim: AnyClaim
    paper: str
    options: _PackedOptions

    @contextmanager
    def compile_search(self) -> Iterator[tuple[_core.Claim, _core.SearchOptions]]:
        with compile_claim(self.claim, self.paper) as native_claim:
            yield native_claim, _core.SearchOptions(*self.options)

    def attach_executor(
        self, options: _core.SearchOptions, executor: Executor | None, cases_per_task: int
    ) -> _core.SearchOptions:
        """Return `options`, modified to run local search segments on `executor` if there is one."""
        if executor is None:
            return options

        def run_segments(
            fixed_parameters: Mapping[str, str],
            continues_after_refutation: bool,
            segments: list[_SearchSegment],
        ) -> list[_SearchSegment]:
            # Field 2 is the step count. A segment with 0 steps checks one case, so such segments
            # are batched like random cases; any other segment is a task of its own.
            batch_size = cases_per_task if segments and segments[0][2] == 0 else 1
            tasks = [
                (self, fixed_parameters, continues_after_refutation, segments[i : i + batch_size])
                for i in range(0, len(segments), batch_size)
            ]
            with _submit_tasks(executor, _run_local_search, tasks) as futures:
                return [segment for future in futures for segment in future.result()]

        return options.with_segment_runner(run_segments)


def _sample_cases(job: _SearchJob, begin_index: int, end_index: int) -> Any:
    with job.compile_search() as arguments:
        return _core.sample_cases(*arguments, begin_index, end_index)


def _run_local_search(
    job: _SearchJob,
    fixed_parameters: Mapping[str, str],
    continues_after_refutation: bool,
    segments: list[_SearchSegment],
) -> Any:
    with job.compile_search() as arguments:
        return _core.run_local_search(
            *arguments, fixed_parameters, continues_after_refutation, segments
        )


@contextmanager
def _submit_tasks(
    executor: Executor | None, function: Callable[..., Any], tasks: list[tuple[Any, ...]]
) -> Iterator[list[Future[Any]]]:
    """Submit `function(*task)` for each task if `executor` is set; cancel pending ones on exit."""
    futures = [executor.submit(function, *task) for task in tasks] if executor else []
    try:
        yield futures
    finally:
        for future in futures:
            future.cancel()


def _gather_statistics(futures: list[Future[Any]]) -> list[Any]:
    """Collect results up to the first refutation, so that no later task's exception is raised."""
    statistics = []
    for future in futures:
        statistics.append(future.result())
        if _core.has_refutation(statistics[-1]):
            break
    return statistics


@contextmanager
def _attach_partial_result(
    series: _core.FalsificationSeries | _core.TighteningSeries,
    result_type: type[Result],
    options: _PackedOptions,
) -> Iterator[None]:
    """Set `result` on any exception, including KeyboardInterrupt, if `series` is not empty."""
    try:
        yield
    except BaseException as error:
        if not series.is_empty():
            result = result_type(series.make_report(_core.SearchOptions(*options)))
            note = f"This exception's `result` holds the results so far:\n{result}"
            vars(error).update(result=result, __notes__=[*getattr(error, "__notes__", []), note])
        raise


def _format_start(start: Start) -> str:
    if isinstance(start, Mapping):
        return format_json(start)
    return (start if isinstance(start, Game) else load(start))._instance.to_json()


def _pack_options(
    as_printed: bool,
    digits: int,
    cases: int,
    seed: int,
    budget: Number,
    climb: int | None,
    starts: Start | Iterable[Start],
) -> _PackedOptions:
    if cases < 1:
        raise _core.InputError(f"cases must be positive; got {cases}")
    if (climb or 0) < 0:
        raise _core.InputError(f"climb must be non-negative or None; got {climb}")
    is_single_start = isinstance(starts, Mapping | str) or not isinstance(starts, Iterable)
    start_list: Any = [starts] if is_single_start else starts
    start_texts = [_format_start(start) for start in start_list]
    budget_text = format_parameters({"budget": budget})["budget"]
    return as_printed, digits, cases, seed, budget_text, climb, start_texts


def _make_jobs(
    claims: AnyClaim | Iterable[AnyClaim], paper: str, options: _PackedOptions, cases_per_task: int
) -> list[_SearchJob]:
    if cases_per_task < 1:
        raise _core.InputError(f"cases_per_task must be positive; got {cases_per_task}")
    selected_claims = to_claim_list(claims) or [
        row.id for row in Catalogue(_core.list_claims([], paper)).claims
    ]
    return [_SearchJob(claim, paper, options) for claim in selected_claims]


@check_arguments
def falsify(
    claims: AnyClaim | Iterable[AnyClaim] = (),
    *,
    paper: str = "",
    as_printed: bool = False,
    cases: int = 300,
    climb: int | None = None,
    starts: Start | Iterable[Start] = (),
    seed: int = 0,
    budget: Number = 1,
    out: Path | None = None,
    executor: Executor | None = None,
    cases_per_task: int = 100,
    digits: int = DEFAULT_DIGITS,
) -> Search:
    """Search for counterexamples to claims, by random sampling and then by local search.

    A counterexample is shrunk to a small game before it is reported. A search that finds none does
    not prove the claim.

    If an exception or Ctrl-C stops the search, the exception's attribute ``result`` holds the
    results so far. The decorator ``claim`` sets the games that are searched for a function of your
    own.

    Parameters
    ----------
    claims : str, callable, or iterable of these, optional
        The claims, each as an id such as "lemma-2" or as a function that takes a ``Case``. The
        default is every claim of ``paper``.
    paper : str, optional
        The id of the paper that the claim ids belong to, or "all". The default is "zhao-2021".
    as_printed : bool, default False
        Whether to check each claim as the paper prints it. By default, a claim that has an erratum
        is checked in its corrected form.
    cases : int, default 300
        The number of random cases for each claim. A case is a game together with the policies and
        parameters that the claim uses.
    climb : int, optional
        The number of steps of the local search, which starts from the tightest random cases and
        from ``starts``. By default nashcert chooses the number, and 0 disables the local search.
    starts : Game, path-like, dict, or iterable of these, optional
        Additional starting points of the local search. Each is a game, a game file, or the
        ``instance`` of an earlier result.
    seed : int, default 0
        The seed of the random cases.
    budget : number, default 1
        The multiplier of the work limit within which nashcert chooses the algorithms' iteration
        counts.
    out : path-like, optional
        The directory in which counterexamples are saved. By default no file is written.
    executor : concurrent.futures.Executor, optional
        An executor that runs parts of the search as parallel tasks. The result does not depend on
        the executor. By default the search runs in this process.
    cases_per_task : int, default 100
        The number of random cases in each task of ``executor``.
    digits : int, default 30
        The requested accuracy, as a number of decimal places.

    Returns
    -------
    Search
        A verdict for each claim, in its attribute ``claims``. The ``instance`` of a claim is its
        shrunk counterexample, or else its tightest case.

    Raises
    ------
    InputError
        If a claim id is unknown, or a count is out of range.

    Examples
    --------
    >>> nashcert.falsify("eq-6", as_printed=True).claims[0].verdict
    'fails'
    """
    options = _pack_options(as_printed, digits, cases, seed, budget, climb, starts)
    jobs = _make_jobs(claims, paper, options, cases_per_task)
    begin_indices = range(0, cases, cases_per_task)
    tasks = [
        (job, begin_index, min(begin_index + cases_per_task, cases))
        for job in jobs
        for begin_index in begin_indices
    ]
    series = _core.FalsificationSeries()
    with (
        _attach_partial_result(series, Search, options),
        _submit_tasks(executor, _sample_cases, tasks) as futures,
    ):
        for i, job in enumerate(jobs):
            statistics = _gather_statistics(
                futures[i * len(begin_indices) : (i + 1) * len(begin_indices)]
            )
            with job.compile_search() as (native_claim, native_options):
                search_options = job.attach_executor(native_options, executor, cases_per_task)
                series.run_search(native_claim, search_options, statistics, out)
    return Search(series.make_report(_core.SearchOptions(*options)))


@check_arguments
def tighten(
    claims: AnyClaim | Iterable[AnyClaim] = (),
    *,
    over: str = "",
    values: Iterable[Number] = (),
    paper: str = "",
    as_printed: bool = False,
    cases: int = 300,
    climb: int | None = None,
    starts: Start | Iterable[Start] = (),
    seed: int = 0,
    budget: Number = 1,
    out: Path | None = None,
    executor: Executor | None = None,
    cases_per_task: int = 100,
    digits: int = DEFAULT_DIGITS,
) -> Tightening:
    """Search for the case on which a claimed bound is tightest.

    For a claim ``lhs <= rhs``, the search maximises the ratio ``lhs / rhs`` and then shrinks the
    game. A ratio above 1 refutes the claim. The search is local, so a larger ratio may exist.

    Parameters
    ----------
    claims : str, callable, or iterable of these, optional
        The claims, each as an id such as "lemma-2" or as a function that takes a ``Case``. The
        default is every claim of ``paper``.
    over : str, optional
        "discount", or the name of a parameter or a variable. The ratio is then maximised at each of
        ``values``, and the exponent of a power law is fitted to the maxima.
    values : iterable of numbers, optional
        The values of the quantity that ``over`` names.
    paper : str, optional
        The id of the paper that the claim ids belong to, or "all". The default is "zhao-2021".
    as_printed : bool, default False
        Whether to check each claim as the paper prints it. By default, a claim that has an erratum
        is checked in its corrected form.
    cases : int, default 300
        The number of random cases for each claim. A case is a game together with the policies and
        parameters that the claim uses.
    climb : int, optional
        The number of steps of the local search, which starts from the tightest random cases and
        from ``starts``. By default nashcert chooses the number, and 0 disables the local search.
    starts : Game, path-like, dict, or iterable of these, optional
        Additional starting points of the local search. Each is a game, a game file, or the
        ``instance`` of an earlier result.
    seed : int, default 0
        The seed of the random cases.
    budget : number, default 1
        The multiplier of the work limit within which nashcert chooses the algorithms' iteration
        counts.
    out : path-like, optional
        The directory in which the tightest cases are saved. By default no file is written.
    executor : concurrent.futures.Executor, optional
        An executor that runs parts of the search as parallel tasks. The result does not depend on
        the executor. By default the search runs in this process.
    cases_per_task : int, default 100
        The number of random cases in each task of ``executor``.
    digits : int, default 30
        The requested accuracy, as a number of decimal places.

    Returns
    -------
    Tightening
        The largest ``ratio`` that was found for each claim, with the ``instance`` that attains it.

    Raises
    ------
    InputError
        If a claim id or ``over`` is unknown, or a count is out of range.
    """
    if isinstance(values, str):
        raise ArgumentError(f"tighten: values must be a list of numbers; got the string {values!r}")
    options = _pack_options(as_printed, digits, cases, seed, budget, climb, starts)
    profile_values = [_core.Real(value) for value in values]
    series = _core.TighteningSeries()
    with _attach_partial_result(series, Tightening, options):
        for job in _make_jobs(claims, paper, options, cases_per_task):
            with job.compile_search() as (native_claim, native_options):
                search_options = job.attach_executor(native_options, executor, cases_per_task)
                series.run_search(native_claim, search_options, over, profile_values, out)
    return Tightening(series.make_report(_core.SearchOptions(*options)))

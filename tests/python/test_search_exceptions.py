"""Partial results and instances attached to exceptions from `falsify` and `tighten`."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import nashcert
import pytest


def check_state_count_at_most_one(case):
    case.at_most(case.game.states, 1)


def test_exception_during_shrinking_skips_candidate(tmp_path, request):
    # The claim depends on the order of its calls, which is fixed only on one thread.
    nashcert.set_threads(1)
    request.addfinalizer(lambda: nashcert.set_threads(0))
    failure_flags = []

    def check_claim(case):
        if failure_flags and case.game.states == 1:
            raise RuntimeError("injected error: case.game.states is 1 after a failing case")
        failure_flags.extend([True] * (case.game.states > 1))
        check_state_count_at_most_one(case)

    (claim_result,) = nashcert.falsify(check_claim, seed=1, out=tmp_path).claims
    assert claim_result.verdict == "fails" and len(claim_result.instance.states) == 2
    assert nashcert.check(claim_result.counterexample, check_state_count_at_most_one).status == 1


def test_division_by_zero_discount_discards_case():
    def check_reciprocal_discount(case):
        case.at_most(1 / case.gamma, 1)

    assert nashcert.falsify(check_reciprocal_discount, seed=1).claims[0].verdict == "fails"


@pytest.mark.parametrize("run_search", [nashcert.falsify, nashcert.tighten])
@pytest.mark.parametrize("error_type", [RuntimeError, KeyboardInterrupt])
def test_exception_carries_partial_results(run_search, error_type):
    def raise_error(case):
        raise error_type

    with pytest.raises(error_type) as exception_info:
        run_search([check_state_count_at_most_one, raise_error], cases=10, climb=5)
    assert exception_info.value.result.claims[0].verdict == "fails"


def test_exception_in_later_task_preserves_counterexample():
    call_log = []

    def check_claim(case):
        call_log.append(1)
        if len(call_log) > 5:
            raise RuntimeError(f"injected error: call count {len(call_log)} exceeds the limit of 5")
        case.at_most(1, 0)

    with ThreadPoolExecutor(1) as executor:
        result = nashcert.falsify(check_claim, cases=40, cases_per_task=2, executor=executor)
    assert result.claims[0].verdict == "fails"


def test_exception_carries_replayable_instance():
    def read_out_of_range_value(case):
        case.at_most(0, case.v[int(case.integer("s", 0, 2))])

    with pytest.raises(IndexError) as exception_info:
        nashcert.falsify(read_out_of_range_value)
    with pytest.raises(IndexError):
        nashcert.check(
            pickle.loads(pickle.dumps(exception_info.value)).instance, read_out_of_range_value
        )

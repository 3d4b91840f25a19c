"""Claims written as Python functions."""

from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import nashcert
import pytest
from dask.distributed import Client

GAME = nashcert.generate("garnet", states=3, seed=1)


def get_falsify_verdict(claim, **options):
    return nashcert.falsify(claim, cases=40, **options).claims[0].verdict


def test_case_quantities_satisfy_paper_identities():
    def check_identities(case):
        x, f = case.x, case.f
        value = case.value(x, f)
        case.equal(value, [x[s] @ q @ f[s] for s, q in enumerate(case.q(value))])
        case.equal(case.value(x, case.best_response(x)), case.guarantee(x))
        case.equal(sum(case.visitation(x, f)), 1)
        case.at_most(
            nashcert.norm(case.bellman(case.v) - case.bellman(0 * case.v)),
            case.gamma * nashcert.norm(case.v),
        )
        case.at_most(case.c(0), case.s_sum(0, 1))

    assert get_falsify_verdict(check_identities) == "holds"


def test_enclosed_functions_are_mutually_consistent():
    def check_enclosed_functions(case):
        f = case.npg(case.x, 2)[-1][0]
        case.equal(nashcert.exp(nashcert.log(f)), nashcert.sqrt(f) ** 2)
        case.at_most(nashcert.norm(f - case.f[0], 1) ** 2 / 2, nashcert.kl(f, case.f[0]))
        case.at_most(nashcert.minimum(case.outer_steps()[-1].value), case.horizon)
        case.at_most(case.guarantee(case.x), case.optimal_value())

    assert get_falsify_verdict(check_enclosed_functions) == "agrees"


def test_counterexample_is_shrunk_saved_and_replayed(tmp_path):
    def check_value_at_most_one(case):
        case.at_most(case.optimal_value(), 1)

    result = nashcert.falsify(check_value_at_most_one, out=tmp_path)
    assert "your_claim)" in str(result)
    assert "nashcert check" not in str(result)
    (claim_result,) = result.claims
    assert (claim_result.verdict, claim_result.lhs.lower, claim_result.instance.discount) == (
        "fails",
        2,
        "1/2",
    )
    assert nashcert.check(claim_result.counterexample, check_value_at_most_one).status == 1


def test_undecided_branch_increases_precision():
    def check_near_tie_branch(case):
        if nashcert.exp(Fraction(1, 10**200)) > 1:
            case.at_most(0, 1)

    assert (
        nashcert.check(nashcert.generate("ratio"), check_near_tie_branch).claims[0].verdict
        == "holds"
    )


def test_errors_in_claim_are_raised():
    retained_cases = []
    with pytest.raises(ZeroDivisionError):
        get_falsify_verdict(lambda case: 1 / 0)
    with pytest.raises(nashcert.InputError, match="returned a value"):
        get_falsify_verdict(lambda case: True)
    with pytest.raises(nashcert.InputError, match="invalid policy of the max player"):
        get_falsify_verdict(lambda case: case.value([[2]], case.f))
    get_falsify_verdict(retained_cases.append)
    with pytest.raises(nashcert.InputError, match="after its claim has returned"):
        retained_cases[0].optimal_value()


def test_falsify_result_is_independent_of_executor():
    @nashcert.claim(states=2)
    def check_value_bound(case):
        case.at_most(case.value(case.x, case.f), 900)

    def run_falsify(**options):
        return nashcert.falsify(
            [check_value_bound, "lemma-7", "lemma-16"], as_printed=True, cases=90, seed=5, **options
        ).to_json()

    serial_result = run_falsify()
    with ThreadPoolExecutor(2) as executor:
        assert run_falsify(executor=executor, cases_per_task=7) == serial_result
    with Client(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as client:
        assert run_falsify(executor=client.get_executor(), cases_per_task=20) == serial_result


def test_undecided_note_names_source_line_and_comparison():
    def sort_tied_values(case):
        sorted([nashcert.sqrt(2) ** 2, nashcert.Real(2)])

    note = nashcert.check(GAME, sort_tied_values).claims[0].note
    assert "the comparison 2 < 2" in note and "sorted(" in note
    assert f"{Path(__file__).name}, line" in note


def test_claim_can_evaluate_perturbed_game():
    def make_reward_shift_claim(offset):
        def check_value_shift(case):
            shift = case.real("shift", 0, 3)
            rewards = [r + shift for r in case.reward()]
            shifted_case = case.on(
                nashcert.Game.from_arrays(rewards, case.transition(), case.gamma)
            )
            value_change = shifted_case.value(case.x, case.f) - case.value(case.x, case.f)
            case.equal(value_change, shift * case.horizon - offset)

        return check_value_shift

    assert nashcert.falsify(make_reward_shift_claim(0), cases=20)
    assert not nashcert.falsify(make_reward_shift_claim(1e-9), cases=20)


def test_common_api_misuse_is_reported(tmp_path):
    game = nashcert.generate("garnet", states=2)

    def check_eta_variable(case):
        case.at_most(case.real("eta", 0, 1), 1)

    with pytest.raises(nashcert.InputError, match="is a variable of the claim"):
        nashcert.check(game, check_eta_variable, eta=0.5)
    with pytest.raises(nashcert.InputError, match="unknown keyword 'discount'"):
        nashcert.falsify(check_eta_variable, discount=0.9)
    with pytest.raises(nashcert.InputError, match="got a pair"):
        nashcert.check(game, lambda case: case.guarantee(case.greedy(case.v)))
    nashcert.check(game, check_eta_variable).save(tmp_path / "result.json")
    with pytest.raises(nashcert.InputError, match='expected a file of the kind "nashcert-game"'):
        nashcert.load(tmp_path / "result.json")
    assert "1.001" in str(nashcert.check(game, lambda case: case.at_most(1.0012, 1)))

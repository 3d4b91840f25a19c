"""`nashcert.falsify` and `nashcert.tighten`: variables, assumptions, plots and LaTeX."""

import pickle
import runpy
import subprocess
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import nashcert
import pytest
from matplotlib.figure import Figure

SHARP_BOUNDS = runpy.run_path(str(Path(__file__).parents[2] / "examples/sharp_bounds.py"))
GAME = nashcert.generate("garnet", states=3, seed=1)


@pytest.mark.parametrize("bound_name", SHARP_BOUNDS["BOUNDS"])
def test_sharp_bound_holds_and_fails_when_scaled_down(bound_name):
    scaled_claim = SHARP_BOUNDS["make_scaled_claim"](bound_name)
    (claim_result,) = nashcert.falsify(scaled_claim).claims
    assert (
        claim_result.verdict
        == nashcert.check(claim_result.instance, scaled_claim).claims[0].verdict
        == "fails"
    )
    original_claim = SHARP_BOUNDS["make_scaled_claim"](bound_name, Fraction(1))
    search_result = nashcert.falsify(original_claim, cases=8, starts=claim_result.instance)
    assert search_result.claims[0].verdict in ("holds", "agrees")


@nashcert.claim(states=2, discount=(0.5, 0.9))
def check_noise_bound(case):
    eta = case.real("eta", 0, 1)
    case.assume(eta <= 1 - case.gamma, "eta <= 1 - gamma")
    noise = case.vector("noise", case.game.states, -1, 1)
    for t in range(1, case.integer("T", 1, 4) + 1):
        case.at_most(t * eta * sum(noise), 1, at=t)


def test_variables_are_shrunk_saved_and_replayed(tmp_path):
    (claim_result,) = nashcert.falsify(check_noise_bound, out=tmp_path).claims
    assert claim_result.variables == {"eta": "1/2", "noise": ["1"], "T": "3"}
    assert nashcert.check(claim_result.counterexample, check_noise_bound).claims[0].lhs == Fraction(
        3, 2
    )
    assert nashcert.check(claim_result.instance, check_noise_bound, variables={"T": 2})
    with pytest.raises(nashcert.InputError, match='requests the variable "t"'):
        nashcert.check(claim_result.instance, check_noise_bound, variables={"t": 2})


def test_discarded_cases_are_counted_and_all_discarded_is_undecided():
    def assume_impossible_discount(case):
        case.assume(case.gamma > 2)

    result = nashcert.falsify(assume_impossible_discount, cases=10)
    ((assumption, discarded_count),) = result.claims[0].discarded.items()
    assert discarded_count == 10 and "case.assume(case.gamma > 2)" in assumption
    assert result.status == nashcert.check(GAME, assume_impossible_discount).status == 3


def test_tighten_exceeds_ratio_one_and_is_independent_of_executor():
    options = {"cases": 20, "climb": 400}
    tighten_result = nashcert.tighten(check_noise_bound, **options)
    assert tighten_result.ratio == 4 and tighten_result.status == 1
    assert nashcert.check(tighten_result.instance, check_noise_bound).claims[0].lhs == 4
    profile_result = nashcert.tighten(check_noise_bound, over="T", values=[1, 2, 4], **options)
    assert [point.ratio for point in profile_result.profile] == [1, 2, 4]
    assert profile_result.exponent_estimate == pytest.approx(1)
    with ThreadPoolExecutor(2) as executor:
        parallel_result = nashcert.tighten(
            check_noise_bound, over="T", values=[1, 2, 4], executor=executor, **options
        )
    assert parallel_result.to_json() == profile_result.to_json()
    assert profile_result.plot(Figure().subplots()).lines[0].get_ydata().tolist() == [1, 2, 4]


def test_results_store_and_plot_instances():
    variables = {"eta": 0.1, "noise": [1, 1, 0], "T": 3}
    result = pickle.loads(
        pickle.dumps(nashcert.check(GAME, check_noise_bound, variables=variables))
    )
    assert result.instances[0].lhs == pytest.approx([0.2, 0.4, 0.6])
    error_line, bound_line = result.plot(Figure().subplots()).lines
    assert error_line.get_xdata().tolist() == [1, 2, 3] and bound_line.get_ydata().tolist() == [
        1,
        1,
        1,
    ]
    search_result = nashcert.falsify("wei-2021/gap-lemma", cases=12, climb=0)
    assert len(search_result.plot(Figure().subplots()).lines[0].get_xdata()) == 12
    comparison = nashcert.run(GAME, paper="all", iterations=3)
    labels = {line.get_label() for line in comparison.plot(Figure().subplots()).lines}
    assert {"zhao-2021/npg", "wei-2021/ogda"} <= labels


def test_latex_output_compiles_and_escapes_user_text(tmp_path):
    def check_false_bound(case):
        r"""$\input{x}% <= γ_1 & 漢 "é" ^~"""  # noqa: RUF002
        case.assume(True, "[never]")
        case.at_most(case.optimal_value(), Fraction(1, 10**9), at=r"\end{tabular} #1")

    state_names = [r"\undefined", "[1]", "*_{"]
    named_game = nashcert.Game.from_arrays(*GAME.to_arrays(), names=state_names)
    results = [
        nashcert.falsify(check_false_bound),
        nashcert.check(named_game, check_false_bound),
        nashcert.tighten(check_noise_bound, over="discount", cases=5, climb=0),
        nashcert.run(GAME, "wei-2021/ogda", iterations=2),
    ]
    latex_body = "".join(result.to_latex() for result in results)
    assert r"\cdot 10^{-" in latex_body and r"$\gamma$\_1 \& {[}U+6F22{]}" in latex_body
    document = r"\documentclass{article}\begin{document}" + latex_body + r"\end{document}"
    (tmp_path / "a.tex").write_text(document)
    args = ["pdflatex", "-halt-on-error", "-no-shell-escape", "-draftmode", "a.tex"]
    completed = subprocess.run(args, cwd=tmp_path, capture_output=True, check=False)
    assert completed.returncode == 0, completed.stdout[-1000:]


def make_greedy_loss_claim(bound_constant, **search_space):
    @nashcert.claim(actions=(3, 1), **search_space)
    def check_singh_yee_bound(case):
        optimal_value = case.optimal_value()
        x, _ = case.greedy(case.v)
        value_error = nashcert.norm(case.v - optimal_value)
        case.at_most(
            optimal_value - case.guarantee(x),
            bound_constant * case.gamma * value_error * case.horizon,
        )

    return check_singh_yee_bound


def test_falsify_finds_near_optimal_values_at_high_discount():
    (claim_result,) = nashcert.falsify(make_greedy_loss_claim(1.9, discount=0.99)).claims
    assert claim_result.verdict == "fails"
    assert set(claim_result.instance["replay"]) >= {"claim", "value"}
    assert not claim_result.instance["replay"].get("parameters")
    assert "max_policy" not in claim_result.instance["replay"]
    assert not nashcert.check(claim_result.instance, make_greedy_loss_claim(1.9))
    assert nashcert.check(claim_result.instance, make_greedy_loss_claim(2))


def test_sharp_bound_has_constant_profile():
    result = nashcert.tighten(
        make_greedy_loss_claim(2), over="discount", values=[0.5, 0.9, 0.99], cases=50
    )
    assert abs(result.claims[0].exponent_estimate) < 0.03

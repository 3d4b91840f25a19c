"""Loading, saving and converting files from Python."""

import json
import pickle
import shutil
from fractions import Fraction

import nashcert
import pytest
from nashcert import Game, InputError


def test_counterexample_replays_after_conversion_and_pickling(repository_root, tmp_path):
    path = repository_root / "examples/errata/lemma-14.json"
    nashcert.convert(path, tmp_path / "copy.json")
    assert not nashcert.check(path)
    for game in (
        Game.from_json(json.loads(path.read_text())),
        pickle.loads(pickle.dumps(nashcert.load(path))),
        tmp_path / "copy.json",
    ):
        assert [
            (claim_result.id, claim_result.verdict) for claim_result in nashcert.check(game).claims
        ] == [("lemma-14", "fails")]


def test_load_accepts_command_line_options(repository_root):
    path = repository_root / "tests/inputs/numbered-rows.csv"
    with pytest.raises(InputError, match="labels"):
        nashcert.load(path)
    assert nashcert.solve(nashcert.load(path, labels="both")).lower == [Fraction(110, 7)]


def test_save_checks_extension_and_does_not_overwrite_input(repository_root, tmp_path):
    path = shutil.copy(repository_root / "examples/big-match.json", tmp_path)
    solution = nashcert.solve(nashcert.load(path))
    for file_name in ("x.pdf", "x.svg", "x.csv"):
        with pytest.raises(InputError, match="has the extension"):
            solution.save(tmp_path / file_name)
    with pytest.raises(InputError, match="is an input"):
        pickle.loads(pickle.dumps(solution)).save(path)
    solution.save(tmp_path / "x.txt")
    assert (tmp_path / "x.txt").read_text().rstrip() == str(solution)


def test_generated_game_round_trips_through_files(tmp_path):
    game = nashcert.generate("torus", width=2, seed=3).replace(rho={"s1": 1})
    game.save(tmp_path / "a.npz")
    nashcert.convert(tmp_path / "a.npz", tmp_path / "b.json")
    assert nashcert.load(tmp_path / "b.json").to_json() == game.to_json()
    with pytest.warns(UserWarning, match="the output omits it"):
        game.save(tmp_path / "c.csv")


def test_load_rejects_rho_for_matrix_file(repository_root):
    with pytest.raises(InputError, match="rho has no effect"):
        nashcert.load(repository_root / "tests/stored/matrix.csv", rho="s0")

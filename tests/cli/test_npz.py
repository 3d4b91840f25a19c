"""Import and export of NumPy `.npz` archives."""

import io
import zipfile
from pathlib import Path

import numpy as np
import pytest

BIG_MATCH = "examples/big-match.json"


@pytest.fixture
def exported_arrays(cli):
    cli("convert", BIG_MATCH, "a.npz", "--rho", "s0", "--discount", "2/3")
    return dict(np.load("a.npz"))


def test_npz_resaved_by_numpy_loads_as_same_game(cli, exported_arrays):
    for save_archive in (np.savez, np.savez_compressed):
        save_archive("b.npz", **exported_arrays)
        assert cli.convert_to_json("b.npz") == cli.convert_to_json("a.npz")


def test_npz_edit_changes_only_edited_entry(cli, exported_arrays):
    exported_arrays["reward"][0, 0, 0] = 7
    np.savez("b.npz", **exported_arrays)
    expected = cli.convert_to_json("a.npz")
    expected["states"][0]["reward"][0][0] = "7"
    assert cli.convert_to_json("b.npz") == expected
    assert "was edited" in cli("solve", "b.npz").stdout


def append_npz_member(member_name, array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    with zipfile.ZipFile("a.npz", "a") as archive:
        archive.writestr(f"{member_name}.npy", buffer.getvalue())
    return "a.npz"


def test_npz_appended_rho_is_applied(cli, exported_arrays):
    assert cli.convert_to_json(append_npz_member("rho", [0, 1, 0]))["rho"]["one"] == "1"


def test_npz_appended_mask_is_applied(cli):
    cli("convert", "examples/rock-paper-scissors.csv", "a.npz")
    (value,) = cli.run_json("solve", append_npz_member("max_mask", [[1, 0, 0]]))["value"].values()
    assert value["upper"] == "-1"


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"R": [1], "r": [2]}, "could both be the reward"),
        ({"reward": [1], "terminal": [1]}, '"terminal.npy" is unknown'),
        ({"reward": [1], "max_mask": [[-1e9]]}, "a mask entry must be 1"),
    ],
)
def test_npz_rejects_ambiguous_or_unknown_member(cli, members, message):
    np.savez("g.npz", transition=[[[[1]]]], axes="sabt", discount=0.5, **members)
    assert message in cli("solve", "g.npz", status=2).stderr


def test_npz_stores_large_sparse_game_compactly(cli):
    cli("generate", "garnet", "--states", 3000, "--out", "g.npz")
    arrays = dict(np.load("g.npz"))
    assert sum(array.nbytes for array in arrays.values()) < 10**7
    arrays["reward"] *= 0
    del arrays["nashcert_game"]
    np.savez("plain.npz", **arrays)
    assert (
        abs(float(cli.run_json("solve", "plain.npz", "--digits", 3)["value"]["s9"]["lower"])) < 1e-3
    )
    assert Path("g.npz").stat().st_size < 10**7


@pytest.mark.parametrize("axes", ["sat", "ast"])
def test_npz_loads_mdp_in_either_axis_order(cli, axes):
    transition = np.array([[[1, 0], [0, 1], [1, 0]], [[0, 1], [1, 0], [0, 1]]])
    reward = np.array([[1, 0, -np.inf], [2, 0, -np.inf]])
    np.savez("m.npz", P=np.einsum(f"sat->{axes}", transition), R=reward, gamma=0.9)
    values = cli.run_json("solve", "m.npz", "--axes", axes)["value"]
    assert [enclosure["lower"] for enclosure in values.values()] == ["18", "20"]


def test_npz_rejects_structured_dtype(cli):
    reward = np.ones((1, 1, 1), dtype=[("pi8", "<f8")])
    np.savez("m.npz", transition=np.ones((1, 1, 1, 1)), reward=reward, discount=0.5)
    assert "reward" in cli("solve", "m.npz", "--axes", "sabt", status=2).stderr


def test_npz_square_mdp_requires_reward_axes(cli):
    np.savez("m.npz", P=[np.eye(2)] * 2, R=[[1, 0], [2, 0]], gamma=0.5, axes="ast")
    assert "ambiguous" in cli("solve", "m.npz", status=2).stderr
    assert "must hold the letters" in cli("solve", "m.npz", "--reward-axes", "sb", status=2).stderr
    values = cli.run_json("solve", "m.npz", "--reward-axes", "sa")["value"]
    assert [enclosure["lower"] for enclosure in values.values()] == ["2", "4"]


def test_npz_loads_any_axis_order_dtype_and_memory_layout(cli):
    rng = np.random.default_rng(0)
    reward = rng.integers(-9, 9, (3, 2, 4), dtype=np.int16)
    transition = rng.multinomial(8, [1 / 3] * 3, (3, 2, 4)) / 8
    np.savez(
        "plain.npz",
        reward=reward,
        transition=transition,
        discount=0.9,
        names=["é", "b", "状"],
        rho=[0, 1, 0],
    )
    reference_document = cli.convert_to_json("plain.npz", "--axes", "sabt")
    assert reference_document["states"][2]["name"] == "状" and reference_document["states"][1][
        "reward"
    ][0][3] == str(reward[1, 0, 3])
    np.savez_compressed(
        "other.npz",
        R=np.asfortranarray(reward.transpose(1, 2, 0).astype(">f8")),
        P=transition.transpose(1, 2, 0, 3).astype(np.float32),
        axes="abst",
        names=["é", "b", "状"],
    )
    assert (
        cli.convert_to_json("other.npz", "--discount", "0.9", "--rho", "b")["states"]
        == reference_document["states"]
    )
    assert "--axes" in cli("solve", "plain.npz", status=2).stderr
    assert "axis" in cli("solve", "plain.npz", "--axes", "abst", status=2).stderr


def test_npz_export_is_editable_with_numpy(cli):
    cli("convert", "tests/cases/ragged-actions.json", "game.npz")
    arrays = dict(np.load("game.npz"))
    assert arrays["transition"].shape == (3, 3, 3, 3) and arrays["max_mask"].sum() == 6
    arrays["reward"] *= 7
    np.savez("game.npz", **arrays)
    assert cli.run_json("solve", "game.npz")["value"]["s0"]["lower"] == "-41"

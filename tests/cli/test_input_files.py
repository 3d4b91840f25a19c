"""Text encodings, `.nfg` labels and size limits of input files."""

import io
import json
import resource
import zipfile
from pathlib import Path

import numpy as np
import pytest

INPUTS = "tests/inputs/"


def test_accepts_utf8_bom_and_crlf_and_rejects_utf16(cli, repository_root):
    game_json = (repository_root / "examples/big-match.json").read_text()
    Path("GAME.JSON").write_bytes(game_json.replace("\n", "\r\n").encode("utf-8-sig"))
    assert cli.convert_to_json("GAME.JSON") == json.loads(game_json)
    Path("wide.json").write_bytes(game_json.encode("utf-16"))
    assert "save it as UTF-8" in cli("solve", "wide.json", status=2).stderr


def write_npz_member(array_bytes):
    with zipfile.ZipFile("bad.npz", "w") as archive:
        archive.writestr("reward.npy", array_bytes)
    return "bad.npz"


def write_npz_with_huge_shape(cli):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": "<f8", "fortran_order": False, "shape": (10**9,) * 3}
    )
    return write_npz_member(header.getvalue() + bytes(64))


def write_pickled_npz(cli):
    np.savez("bad.npz", reward=np.array([{}], dtype=object))
    return "bad.npz"


def write_huge_file(cli):
    with open("huge.json", "wb") as file:
        file.truncate(5 * 10**9)
    return "huge.json"


@pytest.mark.parametrize(
    ("write_input", "message"),
    [
        (write_npz_with_huge_shape, "the array's shape needs"),
        (write_pickled_npz, "never unpickled"),
        (write_huge_file, "larger than the limit"),
        (lambda cli: cli.write_file("x.npz", "text"), "not a zip archive"),
        (lambda cli: cli.write_file("x.csv", "1e999999999999"), "exponent"),
        (lambda cli: cli.write_file("x.csv", "1" * 10**7), "limit"),
        (lambda cli: cli.write_file("x.csv", "0," * 200_000), "limit"),
        (
            lambda cli: cli.write_file("x.json", '{"rho": ' + "[" * 10**6 + "]" * 10**6 + "}"),
            "nested deeper",
        ),
        (
            lambda cli: cli.write_file("x.nfg", 'NFG 1 R "" { "" "" } { 999999999999 2 }'),
            "from 0 to",
        ),
        (
            lambda cli: (
                cli.write_file("x.trew", "1") and cli.write_file("x.tra", "9999999999999:2 1 0")
            ),
            "states",
        ),
    ],
)
def test_oversized_or_malformed_input_is_rejected_within_resource_limits(
    cli, build_directory, write_input, message
):
    def set_resource_limits():
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
        # The sanitizers' shadow memory would exceed RLIMIT_AS.
        if build_directory.name != "sanitizers":
            resource.setrlimit(resource.RLIMIT_AS, (2**29, 2**29))

    assert (
        message
        in cli(
            "solve",
            write_input(cli),
            "--discount",
            0,
            "--threads",
            1,
            status=2,
            preexec_fn=set_resource_limits,
        ).stderr
    )


def test_nfg_numeric_strategy_name_is_resolved_as_label(cli):
    unlabelled_path = cli.write_file("u.nfg", 'NFG 1 R "" { "" "" } { 2 2 } 3 -3 1 -1 0 0 2 -2')
    for game_path in (INPUTS + "numbered.nfg", unlabelled_path):
        result = cli.run_json("eval", game_path, INPUTS + "numbered.policy.json")
        assert result["max_guarantee"]["s0"]["upper"] == "0"

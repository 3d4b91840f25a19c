"""Tests of the source tree: its layers, its use of Eigen, its test script and compiler flags."""

import os
import subprocess
import sys

import pytest


def test_eigen_is_called_through_its_public_interface(repository_root):
    source_paths = list((repository_root / "src").rglob("*.?pp"))
    assert source_paths
    assert [path.name for path in source_paths if "Eigen::internal::" in path.read_text()] == []


def test_test_script_rejects_unknown_stage(repository_root):
    command = [repository_root / "scripts/test", "relaese"]
    completed = subprocess.run(command, capture_output=True, text=True, check=False)
    assert completed.returncode == 2 and "STAGE is relaese; expected" in completed.stderr


@pytest.mark.parametrize("compiler_flag", ["-ffast-math", "-ffinite-math-only"])
def test_float_certificate_rejects_fast_math(repository_root, compiler_flag):
    command = [
        os.environ.get("CXX", "c++"),
        "-std=c++23",
        "-M",
        "-MG",
        f"-I{repository_root}/include",
        f"-I{repository_root}/src",
        compiler_flag,
    ]
    source_path = repository_root / "src/certificate/bellman_residual.cpp"
    completed = subprocess.run([*command, source_path], capture_output=True, text=True, check=False)
    assert completed.returncode != 0 and "require IEEE 754 arithmetic" in completed.stderr


@pytest.mark.parametrize(
    ("source_path", "header_path", "include_name"),
    [
        ("src/game/a.cpp", "include/nashcert/io/b.hpp", "nashcert/io/b.hpp"),
        ("src/certificate/a.cpp", "src/solver/b.hpp", "solver/b.hpp"),
        ("include/nashcert/io/a.hpp", "src/game/b.hpp", "game/b.hpp"),
        (
            "include/nashcert/equilibrium/verify.hpp",
            "include/nashcert/stage/b.hpp",
            "nashcert/stage/b.hpp",
        ),
        (
            "src/report/a.cpp",
            "proofs_checks/p/include/nashcert/algorithms/b.hpp",
            "nashcert/algorithms/b.hpp",
        ),
        ("proofs_checks/q/a.cpp", "proofs_checks/p/include/nashcert/p/b.hpp", "nashcert/p/b.hpp"),
        ("proofs_checks/q/a.cpp", "src/solver/b.hpp", "../../src/solver/b.hpp"),
    ],
)
def test_layer_check_reports_forbidden_include(
    repository_root, tmp_path, source_path, header_path, include_name
):
    allowed_header = "include/nashcert/number/real.hpp"
    for path in (source_path, header_path, allowed_header):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).touch()
    (tmp_path / source_path).write_text(
        f'#include "nashcert/number/real.hpp"\n#include "{include_name}"\n'
    )
    command = [sys.executable, repository_root / "scripts/layers.py", tmp_path]
    completed = subprocess.run(command, capture_output=True, text=True, check=False)
    assert completed.returncode == 1
    (violation,) = completed.stderr.splitlines()
    assert violation.startswith(f"{source_path} includes {header_path}, which its layer ")

"""Contents and installation of the wheel."""

import email
import os
import subprocess
import sys
from pathlib import Path


def test_wheel_contains_command_libraries_and_licences(repository_root, tmp_path):
    wheel_paths = list(repository_root.glob("dist/*.whl"))
    assert wheel_paths, (
        f"expected a wheel in {repository_root / 'dist'}, found none; run scripts/wheel"
    )
    subprocess.run([sys.executable, "-m", "venv", tmp_path], check=True)
    subprocess.run([tmp_path / "bin/pip", "install", "--quiet", *wheel_paths], check=True)
    subprocess.run(
        [tmp_path / "bin/nashcert", "check", repository_root / "examples/big-match.json"],
        check=True,
        cwd=tmp_path,
    )
    script = (
        "import nashcert; nashcert.check(nashcert.generate('ratio')); "
        "print(open('/proc/self/maps').read())"
    )
    completed = subprocess.run(
        [tmp_path / "bin/python", "-c", script],
        check=True,
        capture_output=True,
        text=True,
        cwd=tmp_path,
    )
    assert all(
        "nashcert.libs" in line
        for line in completed.stdout.splitlines()
        if "flint" in line or "gmp" in line
    )
    licence_file_names = " ".join(
        path.name for path in Path(tmp_path).glob("lib/*/site-packages/nashcert-*/licenses/*")
    )
    assert all(
        licence_name in licence_file_names
        for licence_name in ("LICENSE", "flint", "gmp", "mpfr", "tbb", "simdjson", "nanobind")
    )
    (metadata_path,) = Path(tmp_path).glob("lib/*/site-packages/nashcert-*/METADATA")
    licence_expression = email.message_from_string(metadata_path.read_text())["License-Expression"]
    assert {"MIT", "MPL-2.0", "LGPL-3.0-or-later"} <= set(licence_expression.split(" AND "))
    assert ("gf2x" in licence_file_names) == (" GPL-2.0-or-later" in licence_expression)


def test_command_runs_from_user_site_install(repository_root, tmp_path):
    python_path = Path(sys.base_prefix) / "bin/python3"
    environment = os.environ | {"PYTHONUSERBASE": str(tmp_path), "PIP_BREAK_SYSTEM_PACKAGES": "1"}
    install_args = [
        "install",
        "--quiet",
        "--user",
        "--no-deps",
        *repository_root.glob("dist/*.whl"),
    ]
    subprocess.run(
        [sys.executable, "-m", "pip", "--python", python_path, *install_args],
        env=environment,
        check=True,
    )
    args = [tmp_path / "bin/nashcert", "solve", repository_root / "examples/big-match.json"]
    assert "Proved" in subprocess.check_output(args, env=environment, text=True)

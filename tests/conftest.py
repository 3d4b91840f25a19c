import json
import os
import subprocess
from pathlib import Path

import pytest

REPOSITORY_ROOT = Path(__file__).parent.parent
BUILD_DIRECTORY = Path(os.environ.get("NASHCERT_BUILD", REPOSITORY_ROOT / "build/release"))


class CommandRunner:
    """Runs the built `nashcert` executable in a temporary working directory."""

    def __init__(self, working_directory):
        self.path = BUILD_DIRECTORY / "nashcert"
        self.working_directory = working_directory

    def __call__(self, *args, status=0, **subprocess_options):
        """Run nashcert with `args`, assert that it exits with `status`, and return the process."""
        completed = subprocess.run(
            [self.path, *map(str, args)],
            capture_output=True,
            text=True,
            check=False,
            **{"timeout": 600} | subprocess_options,
        )
        assert completed.returncode == status, completed.stdout[-2000:] + completed.stderr
        return completed

    def run_json(self, command, *args, status=0):
        """Run `command` with `--json`, and return its parsed output."""
        return json.loads(self(command, "--json", *args, status=status).stdout)

    def convert_to_json(self, path, *args):
        """Return the game file at `path` as a parsed JSON document."""
        return json.loads(self("convert", path, "-", *args).stdout)

    def write_file(self, file_name, content):
        """Write `content` to `file_name`, as JSON unless it is a string, and return `file_name`."""
        text = content if isinstance(content, str) else json.dumps(content)
        (self.working_directory / file_name).write_text(text)
        return file_name


@pytest.fixture
def repository_root():
    return REPOSITORY_ROOT


@pytest.fixture
def build_directory():
    return BUILD_DIRECTORY


@pytest.fixture
def cli(tmp_path, monkeypatch):
    for directory_name in ("examples", "tests", "schemas"):
        (tmp_path / directory_name).symlink_to(REPOSITORY_ROOT / directory_name)
    monkeypatch.chdir(tmp_path)
    return CommandRunner(tmp_path)

"""Prints docs/gap.svg: the first plot of the HTML report of `run`, as a standalone SVG file."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
RUN_ARGS = ["run", str(ROOT / "examples/big-match.json"), "--discount", "1/2"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as output_directory:
        report_path = Path(output_directory) / "run.html"
        subprocess.run(
            [sys.argv[1], *RUN_ARGS, "--report", report_path], check=True, capture_output=True
        )
        print(re.findall(r"<svg.*?</svg>", report_path.read_text())[0])

"""Mutation testing with a single build: the environment variable FAULT selects the active fault.

Run it through scripts/mutate.
"""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SWITCH_PREAMBLE = """#ifndef IS_FAULT_ACTIVE
#include <cstdlib>
inline const int active_fault = std::atoi(std::getenv("FAULT") ? std::getenv("FAULT") : "0");
#define IS_FAULT_ACTIVE(index) (active_fault == (index))
#endif
"""
TEST_EXECUTABLE = "build/release/tests/nashcert_tests"


def read_faults():
    """Yield each fault's 1-based index, source file, preceding text, expression and mutation."""
    fault_index, source_file = 0, None
    for line in Path(__file__).with_name("faults.txt").read_text().splitlines()[1:]:
        if line.startswith(" "):
            fault_index += 1
            yield fault_index, source_file, *(part.strip() for part in line.split("@"))
        else:
            source_file = line


def make_token_pattern(code):
    """Return a regular expression for `code` that allows any whitespace between its tokens."""
    return r"\s*".join(map(re.escape, re.findall(r"\w+|\S", code)))


def inject_faults(source_root):
    for fault_index, source_file, prefix, expression, mutation in read_faults():
        text = (source_root / source_file).read_text().removeprefix(SWITCH_PREAMBLE)
        pattern = rf"{make_token_pattern(prefix)}\s*({make_token_pattern(expression)})"
        match = re.search(pattern, text)
        if not match:
            sys.exit(
                f"faults.txt, fault {fault_index}: expected {expression!r} after {prefix!r} "
                f"in {source_file}; found no match"
            )
        replacement = f"(IS_FAULT_ACTIVE({fault_index}) ? ({mutation}) : ({expression}))"
        text = text[: match.start(1)] + replacement + text[match.end(1) :]
        (source_root / source_file).write_text(SWITCH_PREAMBLE + text)


def list_tests(source_root):
    """Return a dictionary from each test's full name to its source file."""
    listing_path = source_root / "build/tests.json"
    command = [
        source_root / TEST_EXECUTABLE,
        "--gtest_list_tests",
        f"--gtest_output=json:{listing_path}",
    ]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    suites = json.loads(listing_path.read_text())["testsuites"]
    return {
        f"{suite['name']}.{test_case['name']}": test_case["file"]
        for suite in suites
        for test_case in suite["testsuite"]
    }


def find_failing_test(source_root, fault_index, test_filter="*"):
    """Return the first test in `test_filter` that fails, crashes or times out, or None.

    `fault_index` selects the active fault; 0 selects none.
    """
    options = "--gtest_fail_fast", f"--gtest_filter={test_filter}"
    completed = subprocess.run(
        ["timeout", "240", source_root / TEST_EXECUTABLE, *options],
        env=os.environ | {"FAULT": str(fault_index)},
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    if completed.returncode == 0:
        return None
    failed_tests = re.findall(r"\[  FAILED  \] ([\w./]+)", completed.stdout)
    return (failed_tests or re.findall(r"\[ RUN      \] (\S+)", completed.stdout)[-1:])[0]


def run_mutants(source_root):
    if failing_test := find_failing_test(source_root, 0):
        sys.exit(f"{failing_test} fails with FAULT=0; expected all tests to pass without a fault")
    file_by_test = list_tests(source_root)

    def run_mutant(fault):
        """Return a test that detects `fault`, or None. The mutated layer's tests run first."""
        fault_index, source_file, *_ = fault
        layer = source_file.removeprefix("include/nashcert/").removeprefix("src/").split("/")[0]
        layer_test_filter = ":".join(
            test_name
            for test_name, test_path in file_by_test.items()
            if f"tests/{layer}/" in test_path
        )
        return find_failing_test(source_root, fault_index, layer_test_filter) or find_failing_test(
            source_root, fault_index, f"-{layer_test_filter}"
        )

    faults = list(read_faults())
    survivor_count = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for fault, failing_test in zip(faults, pool.map(run_mutant, faults), strict=True):
            _, source_file, _, expression, mutation = fault
            print(
                f"{source_file}: {expression} -> {mutation}: {failing_test or 'SURVIVED'}",
                flush=True,
            )
            survivor_count += failing_test is None
    print(f"The tests detected {len(faults) - survivor_count} of {len(faults)} faults.")
    sys.exit(survivor_count > 0)


if __name__ == "__main__":
    {"inject": inject_faults, "run": run_mutants}[sys.argv[1]](Path(sys.argv[2]))

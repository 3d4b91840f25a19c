"""Tests every code block and link of the manual, and the examples in Python's docstrings.

The language of a code block selects its test:

- `sh` and `python` blocks run in page order, in a temporary directory.
- Each line of a `text` block must occur in the output of the page's `sh` and `python` blocks.
- A `json` block must parse. A game, in `json` or `csv`, must load.
- A `cpp` block must be an excerpt of a source file that the tests compile.
- A `cmake` block must be an excerpt of an example project, or must configure.
- A `console` block builds, installs or benchmarks the project, so it is checked but not run.
- A `diagram` block is a drawing.
"""

import doctest
import functools
import importlib
import json
import os
import pkgutil
import re
import shlex
import subprocess
import sys
import types
from pathlib import Path
from urllib.parse import unquote, urlsplit

import jsonschema
import numpy as np
import pytest
from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

REPOSITORY_ROOT = Path(__file__).parent.parent.parent
PAGE_PATHS = [
    path
    for pattern in ("*.md", "docs/*.md", "proofs_checks/*/*.md", "tests/*/README.md")
    for path in sorted(REPOSITORY_ROOT.glob(pattern))
]
MARKDOWN_PARSER = (
    MarkdownIt().enable("table").use(dollarmath_plugin).use(anchors_plugin, max_level=6)
)
BLOCK_LANGUAGES = {"sh", "python", "text", "json", "csv", "cpp", "cmake", "console", "diagram"}
BUILD_COMMAND_PATTERN = re.compile(
    r"(sudo )?(apt-get|cmake|ctest|pip install|git clone|cd|python3? -m venv) |(source )?build/"
)
# These pages state the long-running commands that produced their measurements.
BENCHMARK_PAGE_NAMES = {"campaign.md", "performance.md"}

parametrize_by_page = pytest.mark.parametrize(
    "page_path", PAGE_PATHS, ids=lambda page_path: str(page_path.relative_to(REPOSITORY_ROOT))
)


def parse_page(page_path):
    return MARKDOWN_PARSER.parse(page_path.read_text())


def extract_code_blocks(page_path, language):
    return [
        token.content
        for token in parse_page(page_path)
        if token.type == "fence" and token.info == language
    ]


def is_excerpt(block, *path_patterns):
    """Return True if `block` occurs verbatim in a file that matches one of `path_patterns`."""
    return any(
        block in path.read_text()
        for pattern in path_patterns
        for path in REPOSITORY_ROOT.glob(pattern)
    )


def run_shell_script(script):
    """Run `script` in bash and return its stdout. `# exits with N` asserts a line's status."""
    script = re.sub(
        r"^(.*?) +# exits with (\d)$", r"\1 && exit 99 || [ $? = \2 ]", script, flags=re.MULTILINE
    )
    # The command comes from NASHCERT_BUILD if that is set, and otherwise from the installed wheel.
    directories = os.getenv("NASHCERT_BUILD"), str(Path(sys.executable).parent), os.environ["PATH"]
    search_path = os.pathsep.join(filter(None, directories))
    return subprocess.run(
        ["bash", "-e", "-c", script],
        check=True,
        env=os.environ | {"PATH": search_path},
        stdout=subprocess.PIPE,
        text=True,
    ).stdout


def assert_blocks_have_tested_languages(page_path):
    for token in parse_page(page_path):
        if token.type in {"fence", "code_block"}:
            location = f"{page_path.name}:{token.map[0] + 1}"
            assert token.info in BLOCK_LANGUAGES, (
                f"{location}: untested language {token.info!r}; expected one of {BLOCK_LANGUAGES}"
            )
            assert token.info != "diagram" or re.search("[─-╿]", token.content), (
                f"{location}: the diagram has no box-drawing characters"
            )


def assert_data_blocks_load(cli, page_path):
    """Write the data blocks to block-INDEX.json and block-INDEX.csv, and load them."""
    for i, block in enumerate(extract_code_blocks(page_path, "json")):
        file_name = cli.write_file(f"block-{i}.json", block)
        document = json.loads(block)
        if not isinstance(document, dict):
            continue
        if document.get("format") == "nashcert-solution/1":
            schema = json.loads(Path("schemas/solution.schema.json").read_text())
            jsonschema.validate(document, schema)
        elif isinstance(document.get("states"), list):
            cli.convert_to_json(file_name)
    for i, block in enumerate(extract_code_blocks(page_path, "csv")):
        cli.convert_to_json(cli.write_file(f"block-{i}.csv", block), "--discount", "1/2")


def assert_console_command_is_valid(cli, page_path, command):
    """Assert that `command` builds, installs or benchmarks, with an existing script and options."""
    if BUILD_COMMAND_PATTERN.match(command):
        return
    program, *arguments = shlex.split(re.sub(r"^(source|python3?) ", "", command), comments=True)
    if program != "nashcert" or page_path.name not in BENCHMARK_PAGE_NAMES:
        assert program.startswith(("scripts/", "bench/", "examples/outside_code.py")), (
            f"{command!r} does not build, install or benchmark; expected it in an sh block"
        )
        assert (REPOSITORY_ROOT / program).is_file(), f"the script {program} does not exist"
    if program in {"nashcert", "scripts/run", "scripts/conda"} and arguments:
        known_options = re.findall(r"--[\w-]+", cli(arguments[0], "--help").stdout)
        for option in re.findall(r"(?<!\S)--[\w-]+", " ".join(arguments)):
            assert option in known_options, f"{arguments[0]} has no option {option}"


def assert_code_blocks_pass(cli, page_path):
    assert_blocks_have_tested_languages(page_path)
    assert_data_blocks_load(cli, page_path)
    for block in extract_code_blocks(page_path, "console"):
        for command in re.findall(r"^(?:\$ )?([^#\s].*)", block.replace("\\\n", ""), re.MULTILINE):
            assert_console_command_is_valid(cli, page_path, command)
    for block in extract_code_blocks(page_path, "cpp"):
        assert is_excerpt(block, "examples/*/*.cpp", "proofs_checks/**/*.cpp"), (
            f"no source file contains the cpp block:\n{block}"
        )
    output = run_shell_script("\n".join(extract_code_blocks(page_path, "sh")))
    script_path = cli.write_file("page.py", "\n".join(extract_code_blocks(page_path, "python")))
    output += run_shell_script(f"python {script_path}")
    output_lines = [line.split() for line in output.splitlines()]
    for block in extract_code_blocks(page_path, "text"):
        for line in block.splitlines():
            assert line.split() in [["..."], [], *output_lines], f"the output lacks {line!r}"


@parametrize_by_page
def test_page_examples_run_and_match_documented_output(cli, page_path):
    assert_code_blocks_pass(cli, page_path)


@pytest.mark.parametrize(
    ("page_text", "expected_message"),
    [
        ("```bash\ntrue\n```", "untested language 'bash'"),
        ("```\ntrue\n```", "untested language ''"),
        ("    true", "untested language ''"),
        ("```diagram\nnashcert solve\n```", "no box-drawing characters"),
        ("- Item\n\n  ```sh\n  false\n  ```", "non-zero exit status"),
        ("```python\nraise SystemExit(1)\n```", "non-zero exit status"),
        ("```sh\necho 1\n```\n```text\n2\n```", "the output lacks '2'"),
        ("```cpp\nint missing_function();\n```", "no source file contains"),
        ("```json\n{1}\n```", "Expecting property name"),
        ('```json\n{"states": []}\n```', "block-0.json"),
        ('```json\n{"format": "nashcert-solution/1"}\n```', "required property"),
        ("```csv\na,b\n1\n```", "block-0.csv"),
        ("```console\n$ nashcert solve game.json\n```", "expected it in an sh block"),
        ("```console\nscripts/missing\n```", "scripts/missing does not exist"),
        ("```console\nscripts/run solve --missing\n```", "solve has no option --missing"),
    ],
)
def test_wrong_code_block_is_rejected(cli, page_text, expected_message):
    with pytest.raises(Exception, match=re.escape(expected_message)):
        assert_code_blocks_pass(cli, Path(cli.write_file("page.md", page_text)))


def find_broken_links(page_path):
    """Return the page's relative links whose target is not a file or not a heading of that file."""

    def is_valid(url):
        target_path = page_path.parent / unquote(url.path) if url.path else page_path
        if not (target_path.is_file() and url.fragment):
            return target_path.is_file()
        return target_path.suffix == ".md" and any(
            token.attrGet("id") == unquote(url.fragment) for token in parse_page(target_path)
        )

    urls = [
        urlsplit(child.attrGet("href") or child.attrGet("src") or "")
        for token in parse_page(page_path)
        for child in token.children or []
        if child.type in {"link_open", "image"}
    ]
    return [url.geturl() for url in urls if not url.scheme and not is_valid(url)]


@parametrize_by_page
def test_relative_link_targets_and_anchors_exist(page_path):
    assert find_broken_links(page_path) == []


def test_broken_links_are_reported(tmp_path):
    (tmp_path / "directory").mkdir()
    (tmp_path / "source.cpp").touch()
    valid_links = ["#the-title", "page.md#the-title", "source.cpp"]
    broken_links = ["missing.md", "directory", "#missing", "page.md#missing", "source.cpp#L1"]
    page_path = tmp_path / "page.md"
    page_path.write_text(
        "# The `title`\n" + " ".join(f"[text]({link})" for link in valid_links + broken_links)
    )
    assert find_broken_links(page_path) == broken_links


def run_docstring_examples(module):
    """Run the examples of `module` and of its classes and functions; return the failure count.

    doctest.testmod is not used, as it omits cached properties and the extension's functions.
    """
    documented_objects = [module]
    for value in vars(module).values():
        if getattr(value, "__module__", None) == module.__name__:
            members = vars(value).values() if isinstance(value, type) else ()
            documented_objects += [value, *members]
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    for docstring in dict.fromkeys(str(value.__doc__) for value in documented_objects):
        namespace = {"nashcert": importlib.import_module("nashcert"), "np": np}
        runner.run(doctest.DocTestParser().get_doctest(docstring, namespace, "example", None, 0))
    return runner.failures


@pytest.mark.usefixtures("cli")
def test_docstring_examples_match_documented_output():
    package = importlib.import_module("nashcert")
    modules = [
        importlib.import_module(f"nashcert.{module_info.name}")
        for module_info in pkgutil.iter_modules(package.__path__)
    ]
    assert sum(map(run_docstring_examples, [package, *modules])) == 0


def test_wrong_docstring_example_is_rejected():
    class Example:
        @functools.cached_property
        def total(self):
            """>>> 1 + 1\n3"""

    module = types.ModuleType(Example.__module__)
    module.Example = Example
    assert run_docstring_examples(module) == 1


def test_trust_page_lists_certificate_source_files():
    page_text = (REPOSITORY_ROOT / "docs/trust.md").read_text()
    section_text = page_text.partition("### Its files")[2].partition("\n#")[0]
    listed_paths = {
        (REPOSITORY_ROOT / "docs" / link).resolve()
        for link in re.findall(r"\]\((\S+pp)\)", section_text)
    }
    certificate_paths = [
        *REPOSITORY_ROOT.glob("src/certificate/*"),
        *REPOSITORY_ROOT.glob("include/nashcert/certificate/*"),
    ]
    assert listed_paths == {
        path.resolve()
        for path in [
            *certificate_paths,
            REPOSITORY_ROOT / "include/nashcert/equilibrium/verify.hpp",
        ]
    }


def test_help_example_of_each_command_runs(cli):
    for command in re.findall(r"^  (\w+) +[A-Z]", cli("--help").stdout, re.MULTILINE):
        example_command = re.search(r"Example:\n  (.*)", cli(command, "--help").stdout)[1]
        output = run_shell_script(
            example_command + ("  # exits with 1" if "--as-printed" in example_command else "")
        )
        assert output or Path(example_command.split()[-1]).stat().st_size > 0


@pytest.fixture
def install_prefix(cli, build_directory):
    """Install the library in the test's working directory, and return the prefix."""
    run_shell_script(f"cmake --install {build_directory} --prefix installed")
    return cli.working_directory / "installed"


def configure_cmake_block(block, project_directory, install_prefix):
    """Configure `block` as a project with empty sources. FetchContent gets this source tree."""
    project_directory.mkdir()
    preamble = "cmake_minimum_required(VERSION 4.4)\nproject(example CXX)\n"
    (project_directory / "CMakeLists.txt").write_text(
        block if "project(" in block else preamble + block
    )
    for source_name in re.findall(r"\w+\.cpp", block):
        (project_directory / source_name).touch()
    run_shell_script(
        f"cmake -S {project_directory} -B {project_directory}/build "
        f"-DCMAKE_PREFIX_PATH={install_prefix} -DFETCHCONTENT_FULLY_DISCONNECTED=ON "
        f"-DFETCHCONTENT_SOURCE_DIR_NASHCERT={REPOSITORY_ROOT}"
    )


def test_cmake_blocks_are_excerpts_or_configure(install_prefix):
    blocks = {block for path in PAGE_PATHS for block in extract_code_blocks(path, "cmake")}
    for i, block in enumerate(sorted(blocks)):
        if not is_excerpt(block, "examples/*/CMakeLists.txt"):
            configure_cmake_block(block, Path(f"project-{i}"), install_prefix)


def test_wrong_cmake_block_is_rejected(tmp_path, capfd):
    with pytest.raises(subprocess.CalledProcessError):
        configure_cmake_block("project(example NONE)\nmissing()", tmp_path / "project", tmp_path)
    assert 'Unknown CMake command "missing"' in capfd.readouterr().err


def test_cmake_project_finds_installed_package(install_prefix):
    run_shell_script(
        f"""cmake -S examples/cmake-project -B mine -DCMAKE_PREFIX_PATH={install_prefix}
        cmake --build mine --parallel 2
        mine/my_solver_test
        mine/my_paper | grep -E 'my-paper/shrinks +fails'
        mine/solve_eigen | grep -F 'V*(0) = 1.'
        mine/solve_one | grep 0.051703485598143956919018997706"""
    )
    assert (install_prefix / "share/bash-completion/completions/nashcert").is_file()
    assert (install_prefix / "share/zsh/site-functions/_nashcert").is_file()


def test_fetchcontent_project_compiles_against_testing_target(cli, repository_root):
    """The headers must compile under gnu++23, CMake's default, where __int128 is integral."""
    cli.write_file(
        "CMakeLists.txt",
        f"""cmake_minimum_required(VERSION 4.4)
        project(consumer CXX)
        include(FetchContent)
        FetchContent_Declare(nashcert SOURCE_DIR {repository_root})
        FetchContent_MakeAvailable(nashcert)
        add_executable(consumer consumer.cpp)
        target_link_libraries(consumer PRIVATE nashcert::testing)""",
    )
    headers = "nashcert/number/rational.hpp", "nashcert/testing/matchers.hpp"
    cli.write_file("consumer.cpp", "".join(f"#include <{name}>\n" for name in headers))
    run_shell_script("cmake -S . -B consumer -G 'Unix Makefiles'; make -C consumer consumer.cpp.o")
    assert "gnu++2" in Path("consumer/CMakeFiles/consumer.dir/flags.make").read_text()
    assert Path("consumer/CMakeFiles/consumer.dir/consumer.cpp.o").exists()


def test_third_party_solver_example_runs(repository_root):
    output = run_shell_script(f"python {repository_root}/examples/outside_code.py")
    assert re.search("minmax passed", output) and re.search(r"markov_soccer \d+ states", output)

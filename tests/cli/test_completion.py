"""The `completion` command, tested by pressing Tab in interactive shells."""

import os
import pty
import re
import select
import subprocess
from pathlib import Path

import pytest

# In both shells, Ctrl-T prints the edited line between markers and clears it.
SHELL_SETUP = {
    "bash": """
source <(nashcert completion bash)
print_line() { printf '<%s:%s>\\n' line "$READLINE_LINE"; READLINE_LINE=; }
bind -x '"\\C-t": print_line'
""",
    "zsh": """
autoload -U compinit && compinit -u -D
source <(nashcert completion zsh)
print_line() { printf '<%s:%s>\\n' line "$BUFFER"; BUFFER= }
bindkey -e; zle -N print_line; bindkey '^T' print_line
""",
}
SHELL_ARGUMENTS = {"bash": ["--rcfile", "setup", "-i"], "zsh": ["-d", "-i"]}

# Each line is typed up to the "|". The expected completion follows it.
COMPLETIONS = [
    "explo|itability",
    "--vers|ion",
    "solve --verb|ose",
    "solve gam|e.json",
    "solve two|\\ words.json",
    "solve --exact --digits 5 --rho s0=1 gam|e.json",
    "verify game.json gam|e.json",
    "solve game.json --separator semi|colon",
    "solve game.json --separator=semi|colon",
    "solve game.json --digits gam|",
    "solve game.json --cla|",
    "check game.json --claim wei-2021/gap-l|emma",
    "check --claim lemma-2 --claim wei-2021/gap-l|emma",
    "check --paper shap|ley-1953",
    "check --report gam|e.json",
    "claims wei-2021/gap-l|emma",
    "run game.json --algorithm sokota|-2023/mmd",
    "generate --seed 1 purg|atory",
    "generate garnet -o gam|e.json",
    "conform --task nash|-value",
    "conform -- python3 gam|e.json",
    "conform -- python3 --tas|",
    "falsify --out resu|lts/",
    "completion z|sh",
]


def read_until(master_fd, pattern):
    output = ""
    while not (match := re.search(pattern, output)):
        assert select.select([master_fd], [], [], 120)[0], output
        output += os.read(master_fd, 4096).decode()
    return match


def complete_lines(cli, shell, setup, lines):
    """Type each of `lines` and Tab in an interactive `shell`, and return the resulting lines."""
    Path("setup" if shell == "bash" else ".zshrc").write_text(setup + "PS1='ready> '\n")
    environment = {
        "PATH": f"{cli.path.parent}:{os.environ['PATH']}",
        "HOME": str(cli.working_directory),
        "TERM": "dumb",
    }
    master_fd, slave_fd = pty.openpty()
    streams = {"stdin": slave_fd, "stdout": slave_fd, "stderr": slave_fd}
    command = ["setsid", "--ctty", shell, *SHELL_ARGUMENTS[shell]]
    with subprocess.Popen(command, env=os.environ | environment, **streams) as process:
        try:
            read_until(master_fd, "ready> ")
            results = []
            for line in lines:
                os.write(master_fd, f"nashcert {line}\t\x14".encode())
                results.append(read_until(master_fd, r"<line:nashcert (.*?) ?>")[1])
            return results
        finally:
            process.kill()
            os.close(master_fd)
            os.close(slave_fd)


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_tab_completes_commands_options_values_and_paths(cli, shell):
    for file_name in ("game.json", "two words.json", "results.txt"):
        cli.write_file(file_name, "")
    Path("results").mkdir()
    typed_lines = [line.partition("|")[0] for line in COMPLETIONS]
    expected_lines = [line.replace("|", "") for line in COMPLETIONS]
    assert complete_lines(cli, shell, SHELL_SETUP[shell], typed_lines) == expected_lines


def test_zsh_script_is_autoloaded_from_fpath(cli):
    cli.write_file("_nashcert", cli("completion", "zsh").stdout)
    setup = "fpath+=($PWD)" + SHELL_SETUP["zsh"].replace("source <(nashcert completion zsh)", "")
    assert complete_lines(cli, "zsh", setup, ["generate purg"]) == ["generate purgatory"]


@pytest.mark.parametrize(
    ("command", "option"),
    [
        ("vectors", "--task"),
        ("run", "--erratum"),
        ("solve", "--labels"),
        ("solve", "--separator"),
        ("solve", "--decimal"),
        ("solve", "--ending"),
    ],
)
def test_completed_values_equal_accepted_values(cli, command, option):
    completed_values = re.search(
        f"'{command} {option}'\\) words=(.*) ;;", cli("completion", "bash").stdout
    )[1]
    game_arguments = [] if command == "vectors" else ["examples/big-match.json"]
    message = cli(command, *game_arguments, option, "?", status=2).stderr
    accepted_values = re.search("(?:one of|choose from) (.*)", message)[1]
    assert completed_values.strip("'").split() == accepted_values.split(", ")


def test_build_generates_scripts_for_installation(cli, build_directory):
    for shell, file_name in (("bash", "nashcert.bash"), ("zsh", "_nashcert")):
        assert (build_directory / file_name).read_text() == cli("completion", shell).stdout

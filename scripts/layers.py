"""Fail if a file includes a header of a higher layer. docs/architecture.md explains the layers."""

import re
import sys
from pathlib import Path

#: The layers, from lowest to highest. A file may include headers of its layer and of lower layers.
LAYERS = [
    "support",
    "number",
    "linalg",
    "game",
    "population",
    "evaluation",
    "certificate",
    "solver",
    "algorithms",
    "io",
    "checking",
    "oracle",
    "report",
    "interop",
    "testing",
    "papers",
    "cli",
]
#: Maps a path prefix to its layer, where the directory name differs. The first match applies.
LAYER_BY_PATH = {
    "include/nashcert/equilibrium/verify.hpp": "certificate",
    "include/nashcert/equilibrium": "solver",
    "include/nashcert/stage": "solver",
    "include/nashcert/proofs_checks": "checking",
    "include/nashcert/nashcert.hpp": "cli",
    "include/nashcert/toolbox.hpp": "checking",
    "proofs_checks": "papers",
}


def get_layer(path: Path) -> str:
    for prefix, layer in LAYER_BY_PATH.items():
        if path.is_relative_to(prefix):
            return layer
    return path.parts[2 if path.parts[0] == "include" else 1]


def list_source_files(source_root: Path) -> list[Path]:
    directory_names = ("include", "src", "proofs_checks")
    return sorted(
        path.relative_to(source_root)
        for directory_name in directory_names
        for path in (source_root / directory_name).rglob("*.?pp")
    )


def is_include_allowed(path: Path, header: Path) -> bool:
    # A paper may include the headers in its directory, and public headers outside the layer "cli".
    if get_layer(path) == "papers":
        return header.parts[:2] == path.parts[:2] or (
            header.parts[0] == "include" and get_layer(header) != "cli"
        )
    # A public header must not include a header of src/, which is not installed.
    if path.parts[0] == "include" and header.parts[0] == "src":
        return False
    return LAYERS.index(get_layer(header)) <= LAYERS.index(get_layer(path))


def find_violations(source_root: Path) -> list[str]:
    include_directories = [
        source_root / "include",
        source_root / "src",
        *source_root.glob("proofs_checks/*/include"),
    ]
    violations = []
    for path in list_source_files(source_root):
        for include_name in re.findall(r'#include ["<]([^">]*)', (source_root / path).read_text()):
            candidate_paths = (
                include_directory / include_name
                for include_directory in (source_root / path.parent, *include_directories)
            )
            headers = [
                candidate_path.resolve().relative_to(source_root)
                for candidate_path in candidate_paths
                if candidate_path.is_file()
            ]
            if headers and not is_include_allowed(path, headers[0]):
                violations.append(
                    f"{path} includes {headers[0]}, which its layer {get_layer(path)!r} may not "
                    "depend on; see docs/architecture.md"
                )
    return violations


if __name__ == "__main__":
    root_directory = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent.parent
    sys.exit("\n".join(find_violations(root_directory.resolve())) or None)

"""Generates the C++ API pages from the public headers, and lists them in docs/api-cpp.md."""

import re
import subprocess
from pathlib import Path

from api_pages import (
    REPOSITORY_ROOT,
    format_heading,
    format_toctree,
    link_table_names,
    make_mention_key,
    write_directory,
)
from sphinx.application import Sphinx

DOXYGEN_DIRECTORY = REPOSITORY_ROOT / "build/doxygen"
HEADER_PATHS = [
    *REPOSITORY_ROOT.glob("include/nashcert/*/*.hpp"),
    *REPOSITORY_ROOT.glob("proofs_checks/*/include/nashcert/*/*.hpp"),
]


def get_group_name(header_path: Path) -> str:
    return f"{header_path.parent.name}_{header_path.stem}"


def convert_to_group(header_path: Path) -> str:
    """Return the header's text with its declarations in a Doxygen group of their own.

    Breathe's directive for a file cannot tell equal file names apart, and repeats the namespace.
    """
    group = get_group_name(header_path)
    substitutions = {
        r"^/// @file": f"/// @defgroup {group} {group}",
        # A namespace with only a forward declaration has no closing comment to end the group at.
        r"^namespace \w+ {\nclass \w+;\n}$": "",
        r"^namespace (?!.*detail).*": rf"\g<0> /** @addtogroup {group} */ /** @{{ */",
        r"^}  // namespace (?!.*detail)": r"/** @} */ \g<0>",
        r"^(#define|template <>\nstruct std::)": rf"/// @ingroup {group}\n\g<0>",
        # Sphinx cannot parse adjacent string literals.
        r'"\n *"': "",
    }
    text = header_path.read_text()
    for pattern, replacement in substitutions.items():
        text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
    return text


def run_doxygen() -> None:
    headers = {f"{path.parent.name}/{path.name}": convert_to_group(path) for path in HEADER_PATHS}
    write_directory(DOXYGEN_DIRECTORY, headers)
    doxyfile_path = Path(__file__).with_name("Doxyfile")
    subprocess.run(["doxygen", doxyfile_path], cwd=DOXYGEN_DIRECTORY, check=True)
    # Breathe would declare a group's functions without their namespace.
    for path in DOXYGEN_DIRECTORY.glob("xml/group__*.xml"):
        pattern = r"<name>.*</name>(?=\s*<qualifiedname>(.*)</qualifiedname>)"
        path.write_text(re.sub(pattern, r"<name>\1</name>", path.read_text()))


def format_header_section(header_path: Path) -> str:
    directive = f".. doxygengroup:: {get_group_name(header_path)}\n"
    return (
        format_heading(header_path.name, "-")
        + f"``#include <nashcert/{header_path.parent.name}/{header_path.name}>``\n\n"
        + f"{directive}   :desc-only:\n   :no-title:\n\n"
        + f"{directive}   :content-only:\n   :members:\n   :undoc-members:\n\n"
    )


def write_pages(_app: Sphinx) -> None:
    """Write each directory's page. The headers that docs/cpp.md names come first."""
    run_doxygen()
    sort_key = make_mention_key((REPOSITORY_ROOT / "docs/cpp.md").read_text())
    pages: dict[str, str] = {}
    for path in sorted(HEADER_PATHS, key=lambda path: sort_key(path.name)):
        file_name = f"{path.parent.name}.rst"
        pages.setdefault(file_name, format_heading(f"nashcert/{path.parent.name}"))
        pages[file_name] += format_header_section(path)
    write_directory(REPOSITORY_ROOT / "docs/api/cpp", pages)


def extend_overview(_app: Sphinx, document_name: str, source: list[str]) -> None:
    """List the pages. The directories that nashcert.hpp includes come first."""
    if document_name == "docs/api-cpp":
        main_header = (REPOSITORY_ROOT / "include/nashcert/nashcert.hpp").read_text()
        directories = re.findall(r'"nashcert/(\w+)/', main_header)
        directories += sorted(path.parent.name for path in HEADER_PATHS)
        document_names = dict.fromkeys(f"api/cpp/{directory}" for directory in directories)
        source[0] = link_table_names(source[0], "cpp:any", "nashcert::")
        source[0] += format_toctree("Directories", document_names)


def setup(app: Sphinx) -> dict[str, bool]:
    app.config.breathe_projects = {"nashcert": str(DOXYGEN_DIRECTORY / "xml")}
    app.connect("builder-inited", write_pages)
    app.connect("source-read", extend_overview)
    return {"parallel_read_safe": True}

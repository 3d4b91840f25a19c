"""Functions that python_api.py and cpp_api.py use to write their pages in docs/api."""

import re
import shutil
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

REPOSITORY_ROOT = Path(__file__).parents[2]


def write_directory(directory: Path, texts_by_path: Mapping[str, str]) -> None:
    """Replace the content of `directory` by the given files."""
    shutil.rmtree(directory, ignore_errors=True)
    for relative_path, text in texts_by_path.items():
        (directory / relative_path).parent.mkdir(parents=True, exist_ok=True)
        (directory / relative_path).write_text(text)


def make_mention_key(text: str) -> Callable[[str], tuple[int, str]]:
    """Return a sort key that puts names first in the order in which `text` has them as code."""
    mentions = re.findall(r"`([\w.]+)`", text)
    return lambda name: (mentions.index(name) if name in mentions else len(mentions), name)


def link_table_names(markdown: str, role: str, prefix: str) -> str:
    """Make each name that a table of `markdown` has as code a link to its API entry."""
    return re.sub(r"`([\w.]+)`(?=.*\|\n)", rf"{{{role}}}`\1 <{prefix}\1>`", markdown)


def format_heading(title: str, underline: str = "=") -> str:
    return f"{title}\n{underline * len(title)}\n\n"


def format_toctree(heading: str, document_names: Iterable[str]) -> str:
    entries = "".join(f"{name}\n" for name in document_names)
    return f"\n## {heading}\n\n```{{toctree}}\n:maxdepth: 1\n\n{entries}```\n"

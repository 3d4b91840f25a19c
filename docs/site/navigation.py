"""Derives the site's navigation from the links of docs/index.md, which has no Sphinx markup."""

import re

from sphinx.application import Sphinx


def append_toctrees(app: Sphinx, document_name: str, source: list[str]) -> None:
    """Give each section of the root page a toctree of the pages that its list items start with.

    Sphinx warns about a page of the manual that is in no toctree.
    """
    if document_name.startswith("tests/"):
        app.env.metadata[document_name]["orphan"] = True
    if document_name != app.config.root_doc:
        return
    for section in re.split(r"^##+ ", source[0], flags=re.MULTILINE)[1:]:
        caption = section.partition("\n")[0]
        links = re.findall(r"^- \[(.+?)\]\((\S+)\.md\)", section, re.MULTILINE)
        entries = "".join(f"{title} <{target}>\n" for title, target in links)
        source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{entries}```\n"


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", append_toctrees)
    return {"parallel_read_safe": True}

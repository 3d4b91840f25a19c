"""Shows each source file or example that a page links to as a highlighted page of the site."""

import html
from collections.abc import Iterator
from pathlib import Path

from docutils import nodes
from pygments.lexers import find_lexer_class_for_filename
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder


def redirect_download_links(app: Sphinx, doctree: nodes.document, document_name: str) -> None:
    """Replace each download link, which MyST makes of a link to a file, by a link to its page."""
    for node in list(doctree.findall(addnodes.download_reference)):
        path, _ = app.env.relfn2path(node["reftarget"], document_name)
        url = app.builder.get_relative_uri(document_name, f"source/{path}")
        node.replace_self(nodes.reference("", "", *node.children, refuri=url, internal=True))


def generate_source_pages(app: Sphinx) -> Iterator[tuple[str, dict[str, str], str]]:
    assert isinstance(app.builder, StandaloneHTMLBuilder)
    for key, (_, download_name) in app.env.dlfiles.items():
        path = Path(key)
        page_name = f"source/{path}"
        lexer = find_lexer_class_for_filename(path.name)
        listing = app.builder.highlighter.highlight_block(
            (app.srcdir / path).read_text(),
            lexer.aliases[0] if lexer else "text",
            force=True,
            linenos="inline",
        )
        title = html.escape(path.name)
        url = html.escape(f"{'../' * len(path.parts)}_downloads/{download_name}")
        link = f'<a href="{url}" download>{html.escape(str(path))}</a>'
        body = f"<h1>{title}</h1><p>Download {link}</p>{listing}"
        yield page_name, {"title": title, "body": body}, "page.html"


def omit_navigation(
    _app: Sphinx, page_name: str, _template: str, context: dict[str, object], _doctree: object
) -> None:
    """Leave the sidebar of a listing without the table of contents, which is slow to compute."""
    if page_name.startswith("source/"):
        del context["toctree"]


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("doctree-resolved", redirect_download_links)
    app.connect("html-collect-pages", generate_source_pages)
    app.connect("html-page-context", omit_navigation, priority=0)
    return {"parallel_read_safe": True}

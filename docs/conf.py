"""The Sphinx configuration of the documentation site, which scripts/docs builds.

Sphinx's source directory is the repository's root, so a relative link means the same file on GitHub
and in the site.
"""

import gc
import os
import sys
from pathlib import Path

from nashcert import __version__
from pygments.lexers.special import TextLexer
from sphinx.highlighting import lexers
from sphinx.util.inspect import TypeAliasForwardRef

sys.path.insert(0, str(Path(__file__).parent / "site"))
# At the default threshold, the garbage collector's scans of the document trees dominate the build.
gc.set_threshold(200_000)

project = "nashcert"
release = __version__
root_doc = "docs/index"
include_patterns = ["*.md", "docs/**", "proofs_checks/*/*.md", "tests/*/README.md"]
exclude_patterns = [".*", "build"]
extensions = [
    "breathe",
    "myst_parser",
    "sphinx.ext.autodoc",
    "sphinx.ext.mathjax",
    "sphinx.ext.napoleon",
    # The modules in docs/site.
    "claim_formulas",
    "cpp_api",
    "navigation",
    "python_api",
    "source_pages",
]

myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 6
# Smart quotes would turn --option into an en dash, and the prime of T' into a quotation mark.
smartquotes = False
default_role = "code"
lexers["diagram"] = lexers["csv"] = TextLexer()

autodoc_member_order = "bysource"
autodoc_typehints = "description"
autodoc_typehints_description_target = "documented"
# Short forms of the type aliases, whose full expansions are unreadable.
autodoc_type_aliases = dict.fromkeys(["Floats", "Vector"], "ndarray") | {
    "ByState": "ndarray | list[ndarray]",
    "Number": "number",
    "Numbers": "array_like",
}
# Inside a union, Sphinx 9 would print an alias as TypeAliasForwardRef('name').
TypeAliasForwardRef.__repr__ = lambda self: self.name  # type: ignore[method-assign]
napoleon_google_docstring = False
breathe_default_project = "nashcert"
breathe_order_parameters_first = True
breathe_show_include = False
cpp_maximum_signature_line_length = 88
# The theme copies every entry of every page for each sidebar, which would double the build time.
toc_object_entries = False

# Sphinx's MathJax extension marks each formula and loads the renderer on the pages that need it.
# The renderer is a copy of the installed KaTeX, which site.js calls.
mathjax_path = "katex.min.js"
mathjax_inline = mathjax_display = ["", ""]
html_static_path = ["site/static", os.environ.get("KATEX_DIRECTORY", "/usr/share/javascript/katex")]
html_css_files = ["katex.min.css", "site.css"]
html_js_files = ["site.js"]
html_extra_path = ["site/index.html"]
html_theme = "furo"
html_title = f"nashcert {release}"
html_copy_source = False
html_show_copyright = False

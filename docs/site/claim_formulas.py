"""Typesets the formulas of the generated claims and errata pages, which have them as ASCII code.

The MathML comes from nashcert's HTML report of the claims, where `alttext` has each ASCII formula.
"""

import html
import re

import nashcert
from docutils import nodes
from sphinx.application import Sphinx

PAGE_PATTERN = re.compile(r"(?:docs|proofs_checks/(?P<paper>[^/]+))/(?:claims|errata)")
# A formula is a sequence of math elements, with a line-break opportunity between each two.
FORMULA_PATTERN = re.compile(r'<math alttext="(?P<text>[^"]*)">.*?</math>(?!<wbr>)')


def typeset_formulas(app: Sphinx, doctree: nodes.document) -> None:
    page = PAGE_PATTERN.fullmatch(app.env.docname)
    if not page:
        return
    report = nashcert.claims(paper=page["paper"] or "")._repr_html_()
    mathml_by_text = {
        html.unescape(formula["text"]): formula[0] for formula in FORMULA_PATTERN.finditer(report)
    }
    for literal in list(doctree.findall(nodes.literal)):
        if mathml := mathml_by_text.get(literal.astext()):
            literal.replace_self(nodes.raw("", mathml, format="html"))


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("doctree-read", typeset_formulas)
    return {"parallel_read_safe": True}

"""Builds the documentation site with warnings as errors, and tests its content and layout."""

import html
import importlib
import json
import re
import subprocess
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree

import pytest
from sphinx.util.inventory import InventoryFile

REPOSITORY_ROOT = Path(__file__).parent.parent.parent
DOXYGEN_XML_DIRECTORY = REPOSITORY_ROOT / "build/doxygen/xml"
PHONE_WIDTH = 360
PAGE_SIZE_LIMIT = 1_500_000

# Loads each URL in an iframe, and replaces the body by the JSON array of the probe's results.
PROBE_PAGE = """<iframe width=%d height=700 style="border: 0"></iframe><script>
(async (urls, probe) => {
  const frame = document.querySelector('iframe'), results = [];
  for (const url of urls) {
    await new Promise(resolve => { frame.onload = resolve; frame.src = url; });
    results.push(await probe(frame.contentDocument));
  }
  document.body.textContent = JSON.stringify(results);
})(%s, %s);
</script>"""
LAYOUT_PROBE = """async page => {
  await page.fonts.ready;
  const formulas = [...page.querySelectorAll('.math')];
  return {
    hasHorizontalScroll: page.documentElement.scrollWidth > page.documentElement.clientWidth,
    unrenderedFormulas: formulas.filter(f => !f.querySelector('.katex')).map(f => f.textContent),
    hasMathFont: [...page.fonts].some(f => f.family == 'KaTeX_Math' && f.status == 'loaded')};
}"""
SEARCH_PROBE = """async page => {
  while (!page.querySelector('.search-summary')?.textContent)
    await new Promise(resolve => setTimeout(resolve, 100));
  return [...page.querySelectorAll('ul.search > li > a')].map(link => link.textContent);
}"""


@pytest.fixture(scope="module")
def site_directory():
    subprocess.run([REPOSITORY_ROOT / "scripts/docs", "--no-install"], check=True)
    return REPOSITORY_ROOT / "build/site"


@pytest.fixture
def probe_pages(dump_dom, tmp_path):
    """Return a function that evaluates a JavaScript `probe` on each URL, at a phone's width."""

    def evaluate_probe(urls, probe):
        page_path = tmp_path / "probe.html"
        page_path.write_text(PROBE_PAGE % (PHONE_WIDTH, json.dumps(urls), probe))
        dom = dump_dom(page_path, "--virtual-time-budget=600000")
        return json.loads(html.unescape(re.search(r"<body>(.*)</body>", dom, re.DOTALL)[1]))

    return evaluate_probe


def list_pages(site_directory):
    """Return the paths of the site's pages, without the root page, which only redirects."""
    return sorted(set(site_directory.rglob("*.html")) - {site_directory / "index.html"})


def find_undocumented_parameters(xml_directory):
    """Return FUNCTION(PARAMETER) for each undocumented parameter of a public function."""
    undocumented = []
    for path in xml_directory.glob("*.xml"):
        for member in ElementTree.parse(path).iterfind("compounddef/sectiondef/memberdef"):
            is_generated = re.search(r"=\s*(delete|default)", member.findtext("argsstring", ""))
            if member.get("prot") == "private" or is_generated:
                continue
            documented_names = {
                name.text
                for item in member.iterfind(".//parameterlist[@kind='param']/parameteritem")
                if "".join(item.find("parameterdescription").itertext()).strip()
                for name in item.iter("parametername")
            }
            undocumented += [
                f"{member.findtext('name')}({name.text})"
                for name in member.iterfind("param/declname")
                if name.text not in documented_names
            ]
    return undocumented


@pytest.mark.usefixtures("site_directory")
def test_public_cpp_functions_document_each_parameter():
    assert (DOXYGEN_XML_DIRECTORY / "group__equilibrium__solve.xml").exists()
    assert find_undocumented_parameters(DOXYGEN_XML_DIRECTORY) == []


def run_doxygen(directory, header_text):
    (directory / "header.hpp").write_text(header_text)
    command = ["doxygen", REPOSITORY_ROOT / "docs/site/Doxyfile"]
    return subprocess.run(command, cwd=directory, capture_output=True, text=True, check=False)


def test_undocumented_cpp_parameters_are_reported(tmp_path):
    run_doxygen(
        tmp_path,
        """/// Has a comment.
        /// @param first A description.
        /// @param second
        void scale(int first, int second, int third);
        class Shape {
          void hide(int level);
         public:
          void resize(int width);
          friend void swap(Shape& other) {}
        };""",
    )
    expected = ["resize(width)", "scale(second)", "scale(third)", "swap(other)"]
    assert sorted(find_undocumented_parameters(tmp_path / "xml")) == expected


def test_doxygen_warning_is_an_error(tmp_path):
    completed = run_doxygen(tmp_path, "/// @param misspelt A description.\nvoid scale(int factor);")
    assert completed.returncode != 0
    assert "misspelt" in completed.stderr


def test_api_pages_have_public_names_and_no_details(site_directory):
    inventory = InventoryFile.loads((site_directory / "objects.inv").read_bytes(), uri="")
    names = {name for entries in inventory.data.values() for name in entries}
    for module_name in ("nashcert", "nashcert.testing", "nashcert.strategies"):
        public_names = set(importlib.import_module(module_name).__all__) - {"__version__"}
        assert {f"{module_name}.{name}" for name in public_names} - names == set()
    index = ElementTree.parse(DOXYGEN_XML_DIRECTORY / "index.xml")
    cpp_names = {"nashcert::Real::hull", "nashcert::Player::max", "std::formatter<nashcert::Real>"}
    for namespace in index.iterfind("compound[@kind='namespace']"):
        cpp_names |= {
            f"{namespace.findtext('name')}::{member.findtext('name')}"
            for member in namespace.iterfind("member")
            if member.get("kind") != "enumvalue"
        }
    assert "nashcert::solve" in cpp_names
    assert cpp_names - names == set()
    assert [name for name in names if "detail" in name.split("::")] == []


def test_search_finds_python_cpp_and_manual_entries(site_directory, probe_pages):
    expected_titles = {
        "from_arrays": "nashcert.Game.from_arrays",
        "solve_exactly": "nashcert::solve_exactly",
        "glossary": "Glossary",
    }
    search_url = (site_directory / "search.html").as_uri()
    results = probe_pages([f"{search_url}?q={query}" for query in expected_titles], SEARCH_PROBE)
    for expected_title, titles in zip(expected_titles.values(), results, strict=True):
        assert expected_title in titles[:5]


class PageReferences(HTMLParser):
    """The element ids, link URLs and resource URLs of an HTML file or a stylesheet."""

    def __init__(self, path):
        super().__init__()
        self.ids, self.links, self.resources = {""}, set(), set()
        if path.suffix == ".css":
            self.resources.update(
                re.findall(r"""(?:url\(|@import ["'])["']?([^"')]+)""", path.read_text())
            )
        else:
            self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.ids.add(attributes.get("id"))
        urls = self.links if tag == "a" else self.resources
        urls.update(attributes[name] for name in ("href", "src") if name in attributes)


def find_invalid_references(site_directory):
    """Return the URLs of external resources, and of files and anchors that the site lacks."""
    references_by_path = {
        path: PageReferences(path)
        for path in site_directory.rglob("*")
        if path.suffix in {".html", ".css"}
    }
    invalid_urls = []
    for path, references in references_by_path.items():
        for url in references.links | references.resources:
            scheme, host, file_name, _, anchor = urlsplit(url)
            if scheme or host:
                is_valid = scheme == "data" or url not in references.resources
            else:
                target = (path.parent / unquote(file_name)).resolve() if file_name else path
                is_valid = target.is_relative_to(site_directory) and target.is_file()
                if target in references_by_path:
                    is_valid = unquote(anchor) in references_by_path[target].ids
            if not is_valid:
                invalid_urls.append(f"{path.name}: {url}")
    return sorted(invalid_urls)


def test_links_resolve_and_no_resource_is_external(site_directory):
    assert find_invalid_references(site_directory) == []


def test_invalid_references_are_reported(tmp_path):
    (tmp_path / "style.css").write_text("p { background: url(//example.invalid/image.png) }")
    (tmp_path / "page.html").write_text(
        """<link href="style.css"><script src="https://example.invalid/script.js"></script>
        <a id="top" href="#top"></a><a href="https://example.invalid/paper"></a>
        <a href="#missing"></a><a href="missing.html"></a>"""
    )
    assert find_invalid_references(tmp_path) == [
        "page.html: #missing",
        "page.html: https://example.invalid/script.js",
        "page.html: missing.html",
        "style.css: //example.invalid/image.png",
    ]


def test_link_to_source_file_opens_its_listing(site_directory):
    listing_url = "source/include/nashcert/nashcert.hpp.html"
    assert f'href="../{listing_url}"' in (site_directory / "docs/api-cpp.html").read_text()
    assert "#pragma once" in (site_directory / listing_url).read_text()


@pytest.mark.parametrize(
    "page_name", ["docs/claims", "docs/errata", "proofs_checks/wei-2021/claims"]
)
def test_claim_formulas_are_typeset(site_directory, page_name):
    assert (
        "<mi>\N{GREEK SMALL LETTER GAMMA}</mi>"
        in (site_directory / f"{page_name}.html").read_text()
    )


def test_python_types_show_no_sphinx_internals(site_directory):
    paths = site_directory.glob("docs/api/*/*.html")
    assert [path.name for path in paths if "TypeAliasForwardRef" in path.read_text()] == []


def test_pages_are_small_enough_for_a_phone(site_directory):
    pages = list_pages(site_directory)
    assert [path for path in pages if path.stat().st_size > PAGE_SIZE_LIMIT] == []


def test_pages_fit_a_phone_and_render_formulas(site_directory, probe_pages):
    # The listings of source files share one layout, so the one with the longest title is tested.
    listing_paths = set(site_directory.glob("source/**/*.html"))
    paths = [path for path in list_pages(site_directory) if path not in listing_paths]
    paths.append(max(listing_paths, key=lambda path: len(str(path))))
    urls = [path.as_uri() for path in paths]
    layouts = dict(zip(urls, probe_pages(urls, LAYOUT_PROBE), strict=True))
    assert [url for url in urls if layouts[url]["hasHorizontalScroll"]] == []
    assert [formula for url in urls for formula in layouts[url]["unrenderedFormulas"]] == []
    assert any(layout["hasMathFont"] for layout in layouts.values())


def test_wide_page_and_invalid_formula_are_reported(site_directory, probe_pages, tmp_path):
    static_url = (site_directory / "_static").as_uri()
    page_path = tmp_path / "page.html"
    page_path.write_text(
        f"""<!doctype html><meta charset="utf-8">
        <script src="{static_url}/katex.min.js"></script>
        <script src="{static_url}/site.js"></script>
        <p style="width: 400px"><span class="math">x^2</span><span class="math">\\missing</span>"""
    )
    [layout] = probe_pages([page_path.as_uri()], LAYOUT_PROBE)
    assert layout["hasHorizontalScroll"]
    assert layout["unrenderedFormulas"] == ["\\missing"]

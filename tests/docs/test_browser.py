"""Layout and isolation of HTML reports in headless Chromium, at three viewport widths."""

import html
import json
import re
from pathlib import Path

import pytest

# Measures the report's layout and counts its requests, from a page that embeds it in an iframe.
PROBE_SCRIPT = """
const page = document.querySelector('iframe').contentDocument;
const getBox = element => element.getBoundingClientRect();
page.querySelectorAll('details').forEach(details => details.open = true);
const doIntersect = (a, b) =>
  a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
const plots = [...page.querySelectorAll('svg')]
  .map(svg => [svg, [...svg.querySelectorAll('text')].map(getBox)]);
document.body.textContent = JSON.stringify({
  plotCount: plots.length,
  overlappingLabelCount: plots.flatMap(([, boxes]) =>
    boxes.filter((a, i) => boxes.slice(i + 1).some(b => doIntersect(a, b)))).length,
  clippedLabelCount: plots.flatMap(([svg, boxes]) =>
    boxes.filter(a => a.left < getBox(svg).left || a.right > getBox(svg).right
      || a.top < getBox(svg).top || a.bottom > getBox(svg).bottom)).length,
  legendCount: plots.filter(([svg]) => svg.textContent.includes('trivial bound')).length,
  hasHorizontalScroll: page.documentElement.scrollWidth > page.documentElement.clientWidth,
  overflowingTableCount: [...page.querySelectorAll('table.claims')]
    .filter(table => table.parentNode.scrollWidth > table.parentNode.clientWidth).length,
  validLinkCount: [...page.querySelectorAll('table a')]
    .filter(link => page.querySelector('article' + link.hash)).length,
  requestCount: page.defaultView.performance.getEntriesByType('resource').length,
  injectedElementCount: page.querySelectorAll('img, script').length,
  isMathRendered: getBox(page.querySelector('math')).width > 0});
"""


@pytest.mark.parametrize("width", [1200, 960, 360])
def test_html_report_fits_viewport_and_makes_no_requests(cli, dump_dom, width):
    html_payload = "<img src=x onerror=alert(1)>"
    game_json = (
        Path("examples/big-match.json")
        .read_text()
        .replace('"s0"', json.dumps(html_payload))
        .replace("The Big Match", html_payload)
    )
    cli(
        "check",
        cli.write_file("game.json", game_json),
        "--as-printed",
        "--report",
        "report.html",
        status=1,
    )
    cli.write_file(
        "frame.html",
        f'<iframe src="report.html" width={width} onload="{html.escape(PROBE_SCRIPT)}"></iframe>',
    )
    dom = dump_dom(Path("frame.html"))
    assert json.loads(re.search(r"<body>(.*)</body>", dom)[1]) == {
        "plotCount": 4,
        "overlappingLabelCount": 0,
        "clippedLabelCount": 0,
        "legendCount": 3,
        "hasHorizontalScroll": False,
        "overflowingTableCount": 0,
        "validLinkCount": len(cli.run_json("claims")["claims"]),
        "requestCount": 0,
        "injectedElementCount": 0,
        "isMathRendered": True,
    }

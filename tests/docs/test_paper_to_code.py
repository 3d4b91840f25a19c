"""Compares docs/paper-to-code.md with the claims of zhao-2021 and with the source files."""

import re
from pathlib import Path

import pytest

DOCS_DIRECTORY = Path(__file__).parent.parent.parent / "docs"
PAGE_TEXT = (DOCS_DIRECTORY / "paper-to-code.md").read_text()
CLAIM_ROW_PATTERN = r"^\| \[([\w-]+)\]\(claims\.md#\1\) \| (.*?) \| \[.*?\]\((.*?)\) \| (.*?) \|$"


def find_claim_errors(page_text, claims):
    """Return one message for each difference between the rows of `page_text` and `claims`."""
    rows = {row[0]: row[1:] for row in re.findall(CLAIM_ROW_PATTERN, page_text, re.MULTILINE)}
    errors = [f"{name}: unknown claim" for name in rows.keys() - {claim["id"] for claim in claims}]
    for claim in claims:
        claim_id = claim["id"]
        if claim_id not in rows:
            errors.append(f"{claim_id}: missing row")
            continue
        title, path, erratum_link = rows[claim_id]
        if title != claim["title"]:
            errors.append(f"{claim_id}: wrong title")
        if f'.id = "{claim_id}"' not in (DOCS_DIRECTORY / path).read_text():
            errors.append(f"{claim_id}: not defined in the linked file")
        if (f"(errata.md#{claim_id})" in erratum_link) != bool(claim["erratum"]):
            errors.append(f"{claim_id}: wrong erratum link")
        if not re.search(rf"--claim {claim_id}\s", page_text):
            errors.append(f"{claim_id}: missing command")
    return errors


def find_missing_code_names(page_text):
    """Return each name of a "`name` in [file](path)" phrase that its file does not contain."""
    return [
        name
        for names, path in re.findall(r"((?:`\w+`(?:, | and )?)+) in \[.*?\]\((.*?)\)", page_text)
        for name in re.findall(r"`(\w+)`", names)
        if not re.search(rf"\b{name}\b", (DOCS_DIRECTORY / path).read_text())
    ]


def test_page_lists_every_claim_with_its_file_command_and_erratum(cli):
    assert find_claim_errors(PAGE_TEXT, cli.run_json("claims")["claims"]) == []


@pytest.mark.parametrize(
    ("old_text", "new_text", "expected_error"),
    [
        ("| [lemma-4](claims.md#lemma-4)", "| lemma-4", "lemma-4: missing row"),
        ("[eq-1](claims.md#eq-1)", "[eq-0](claims.md#eq-0)", "eq-0: unknown claim"),
        ("| Policy gradient theorem |", "| Gradient |", "lemma-3: wrong title"),
        ("claims/lemma_4.cpp", "claims/lemma_7.cpp", "lemma-4: not defined in the linked file"),
        ("errata.md#lemma-4", "errata.md#lemma-7", "lemma-4: wrong erratum link"),
        ("--claim lemma-4", "", "lemma-4: missing command"),
    ],
)
def test_wrong_claim_row_is_detected(cli, old_text, new_text, expected_error):
    claims = cli.run_json("claims")["claims"]
    assert expected_error in find_claim_errors(PAGE_TEXT.replace(old_text, new_text), claims)


def test_linked_files_contain_the_named_code():
    assert find_missing_code_names(PAGE_TEXT) == []
    wrong_text = PAGE_TEXT.replace("`run_algorithm_2`", "`run_algorithm_5`")
    assert find_missing_code_names(wrong_text) == ["run_algorithm_5"]

"""Checks that the text of every built-in claim can be read without any other page."""

import re

MAX_TITLE_LENGTH = 48
#: For each symbol's pattern, a phrase that a statement with that symbol must contain.
PHRASE_BY_SYMBOL = {
    r"\bL\b": "effective horizon",
    r"\bKL\b": "Kullback-Leibler",
    r"\bnB\b": "actions",
    r"\bsigma\b": "start distribution",
    r"\btau\b": "weight",
    r"\bgap\(": "optimality gap",
    r"\bS\(": "concentrability coefficient",
    r"\bstat\(": "statistical error",
    r"\bNPG\b": "atural policy gradient",
}


def find_undefined_symbols(statement):
    return [
        match[0]
        for pattern, phrase in PHRASE_BY_SYMBOL.items()
        if (match := re.search(pattern, statement)) and phrase not in statement
    ]


def test_every_claim_has_a_short_title_and_defines_its_symbols(cli):
    for claim in cli.run_json("claims", "--paper", "all")["claims"]:
        assert 0 < len(claim["title"]) <= MAX_TITLE_LENGTH, claim["id"]
        assert find_undefined_symbols(claim["statement"]) == [], claim["id"]


def test_undefined_symbol_is_detected():
    assert find_undefined_symbols("gap(x) <= L, where L is the effective horizon.") == ["gap("]

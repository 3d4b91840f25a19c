"""The `claims` command and the resolution of claim ids."""


def test_claims_output_matches_generated_markdown_pages(cli, repository_root):
    (claim,) = cli.run_json("claims", "eq-72")["claims"]
    assert claim["id"] == "eq-6" and "without the discount factor gamma" in claim["erratum"]
    assert "transcription" in cli("claims", "eq-6").stdout
    assert "theorem-3" in cli("claims").stdout
    for page_name in ("claims", "errata"):
        assert (
            cli("claims", "--markdown", page_name).stdout
            == (repository_root / f"docs/{page_name}.md").read_text()
        ), f"docs/{page_name}.md differs from `claims --markdown`; run scripts/update-docs"
    for page_path in repository_root.glob("proofs_checks/*/claims.md"):
        assert (
            cli("claims", "--paper", page_path.parent.name, "--markdown", "claims").stdout
            == page_path.read_text()
        )


def get_claim_ids(cli, *args):
    return [claim["id"] for claim in cli.run_json(*args)["claims"]]


def test_unqualified_claim_id_resolves_to_default_paper(cli):
    default_ids, shapley_ids = (
        get_claim_ids(cli, "claims"),
        get_claim_ids(cli, "claims", "--paper", "shapley-1953"),
    )
    assert "lemma-2" in default_ids and "shapley-1953/hoffman-karp" in shapley_ids
    all_ids = get_claim_ids(cli, "claims", "--paper", "all")
    assert all_ids[: len(default_ids)] == default_ids and set(shapley_ids) < set(all_ids)
    assert get_claim_ids(cli, "claims", "zhao-2021/lemma-2") == ["lemma-2"]
    assert get_claim_ids(
        cli, "falsify", "--paper", "shapley-1953", "--claim", "rcpi", "--cases", 3
    ) == ["shapley-1953/rcpi"]
    assert get_claim_ids(cli, "claims", "rcpi", "--paper", "ALL") == ["shapley-1953/rcpi"]
    assert "choose from zhao-2021" in cli("claims", "--paper", "nash", status=2).stderr


def test_claims_fit_100_columns_and_mark_corrected_statements(cli):
    assert max(map(len, cli("claims", "--paper", "all").stdout.splitlines())) <= 100
    stdout = cli("claims", "lemma-14").stdout
    assert "\nCorrected statement: " in stdout
    assert "\nErratum in the printed text (false as stated): " in stdout
    assert "Corrected statement" not in cli("claims", "lemma-3").stdout

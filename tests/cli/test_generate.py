"""The `generate` command."""

import hashlib


def test_generate_output_matches_recorded_hash(cli):
    generated_json = "".join(
        cli("generate", family, "--seed", 7, "--features", 2).stdout
        for family in ("garnet", "torus")
    )
    # The generators use only integer arithmetic, so the hash is the same on every platform.
    assert hashlib.sha256(generated_json.encode()).hexdigest()[:16] == "85fe9dca7439cf31"

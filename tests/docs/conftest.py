import subprocess

import pytest


@pytest.fixture
def dump_dom(tmp_path):
    """Return a function that loads a local HTML file in Chromium, offline, and returns its DOM."""

    def load_page(page_path, *browser_options):
        return subprocess.run(
            [
                "chromium",
                "--headless",
                "--no-sandbox",
                "--allow-file-access-from-files",
                f"--user-data-dir={tmp_path / 'profile'}",
                "--disable-background-networking",
                "--disable-component-update",
                "--host-resolver-rules=MAP * ~NOTFOUND",
                *browser_options,
                "--dump-dom",
                page_path.absolute().as_uri(),
            ],
            capture_output=True,
            text=True,
            check=True,
            timeout=300,
        ).stdout

    return load_page

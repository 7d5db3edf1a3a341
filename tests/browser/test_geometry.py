"""Runs the page's own unit tests, so that one command covers everything."""

import subprocess
from pathlib import Path


def test_the_pure_geometry():
    frontend = Path(__file__).parents[2] / "frontend"
    files = sorted(frontend.glob("test/*.test.js"))
    result = subprocess.run(["node", "--test", *files], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout

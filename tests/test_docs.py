"""The manual's examples run, and its tables match the code."""

import json
import re
import shlex
import subprocess
from pathlib import Path
from typing import get_args

import pytest

from steepest.settings import Limits, Settings
from steepest.specs.checks import Code

ROOT = Path(__file__).parent.parent
PAGES = {path: path.read_text() for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
EXAMPLES = [
    shlex.split(block)
    for name in ("README.md", "docs/api.md", "docs/checking.md")
    for block in re.findall(r"```sh\n(curl .*?)```", PAGES[ROOT / name], re.DOTALL)
]


@pytest.mark.parametrize("words", EXAMPLES, ids=lambda words: words[1].rpartition("/")[2])
def test_a_curl_example_works(server, words):
    command = [word.replace("http://127.0.0.1:8000", server) for word in words]
    output = subprocess.run(
        [*command, "--fail", "--silent"], capture_output=True, text=True, check=True
    )
    assert "detail" not in json.loads(output.stdout.splitlines()[-1])


def test_every_setting_is_documented_with_its_default():
    page = PAGES[ROOT / "docs/deployment.md"]
    for name, field in Limits.model_fields.items():
        assert f"| `STEEPEST_{name.upper()}` | {field.default:,} |" in page
    for name in Settings.model_fields.keys() - {"limits"}:
        assert f"`STEEPEST_{name.upper()}`" in page


def test_every_route_optimizer_schedule_and_surface_is_documented(api):
    catalog, manual = api.get("/api/catalog").json(), "".join(PAGES.values())
    names = [entry["type"] for entry in catalog["optimizers"] + catalog["schedules"]]
    names += [entry["name"] for entry in catalog["surfaces"]]
    for name in [*names, *api.get("/openapi.json").json()["paths"]]:
        assert f"{name}`" in manual


def test_links_and_pictures_exist():
    for path, text in PAGES.items():
        for target in re.findall(r"\]\((?!http)([^)#]+)", text):
            assert (path.parent / target).exists(), f"{path.name}: {target}"


def test_every_cause_of_a_wrong_log_is_documented():
    for code in get_args(Code):
        assert f"| `{code}` |" in PAGES[ROOT / "docs/checking.md"]

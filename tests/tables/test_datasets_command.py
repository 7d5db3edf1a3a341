import json

import pytest
from typer.testing import CliRunner

from steepest.cli.datasets import app
from tables.samples import spell


@pytest.fixture
def datasets(tmp_path):
    runner = CliRunner(env={"STEEPEST_DATA_DIR": str(tmp_path / "uploads")})
    return lambda *arguments: runner.invoke(app, list(map(str, arguments)))


def test_the_operator_adds_lists_and_removes_an_upload(datasets, tmp_path):
    file = tmp_path / "flats.csv"
    file.write_text(spell(":"))
    assert datasets("list").stdout == ""
    added = json.loads(datasets("add", file, "--separator", ":").stdout)
    (line,) = datasets("list").stdout.splitlines()
    assert line.startswith(added["id"])
    assert line.endswith("6 rows: area, change, price")
    assert datasets("remove", added["id"]).exit_code == 0
    assert datasets("list").stdout == ""


def test_refusals_are_one_message_and_a_failing_status(datasets, tmp_path):
    (tmp_path / "empty.csv").touch()
    for result, message in [
        (datasets("add", tmp_path / "empty.csv"), "The file is empty."),
        (datasets("remove", "0" * 32), "No dataset has this id."),
    ]:
        assert result.exit_code == 1
        assert result.stderr.startswith(message)


def test_a_bad_setting_is_named(datasets, monkeypatch):
    monkeypatch.setenv("STEEPEST_QUOTA_BYTES", "plenty")
    result = datasets("list")
    assert result.exit_code == 1
    assert result.stderr.startswith("STEEPEST_QUOTA_BYTES: ")

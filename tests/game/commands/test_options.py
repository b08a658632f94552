"""The options whose choices come from a registry."""

import json
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from game.cli import app
from game.sports import get_sport, register_sport, unregister_sport
from game.testing import puppet
from recognizer.formats.npz import write_npz


def run_command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def third_sport():
    register_sport(replace(get_sport("boxing"), name="Sparring"))
    yield
    unregister_sport("Sparring")


@pytest.mark.parametrize("command", ["demo", "replay", "review", "detect", "adapt"])
def test_help_lists_sport_registered_after_import(third_sport, command):
    assert "--sport <boxing|table-tennis|Sparring>" in run_command(command, "--help").stdout


def test_demo_help_shows_first_registered_sport_as_default():
    assert "[default: boxing]" in " ".join(run_command("demo", "--help").stdout.split())


@pytest.mark.parametrize("spelling", ["BOXING", "Sparring", "sparring"])
def test_sport_option_is_case_insensitive(third_sport, tmp_path, spelling):
    write_npz(puppet("boxing", [(1, "jab_left")], 2), path := tmp_path / "jab.npz")
    assert json.loads(run_command("detect", "--sport", spelling, path).stdout)["name"] == "punch_left"


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["demo", "--sport", "golf"], "'--sport': 'golf' is not one of 'boxing', 'table-tennis'."),
        (["detect", "jab.npz"], "Missing option '--sport'. Choose from: boxing, table-tennis"),
        (["export", "in.npz", "out", "--to", "avi"], "'--to': 'avi' is not one of 'npz', 'g3d', 'csv'."),
    ],
)
def test_usage_error_lists_choices(arguments, expected_message):
    result = run_command(*arguments)
    assert result.exit_code == 2
    assert expected_message in result.output

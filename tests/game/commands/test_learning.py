"""The `detect`, `train`, `adapt` and `evaluate` commands, through the command line."""

import json
import subprocess
import sys

import joblib
import pytest
from typer.testing import CliRunner

from game.annotation.review import ReviewSession
from game.cli import app
from game.profiles import list_profile_names
from game.testing import puppet, side_by_side
from recognizer.errors import InputError
from recognizer.formats.npz import write_npz
from tests.clip_factory import make_boxer_clip
from tests.game.recording.matches import record_bout


def run_command(*arguments):
    with joblib.parallel_config(backend="sequential"):
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def run_json_command(*arguments):
    return [json.loads(line) for line in run_command(*arguments).stdout.splitlines()]


@pytest.fixture
def dataset_directory(tmp_path):
    directory = tmp_path / "punches"
    for subject in ("first", "second"):
        write_npz(make_boxer_clip(subject), directory / f"{subject}.npz")
    return directory


@pytest.fixture
def bout_path(tmp_path):
    attacker = puppet("boxing", [(1.5, "jab_left"), (3.5, "jab_right")], 5)
    defender = puppet("boxing", [(2.5, "guard")], 5)
    write_npz(side_by_side(attacker, defender), path := tmp_path / "bout.npz")
    return path


def test_detect_prints_one_line_per_event_in_time_order(bout_path):
    events = run_json_command("detect", "--sport", "boxing", bout_path)
    assert [(event["type"], event["player"], event["name"]) for event in events] == [
        ("action", 0, "punch_left"),
        ("interaction", 0, "attack"),
        ("action", 1, "defend"),
        ("action", 0, "punch_right"),
        ("interaction", 0, "block"),
    ]
    assert list(events[2]) == ["file", "type", "player", "name", "time", "start", "end"]
    assert (events[2]["file"], events[2]["end"]) == (str(bout_path), 4.967)


def test_detect_reads_hand_from_file_unless_overridden(tmp_path):
    write_npz(puppet("table-tennis", [(1, "forehand")], 3, hand="left"), path := tmp_path / "left.npz")
    assert [event["name"] for event in run_json_command("detect", "--sport", "table-tennis", path)] == ["forehand"]
    assert not run_json_command("detect", "--sport", "table-tennis", path, "--hand", "right")


def test_detect_prints_one_error_line_and_exits_with_1_for_invalid_clip(tmp_path):
    (path := tmp_path / "take3.npz").touch()
    command = [sys.executable, "-m", "main", "detect", "--sport", "boxing", str(path)]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr) == (1, "", f"{path}: is empty\n")


@pytest.mark.parametrize("method", ["htl", "htl-thesis"])
def test_train_writes_deterministic_model_that_detect_can_use(dataset_directory, tmp_path, method):
    model_path, repeat_path = tmp_path / "model.npz", tmp_path / "repeat.npz"
    source_path = dataset_directory / "first.npz"
    for output_path in (model_path, repeat_path):
        run_command("train", dataset_directory, "--method", method, "--source", source_path, "--out", output_path)
    assert model_path.read_bytes() == repeat_path.read_bytes()
    events = run_json_command("detect", "--sport", "boxing", dataset_directory / "second.npz", "--model", model_path)
    assert [event["name"] for event in events] == ["punch_left", "punch_right"] * 3
    with pytest.raises(InputError, match="has no action of table-tennis"):
        run_command("detect", "--sport", "table-tennis", dataset_directory, "--model", model_path)


def test_train_refuses_to_overwrite_clip(dataset_directory):
    with pytest.raises(InputError, match=r"first\.npz: exists and is not a model"):
        run_command("train", dataset_directory, "--out", dataset_directory / "first.npz")


def test_evaluate_prints_one_line_per_dataset_and_condition(dataset_directory):
    summary, *conditions = run_json_command("evaluate", dataset_directory, "--robustness", "--json")
    assert (summary["set"], summary["f1"], len(summary["f1_by_fold"])) == ("punches", 1, 2)
    assert {"condition": "clean", "method": "htl", "strict_f1": summary["strict_f1"]} in conditions
    assert len(conditions) == 20


def test_adapt_requires_side_for_clip_with_two_unnamed_people(dataset_directory, bout_path):
    options = ("--sport", "boxing", "--player", "One")
    with pytest.raises(InputError, match=r"bout\.npz: has two people"):
        run_command("adapt", bout_path, *options)
    assert run_command("adapt", bout_path, *options, "--side", 1).exit_code == 1
    assert list_profile_names() == []
    assert run_command("adapt", dataset_directory, *options).exit_code == 0
    assert list_profile_names() == ["One"]


def test_adapt_learns_only_its_player_from_recordings_and_follows_review(tmp_path, monkeypatch):
    monkeypatch.setattr("recognizer.htl.adaptation.fine_tune_model", lambda model, _: model)
    record_bout(path := tmp_path / "bout.match", names=("Ann", "Bo"))
    with pytest.raises(InputError, match="names 'Ann' and 'Bo', not --player 'Cy'"):
        run_command("adapt", path, "--sport", "boxing", "--player", "Cy", "--side", 1)
    assert "learnt from 3 repetitions" in run_command("adapt", path, "--sport", "boxing", "--player", "Ann").stderr
    session = ReviewSession(path)
    session.editor.delete_label(session.editor.labels[0])
    session.save_labels()
    assert "learnt from 2 repetitions" in run_command("adapt", path, "--sport", "boxing", "--player", "Ann").stderr
    assert list_profile_names() == ["Ann"]

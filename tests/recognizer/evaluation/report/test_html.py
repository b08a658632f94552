import json
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from game.cli import app
from game.testing import side_by_side
from recognizer.clip import Label
from recognizer.errors import InputError
from recognizer.evaluation.report.html import prepare_report_directory
from recognizer.evaluation.report.timeline import EventLane, make_lanes
from recognizer.events import Detections, Interaction, Segment
from recognizer.formats.npz import write_npz
from tests.recognizer.test_point_detection import make_jab_clip

MARKUP_NAME = r"<b>$\x$"  # markup in both HTML and Matplotlib's mathtext


def test_report_is_self_contained_and_escapes_names(tmp_path, monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    dataset_directory, report_directory = tmp_path / "R&D", tmp_path / "report"
    for subject in range(2):
        clip = make_jab_clip(subject)
        labels = tuple(replace(label, action=label.action.replace("punch_left", MARKUP_NAME)) for label in clip.labels)
        clip = replace(clip, labels=labels, scored=frozenset({MARKUP_NAME, "punch_right"}), subject=str(subject))
        write_npz(clip, dataset_directory / f"{subject}.npz")
    options = ["--method", "adaboost", "--json", "--report", str(report_directory)]
    result = CliRunner().invoke(app, ["evaluate", str(dataset_directory), *options], catch_exceptions=False)
    summary, html = json.loads(result.stdout), (report_directory / "index.html").read_text("utf-8")
    assert summary["early"][0] < summary["early"][-1] == 1
    assert f"<td>R&amp;D</td><td>{summary['f1']}</td>" in html
    assert html.count('src="data:image/png') == html.count("src=") == 5
    assert "<b>" not in html
    prepare_report_directory(report_directory)  # an earlier report may be overwritten


def test_report_refuses_to_overwrite_unrelated_page(tmp_path):
    (tmp_path / "index.html").write_text("<!doctype html>My site", "utf-8")
    with pytest.raises(InputError, match=r"index\.html: exists and is not a report"):
        prepare_report_directory(tmp_path)


def test_timeline_has_one_lane_per_player_and_event_name():
    labels = (Label(0, "punch_left", 1.0), Label(1, "defend", 0.5, end_s=2.0), Label(0, "block", 1.0, by="rule"))
    clip = replace(side_by_side(make_jab_clip(0), make_jab_clip(1)), labels=labels)
    punch, guard = Segment(0, "punch_left", 0.9, end_s=1.1), Segment(1, "defend", 0.6)
    detections = Detections([guard, punch], [Interaction("block", 1.05, punch, guard)])
    assert make_lanes(clip, detections, ["punch_left", "defend", "attack", "block"]) == [
        EventLane("Player 1: punch_left", [(1.0, 1.0)], [(0.9, 1.1)]),
        EventLane("Player 1: block", [(1.0, 1.0)], [(1.05, 1.05)]),
        EventLane("Player 2: defend", [(0.5, 2.0)], [(0.6, clip.time_s[-1])]),
    ]

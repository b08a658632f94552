"""The examples and links in the docs. tests/game/ui/test_third_sport.py runs the example sport."""

import re
from contextlib import closing
from queue import Queue

import numpy as np
import pytest

from game import testing
from game.sources.room import Room
from game.sources.sensors import SensorSelector, unregister_sensor
from recognizer.events import Segment
from recognizer.formats.npz import write_npz
from recognizer.models import load_model
from recognizer.rule_engine import RuleEngine
from recognizer.skeleton import JOINT_COUNT, TrackingState
from tests.clip_factory import make_boxer_clip
from tests.doc_examples import ROOT, run_example

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("trained_models/*.md")]


def make_one_punch_clip():
    return testing.side_by_side(testing.puppet("boxing", [(1, "jab_left")], 5), testing.puppet("boxing", [], 5))


def test_streaming_example_prints_the_action_and_interaction(capsys):
    clip = make_one_punch_clip()
    run_example("recognizer.md", 0, {"my_frames": lambda: zip(clip.time_s, clip.joints, strict=True)})
    assert capsys.readouterr().out == "0 punch_left\n0 attack\n"


def test_training_example_learns_a_new_action(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_npz(make_boxer_clip("one", action_names={"jab_left": "parry"}), tmp_path / "my-clips" / "one.npz")
    run_example("recognizer.md", 1)
    assert load_model("my-model.npz").actions == ("parry", "punch_right")
    assert capsys.readouterr().out.count("'parry'") == 3


def test_replay_test_example_passes():
    run_example("testing.md", 0)["test_a_guard_blocks_the_second_punch"]()


def test_rule_example_resolves_a_parry():
    rule_engine = RuleEngine(run_example("architecture.md", 0)["WITH_PARRY"])
    rule_engine.add_segment(Segment(1, "parry", 0.9))
    rule_engine.expect_counter(Segment(0, "punch_left", 1.0), rule_engine.rules.window)
    assert [interaction.name for interaction in rule_engine.resolve_pending(1.0)] == ["parried"]


def test_sensor_example_is_selected_and_feeds_the_room(request):
    clip, queue = make_one_punch_clip(), Queue()
    run_example("architecture.md", 4, run_example("architecture.md", 3, {"my_queue": queue}))
    request.addfinalizer(lambda: unregister_sensor("queue"))
    for time_s, joints in zip(clip.time_s, clip.joints, strict=True):
        queue.put((time_s, {7: (joints[0], np.full(JOINT_COUNT, TrackingState.TRACKED, np.uint8))}))
    with closing(SensorSelector()) as sensors:
        room = Room(sensors)
        assert len(room.poll_frames(5.0)) == len(clip.time_s)
        assert (sensors.definition.name, [body.id for body in room.bodies]) == ("queue", [7])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_relative_link_exists(page):
    links = re.findall(r"\]\(([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if "://" not in link and not (page.parent / link).exists()] == []

import sys
from contextlib import closing
from dataclasses import replace
from unittest.mock import Mock

import pytest

from game.frames import SensorFrame
from game.loop import MatchLoop
from game.recording.recorder import start_recording
from game.sources.camera.definition import CAMERA
from game.sources.kinect import Kinect
from game.sources.kinect.definition import KINECT
from game.sources.room import Room
from game.sources.sensors import SensorDefinition, SensorSelector, list_sensors, register_sensor, unregister_sensor
from recognizer.formats.recording.reader import read_recording
from tests.game.sources.room.scenarios import (
    LEFT_X,
    RIGHT_X,
    ScenarioRun,
    ScriptedSensor,
    create_scenario_match,
    make_jabs,
    make_player,
    make_sensor_frames,
)

requires_no_kinect = pytest.mark.skipif(sys.platform == "win32", reason="a Kinect could be connected")


def make_definition(name, items=()):
    """Define a `ScriptedSensor` whose items are problem strings, or timestamps of empty frames."""
    items = [item if isinstance(item, str) else SensorFrame(item, ()) for item in items]
    return SensorDefinition(name, name.title(), lambda: ScriptedSensor(items))


def poll_selector(selector, poll_count):
    """Return the timestamps, active sensor name and problem after each poll."""
    return [
        ([frame.time_s for frame in selector.poll()], selector.definition.name, selector.problem)
        for _ in range(poll_count)
    ]


def test_registry_lists_sensors_in_registration_order():
    register_sensor(definition := make_definition("second"))
    try:
        assert list_sensors() == (KINECT, CAMERA, definition)
    finally:
        unregister_sensor("second")
    assert list_sensors() == (KINECT, CAMERA)


def test_registry_rejects_duplicate_and_unknown_names():
    with pytest.raises(ValueError, match="'kinect' is already registered"):
        register_sensor(make_definition("kinect"))
    with pytest.raises(ValueError, match="'unknown' is not registered"):
        unregister_sensor("unknown")
    assert list_sensors() == (KINECT, CAMERA)


def test_selector_requires_one_definition():
    with pytest.raises(ValueError, match="at least 1 sensor"):
        SensorSelector([])


def test_selector_prefers_first_sensor_that_sends():
    first = make_definition("first", [1, "first failed", 3, 4])
    second = make_definition("second", [11, 12, 13, "second failed"])
    assert poll_selector(SensorSelector([first, second]), 4) == [
        ([1], "first", None),
        ([12], "second", None),
        ([3], "first", None),
        ([4], "first", None),
    ]


def test_locked_selector_never_switches():
    definitions = [make_definition("first", ["starting", 2, 3]), make_definition("second", [11, 12, "cut"])]
    selector = SensorSelector(definitions)
    selector.select_sensor(definitions[1])
    selector.is_locked = True
    assert poll_selector(selector, 3) == [([11], "second", None), ([12], "second", None), ([], "second", "cut")]
    assert selector.find_sensor(definitions[1]).problem == "cut"
    assert selector.find_sensor(KINECT) is None


def test_selector_reports_active_problem_until_another_sensor_delivers_frames():
    definitions = [
        make_definition("failed", ["unplugged"]),
        make_definition("idle"),
        make_definition("late", ["starting", 1]),
        make_definition("last", ["starting", 11]),
    ]
    assert poll_selector(SensorSelector(definitions), 2) == [([], "failed", "unplugged"), ([1], "late", None)]


def test_selector_keeps_active_sensor_between_its_frames():
    selector = SensorSelector([make_definition("slow", [1]), make_definition("fast", [11, 12])])
    assert poll_selector(selector, 2) == [([1], "slow", None), ([], "slow", None)]


def test_selector_delivers_buffered_frames_of_failed_sensor():
    sensor = Mock(problem="unplugged", poll=Mock(side_effect=[[SensorFrame(1, ())], []]))
    selector = SensorSelector([SensorDefinition("first", "First", lambda: sensor), make_definition("second", [11, 12])])
    assert poll_selector(selector, 2) == [([1], "first", "unplugged"), ([12], "second", None)]


def test_selector_image_source_follows_active_sensor():
    image_source = object()
    second = replace(make_definition("second", [1]), get_image_source=lambda sensor: image_source)
    selector = SensorSelector([make_definition("first", ["unplugged"]), second])
    assert selector.image_source is None
    selector.poll()
    assert selector.image_source is image_source


def test_selector_closes_every_sensor():
    first, second = Mock(), Mock()
    SensorSelector([SensorDefinition("a", "A", lambda: first), SensorDefinition("b", "B", lambda: second)]).close()
    assert (first.close.call_count, second.close.call_count) == (1, 1)


def test_selector_closes_open_sensors_when_factory_raises():
    sensor = Mock()
    with pytest.raises(OSError, match="factory failed"):
        SensorSelector(
            [
                SensorDefinition("working", "Working", lambda: sensor),
                SensorDefinition("failing", "Failing", Mock(side_effect=OSError("factory failed"))),
            ]
        )
    sensor.close.assert_called_once()


@requires_no_kinect
def test_default_selector_starts_with_kinect():
    with closing(SensorSelector()) as selector:
        assert selector.definition is KINECT
        assert isinstance(selector.image_source, Kinect)


@requires_no_kinect
def test_registered_minimal_sensor_plays_and_records_match(request, tmp_path):
    frames = make_sensor_frames(make_player(9, LEFT_X, make_jabs(7)), make_player(9, RIGHT_X))
    register_sensor(SensorDefinition("minimal", "Minimal", lambda: ScriptedSensor(frames)))
    request.addfinalizer(lambda: unregister_sensor("minimal"))
    with closing(SensorSelector()) as selector:
        loop = MatchLoop(create_scenario_match(), Room(selector))
        first_frames = loop.source.poll_frames(0)
        assert (selector.definition.name, selector.problem, selector.image_source) == ("minimal", None, None)
        recorder = start_recording(loop, tmp_path / "minimal.match", selector.image_source)
        loop.process_frames(first_frames)
        for _ in frames[1:]:
            loop.advance_time(0)
        loop.close()
    summary = loop.match.get_summary()
    assert summary["counts"] == {"attack": 1}
    assert summary == ScenarioRun(frames).match.get_summary()
    assert recorder.problem is None
    assert len(read_recording(recorder.path).frames) == len(frames)

"""The screens with other sports and sensors than the built-in ones."""

from dataclasses import replace
from itertools import combinations
from queue import Queue

import pygame
import pytest

from game.frames import Body, SensorFrame
from game.sources.sensors import SensorDefinition
from game.sports import get_sport, list_sports
from game.ui.screens.home import PAGE_DURATION_S
from game.ui.toolkit.layout import BODY
from recognizer.formats.recording.reader import read_recording_info
from tests.game.ui.driver import GameDriver


class QueueSensor:
    """The minimal sensor of docs/architecture.md. It has no image source."""

    problem = None

    def __init__(self, queue):
        self._queue = queue  # of (time_s, {body_id: (joints, states)})

    def poll(self):
        samples = [self._queue.get() for _ in range(self._queue.qsize())]
        return [
            SensorFrame(time_s, tuple(Body(body_id, *arrays) for body_id, arrays in bodies.items()))
            for time_s, bodies in samples
        ]

    def close(self):
        pass


class QueueSensorDriver(GameDriver):
    """Sends the frames of its fake sensor through a `QueueSensor`."""

    def __init__(self):
        self._queue = Queue()
        super().__init__(True, SensorDefinition("queue", "Queue", lambda: QueueSensor(self._queue)))

    def advance_frame(self, events=()):
        for frame in self.sensor.poll():
            self._queue.put((frame.time_s, {body.id: (body.joints, body.states) for body in frame.bodies}))
        super().advance_frame(events)


@pytest.fixture
def set_sports(monkeypatch):
    """A function that replaces the registered sports for the duration of the test."""
    return lambda sports: monkeypatch.setattr("game.sports._definitions", {sport.name: sport for sport in sports})


def make_sports(sport_count):
    """Return copies of the built-in sports with new names and from 7 down to 2 controls."""
    return [
        replace(sport, name=f"sport-{index}", title=f"Sport {index}", controls=sport.controls[: 7 - index])
        for index, sport in enumerate((list_sports() * 3)[:sport_count])
    ]


@pytest.mark.parametrize("sport_count", range(1, 7))
def test_home_screen_cycles_through_keys_of_every_sport(start_game, set_sports, get_screen_text, sport_count):
    game, sports, pages = start_game(), make_sports(sport_count), []
    set_sports(sports)
    for _ in range(3):
        pages.append(get_screen_text(game))
        game.advance_time(PAGE_DURATION_S + 0.1)
    for sport in sports:
        column = " ".join([sport.title, *(control.title for control in sport.controls)])
        assert any(column in page for page in pages)


@pytest.mark.parametrize(
    ("titles", "expected"),
    [
        (["Boxing"], "Boxing"),
        (["Boxing", "Table tennis"], "Boxing and table tennis"),
        (["Boxing", "Table tennis", "Darts"], "Boxing, table tennis and darts"),
        (["Table tennis"] * 6, "6 sports"),
    ],
)
def test_home_screen_subtitle_lists_sports(start_game, set_sports, get_screen_text, titles, expected):
    game = start_game()
    set_sports(replace(sport, title=title) for sport, title in zip(make_sports(len(titles)), titles, strict=True))
    assert get_screen_text(game).startswith(f"{expected}, played with your body")


@pytest.mark.parametrize("sport_count", range(1, 7))
def test_sport_selection_has_one_reachable_card_per_sport(start_game, set_sports, get_screen_text, sport_count):
    game, sports = start_game(), make_sports(sport_count)
    set_sports(sports)
    game.click_widgets("One player")
    text, rects = get_screen_text(game), [game.get_widget(sport.title).rect for sport in sports]
    assert all(f"{sport.title} {sport.tagline}" in text for sport in sports)
    assert all(BODY.contains(rect) for rect in rects)
    assert not any(first.colliderect(second) for first, second in combinations(rects, 2))
    assert game.find_reachable_widgets() == set(game.screen.widgets)
    game.click_widgets(sports[-1].title)
    assert game.screen.config.sport == sports[-1].name


def test_sport_without_tutorial_or_controls_starts_and_pauses(start_game, set_sports, get_screen_text):
    game = start_game(tutorials_seen=())
    set_sports([replace(get_sport("boxing"), tutorial_steps=(), controls=())])
    game.render_frame()
    game.click_widgets("One player", "Boxing")
    assert not game.get_widget("How to play").is_enabled
    game.click_widgets("Start")
    assert game.screen_name == "GameplayScreen"
    game.press_keys(pygame.K_ESCAPE)
    assert "Resume" in get_screen_text(game)


def test_screens_name_sensor_by_its_title(get_screen_text):
    game = QueueSensorDriver()
    texts = [get_screen_text(game)]
    game.click_widgets("Settings")
    game.screen.focus = game.get_widget("Record colour and depth")
    texts.append(get_screen_text(game))
    game.click_widgets("Back", "One player", "Boxing")
    texts.append(get_screen_text(game))
    assert all("Queue" in text and "Kinect" not in text for text in texts)


def test_sensor_without_image_source_records_skeletons_when_images_are_enabled(get_screen_text):
    game = QueueSensorDriver()
    game.stack.update_settings(record_images=True, tutorials_seen=("boxing",))
    game.join_person(-0.7)
    game.click_widgets("One player", "Boxing", "Start")
    recorder = game.screen.recorder
    game.advance_time(1)
    game.press_keys(pygame.K_ESCAPE)
    game.click_widgets("Resume")
    game.advance_time(2.5)
    text = get_screen_text(game)
    game.stack.close()
    info = read_recording_info(recorder.path)
    assert "REC" in text and "with pictures" not in text
    assert info.duration_s > 1.5 and not info.has_images and not info.header.players[0].is_puppet

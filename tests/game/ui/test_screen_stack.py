from random import Random

import pygame
import pytest

from game.sources.kinect import messages
from game.ui.input.gestures import PAUSE_DEGREES, RAISED_DEGREES
from game.ui.input.key_bindings import KEY_SETS
from game.ui.screen_stack import ARROW_DIRECTIONS
from recognizer.formats import read_clip
from tests.game.ui.driver import make_pointing_pose, make_standing_pose

KEYS = (pygame.K_ESCAPE, pygame.K_TAB, pygame.K_F11, *ARROW_DIRECTIONS, *(key.code for key in KEY_SETS[0]))


def apply_random_input(game, rng):
    people, sample = game.sensor.people, rng.random()
    widgets = [widget for widget in game.screen.widgets if widget.label != "Quit"]
    if sample < 0.4 and widgets:
        game.click_at(rng.choice(widgets).rect.move(-20, 0).midright)
    elif sample < 0.6:
        game.press_keys(rng.choice(KEYS))
    elif sample < 0.68:
        game.sensor.problem = rng.choice([None, None, None, messages.UNPLUGGED])
    elif sample < 0.8 and len(people) < 3:
        game.join_person(rng.uniform(-1.5, 1.5), scale=rng.uniform(0.7, 1.1))
    elif sample < 0.84 and people:
        people.remove(rng.choice(people))
    elif people:
        pointing_pose = make_pointing_pose((rng.uniform(0, 900), rng.uniform(0, 720)))
        poses = make_standing_pose(PAUSE_DEGREES), make_standing_pose(RAISED_DEGREES), pointing_pose
        game.hold_pose(rng.choice(people), rng.choice(poses), 1.7)


@pytest.mark.parametrize("seed", range(3))
def test_every_screen_draws_and_leads_home_after_random_input(start_game, short_matches, seed):
    game, rng = start_game(has_sensor=True, tutorials_seen=("boxing",)), Random(seed)
    for _ in range(80):
        apply_random_input(game, rng)
        game.render_frame()
    for _ in range(12):
        if game.screen_name == "PauseScreen":
            game.click_widgets(game.screen.widgets[-1].label)
        else:
            game.advance_time(1 if game.screen_name == "ResultsScreen" else 0)
            game.press_keys(pygame.K_ESCAPE)
    assert game.screen_name == "HomeScreen"


def test_quit_event_during_match_finalizes_recording(start_game):
    game = start_game()
    game.click_widgets("One player", "Boxing", "Start")
    recorder = game.screen.recorder
    game.advance_time(0.5)
    game.send_event(pygame.QUIT)
    assert not game.stack.is_running and not recorder.is_active
    assert len(read_clip(recorder.path).time_s) == 16


def test_advance_time_clamps_long_time_step(start_game):
    game = start_game()
    game.click_widgets("One player", "Boxing", "Start")
    game.stack.advance_time(30.0)
    assert game.screen.loop.match.time_s < 0.2

"""Menus and matches with a fake webcam, which reports only image landmarks."""

import json

import pygame
import pytest
from typer.testing import CliRunner

from game.cli import app
from game.profiles import create_profile, get_profile_path
from game.signature import CAPTURE_S, COUNTDOWN_S, PROFILE_PART
from game.sources.camera import messages
from game.sources.kinect import messages as kinect_messages
from game.sports import get_sport, list_sports
from game.ui.input.camera_control import FALLBACK_DELAY_S
from game.ui.input.gestures import PAUSE_DEGREES
from game.ui.screens.calibration import CalibrationScreen
from game.ui.screens.gameplay import RESUME_COUNTDOWN_S
from game.ui.screens.signature import SignatureScreen
from game.ui.screens.tutorial import PAUSE_STEP, STEP_TIMEOUT_S
from recognizer.skeleton import RATE_HZ, Joint
from tests.game.ui.driver import make_standing_pose

LEFT_X, RIGHT_X = -0.7, 0.7
JAB_SCRIPT = ((1.0, "jab_right"),)
DESK_OFFSET_M = (0.0, -0.28, -1.55)  # the hips, the legs and a lowered hand are below the image


@pytest.fixture
def game(start_camera_game):
    return start_camera_game()


def start_boxing(game):
    person = game.join_person(LEFT_X)
    game.click_widgets("One player", "Boxing", "Start")
    game.advance_time(0.5)
    return person, game.screen.loop.match


def test_two_people_play_by_gestures_and_the_recording_replays(game, short_matches, get_screen_text):
    first, second = game.join_person(LEFT_X), game.join_person(RIGHT_X, hand="left")
    game.hover_widgets(first, "Two players", "Boxing")
    game.hover_widgets(second, "Start")
    match, recorder = game.screen.loop.match, game.screen.recorder
    game.perform_script(first, "boxing", JAB_SCRIPT)
    game.wait_for_screen("ResultsScreen")
    assert (match.sport.winner, match.hands) == (0, ["right", "left"])
    result = CliRunner().invoke(app, ["replay", str(recorder.path), "--headless"])
    assert json.loads(result.stdout.splitlines()[-1]) == match.get_summary()
    game.hover_widgets(second, "Main menu", "Recordings", "Watch")
    assert game.screen_name == "PlaybackScreen"


def test_camera_players_get_camera_model_and_puppets_get_skeleton_model(game):
    _, match = start_boxing(game)
    kinds = [(player.model_kind, player.model.model_kind) for player in match.setup.players]
    assert kinds == [("camera", "camera"), ("skeleton", "skeleton")]


def test_model_override_applies_only_to_players_of_its_kind(game, get_screen_text):
    game.join_person(LEFT_X), game.join_person(RIGHT_X)
    game.click_widgets("Two players", "Boxing")
    game.screen.config.model_overrides = {"boxing": get_sport("boxing").load_model()}
    game.click_widgets("Start")
    assert {player.model.model_kind for player in game.screen.loop.match.setup.players} == {"camera"}
    assert "--model is a skeleton model" in get_screen_text(game)


def test_join_key_joins_one_person_per_press_and_is_text_in_a_name(game, get_screen_text):
    first, second = game.add_person(LEFT_X), game.add_person(RIGHT_X)
    assert "press J" in get_screen_text(game)
    game.press_join_key()
    game.click_widgets("Profiles", "New profile")
    game.press_join_key()
    assert game.room.has_joined(0) != game.room.has_joined(1)
    game.click_widgets("Back")
    game.press_join_key()
    assert [game.room.find_player(person.id) for person in (first, second)] == [0, 1]


def test_person_at_desk_joins_and_points(game):
    game.sensor.offset_m = DESK_OFFSET_M
    person = game.add_person(0.0)
    game.press_join_key()
    game.hover_widgets(person, "One player", "Boxing")
    assert game.screen_name == "LobbyScreen" and game.get_widget("Start").is_enabled


def test_match_pauses_while_camera_is_unplugged_and_resumes(game, get_screen_text):
    _, match = start_boxing(game)
    game.sensor.problem = messages.UNPLUGGED
    game.advance_time(2)
    assert match.paused and messages.UNPLUGGED in get_screen_text(game)
    game.sensor.problem, game.sensor.warning = None, messages.SLOW_CAMERA
    game.advance_time(RESUME_COUNTDOWN_S + 1)
    assert not match.paused and messages.SLOW_CAMERA in get_screen_text(game)


def test_pause_gesture_opens_menu_without_camera_setup(game):
    person, _ = start_boxing(game)
    game.hold_pause_gesture(person)
    game.hover_widgets(person, "Settings")
    assert "Camera set-up" not in [widget.label for widget in game.screen.widgets]


def test_kinect_replaces_camera_only_outside_a_match(game):
    _, match = start_boxing(game)
    game.kinect.problem = None
    game.advance_time(1)
    assert game.stack.selected_camera and not match.halted
    game.stack.pop_screen(down_to=game.stack.screens[0])
    game.advance_time(0.1)
    assert (game.stack.sensor_title, game.camera.sensor.is_open, game.room.has_joined(0)) == ("Kinect", False, False)
    game.kinect.problem = kinect_messages.UNPLUGGED
    game.advance_time(FALLBACK_DELAY_S - 1)
    assert not game.camera.sensor.is_open
    game.advance_time(2)
    assert game.stack.selected_camera and game.stack.is_sensor_active


def test_camera_images_need_their_own_opt_in(start_camera_game):
    game = start_camera_game(record_images=True)
    start_boxing(game)
    assert not game.screen.recorder.is_recording_images and not game.camera.sensor.is_capturing_images
    game.press_keys(pygame.K_ESCAPE)
    game.click_widgets("Settings", "Record camera pictures", "Record pictures", "Back", "Start again")
    recorder = game.screen.recorder
    assert recorder.is_recording_images and game.camera.sensor.is_capturing_images
    game.stack.update_settings(record_camera_images=False)
    game.advance_frame()
    assert recorder.is_active and not game.camera.sensor.is_capturing_images


def test_no_screen_mentions_kinect(game, get_screen_text):
    game.join_person(LEFT_X)
    for labels in (("Settings",), ("Camera set-up",), ("Profiles",), ("One player", "Boxing"), ()):
        game.click_widgets(*labels)
        for game.sensor.problem in (messages.UNPLUGGED, None):
            for widget in game.screen.widgets:
                game.screen.focus = widget
                assert "Kinect" not in get_screen_text(game)
        game.stack.pop_screen(down_to=game.stack.screens[0])


@pytest.mark.parametrize("sport", list_sports(), ids=lambda sport: sport.name)
def test_every_tutorial_step_is_recognized(game, sport):
    person = game.join_person(0.0)
    game.click_widgets("One player", sport.title, "How to play")
    tutorial = game.screen
    for step in (*sport.tutorial_steps, PAUSE_STEP):
        for _ in range(round(STEP_TIMEOUT_S * RATE_HZ)):
            if tutorial.current_step is not step:
                game.advance_frame()
        poses = sport.perform_script(step.script, 8) if step.script else [make_standing_pose(PAUSE_DEGREES)] * 30
        for person.pose in poses:
            if not tutorial.has_passed(0):
                person.x = person.pose[Joint.SpineBase, 0] - poses[0][Joint.SpineBase, 0]
                game.advance_frame()
        person.pose = make_standing_pose()
        assert tutorial.current_step is step and tutorial.has_passed(0), step.title


def test_warm_up_captures_camera_clips(game):
    person, sport = game.join_person(0.0), get_sport("boxing")
    game.stack.push_screen(screen := CalibrationScreen(game.stack, create_profile("Ann"), sport))
    game.advance_frame()
    game.click_widgets("Start")
    session = screen.session
    while not session.finished_move_count:
        game.perform_script(person, sport.name, session.current_move.script)
    assert game.stack.sensors.is_locked and [clip.model_kind for clip in session.clips] == ["camera"]


def test_signature_move_is_stored_for_camera_and_detected(game, get_screen_text):
    person, script = game.join_person(0.0), ((0.6, "smash"), (1.4, "backhand"))
    game.stack.push_screen(SignatureScreen(game.stack, create_profile("Ann")))
    game.advance_frame()
    game.click_widgets("Start")
    delayed_script = [(COUNTDOWN_S + start_s, move) for start_s, move in script]
    for person.pose in get_sport("table-tennis").perform_script(delayed_script, COUNTDOWN_S + CAPTURE_S + 1):
        game.advance_frame()
    assert get_profile_path("Ann", PROFILE_PART, "camera").exists()
    game.perform_script(person, "table-tennis", script)
    assert "Do that after you win." in get_screen_text(game)

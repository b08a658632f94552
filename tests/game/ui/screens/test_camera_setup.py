"""Consent, the model download, the set-up screen and the camera's settings."""

from pathlib import Path

import pygame
import pytest
from typer.testing import CliRunner

from game.cli import app
from game.settings import SettingsFile
from game.sources.camera import messages
from game.sources.room import guidance
from game.ui.screens.camera_setup import HAND_PROMPT
from tests.game.ui.camera_driver import FakeWebcam, install_fake_camera

FIRST_RUN = {"camera_allowed": None, "camera_index": None}
INDICATOR = "Camera on"
PROBLEMS = ("NO_CAMERA", "BUSY", "DENIED_MACOS", "SLOW_OPENING", "UNPLUGGED", "NO_FRAMES", "WORKER_STOPPED")


def list_labels(game):
    return [widget.label for widget in game.screen.widgets]


def accept_camera(game):
    game.click_widgets("Play with your camera", "Use the camera")
    game.advance_time(0.1)


def test_camera_opens_only_after_consent_and_then_at_every_start(start_camera_game, get_screen_text):
    game = start_camera_game(**FIRST_RUN)
    game.click_widgets("Play with your camera")
    assert "never leave this computer" in get_screen_text(game)
    game.press_keys(pygame.K_ESCAPE)
    assert game.sensor.opened_sources == [] and INDICATOR not in get_screen_text(game)
    assert SettingsFile().settings.camera_allowed is None
    accept_camera(game)
    assert game.screen_name == "CameraSetupScreen" and INDICATOR in get_screen_text(game)
    assert game.camera.download is None and SettingsFile().settings.camera_allowed
    text = get_screen_text(start_camera_game(camera_allowed=SettingsFile().settings.camera_allowed))
    assert "Camera ready" in text and INDICATOR in text


def test_refusal_is_stored_and_reversible_in_settings(start_camera_game):
    game = start_camera_game(has_models=False, **FIRST_RUN)
    game.click_widgets("Play with your camera", "No thanks")
    assert SettingsFile().settings.camera_allowed is False and "Play with your camera" not in list_labels(game)
    assert game.sensor.opened_sources == [] and game.camera.download is None
    game.click_widgets("Settings", "Use the camera", "Use the camera")
    assert game.screen_name == "CameraSetupScreen" and game.camera.sensor.is_open


def test_revoking_consent_closes_camera_cancels_download_and_ends_image_opt_in(start_camera_game, get_screen_text):
    game = start_camera_game(has_models=False, record_camera_images=True, **FIRST_RUN)
    accept_camera(game)
    download = game.camera.download
    game.click_widgets("Done", "Settings", "Use the camera")
    settings = SettingsFile().settings
    assert (settings.camera_allowed, settings.record_camera_images, download.is_cancelled) == (False, False, True)
    assert not game.camera.sensor.is_open and INDICATOR not in get_screen_text(game)


def test_consent_revoked_in_another_game_closes_camera(start_camera_game):
    game = start_camera_game()
    SettingsFile().update_settings(camera_allowed=False)
    game.advance_frame()
    assert not game.camera.sensor.is_open


def test_failed_download_allows_keyboard_play_and_retry(start_camera_game, get_screen_text):
    game = start_camera_game(has_models=False, **FIRST_RUN)
    game.click_widgets("Play with your camera")
    assert "36 MB" in get_screen_text(game) and game.camera.download is None
    game.click_widgets("Use the camera")
    game.camera.download.fraction = 0.42
    assert "42%" in get_screen_text(game)
    game.camera.download.error, game.camera.download.is_finished = "The index is unreachable.", True
    assert "The index is unreachable." in get_screen_text(game)
    game.click_widgets("Done", "One player", "Boxing", "Start")
    game.advance_time(0.5)
    assert game.screen.loop.match.time_s > 0
    game.stack.pop_screen(down_to=game.stack.screens[0])
    game.click_widgets("Camera set-up", "Try again")
    game.camera.download.is_finished, game.sensor.problem = True, None
    game.advance_time(0.2)
    assert HAND_PROMPT in get_screen_text(game) and "Try again" not in list_labels(game)


def test_missing_models_are_not_downloaded_without_a_button_press(start_camera_game):
    game = start_camera_game(has_models=False)
    game.click_widgets("Camera set-up")
    assert game.camera.download is None
    game.click_widgets("Download 36 MB")
    assert game.camera.is_downloading


def test_missing_runtime_is_explained_without_asking_for_consent(start_camera_game, get_screen_text):
    game = start_camera_game(**FIRST_RUN)
    game.camera.sensor.is_supported = False
    game.click_widgets("Play with your camera")
    assert game.screen_name == "HomeScreen" and messages.NO_RUNTIME in get_screen_text(game)


@pytest.mark.parametrize("name", PROBLEMS)
def test_each_problem_is_shown_on_home_and_setup_screens(start_camera_game, get_screen_text, name):
    game = start_camera_game()
    game.sensor.problem = getattr(messages, name)
    assert game.sensor.problem in get_screen_text(game)
    game.click_widgets("Camera set-up")
    assert game.sensor.problem in get_screen_text(game)


def test_setup_guides_framing_distance_and_light(start_camera_game, get_screen_text):
    game = start_camera_game()
    game.click_widgets("Camera set-up")
    game.advance_time(0.1)
    assert "Nobody is in view" in get_screen_text(game)
    first, second = game.add_person(-0.3), game.add_person(0.3)
    game.sensor.warning = messages.DIM_LIGHT
    game.advance_time(1)
    assert guidance.TOO_CLOSE in get_screen_text(game) and messages.DIM_LIGHT in get_screen_text(game)
    first.x, second.x = -0.65, 0.65
    game.advance_time(1.5)
    assert "Two people in view" in get_screen_text(game)
    game.click_widgets("Done")
    assert not game.camera.sensor.is_previewing


@pytest.mark.parametrize("is_mirrored", [False, True])
def test_raised_right_hand_detects_mirroring(start_camera_game, get_screen_text, is_mirrored):
    game = start_camera_game(**FIRST_RUN)
    game.sensor.is_mirrored = is_mirrored
    accept_camera(game)
    person = game.raise_hand(game.add_person(-0.7), duration_s=3)
    assert HAND_PROMPT not in get_screen_text(game)
    assert (game.room.find_player(person.id), game.room.get_join_hand(0)) == (0, "right")
    assert start_camera_game().camera.sensor.is_mirrored == is_mirrored


def test_left_hand_changes_nothing_once_camera_is_set_up(start_camera_game):
    game = start_camera_game()
    game.click_widgets("Camera set-up")
    game.join_person(-0.7, hand="left")
    assert not game.camera.sensor.is_mirrored and game.room.get_join_hand(0) == "left"


def test_choosing_another_camera_is_stored_and_repeats_mirroring_check(start_camera_game, get_screen_text):
    game = start_camera_game(camera_mirrored=True)
    game.click_widgets("Camera set-up")
    game.click_at(game.get_widget("").rect.move(-30, 0).midright)
    game.advance_time(0.1)
    settings, text = SettingsFile().settings, get_screen_text(game)
    assert (game.sensor.opened_sources, settings.camera_index, settings.camera_mirrored) == ([0, 2], 2, False)
    assert "USB camera" in text and HAND_PROMPT in text


@pytest.mark.parametrize("labels", [(), ("Settings",), ("Camera set-up",)])
def test_arrow_keys_reach_every_widget(start_camera_game, labels):
    game = start_camera_game()
    game.click_widgets(*labels)
    game.advance_time(0.1)
    assert game.find_reachable_widgets() == set(game.screen.widgets)


@pytest.mark.parametrize(
    ("source", "has_models", "expected_screen", "expected_sources"),
    [
        ("1", True, "CameraConsentDialog", []),
        (__file__, True, "HomeScreen", [Path(__file__)]),
        (__file__, False, "CameraSetupScreen", [Path(__file__)]),
    ],
    ids=["device", "video", "video without models"],
)
def test_camera_option_asks_only_for_device_or_download(
    monkeypatch, source, has_models, expected_screen, expected_sources
):
    webcam, stacks = FakeWebcam(), []
    install_fake_camera(monkeypatch, webcam, has_models)
    monkeypatch.setattr("game.ui.app.Preloader", lambda tasks: None)
    monkeypatch.setattr("game.ui.app.show_frames", lambda stack: stacks.append(stack) or ())
    assert CliRunner().invoke(app, ["--camera", source]).exit_code == 0
    assert (type(stacks[0].top_screen).__name__, webcam.opened_sources) == (expected_screen, expected_sources)
    assert stacks[0].camera.download is None and SettingsFile().settings.camera_allowed is None


def test_camera_option_rejects_missing_video_and_other_commands():
    assert "--camera is 'missing.mp4'" in str(CliRunner().invoke(app, ["--camera", "missing.mp4"]).exception)
    assert CliRunner().invoke(app, ["--camera", "0", "demo"]).exit_code == 2

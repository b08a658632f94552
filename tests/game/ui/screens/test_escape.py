"""Every screen can be left with gestures alone, by the player or by someone who remains after the player has left."""

import inspect
import pkgutil
from importlib import import_module
from types import SimpleNamespace

import pytest

from game.demo import create_demo_loop
from game.sources.camera.sensor import CameraSensor
from game.sports import get_sport
from game.ui import screens
from game.ui.input.camera_control import CameraControl
from game.ui.input.gestures import PAUSE_DEGREES
from game.ui.screen_stack import Screen
from game.ui.screens.calibration import CalibrationMenuScreen, CalibrationScreen
from game.ui.screens.camera_consent import CameraConsentDialog
from game.ui.screens.camera_setup import CameraSetupScreen
from game.ui.screens.confirm import ConfirmDialog
from game.ui.screens.identity import IdentityDialog
from game.ui.screens.key_help import KeyHelpDialog
from game.ui.screens.loading import LoadingScreen
from game.ui.screens.match import MatchScreen
from game.ui.screens.recorded_results import RecordedResultsScreen
from game.ui.screens.results import ResultsScreen
from game.ui.screens.signature import SignatureScreen
from recognizer.formats.recording.reader import RecordedResult
from tests.game.ui.driver import make_standing_pose

EXIT_LABELS = ("Leave the match", "Leave", "Back", "Done", "Cancel", "No thanks", "Change player", "Quit")
MAX_GESTURE_COUNT = 6


def click_through(*labels):
    return lambda game: game.click_widgets(*labels)


def push_screen(create_screen):
    return lambda game: game.stack.push_screen(create_screen(game.stack))


def start_capture(create_screen):
    def open_screen(game):
        game.stack.push_screen(create_screen(game.stack))
        game.advance_frame()
        game.click_widgets("Start")
        assert game.screen.is_capture_started

    return open_screen


def open_pause_screen(game):
    game.click_widgets("One player", "Boxing", "Start")
    game.screen.go_back()


def open_recording(label):
    def open_screen(game):
        game.click_widgets("One player", "Boxing", "Start")
        game.advance_time(1)
        game.stack.pop_screen(down_to=game.stack.screens[0])
        game.click_widgets("Recordings", label)
        if label == "Watch":
            game.click_widgets("Pause")

    return open_screen


def create_loading_screen(stack):
    return LoadingScreen(stack, SimpleNamespace(is_ready=False, yield_time_slice=lambda: None), lambda: Screen(stack))


def create_closed_camera(stack):
    return CameraControl(stack.sensors, CameraSensor(), lambda: stack.settings, stack.update_settings)


SCREEN_OPENERS = {
    "CalibrationMenuScreen": push_screen(lambda stack: CalibrationMenuScreen(stack, "Ann")),
    "CalibrationScreen": start_capture(lambda stack: CalibrationScreen(stack, "Ann", get_sport("boxing"))),
    "CameraConsentDialog": push_screen(lambda stack: CameraConsentDialog(stack, create_closed_camera(stack))),
    "CameraSetupScreen": push_screen(lambda stack: CameraSetupScreen(stack, create_closed_camera(stack))),
    "ConfirmDialog": push_screen(lambda stack: ConfirmDialog(stack, "Delete?", "", "Delete", stack.close)),
    "DemoScreen": click_through("Demo", "Boxing"),
    "GameplayScreen": click_through("One player", "Boxing", "Start"),
    "HomeScreen": click_through(),
    "IdentityDialog": push_screen(lambda stack: IdentityDialog(stack, stack.room, 0, "Ann", lambda: None)),
    "KeyHelpDialog": push_screen(lambda stack: KeyHelpDialog(stack, {})),
    "LoadingScreen": push_screen(create_loading_screen),
    "LobbyScreen": click_through("One player", "Boxing"),
    "MatchScreen": push_screen(lambda stack: MatchScreen(stack, create_demo_loop("boxing"))),
    "NameEntryScreen": click_through("Profiles", "New profile"),
    "PauseScreen": open_pause_screen,
    "PlaybackScreen": open_recording("Watch"),
    "ProfilesScreen": click_through("Profiles"),
    "RecordedResultsScreen": push_screen(
        lambda stack: RecordedResultsScreen(stack, RecordedResult(1.0, (1, 0)), create_demo_loop("boxing").match, None)
    ),
    "RecordingsScreen": click_through("Recordings"),
    "ResultsScreen": push_screen(lambda stack: ResultsScreen(stack, create_demo_loop("boxing").match)),
    "ReviewScreen": open_recording("Review"),
    "SettingsScreen": click_through("Settings"),
    "SignatureScreen": start_capture(lambda stack: SignatureScreen(stack, "Ann")),
    "SportSelectionScreen": click_through("One player"),
    "TutorialScreen": click_through("One player", "Boxing", "How to play"),
}


def list_subclasses(base):
    return [descendant for child in base.__subclasses__() for descendant in (child, *list_subclasses(child))]


def perform_exit_gesture(game, person):
    labels = [widget.label for widget in game.screen.widgets] if game.screen.uses_hand_pointer else []
    if game.stack.needs_operator:
        game.raise_hand(person, duration_s=3)
    elif exit_label := next((label for label in EXIT_LABELS if label in labels), None):
        game.hover_widgets(person, exit_label)
    else:
        game.hold_pose(person, make_standing_pose(left_degrees=PAUSE_DEGREES), 2)


def test_every_screen_class_has_an_opener():
    for module in pkgutil.walk_packages(screens.__path__, f"{screens.__name__}."):
        import_module(module.name)
    screen_names = {
        screen_class.__name__
        for screen_class in list_subclasses(Screen)
        if screen_class.__module__.startswith("game.") and not inspect.isabstract(screen_class)
    }
    assert screen_names == set(SCREEN_OPENERS)


@pytest.mark.parametrize("has_player_left", [False, True], ids=["player", "bystander"])
@pytest.mark.parametrize("screen_name", SCREEN_OPENERS)
def test_screen_is_closed_by_gestures(start_game, screen_name, has_player_left):
    game = start_game(has_sensor=True)
    person = game.join_person(-0.7, scale=0.6)
    bystander = game.add_person(0.7)
    game.advance_time(2)  # Long enough beside the player to be unable to claim the slot.
    SCREEN_OPENERS[screen_name](game)
    screen = game.screen
    assert type(screen).__name__ == screen_name
    if has_player_left:
        game.sensor.people.remove(person)
        person = bystander
        game.advance_time(1)
    for _ in range(MAX_GESTURE_COUNT):
        if screen in game.stack.screens:
            perform_exit_gesture(game, person)
    assert screen not in game.stack.screens
    assert screen_name != "SignatureScreen" or not screen.capture.is_finished

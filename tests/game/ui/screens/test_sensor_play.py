"""The screens with sensor input."""

import json
from copy import copy

import pygame
import pytest
from typer.testing import CliRunner

from game.cli import app
from game.frames import Frame
from game.signature import CAPTURE_S, COUNTDOWN_S, SignatureCapture
from game.sources.kinect import messages
from game.sources.room import guidance
from game.sports import get_sport, load_sport_model
from game.ui.input.gestures import PAUSE_DEGREES, RAISED_DEGREES
from game.ui.screens.calibration import CalibrationScreen
from game.ui.screens.tutorial import PAUSE_STEP
from recognizer.formats import read_clip
from recognizer.skeleton import RATE_HZ, TrackingState
from tests.game.sources.room.scenarios import ARM_JOINTS, LOWER_LEG_JOINTS
from tests.game.ui.driver import FakePerson, make_pointing_pose, make_standing_pose

LEFT_X, RIGHT_X = -0.7, 0.7
JAB_SCRIPT = ((1.0, "jab_right"),)


@pytest.fixture
def game(start_game):
    return start_game(has_sensor=True)


def start_two_player_boxing(game):
    people = game.join_person(LEFT_X), game.join_person(RIGHT_X, scale=0.8)
    game.click_widgets("Two players", "Boxing", "Start")
    game.advance_time(0.5)
    return *people, game.screen.loop.match


def claim_slot_of_ann(game):
    """Start a match as Ann, let her leave, and return the person who then raises a hand, and the match screen."""
    ann = game.join_person(LEFT_X)
    game.click_widgets("One player", "Boxing")
    game.screen.config.players[0].profile = "Ann"
    game.click_widgets("Start")
    game.advance_time(0.5)
    gameplay = game.screen
    game.sensor.people.remove(ann)
    game.advance_time(3)
    return game.join_person(LEFT_X), gameplay


def win_match_as_ann(game):
    person = game.join_person(LEFT_X)
    game.click_widgets("Two players", "Boxing")
    game.screen.config.players[0].profile, game.screen.config.players[1].control = "Ann", "keyboard"
    game.advance_time(0.1)
    game.click_widgets("Start")
    game.perform_script(person, "boxing", JAB_SCRIPT)
    game.wait_for_screen("ResultsScreen")
    return person


def test_hand_pointer_leads_from_home_screen_to_rematch(game, short_matches, get_screen_text):
    assert "Raise one hand above your head" in get_screen_text(game)
    first = game.join_person(LEFT_X)
    game.hover_widgets(first, "Two players", "Boxing", "Start")
    assert game.screen_name == "LobbyScreen" and "Raise a hand above your head to join" in get_screen_text(game)
    second = game.join_person(RIGHT_X, hand="left")
    game.hover_widgets(second, "Start")
    match = game.screen.loop.match
    game.perform_script(first, "boxing", JAB_SCRIPT)
    game.wait_for_screen("ResultsScreen")
    assert (match.sport.winner, match.hands) == (0, ["right", "left"])
    assert not any(player.puppet for player in match.setup.players)
    game.hover_widgets(second, "Rematch")
    assert game.screen_name == "GameplayScreen"


@pytest.mark.parametrize(
    "labels",
    [("Demo", "Boxing"), ("Settings",), ("Recordings",), ("Profiles",), ("One player", "Boxing", "How to play")],
)
def test_hand_pointer_can_leave_every_screen_it_opens(game, labels):
    person = game.join_person(LEFT_X)
    game.hover_widgets(person, *labels)
    assert len(game.stack.screens) == len(labels) + 1
    game.hover_widgets(person, *["Back"] * len(labels))
    assert game.screen_name == "HomeScreen"


def test_menus_show_sensor_problem(game, get_screen_text):
    game.hover_widgets(game.join_person(LEFT_X), "Settings")
    game.sensor.problem = messages.UNPLUGGED
    assert messages.UNPLUGGED in get_screen_text(game)


def test_short_dwell_focuses_without_pressing(game):
    person = game.join_person(LEFT_X)
    for label in ("Quit", "Settings", "Quit", "Demo"):
        game.hold_pose(person, make_pointing_pose(game.get_widget(label).rect.center), 0.8)
        assert game.screen.focus.label == label
    assert game.screen_name == "HomeScreen"


@pytest.mark.parametrize(("drift_px", "expected_screen"), [(12, "SettingsScreen"), (60, "HomeScreen")])
def test_dwell_survives_only_a_small_drift_off_the_button(game, drift_px, expected_screen):
    person, rect = game.join_person(LEFT_X), game.get_widget("Settings").rect
    game.hold_pose(person, make_pointing_pose(rect.center), 0.7)
    game.hold_pose(person, make_pointing_pose(rect.move(0, -drift_px).midtop), 1)
    assert game.screen_name == expected_screen


def test_stationary_hand_presses_only_one_button(game):
    game.hold_pose(game.join_person(LEFT_X), make_pointing_pose(game.get_widget("Two players").rect.center), 6)
    assert game.screen_name == "SportSelectionScreen"


def test_stationary_hand_repeats_stepper_arrow(game):
    person = game.join_person(LEFT_X)
    game.hover_widgets(person, "Settings")
    game.hold_pose(person, make_pointing_pose(game.get_widget("TV delay").rect.move(-30, 0).midright), 4)
    assert game.stack.settings.timing_offset_ms == 75


def test_bystander_can_neither_point_nor_pause(game):
    bystander = game.add_person(1.8)
    game.hover_widgets(bystander, "Quit")
    start_two_player_boxing(game)
    game.hold_pause_gesture(bystander)
    assert game.screen_name == "GameplayScreen"


def test_person_who_selects_one_player_gets_first_slot(game):
    game.join_person(LEFT_X)
    person = game.join_person(RIGHT_X, hand="left")
    game.hover_widgets(person, "One player", "Table tennis", "Start")
    assert game.room.find_player(person.id) == 0 and not game.room.has_joined(1)
    players = game.screen.loop.match.setup.players
    assert [(player.puppet, player.hand) for player in players] == [(False, "left"), (True, "right")]


def test_sensor_player_uses_model_of_selected_profile(game, monkeypatch):
    profile_model = copy(load_sport_model("boxing"))
    profile_models = {("Ann", "boxing", "skeleton"): profile_model}
    monkeypatch.setattr("game.ui.screens.lobby.list_profile_names", lambda: ["Ann"])
    monkeypatch.setattr("game.ui.screens.match_config.load_profile_model", lambda *key: profile_models[key])
    game.join_person(LEFT_X)
    game.join_person(RIGHT_X)
    game.click_widgets("Two players", "Boxing")
    game.press_keys(pygame.K_DOWN, pygame.K_DOWN, pygame.K_RIGHT)
    game.click_widgets("Start")
    first, second = game.screen.loop.match.setup.players
    assert (first.name, second.name) == ("Ann", "Player 2")
    assert first.model is profile_model and second.model is load_sport_model("boxing")
    game.press_keys(pygame.K_ESCAPE)
    assert [widget.label for widget in game.screen.widgets if "else" in widget.label] == ["Someone else as Player 2"]


def test_corrupt_profile_shows_toast_and_stays_in_lobby(game, home, get_screen_text):
    (home / "profiles").mkdir()
    (home / "profiles" / f"player-{b'Ann'.hex()}.boxing.npz").write_text("not a profile")
    game.join_person(LEFT_X)
    game.click_widgets("One player", "Boxing")
    game.press_keys(pygame.K_DOWN, pygame.K_DOWN, pygame.K_RIGHT)
    game.click_widgets("Start")
    assert game.screen_name == "LobbyScreen" and "boxing.npz" in get_screen_text(game)


def test_swap_sides_swaps_slots_and_profiles_together(game):
    person = game.join_person(LEFT_X)
    game.click_widgets("Two players", "Boxing")
    config = game.screen.config
    config.players[0].profile = "Ann"
    game.click_widgets("Swap sides")
    game.advance_time(0.2)
    assert game.room.find_player(person.id) == 1
    assert (config.get_player_name(0), config.get_player_name(1)) == ("Player 1", "Ann")


def test_pause_gesture_pauses_and_hand_pointer_resumes(game, get_screen_text):
    _, second, match = start_two_player_boxing(game)
    game.hold_pose(second, make_standing_pose(right_degrees=PAUSE_DEGREES), 1.0)
    assert "Hold to pause" in get_screen_text(game) and not match.paused
    game.hold_pause_gesture(second)
    assert game.screen_name == "PauseScreen" and match.paused
    game.hover_widgets(second, "Resume")
    game.advance_time(2)
    assert game.screen_name == "GameplayScreen" and not match.paused


def test_match_pauses_while_sensor_is_unplugged_and_resumes_automatically(game, get_screen_text):
    *_, match = start_two_player_boxing(game)
    game.sensor.problem, pause_time_s = messages.UNPLUGGED, match.time_s
    game.advance_time(5)
    assert messages.UNPLUGGED in get_screen_text(game) and match.time_s == pause_time_s
    game.sensor.problem = None
    game.advance_time(4)
    assert messages.UNPLUGGED not in get_screen_text(game) and pause_time_s + 1 < match.time_s < pause_time_s + 3


def test_match_waits_for_absent_player_and_reserves_slot(game, get_screen_text):
    _, second, match = start_two_player_boxing(game)
    game.sensor.people.remove(second)
    game.advance_time(1)
    pause_time_s = match.time_s
    assert f"Player 2 {guidance.OUT_OF_VIEW}" in get_screen_text(game)
    game.advance_time(2)
    person = game.add_person(RIGHT_X, scale=0.8)
    game.advance_time(4)
    assert match.time_s == pause_time_s and guidance.RAISE_HAND in get_screen_text(game)
    game.raise_hand(person)
    game.advance_time(2)
    assert match.time_s > pause_time_s


def test_match_of_profile_resumes_only_after_confirmation(game):
    person, gameplay = claim_slot_of_ann(game)
    pause_time_s = gameplay.loop.match.time_s
    game.hover_widgets(person, "No, wait")
    game.advance_time(3)
    assert game.screen is gameplay and game.room.find_player(person.id) is None
    game.raise_hand(person)
    game.advance_time(3)
    assert gameplay.loop.match.time_s == pause_time_s
    game.hover_widgets(person, "Yes")
    game.advance_time(2)
    assert gameplay.loop.match.time_s > pause_time_s and gameplay.recorder.is_active


def test_change_of_player_ends_recording_without_frames_of_claimant(game):
    person, gameplay = claim_slot_of_ann(game)
    game.hover_widgets(person, "Change player")
    assert (game.screen_name, game.screen.config.get_player_name(0)) == ("LobbyScreen", "Player 1")
    assert game.room.find_player(person.id) == 0 and not gameplay.recorder.is_active
    assert read_clip(gameplay.recorder.path).duration_s < 1.5


def test_each_claimed_profile_gets_its_own_dialog(game, get_screen_text):
    game.join_person(LEFT_X)
    game.join_person(RIGHT_X)
    game.click_widgets("Two players", "Boxing")
    first_config, second_config = game.screen.config.players
    first_config.profile, second_config.profile = "Ann", "Bo"
    game.sensor.people.clear()
    game.advance_time(3)
    game.join_person(LEFT_X)
    game.join_person(RIGHT_X)
    game.click_widgets("Change player")
    game.advance_frame()
    assert "Carry on as Bo" in get_screen_text(game)
    game.click_widgets("Yes")
    assert (game.screen_name, first_config.profile, second_config.profile) == ("LobbyScreen", None, "Bo")


def test_capture_asks_who_claimed_slot(game):
    ann = game.join_person(LEFT_X)
    game.stack.push_screen(CalibrationScreen(game.stack, "Ann", get_sport("boxing")))
    game.advance_frame()
    game.click_widgets("Start")
    game.sensor.people.remove(ann)
    game.advance_time(3)
    game.hover_widgets(game.join_person(LEFT_X), "Change player")
    assert game.screen_name == "HomeScreen"


@pytest.mark.parametrize("abandonment", ["leaves", "stands at the edge"])
def test_bystander_can_pause_and_leave_abandoned_match(game, abandonment):
    child, adult = game.join_person(LEFT_X, scale=0.6), game.add_person(RIGHT_X)
    game.click_widgets("One player", "Boxing", "Start")
    game.advance_time(3)
    if abandonment == "leaves":
        game.sensor.people.remove(child)
    for _ in range(30):
        child.x -= 0.035
        game.advance_frame()
    game.advance_time(1)
    game.hold_pose(adult, make_standing_pose(left_degrees=PAUSE_DEGREES), 2)
    game.hover_widgets(adult, "Leave the match")
    game.raise_hand(adult, duration_s=3)
    game.hover_widgets(adult, "Back")
    assert game.screen_name == "SportSelectionScreen"


def test_motionless_prop_does_not_release_slot(game):
    person, prop = game.join_person(LEFT_X), FakePerson(999, RIGHT_X)
    prop.pose = make_standing_pose(right_degrees=RAISED_DEGREES)
    game.sensor.people[:] = [prop]
    game.advance_time(5)
    assert game.room.has_joined(0) and not game.room.has_joined(1) and game.room.find_player(person.id) is None


@pytest.mark.parametrize("tilt_degrees", [-20, 20])
def test_player_with_inferred_arm_and_legs_joins_points_and_pauses_under_tilt(game, tilt_degrees):
    person = FakePerson(999, LEFT_X)
    person.tilt_degrees = tilt_degrees
    person.states[[*ARM_JOINTS["left"][1:], *LOWER_LEG_JOINTS]] = TrackingState.INFERRED
    game.sensor.people.append(person)
    game.advance_time(0.5)
    game.hover_widgets(game.raise_hand(person), "One player", "Boxing", "Start")
    game.hold_pause_gesture(person)  # with the inferred arm
    assert game.screen_name == "GameplayScreen"
    game.hold_pose(person, make_standing_pose(PAUSE_DEGREES, PAUSE_DEGREES), 1.7)
    game.hold_pose(person, make_pointing_pose(game.get_widget("Leave the match").rect.center, "left"), 2)
    assert game.screen_name == "PauseScreen" and game.stack.pointer.player is None


def test_failed_image_reader_is_shown_during_match(start_game, get_screen_text):
    game = start_game(has_sensor=True, record_images=True)
    start_two_player_boxing(game)
    game.sensor.image_problem = messages.READER_STOPPED
    game.advance_time(0.5)
    text = get_screen_text(game)
    assert "Pictures are not being recorded" in text and "no pictures are arriving" in text


def test_guest_can_be_replaced_during_match(game):
    first, second, match = start_two_player_boxing(game)
    game.sensor.people.remove(second)
    game.hold_pause_gesture(first)
    game.hover_widgets(first, "Someone else as Player 2")
    replacement = game.join_person(RIGHT_X, hand="left", scale=1.1)
    game.advance_time(2)
    assert game.screen.loop.match is match and not match.paused
    assert (game.room.find_player(replacement.id), match.hands[1]) == (1, "left")


def test_lobby_keeps_slot_of_absent_player_until_replacement_raises_hand(game):
    game.join_person(LEFT_X)
    second = game.join_person(RIGHT_X, scale=0.8)
    game.click_widgets("Two players", "Boxing")
    config = game.screen.config
    config.players[1].profile = "Bo"
    game.sensor.people.remove(second)
    game.advance_time(3)
    replacement = game.add_person(RIGHT_X, scale=1.1)
    game.advance_time(6)
    assert config.get_player_name(1) == "Bo" and not game.get_widget("Start").is_enabled
    game.hover_widgets(game.raise_hand(replacement), "Change player")
    assert (game.room.find_player(replacement.id), config.get_player_name(1)) == (1, "Player 2")
    assert game.get_widget("Start").is_enabled


def test_results_detect_only_signature_move_of_winner(game, short_matches, get_screen_text):
    signature_script = ((0.6, "smash"), (1.4, "backhand"))
    delayed_script = [(COUNTDOWN_S + start_s, move) for start_s, move in signature_script]
    capture = SignatureCapture("Ann")
    poses = get_sport("table-tennis").perform_script(delayed_script, COUNTDOWN_S + CAPTURE_S + 1)
    for index, joints in enumerate(poses):
        capture.process_frame(Frame(index / RATE_HZ, joints[None]), 0)
    person = win_match_as_ann(game)
    game.perform_script(person, "boxing", JAB_SCRIPT)
    assert "Do your signature move!" in get_screen_text(game)
    game.perform_script(person, "table-tennis", signature_script)
    assert game.screen_name == "ResultsScreen" and "Do your signature move!" not in get_screen_text(game)


def test_corrupt_signature_file_shows_toast_over_results(game, short_matches, home, get_screen_text):
    (home / "profiles").mkdir()
    (home / "profiles" / f"player-{b'Ann'.hex()}.signature.npz").write_text("not a signature")
    win_match_as_ann(game)
    assert "signature.npz" in get_screen_text(game) and game.screen.headline == "Ann wins"


def test_winner_stays_on_releases_slot_of_loser(game, short_matches):
    _, second, _ = start_two_player_boxing(game)
    game.perform_script(second, "boxing", JAB_SCRIPT)
    game.wait_for_screen("ResultsScreen")
    game.click_widgets("Winner stays on")
    assert (game.screen_name, game.room.has_joined(0), game.room.has_joined(1)) == ("LobbyScreen", False, True)


def test_interrupted_match_with_mixed_input_replays_to_same_summary(game, short_matches):
    person = game.join_person(LEFT_X)
    game.click_widgets("Two players", "Boxing")
    game.screen.config.players[1].control = "keyboard"
    game.click_widgets("Swap sides", "Start")
    match, recorder = game.screen.loop.match, game.screen.recorder
    game.advance_time(0.4)
    game.press_keys(pygame.K_a, pygame.K_ESCAPE, hold_s=0.4)
    game.click_widgets("Resume")
    game.sensor.problem = messages.UNPLUGGED
    game.advance_time(1)
    game.sensor.problem = None
    game.advance_time(1.5)
    game.perform_script(person, "boxing", JAB_SCRIPT)
    game.wait_for_screen("ResultsScreen")
    assert [interaction.player for interaction in match.findings.interactions] == [0, 1]
    result = CliRunner().invoke(app, ["replay", str(recorder.path), "--headless"])
    assert (result.exit_code, json.loads(result.stdout)) == (0, match.get_summary())


def test_players_too_close_get_advice_without_pause(game, get_screen_text):
    first, _, match = start_two_player_boxing(game)
    for _ in range(20):
        first.x += 0.04
        game.advance_time(0.1)
    assert get_screen_text(game).count(guidance.TOO_CLOSE) == 2 and not match.paused


def test_image_capture_requires_confirmation_and_ends_with_match(game, get_screen_text):
    game.click_widgets("Settings", "Record colour and depth")
    assert "show everyone" in get_screen_text(game)
    game.press_keys(pygame.K_RETURN)
    game.click_widgets("Back")
    start_two_player_boxing(game)
    assert not game.sensor.is_capturing_images
    game.press_keys(pygame.K_ESCAPE)
    game.click_widgets("Settings", "Record colour and depth", "Record pictures", "Back", "Start again")
    assert game.sensor.is_capturing_images and "with pictures of the room" in get_screen_text(game)
    game.press_keys(pygame.K_ESCAPE)
    game.click_widgets("Leave the match")
    assert not game.sensor.is_capturing_images


def test_tutorial_steps_pass_with_coach_script_and_end_with_pause_step(start_game):
    game = start_game(has_sensor=True, tutorials_seen=())
    person = game.join_person(LEFT_X)
    game.click_widgets("One player", "Boxing", "Start")
    tutorial = game.screen
    for step in get_sport("boxing").tutorial_steps:
        game.perform_script(person, "boxing", step.script)
        assert tutorial.current_step is not step or tutorial.has_passed(0), step.title
        while tutorial.current_step is step:
            game.advance_time(0.1)
    assert tutorial.current_step is PAUSE_STEP and not tutorial.has_passed(0)
    game.hold_pause_gesture(person)
    game.wait_for_screen("GameplayScreen", timeout_s=2)

import time
from dataclasses import replace
from itertools import combinations

import pygame
import pytest

from game.profiles import list_profile_names, load_profile_model
from game.signature import CAPTURE_S, COUNTDOWN_S, SignatureDetector
from game.sports import get_sport, list_sports, load_sport_model, register_sport, unregister_sport
from game.ui.toolkit.layout import SAFE_AREA
from tests.game.annotation.clips import make_repetition_clip
from tests.game.ui.driver import make_standing_pose

ADAPTATION_TIMEOUT_S = 300  # the first adaptation may have to compile its kernels


@pytest.fixture
def replace_sports():
    """Return a function that registers its arguments in place of all sports, until the test ends."""
    original_sports = list_sports()

    def replace_sports(*sports):
        for sport in list_sports():
            unregister_sport(sport.name)
        for sport in sports:
            register_sport(sport)

    yield replace_sports
    replace_sports(*original_sports)


def make_boxing_variants(count):
    return [replace(get_sport("boxing"), name=f"variant-{index}", title=f"Variant {index}") for index in range(count)]


def create_profile(game, name):
    game.click_widgets("Profiles", "New profile")
    game.send_event(pygame.TEXTINPUT, text=name)
    game.click_widgets("Done")


def list_widget_labels(game):
    return [widget.label for widget in game.screen.widgets]


def perform_calibration_moves(game, person, sport):
    screen = game.screen
    while screen.session and not screen.session.is_finished:
        move = screen.session.current_move
        for person.pose in make_repetition_clip(sport, move.action, screen.hand).joints[:, 0]:
            if not screen.session or screen.session.current_move is not move or screen.session.is_finished:
                break
            game.advance_time(1 / 30)
    person.pose = make_standing_pose()


def wait_for_adaptation(game):
    deadline = time.monotonic() + ADAPTATION_TIMEOUT_S
    while not game.screen.result and time.monotonic() < deadline:
        time.sleep(0.02)
        game.advance_time(1 / 30)


@pytest.mark.parametrize(("sport", "button_label"), [("boxing", "Boxing"), ("table-tennis", "Table tennis")])
def test_calibration_creates_profile_that_can_be_deleted(start_game, get_screen_text, sport, button_label):
    game = start_game(has_sensor=True)
    person = game.join_person(0.0)
    create_profile(game, "Zoë")
    game.click_widgets(button_label, "Start")
    assert "get ready" in get_screen_text(game)
    perform_calibration_moves(game, person, sport)
    wait_for_adaptation(game)
    assert game.screen.result.is_saved, game.screen.result.message
    assert "Zoë's profile learnt" in get_screen_text(game)
    assert load_profile_model("Zoë", sport) is not load_sport_model(sport)
    game.click_widgets("Back", "Delete", "Delete")
    assert list_profile_names() == []


def test_calibration_without_motion_reports_failure_and_saves_nothing(start_game, get_screen_text, monkeypatch):
    monkeypatch.setattr("game.annotation.calibration.MOVE_TIMEOUT_S", 2.0)
    game = start_game(has_sensor=True)
    game.join_person(0.0)
    create_profile(game, "Bo")
    game.click_widgets("Boxing", "Start")
    game.advance_time(9)
    wait_for_adaptation(game)
    assert "No move could be made out. Face the Kinect" in get_screen_text(game)
    assert load_profile_model("Bo", "boxing") is load_sport_model("boxing")


def test_calibration_start_is_disabled_until_player_joins(start_game, get_screen_text):
    game = start_game(has_sensor=True)
    create_profile(game, "Bo")
    game.click_widgets("Boxing")
    game.advance_time(0.1)
    assert not game.get_widget("Start").is_enabled
    assert "Raise one hand" in get_screen_text(game)
    game.join_person(0.0)
    assert game.get_widget("Start").is_enabled


def test_calibration_without_sensor_shows_toast(start_game):
    game = start_game()
    create_profile(game, "Bo")
    game.click_widgets("Boxing")
    assert game.screen_name == "ProfilesScreen"
    assert "needs the Kinect" in game.stack.toasts.messages[0]


@pytest.mark.parametrize(("button_label", "expected_options"), [("Boxing", []), ("Table tennis", ["Paddle hand"])])
def test_calibration_offers_hand_choice_only_for_sport_with_hand_label(start_game, button_label, expected_options):
    game = start_game(has_sensor=True)
    create_profile(game, "Bo")
    game.click_widgets(button_label)
    assert list_widget_labels(game) == ["Start", "Back", *expected_options]


def test_signature_capture_without_motion_reports_failure_and_saves_nothing(start_game, get_screen_text):
    game = start_game(has_sensor=True)
    game.join_person(0.0)
    create_profile(game, "Bo")
    game.click_widgets("Signature move", "Start")
    game.advance_time(COUNTDOWN_S + CAPTURE_S + 0.5)
    assert game.screen.capture.error_message in get_screen_text(game)
    assert not SignatureDetector("Bo").has_signature


@pytest.mark.parametrize("sport_count", range(1, 7))
def test_every_sport_can_be_calibrated_for_any_sport_count(start_game, replace_sports, get_screen_text, sport_count):
    game = start_game(has_sensor=True)
    sports = make_boxing_variants(sport_count)
    replace_sports(*sports)
    create_profile(game, "Alexandra")
    assert "Alexandra" in get_screen_text(game)
    rects = [widget.rect for widget in game.screen.widgets]
    assert all(SAFE_AREA.contains(rect) for rect in rects)
    assert not any(first.colliderect(second) for first, second in combinations(rects, 2))
    if sport_count > 2:
        game.click_widgets("Warm-up")
    for sport in sports:
        if sport.title not in list_widget_labels(game):
            game.click_widgets("Next")
        assert sport.title in get_screen_text(game)
        game.click_widgets(sport.title)
        assert (game.screen.sport, game.screen.player_name) == (sport, "Alexandra")
        assert "Copy each move" in get_screen_text(game)
        game.click_widgets("Back")


@pytest.mark.parametrize("calibratable_count", [0, 1, 2])
def test_sport_without_calibration_moves_has_no_button(start_game, replace_sports, calibratable_count):
    game = start_game()
    first_sport, *other_sports = make_boxing_variants(calibratable_count + 1)
    replace_sports(replace(first_sport, calibration_moves=()), *other_sports)
    create_profile(game, "Bo")
    expected_labels = [*(sport.title for sport in other_sports), "Signature move", "Delete", "New profile", "Back"]
    assert list_widget_labels(game) == expected_labels


@pytest.mark.parametrize("name", ["Bo", "علی\u200cرض\u0627", "👩\u200d🚀" * 8])
def test_new_profile_is_listed_in_the_next_game_without_a_calibration(start_game, get_screen_text, name):
    create_profile(start_game(), name)
    game = start_game()
    game.click_widgets("Profiles")
    assert name in get_screen_text(game)

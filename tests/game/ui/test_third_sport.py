"""The example sport in docs/architecture.md, registered through the public interface, on every screen and command."""

import json
import sys
from types import ModuleType

import pygame
import pytest
from typer.testing import CliRunner

from game.cli import app
from game.profiles import get_profile_path
from game.recording.storage import list_recordings
from game.sports import get_sport, register_sport, unregister_sport
from game.testing import play, puppet, side_by_side
from tests.doc_examples import run_example
from tests.game.ui.screens.test_profiles import wait_for_adaptation

NAME, TITLE = "first-to-three", "First to three"


@pytest.fixture(autouse=True)
def example(monkeypatch):
    module = ModuleType("first_to_three")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    run_example("architecture.md", 2, run_example("architecture.md", 1, vars(module)))
    yield module
    unregister_sport(NAME)


def assert_screen_draws(game, name):
    assert game.screen_name == name
    game.render_frame()
    assert not game.stack.toasts.messages


def run_command(*arguments):
    result = CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_keyboard_match_passes_through_every_screen_and_replays(start_game, get_screen_text):
    game = start_game(tutorials_seen=())
    assert_screen_draws(game, "HomeScreen")
    game.click_widgets("Two players")
    assert "Land three punches" in get_screen_text(game)
    game.click_widgets(TITLE)
    assert_screen_draws(game, "LobbyScreen")

    game.click_widgets("Start")
    game.press_keys(pygame.K_a, pygame.K_LEFT)
    game.advance_time(1.0)
    assert "Got it!" in get_screen_text(game)
    game.wait_for_screen("GameplayScreen", timeout_s=4)

    game.press_keys(pygame.K_ESCAPE)
    assert "Jab" in get_screen_text(game)
    game.click_widgets("Resume")
    game.advance_time(2.0)
    game.press_keys(pygame.K_TAB)
    for _ in range(3):
        assert_screen_draws(game, "GameplayScreen")
        game.press_keys(pygame.K_a, hold_s=0.8)
    game.advance_time(2.0)
    assert_screen_draws(game, "GameplayScreen")
    game.wait_for_screen("ResultsScreen")
    assert_screen_draws(game, "ResultsScreen")

    game.click_widgets("Main menu", "Recordings")
    assert TITLE in get_screen_text(game)
    game.click_widgets("Review")
    assert_screen_draws(game, "ReviewScreen")
    game.click_widgets("Done", "Watch")
    assert_screen_draws(game, "PlaybackScreen")
    game.wait_for_screen("ResultsScreen")
    assert game.screen.match.sport.score == [3, 0]

    (summary,) = run_command("replay", *list_recordings(), "--headless")
    assert (summary["sport"], summary["score"], summary["winner"]) == (NAME, [3, 0], 0)


@pytest.mark.parametrize("menu_labels", [("Demo", TITLE), ("One player", TITLE, "Start")])
def test_computer_player_is_the_sport_s_own(start_game, example, menu_labels):
    game = start_game()
    game.click_widgets(*menu_labels)
    assert type(game.screen.loop.puppets[1]) is example.RandomPuncher
    game.wait_for_screen("ResultsScreen", timeout_s=60)
    assert max(game.screen.match.sport.score) == 3


def test_warm_up_creates_a_profile_that_plays_at_the_sensor(start_game):
    game = start_game(has_sensor=True)
    person = game.join_person(-0.7)
    game.click_widgets("Profiles", "New profile", "A", "Done")
    assert_screen_draws(game, "ProfilesScreen")
    game.click_widgets("Warm-up", TITLE, "Start")
    assert_screen_draws(game, "CalibrationScreen")
    game.perform_script(person, NAME, tuple((2.0 + index, "jab_left") for index in range(6)))
    wait_for_adaptation(game)
    assert get_profile_path("A", NAME).exists()

    game.stack.pop_screen(game.stack.screens[0])
    game.click_widgets("One player", TITLE)
    game.screen.config.players[0].profile = "A"
    game.click_widgets("Start")
    assert game.screen.loop.match.setup.players[0].model is not get_sport(NAME).load_model()
    assert_screen_draws(game, "GameplayScreen")


def test_commands_accept_the_sport(tmp_path):
    path = tmp_path / "demo.match"
    played = run_command("demo", "--sport", NAME, "--headless", "--record", path, "--screenshots", tmp_path / "images")
    assert max(played[0]["score"]) == 3
    assert run_command("replay", path, "--headless") == played
    assert "punch_left" in {event["name"] for event in run_command("detect", "--sport", NAME, path)}


def test_replay_tests_accept_the_sport():
    puncher = puppet(NAME, [(time_s, "jab_left") for time_s in (1, 2, 3, 4)], 5)
    result = play(side_by_side(puncher, puppet(NAME, [], 5)), NAME)
    assert (result.score, result.summary["winner"]) == ((3, 0), 0)


def test_duplicate_name_is_rejected():
    with pytest.raises(ValueError, match="'first-to-three' is already registered"):
        register_sport(get_sport(NAME))

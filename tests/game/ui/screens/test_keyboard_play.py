"""The screens with keyboard and mouse input, and no sensor."""

import errno
from dataclasses import replace
from unittest.mock import Mock

import pygame
import pytest

from game.recording.storage import list_recordings
from game.settings import SettingsFile
from game.sources.kinect import messages
from game.sports import get_sport, list_sport_names, list_sports
from game.ui.input.key_bindings import KEY_SETS, OVERLAY_KEY, PAUSE_KEY, get_control_keys, make_key_bindings
from tests.game.ui.driver import GameDriver


def start_two_player_boxing(game):
    game.click_widgets("Two players", "Boxing", "Start")
    assert game.screen_name == "GameplayScreen"
    return game.screen.loop.match


def test_home_screen_without_sensor_shows_problem_and_every_key(start_game, get_screen_text):
    text = get_screen_text(start_game())
    assert "No Kinect" in text and messages.UNSUPPORTED_PLATFORM in text
    assert all(label in text for label in ("One player", "Two players", "Demo"))
    assert all(control.title in text for sport in list_sports() for control in sport.controls)
    assert all(key.name in text.split() for key_set in KEY_SETS for key in key_set)


@pytest.mark.parametrize("sport", list_sport_names())
def test_key_bindings_give_each_control_of_each_player_one_key(sport):
    bindings = make_key_bindings(sport, [0, 1])
    expected = [(player, control.name) for player in (0, 1) for control in get_sport(sport).controls]
    assert sorted(bindings.values()) == sorted(expected)
    assert not bindings.keys() & {PAUSE_KEY, OVERLAY_KEY}


def test_key_bindings_give_single_player_both_key_sets():
    assert {player for player, _ in make_key_bindings("boxing", [1]).values()} == {1}
    assert make_key_bindings("boxing", [1]).keys() == make_key_bindings("boxing", [0, 1]).keys()


def test_return_key_leads_from_home_screen_to_match():
    game, screen_names = GameDriver(), []
    for _ in range(4):
        game.press_keys(pygame.K_RETURN)
        screen_names.append(game.screen_name)
    game.stack.close()
    assert screen_names == ["SportSelectionScreen", "LobbyScreen", "TutorialScreen", "GameplayScreen"]


@pytest.mark.parametrize("labels", [(), ("Settings",), ("Two players",), ("One player", "Boxing")])
def test_arrow_keys_reach_every_widget(start_game, labels):
    game = start_game()
    game.click_widgets(*labels)
    assert game.find_reachable_widgets() == set(game.screen.widgets)


def test_escape_returns_to_home_screen_and_focuses_quit(start_game):
    game = start_game()
    game.click_widgets("One player", "Boxing")
    game.press_keys(*[pygame.K_ESCAPE] * 5)
    assert (game.screen_name, game.screen.focus.label) == ("HomeScreen", "Quit")


def test_each_key_set_controls_its_own_player(start_game):
    game = start_game()
    match = start_two_player_boxing(game)
    game.advance_time(1)
    game.press_keys(pygame.K_a, pygame.K_RIGHT, hold_s=0.6)
    actions = [(segment.player, segment.action) for segment in match.findings.segments]
    assert actions == [(0, "punch_left"), (1, "punch_right")]


def test_match_uses_lobby_choices_and_timing_offset(start_game, monkeypatch):
    sport = get_sport("table-tennis")
    create_computer_puppet = Mock(wraps=sport.create_computer_puppet)
    instrumented_sport = replace(sport, create_computer_puppet=create_computer_puppet)
    monkeypatch.setattr("game.ui.screens.match_config.get_sport", {sport.name: instrumented_sport}.get)
    game = start_game(timing_offset_ms=75)
    game.click_widgets("One player", "Table tennis")
    _, _, hand_choice, _, level_choice, _ = game.screen.widgets[:6]
    for choice in (hand_choice, level_choice):
        game.click_at(choice.rect.move(-20, 0).midright)
    game.click_widgets("Swap sides", "Start")
    setup, levels = game.screen.loop.match.setup, [call.args[0] for call in create_computer_puppet.call_args_list]
    assert [(player.name, player.hand) for player in setup.players] == [("Computer", "right"), ("Player 2", "left")]
    assert (setup.sport, setup.timing_offset_s, levels) == ("table-tennis", 0.075, ["medium"])


def test_match_clock_stops_from_pause_until_resume_countdown_ends(start_game):
    game = start_game()
    match = start_two_player_boxing(game)
    game.advance_time(1)
    game.press_keys(pygame.K_ESCAPE)
    pause_time_s = match.time_s
    game.advance_time(2)
    game.click_widgets("Resume")
    game.advance_time(1)
    assert match.time_s == pause_time_s
    game.advance_time(1)
    assert match.time_s == pytest.approx(pause_time_s + 0.5, abs=0.1)


def test_focus_loss_pauses_match_and_releases_controls(start_game):
    game = start_game()
    match = start_two_player_boxing(game)
    game.send_event(pygame.KEYDOWN, key=pygame.K_w, mod=0)
    game.advance_time(1.5)
    assert (0, "defend") in match.recognizer.active_segments
    game.send_event(pygame.WINDOWFOCUSLOST)
    game.click_widgets("Resume")
    game.advance_time(3)
    assert not match.recognizer.active_segments


def test_results_show_statistics_and_rematch_keeps_win_counts(start_game, short_matches, get_screen_text):
    game = start_game()
    start_two_player_boxing(game)
    for _ in range(2):
        game.advance_time(0.5)
        game.press_keys(pygame.K_RIGHT)
        game.wait_for_screen("ResultsScreen")
        headline, text = game.screen.headline, get_screen_text(game)
        game.click_widgets("Rematch")
    assert headline == "Player 2 wins"
    assert "Punches landed 0 1" in text and "matches 0 – 2" in text
    screen_names = [type(screen).__name__ for screen in game.stack.screens]
    assert screen_names == ["HomeScreen", "SportSelectionScreen", "LobbyScreen", "GameplayScreen"]


@pytest.mark.parametrize(
    ("label", "expected_screen"),
    [("Change players", "LobbyScreen"), ("Change sport", "SportSelectionScreen"), ("Main menu", "HomeScreen")],
)
def test_results_ignore_early_key_and_navigate_by_button(start_game, short_matches, label, expected_screen):
    game = start_game()
    start_two_player_boxing(game)
    game.wait_for_screen("ResultsScreen")
    game.press_keys(pygame.K_SPACE)
    game.click_widgets(label)
    assert game.screen_name == expected_screen


def test_recording_and_its_indicator_stop_when_setting_is_disabled(start_game, get_screen_text):
    game = start_game()
    start_two_player_boxing(game)
    game.advance_time(0.5)
    recorder = game.screen.recorder
    assert "REC" in get_screen_text(game) and list_recordings() == [recorder.path]
    game.press_keys(pygame.K_ESCAPE)
    game.click_widgets("Settings", "Record matches", "Back", "Resume")
    assert "REC" not in get_screen_text(game) and not recorder.is_active


@pytest.mark.parametrize(
    ("record_matches", "labels"), [(False, ("One player", "Boxing", "Start")), (True, ("Demo", "Boxing"))]
)
def test_nothing_is_recorded_in_demo_or_with_setting_disabled(start_game, get_screen_text, record_matches, labels):
    game = start_game(record_matches=record_matches)
    game.click_widgets(*labels)
    game.advance_time(0.5)
    assert game.screen.loop.match.time_s > 0
    assert "REC" not in get_screen_text(game) and list_recordings() == []


def test_match_runs_with_toast_when_recording_cannot_start(start_game, home, get_screen_text):
    game = start_game()
    (home / "recordings").write_text("a file, not a directory")
    match = start_two_player_boxing(game)
    game.advance_time(0.5)
    assert "not being recorded" in get_screen_text(game) and match.time_s > 0


def test_full_disk_stops_recording_but_not_match(start_game, monkeypatch, get_screen_text):
    game = start_game()
    match = start_two_player_boxing(game)
    monkeypatch.setattr("os.fsync", Mock(side_effect=OSError(errno.ENOSPC, "No space left on device")))
    game.advance_time(0.5)
    game.screen.loop.close()  # joins the writer thread
    game.advance_time(0.5)
    text = get_screen_text(game)
    assert "disk is full" in text and "REC" not in text and match.time_s > 0.9


@pytest.mark.parametrize("sport", list_sport_names())
def test_tutorial_steps_pass_with_displayed_keys_and_tutorial_is_marked_seen(start_game, sport):
    game, definition, keys = start_game(tutorials_seen=()), get_sport(sport), get_control_keys(sport, 0)
    game.click_widgets("One player", definition.title, "Start")
    tutorial = game.screen
    for step in definition.tutorial_steps:
        game.advance_time(0.5)
        assert tutorial.current_step is step and not tutorial.has_passed(0)
        game.press_keys(*(keys[control_name].code for control_name in step.controls), hold_s=0.7)
        assert tutorial.has_passed(0), step.title
        while game.screen is tutorial and tutorial.current_step is step:
            game.advance_time(0.1)
    assert game.screen_name == "GameplayScreen" and len(list_recordings()) == 1
    assert SettingsFile().settings.tutorials_seen == (sport,)


def test_tutorial_step_times_out(start_game):
    game = start_game(tutorials_seen=())
    game.click_widgets("One player", "Boxing", "Start")
    game.advance_time(12.5)
    assert game.screen.current_step is get_sport("boxing").tutorial_steps[1]

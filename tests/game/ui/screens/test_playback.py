import pygame
import pytest
from typer.testing import CliRunner

from game.cli import app
from game.recording.comparison import list_differences
from game.recording.playback import open_playback
from game.recording.storage import list_recordings
from game.ui.screens.playback import SEEK_BAR_RECT, PlaybackScreen
from game.ui.screenshots import ScreenshotWriter
from tests.game.recording.matches import DURATION_S, change_recorded_result, record_bout
from trained_models import shipped_model


@pytest.fixture
def game(start_game):
    """A game that is one second into the playback of a recording."""
    record_bout(None)
    game = start_game()
    game.click_widgets("Recordings", "Watch")
    game.advance_time(1)
    return game


def test_playback_ends_with_results_and_is_not_recorded(game):
    game.wait_for_screen("ResultsScreen", DURATION_S + 1)
    assert game.screen.match.get_summary()["counts"] == {"attack": 2, "block": 1}
    game.advance_time(1)
    game.click_widgets("Done")
    assert (game.screen_name, len(list_recordings())) == ("RecordingsScreen", 1)


def test_playback_pauses_steps_and_changes_speed(game, get_screen_text):
    playback = game.screen.playback
    game.press_keys(pygame.K_SPACE)
    paused_at_s = playback.match.time_s
    game.advance_time(1)
    game.press_keys(pygame.K_PERIOD, pygame.K_PERIOD, pygame.K_COMMA)
    game.advance_time(0.5)
    assert playback.match.time_s == pytest.approx(paused_at_s + 1 / 30)
    game.click_widgets("Faster", "Play")
    game.advance_time(1)
    assert playback.match.time_s == pytest.approx(paused_at_s + 2.1, abs=0.11)
    assert "Speed × 2" in get_screen_text(game)


def test_seek_bar_seeks_and_updates_view(game):
    game.click_widgets("Pause")
    for fraction in (0.9, 0.25):
        position = SEEK_BAR_RECT.left + fraction * SEEK_BAR_RECT.width, SEEK_BAR_RECT.centery
        game.send_event(pygame.MOUSEBUTTONDOWN, pos=position, button=pygame.BUTTON_LEFT)
        game.send_event(pygame.MOUSEBUTTONUP, pos=position, button=pygame.BUTTON_LEFT)
        game.advance_time(0.5)
        assert game.screen.view.match.time_s == pytest.approx(fraction * DURATION_S, abs=0.05)


@pytest.mark.parametrize(("options", "expected_line_count"), [(["--headless"], 1), ([], 0)])
def test_replay_command_saves_screenshots_with_or_without_window(tmp_path, monkeypatch, options, expected_line_count):
    monkeypatch.setattr("game.ui.app.RESULTS_TIMEOUT_S", 1.1)
    record_bout(path := tmp_path / "bout.match", frame_count=15)
    output_directory = tmp_path / "screenshots"
    result = CliRunner().invoke(app, ["replay", str(path), "--screenshots", str(output_directory), *options])
    assert (result.exit_code, len(result.stdout.splitlines())) == (0, expected_line_count)
    assert pygame.image.load(output_directory / "001.png").size == (1280, 720)


def test_match_paused_during_play_replays_identically(start_game, short_matches):
    game = start_game()
    game.click_widgets("One player", "Boxing", "Start")
    game.advance_time(1)
    game.press_keys(pygame.K_ESCAPE, pygame.K_ESCAPE)
    game.wait_for_screen("ResultsScreen")
    playback = open_playback(list_recordings()[0])
    assert [command.name for command in playback.recording.commands] == ["pause", "resume"]
    assert list_differences(playback.recording, playback.run_to_end()) == []
    assert playback.match.get_summary() == game.screen.match.get_summary()


def test_window_shows_the_result_as_played_if_the_replay_differs(start_game, get_screen_text):
    record_bout(None)
    game = start_game()
    game.click_widgets("Recordings")
    game.advance_time(1)
    assert "differs" not in get_screen_text(game)
    change_recorded_result(list_recordings()[0], score=[7, 30], winner=1)
    game.click_widgets("Back", "Recordings")
    game.advance_time(1)
    assert "replay differs Ann   7 – 30   Bo" in get_screen_text(game)
    game.click_widgets("Watch")
    assert "differs from the match. As played:  Ann  7 – 30  Bo" in get_screen_text(game)
    game.wait_for_screen("RecordedResultsScreen", DURATION_S + 1)
    assert (game.screen.headline, game.screen.match.sport.score) == ("Bo wins", (7, 30))
    assert "ended 10 – 9" in get_screen_text(game)


def test_window_shows_the_recomputed_result_of_another_model(start_game, get_screen_text, tmp_path):
    record_bout(path := tmp_path / "bout.match", models=[shipped_model("boxing"), shipped_model("table-tennis")])
    shipped_model("boxing").save(model_path := tmp_path / "model.npz")
    game = start_game()
    game.stack.push_screen(PlaybackScreen(game.stack, open_playback(path, model_path=model_path)))
    assert "Replayed with another model" in get_screen_text(game)
    game.wait_for_screen("ResultsScreen", DURATION_S + 1)
    assert game.screen.match.get_summary()["counts"]["block"] == 1


def test_headless_screenshots_end_with_the_result_as_played(tmp_path, monkeypatch):
    record_bout(path := tmp_path / "bout.match", frame_count=15)
    change_recorded_result(path, score=[7, 30], winner=1)
    screens = []
    monkeypatch.setattr(ScreenshotWriter, "_save_screenshot", lambda _, stack: screens.append(stack.top_screen))
    result = CliRunner().invoke(app, ["replay", str(path), "--headless", "--screenshots", str(tmp_path)])
    assert (result.exit_code, screens[-1].headline) == (1, "Bo wins")

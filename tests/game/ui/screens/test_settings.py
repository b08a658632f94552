import pygame

from game.settings import Settings, SettingsFile
from tests.game.ui.driver import GameDriver


def test_changes_are_applied_and_saved():
    game = GameDriver()
    game.click_widgets("Settings")
    game.press_keys(pygame.K_LEFT, pygame.K_RIGHT, pygame.K_RIGHT, pygame.K_DOWN, pygame.K_LEFT, pygame.K_F11)
    game.click_widgets("Record matches")
    assert SettingsFile().settings == Settings(50, 70, full_screen=True, record_matches=False)
    assert game.stack.mixer.volume == 0.7


def test_value_between_steps_is_shown_unrounded(start_game, get_screen_text):
    game = start_game(timing_offset_ms=60)
    game.click_widgets("Settings")
    assert "60 ms" in get_screen_text(game)


def test_corrupt_file_shows_toast_on_home_screen(home, get_screen_text):
    home.mkdir()
    (home / "settings.json").write_text('{"volume_percent": ')
    assert "settings.json: is damaged at line 1" in get_screen_text(GameDriver())


def test_save_failure_shows_toast_and_keeps_change(home, get_screen_text):
    game = GameDriver()
    home.write_text("a file, not a directory")
    game.click_widgets("Settings", "Record matches")
    assert "cannot be saved" in get_screen_text(game) and not game.stack.settings.record_matches


def test_privacy_switches_turned_off_in_another_game_apply_during_a_match(start_game):
    game = start_game(has_sensor=True, record_images=True)
    game.join_person(0.0)
    game.click_widgets("One player", "Boxing", "Start")
    recorder = game.screen.recorder
    assert recorder.is_recording_images
    SettingsFile().update_settings(record_images=False)
    game.advance_frame()
    assert recorder.is_active and not recorder.is_recording_images and not game.sensor.is_capturing_images
    SettingsFile().update_settings(record_matches=False)
    game.advance_frame()
    assert not recorder.is_active

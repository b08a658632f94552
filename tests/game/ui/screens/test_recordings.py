import pygame

from game.recording.storage import get_recordings_directory, list_recordings
from game.sports import get_sport
from tests.game.recording.matches import record_bout


def test_recordings_are_paginated_and_unreadable_file_shows_error(start_game, get_screen_text):
    record_bout(None, names=("Zoë", "Bo"))
    for index in range(5):
        (get_recordings_directory() / f"0{index}.match").write_text("something else")
    game = start_game()
    game.click_widgets("Recordings")
    assert "Zoë   10 – 9   Bo" in get_screen_text(game)
    assert "Boxing  ·  0:06" in get_screen_text(game)
    game.click_widgets("Next")
    assert "00.match is not a Counterpunch recording" in get_screen_text(game)
    assert not game.get_widget("Watch").is_enabled


def test_recording_of_unregistered_sport_is_listed(start_game, get_screen_text, monkeypatch):
    record_bout(None)
    game = start_game()
    monkeypatch.setattr("game.sports._definitions", {"table-tennis": get_sport("table-tennis")})
    game.click_widgets("Recordings")
    assert "Boxing  ·  0:06" in get_screen_text(game)


def test_recording_is_deleted_only_after_confirmation(start_game, get_screen_text):
    record_bout(None)
    game = start_game()
    game.click_widgets("Recordings", "Delete")
    game.press_keys(pygame.K_RETURN)
    assert len(list_recordings()) == 1
    game.click_widgets("Delete", "Delete")
    assert list_recordings() == []
    assert "No recordings yet" in get_screen_text(game)

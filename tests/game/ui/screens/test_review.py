from dataclasses import replace

import numpy as np
import pygame
import pytest

from game.annotation.review import ReviewSession
from game.recording.storage import list_recordings
from game.ui.label_editor.timeline import Lane
from game.ui.screens.review import AUTOSAVE_DELAY_S, ReviewScreen
from recognizer.clip import Clip, Label
from recognizer.formats import read_clip
from recognizer.formats.corrections import get_corrections_path
from recognizer.formats.npz import write_npz
from tests.game.recording.matches import record_bout
from tests.recognizer.formats.clips import make_full_clip, make_joints

EDGE_CASE_CLIPS = {
    "all_fields": make_full_clip(),
    "one_frame": Clip(np.zeros(1), make_joints(1, player_count=1)),
    "infinite_joints": Clip(
        np.arange(3) / 30, np.where(np.arange(3)[:, None, None, None] == 1, np.inf, make_joints(3))
    ),
    "many_actions": replace(
        make_full_clip(), labels=tuple(Label(0, f"move {index}", index / 500) for index in range(150))
    ),
}


@pytest.fixture
def game(start_game):
    """A game with a recording open on the review screen."""
    record_bout(None)
    game = start_game()
    game.click_widgets("Recordings", "Review")
    return game


def read_autosaved_labels(game):
    """Wait for the autosave, and return the user's labels as read from disk."""
    game.advance_time(AUTOSAVE_DELAY_S + 0.2)
    return [label for label in read_clip(list_recordings()[0]).labels if label.by == "user"]


def drag_mouse(game, start, *waypoints):
    game.send_event(pygame.MOUSEBUTTONDOWN, pos=start, button=pygame.BUTTON_LEFT)
    for waypoint in waypoints:
        game.send_event(pygame.MOUSEMOTION, pos=waypoint)
    game.send_event(pygame.MOUSEBUTTONUP, pos=waypoints[-1], button=pygame.BUTTON_LEFT)


def get_lane_position(game, time_s, action):
    """Return the canvas position of `time_s` in player 0's lane for `action`."""
    timeline = game.screen.controller.timeline
    return timeline.get_x_at(time_s), timeline.get_lane_rect(Lane(0, action)).centery


def test_navigation_and_selection_save_nothing(game):
    label = game.screen.session.editor.labels[0]
    x, y = get_lane_position(game, label.peak_s, label.action)
    drag_mouse(game, (x, y), (x + 2, y))
    assert game.screen.controller.selected_label is label
    game.press_keys(pygame.K_SPACE, pygame.K_u, pygame.K_n, pygame.K_ESCAPE)
    assert game.screen_name == "RecordingsScreen"
    assert not get_corrections_path(list_recordings()[0]).exists()


def test_keys_add_move_reassign_and_delete_label(game):
    game.send_event(pygame.KEYDOWN, key=pygame.K_RIGHT, mod=pygame.KMOD_SHIFT)
    game.press_keys(pygame.K_DOWN, pygame.K_a, *[pygame.K_PERIOD] * 3, pygame.K_r, pygame.K_p)
    assert read_autosaved_labels(game) == [Label(1, "defend", pytest.approx(1.1), end_s=pytest.approx(1.6))]
    game.press_keys(pygame.K_DELETE)
    assert read_autosaved_labels(game) == []
    game.click_widgets("Undo")
    assert len(read_autosaved_labels(game)) == 1


def test_drag_moves_and_reassigns_label_as_one_undo_step(game):
    label = game.screen.session.editor.labels[0]
    start = get_lane_position(game, label.peak_s, label.action)
    drag_mouse(game, start, get_lane_position(game, 1.5, "defend"), get_lane_position(game, 2.0, "duck"))
    assert read_autosaved_labels(game) == [Label(0, "duck", pytest.approx(2.0))]
    game.press_keys(pygame.K_z)
    assert read_autosaved_labels(game) == []


def test_shortening_guard_by_its_handle_removes_block(game, get_screen_text):
    assert "block" in get_screen_text(game)
    game.press_keys(pygame.K_TAB, pygame.K_TAB)
    timeline, guard = game.screen.controller.timeline, game.screen.controller.selected_label
    x, y = timeline.get_label_rect(guard).move(3, 0).midright
    drag_mouse(game, (x, y), (x - timeline.get_x_at(guard.end_s) + timeline.get_x_at(2.8), y))
    assert [label.end_s for label in read_autosaved_labels(game)] == [pytest.approx(2.8)]
    assert "block" not in get_screen_text(game)


def test_uncertain_labels_are_visited_in_order_and_exclude_confirmed(game, get_screen_text):
    game.press_keys(pygame.K_u)
    assert "1 of 4 unconfirmed labels" in get_screen_text(game)
    game.press_keys(pygame.K_RETURN, pygame.K_u)
    assert "1 of 3 unconfirmed labels" in get_screen_text(game)
    game.press_keys(pygame.K_u)
    assert "2 of 3 unconfirmed labels" in get_screen_text(game)


def test_add_key_labels_visited_near_miss(game):
    game.press_keys(pygame.K_TAB)
    label = game.screen.controller.selected_label
    game.press_keys(pygame.K_DELETE, pygame.K_n, pygame.K_a)
    assert read_autosaved_labels(game) == [Label(0, label.action, pytest.approx(label.peak_s, abs=0.3))]


def test_closing_window_saves_last_edit(game):
    game.press_keys(pygame.K_a)
    game.send_event(pygame.QUIT)
    assert "user" in {label.by for label in read_clip(list_recordings()[0]).labels}


def test_failed_save_shows_toast_and_keeps_screen_open(game, home):
    get_corrections_path(list_recordings()[0]).mkdir()
    (home / "reviewed").touch()
    game.press_keys(pygame.K_a, pygame.K_ESCAPE)
    assert game.screen_name == "ReviewScreen"
    assert "The corrections are not saved" in game.stack.toasts.messages[0]


@pytest.mark.parametrize("clip", EDGE_CASE_CLIPS.values(), ids=EDGE_CASE_CLIPS)
def test_every_key_works_on_edge_case_clip(start_game, tmp_path, get_screen_text, clip):
    write_npz(clip, path := tmp_path / "edge.npz")
    game = start_game()
    game.stack.push_screen(ReviewScreen(game.stack, ReviewSession(path)))
    for key in (pygame.K_LEFT, pygame.K_UP, *b"\t ,.[]rpun-=a\r\x7fzy"):  # these key codes are ASCII
        game.press_keys(key)
        assert "edge.npz" in get_screen_text(game)
    game.press_keys(pygame.K_h)
    assert "Next near miss" in get_screen_text(game)

from dataclasses import replace

import pygame
import pytest

from game.demo import create_demo_loop
from game.loop import MatchLoop
from game.sports import create_match, load_sport_model
from game.ui import app
from recognizer.errors import InputError
from tests.game.ui.driver import make_short_tuning


def create_short_demo():
    demo = create_demo_loop("boxing", seed=3)
    setup = replace(demo.match.setup, tuning=make_short_tuning("boxing"))
    return MatchLoop(create_match(setup), demo.source, demo.puppets)


def test_save_screenshots_matches_headless_run_and_overwrites_no_file(tmp_path):
    (tmp_path / "001.png").write_text("existing")
    loop = create_short_demo()
    app.save_screenshots(loop, tmp_path)
    assert loop.match.get_summary() == create_short_demo().run_to_end().get_summary()
    existing_path, *paths = sorted(tmp_path.glob("*.png"))
    assert existing_path.read_text() == "existing"
    assert len({pygame.image.tobytes(pygame.image.load(path), "RGB") for path in paths}) == len(paths) > 1


def test_save_screenshots_rejects_invalid_directory_before_match_starts(tmp_path):
    (tmp_path / "file").touch()
    loop = create_short_demo()
    with pytest.raises(InputError, match="file"):
        app.save_screenshots(loop, tmp_path / "file" / "screenshots")
    assert loop.match.time_s == 0


def test_watch_match_runs_to_end_and_closes_window(tmp_path, monkeypatch):
    class FixedStepClock:
        def tick(self, frame_rate_hz):
            return 100

    monkeypatch.setattr(pygame, "Clock", FixedStepClock)
    monkeypatch.setattr(app, "RESULTS_TIMEOUT_S", 1.5)
    loop = create_short_demo()
    app.watch_match(loop, tmp_path)
    assert loop.match.get_summary() == create_short_demo().run_to_end().get_summary()
    assert len(list(tmp_path.glob("*.png"))) > 1


def test_run_game_uses_model_override_only_in_matching_sport(tmp_path, monkeypatch, start_game):
    load_sport_model("table-tennis").save(tmp_path / "custom.npz")
    game, uses_shipped_model = start_game(), {}

    def start_each_sport(stack):
        game.stack = stack
        game.click_widgets("One player")
        stack.screens[0].preloader.wait_until_ready()
        game.advance_time(0.1)
        for sport, title in (("boxing", "Boxing"), ("table-tennis", "Table tennis")):
            game.click_widgets(title, "Start")
            uses_shipped_model[sport] = game.screen.loop.match.setup.players[0].model is load_sport_model(sport)
            stack.pop_screen(stack.screens[1])
        return ()

    monkeypatch.setattr(app, "show_frames", start_each_sport)
    app.run_game(tmp_path / "custom.npz")
    assert uses_shipped_model == {"boxing": True, "table-tennis": False}


def test_run_game_rejects_missing_model_before_opening_window(tmp_path):
    with pytest.raises(InputError, match=r"missing\.npz"):
        app.run_game(tmp_path / "missing.npz")

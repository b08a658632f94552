import sys

import pytest

from game.settings import SettingsFile
from game.sports import list_sport_names
from game.ui.toolkit.text import draw_text
from tests.game.ui.camera_driver import CameraGameDriver
from tests.game.ui.driver import GameDriver, get_short_sport


@pytest.fixture
def start_game():
    """A factory of `GameDriver`s with the given settings, which skip tutorials by default and close after the test."""
    games = []

    def create_game(has_sensor=False, **settings):
        SettingsFile().update_settings(**{"tutorials_seen": list_sport_names(), **settings})
        games.append(GameDriver(has_sensor))
        return games[-1]

    yield create_game
    for game in games:
        game.stack.close()


@pytest.fixture
def start_camera_game(monkeypatch):
    """Like `start_game` for `CameraGameDriver`s. By default the player has agreed to camera 0 and has set it up."""
    games = []

    def create_game(has_models=True, camera_source=None, **settings):
        defaults = {"tutorials_seen": list_sport_names(), "camera_allowed": True, "camera_index": 0}
        SettingsFile().update_settings(**defaults | settings)
        games.append(CameraGameDriver(monkeypatch, has_models, camera_source))
        return games[-1]

    yield create_game
    for game in games:
        game.stack.close()


@pytest.fixture
def short_matches(monkeypatch):
    """Make every match that the menus start end within seconds."""
    monkeypatch.setattr("game.ui.screens.match_config.get_sport", get_short_sport)


@pytest.fixture
def get_screen_text(monkeypatch):
    """A function that draws one frame of a game and returns its text, without headings."""

    def collect_text(game):
        lines = []

        def record_text(surface, text, *args, **kwargs):
            lines.append(text)
            return draw_text(surface, text, *args, **kwargs)

        with monkeypatch.context() as patch:
            for name, module in list(sys.modules.items()):
                if name.startswith("game.ui.") and vars(module).get("draw_text") is draw_text:
                    patch.setattr(module, "draw_text", record_text)
            game.render_frame()
        return " ".join(lines)

    return collect_text

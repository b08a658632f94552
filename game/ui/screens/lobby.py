"""The lobby, where the players are configured before each match."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from pygame import Rect, Surface

from game.frames import PLAYER_COUNT
from game.profiles import list_profile_names
from game.sports import LEVELS, get_sport
from game.ui.input.key_bindings import JOIN_KEY
from game.ui.scene import draw_backdrop
from game.ui.screen_stack import Screen, ScreenStack
from game.ui.screens.gameplay import start_match
from game.ui.screens.join_prompt import draw_join_dial, enable_slots
from game.ui.screens.match_config import MatchConfig
from game.ui.screens.previews import draw_player_preview
from game.ui.screens.tutorial import TutorialScreen, list_tutorial_steps
from game.ui.toolkit import palette
from game.ui.toolkit.drawing import draw_panel
from game.ui.toolkit.layout import BODY, FOOTER, layout_column, layout_row
from game.ui.toolkit.text import FONT_LARGE, FONT_NORMAL, draw_text
from game.ui.toolkit.widgets import Button, Choice, Widget

CARD_RECTS = layout_row(BODY, PLAYER_COUNT, gap=32)
HEADER_HEIGHT, PORTRAIT_HEIGHT, ADVICE_HEIGHT = 64, 384, 44
ROW_RECT = Rect(0, 0, 296, 70)
MARGIN = 16
HAND_TITLES = {"right": "Right hand", "left": "Left hand"}
LEVEL_TITLES = {level: level.capitalize() for level in LEVELS}


class LobbyScreen(Screen):
    """Edits `config` with one card of choices per player, and starts the tutorial or the match."""

    def __init__(self, stack: ScreenStack, config: MatchConfig) -> None:
        super().__init__(stack)
        self.config = config
        self.title = get_sport(config.sport).title
        back_rect, swap_rect, tutorial_rect, start_rect = layout_row(FOOTER, 4)
        self._start_button = Button(start_rect, "Start", self._start_tutorial_or_match, size=FONT_LARGE)
        self._tutorial_button = Button(tutorial_rect, "How to play", self._open_tutorial)
        self._footer_buttons = [
            Button(back_rect, "Back", self.go_back),
            Button(swap_rect, "Swap sides", self._swap_players),
            self._tutorial_button,
            self._start_button,
        ]

    def on_enter(self) -> None:
        self._rebuild_widgets()
        self.focus = self._start_button

    def on_slot_changed(self, player: int) -> None:
        self._rebuild_widgets()

    def advance_time(self, elapsed_s: float) -> None:
        room = self.stack.room
        are_players_present = all(room and room.is_present(player) for player in self.config.sensor_players)
        self._start_button.is_enabled = are_players_present
        self._tutorial_button.is_enabled = are_players_present and bool(list_tutorial_steps(self.config))

    def draw_backdrop(self, surface: Surface) -> None:
        draw_backdrop(surface, self.config.sport)

    def draw_content(self, surface: Surface) -> None:
        for player, card in enumerate(CARD_RECTS):
            draw_panel(surface, card, edge=palette.PLAYER_COLORS[player], opacity=215)
            header, name = card.move_to(height=HEADER_HEIGHT), self.config.get_player_name(player)
            draw_panel(surface, header, palette.PLAYER_COLORS[player])
            draw_text(surface, name, FONT_LARGE, width=header.width - 40, center=header.center)
            self._draw_player(surface, card, player)

    def _draw_player(self, surface: Surface, card: Rect, player: int) -> None:
        stack, player_config = self.stack, self.config.players[player]
        uses_sensor = player_config.control == "sensor"
        portrait = Rect(card.left, card.top + HEADER_HEIGHT - 20, card.width - ROW_RECT.width - MARGIN, PORTRAIT_HEIGHT)
        if uses_sensor and stack.room and not stack.room.is_present(player):
            draw_join_dial(surface, portrait.center, stack, radius=100)
            key_position = portrait.centerx, portrait.centery + 116
            draw_text(surface, f"or press {JOIN_KEY.name}", FONT_NORMAL, palette.MUTED, midtop=key_position)
        else:
            draw_player_preview(surface, portrait, stack, player, self.config.sport, player_config.hand)
        if uses_sensor and (advice := self._get_advice(player)):
            position = card.centerx, card.bottom - ADVICE_HEIGHT
            draw_text(surface, advice, FONT_NORMAL, palette.GOLD, width=card.width - 2 * MARGIN, midtop=position)

    def _get_advice(self, player: int) -> str | None:
        room = self.stack.room
        if not (room and self.stack.is_sensor_active):
            return f"Waiting for the {self.stack.sensor_noun}"
        return room.get_advice(player) if room.has_joined(player) else "Raise a hand above your head to join"

    def _rebuild_widgets(self) -> None:
        """Recreate the players' widgets, keeping the focus at the same position."""
        enable_slots(self.stack, self.config.sensor_players)
        focus_rect = self._focus and self._focus.rect
        self.widgets = [*self._make_player_widgets(0), *self._make_player_widgets(1), *self._footer_buttons]
        self.focus = next((widget for widget in self.widgets if widget.rect == focus_rect), self._start_button)

    def _make_player_widgets(self, player: int) -> list[Widget]:
        stack, player_config = self.stack, self.config.players[player]
        first_row = ROW_RECT.move_to(topright=CARD_RECTS[player].move(-MARGIN, HEADER_HEIGHT + MARGIN).topright)
        rows = layout_column(first_row, 4, gap=12)
        control_titles = {"sensor": stack.sensor_title, "keyboard": "Keyboard", "computer": "Computer"}
        if not stack.is_sensor_expected and player_config.control != "sensor":
            del control_titles["sensor"]
        profile_names = (*list_profile_names(), player_config.profile)
        profile_titles = {None: "Guest"} | {name: name for name in profile_names if name}
        widgets: list[Widget] = [
            self._make_choice(rows[0], player, "control", control_titles, "Who or what moves this player"),
            self._make_choice(rows[1], player, "level", LEVEL_TITLES, "How well the computer plays")
            if player_config.control == "computer"
            else self._make_choice(rows[1], player, "profile", profile_titles, "Profiles are made from the main menu"),
            self._make_choice(rows[2], player, "hand", HAND_TITLES, "The stronger hand, which holds the paddle"),
        ]
        if player_config.control == "sensor" and stack.room and stack.room.has_joined(player):
            release_slot = partial(stack.room.release_slot, player)
            widgets.append(Button(rows[3], "Someone else", release_slot, "Give up this place"))
        return widgets

    def _make_choice(self, rect: Rect, player: int, field: str, options: Mapping[Any, str], hint: str) -> Choice[Any]:
        """Return a widget bound to one `field` of the `PlayerConfig` of `player`."""
        player_config = self.config.players[player]

        def set_value(value: object) -> None:
            setattr(player_config, field, value)
            self.config.reset_win_counts()
            if field == "control":
                self._rebuild_widgets()

        return Choice(rect, "", options, partial(getattr, player_config, field), set_value, hint)

    def _swap_players(self) -> None:
        self.config.players.reverse()
        self.stack.swap_slots()
        self._rebuild_widgets()

    def _open_tutorial(self) -> None:
        if list_tutorial_steps(self.config):  # `is_enabled` lags `config` by one time step
            self.stack.push_screen(TutorialScreen(self.stack, self.config, on_finish=self.stack.pop_screen))

    def _start_tutorial_or_match(self) -> None:
        stack, config = self.stack, self.config
        if list_tutorial_steps(config) and config.sport not in stack.settings.tutorials_seen:
            stack.push_screen(TutorialScreen(stack, config, on_finish=partial(start_match, stack, config, self)))
        else:
            start_match(stack, config, self)

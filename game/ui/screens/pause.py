"""The pause menu."""

from collections.abc import Callable, Mapping, Sequence

from pygame import Rect, Surface

from game.sports import Control
from game.ui.input.key_bindings import KEY_SETS
from game.ui.screen_stack import Screen, ScreenStack
from game.ui.screens.settings import SettingsScreen
from game.ui.toolkit import palette
from game.ui.toolkit.drawing import draw_heading, draw_keycap, draw_panel
from game.ui.toolkit.layout import CANVAS, SAFE_AREA, layout_column
from game.ui.toolkit.text import FONT_NORMAL, FONT_SMALL, draw_text
from game.ui.toolkit.widgets import Button

FIRST_BUTTON_RECT = Rect(0, 0, 440, 66).move_to(midtop=(CANVAS.centerx, 170))
KEY_PANEL = Rect(0, FIRST_BUTTON_RECT.top, 280, 386)
KEY_PANELS = (KEY_PANEL.move_to(left=SAFE_AREA.left), KEY_PANEL.move_to(right=SAFE_AREA.right))


class PauseScreen(Screen):
    """A menu over the paused match, flanked by each keyboard player's keys.

    Args:
        stack: The screen stack.
        actions: Buttons after Resume and Settings, as actions by label.
        controls: The sport's keyboard controls.
        keyboard_players: Indices of the players whose keys are listed.
    """

    is_opaque = False

    def __init__(
        self,
        stack: ScreenStack,
        actions: Mapping[str, Callable[[], object]],
        controls: Sequence[Control] = (),
        keyboard_players: Sequence[int] = (),
    ) -> None:
        super().__init__(stack)
        self._controls, self._keyboard_players = controls, keyboard_players
        actions = {"Resume": self.go_back, "Settings": lambda: stack.push_screen(SettingsScreen(stack)), **actions}
        rects = layout_column(FIRST_BUTTON_RECT, len(actions))
        self.widgets = [Button(rect, *item) for rect, item in zip(rects, actions.items(), strict=True)]

    def draw_content(self, surface: Surface) -> None:
        draw_heading(surface, "Paused", 72, midbottom=FIRST_BUTTON_RECT.move(0, -28).midtop)
        for player in self._keyboard_players:
            self._draw_key_panel(surface, player)

    def _draw_key_panel(self, surface: Surface, player: int) -> None:
        panel, keys = KEY_PANELS[player], KEY_SETS[player]
        draw_panel(surface, panel, edge=palette.PLAYER_COLORS[player])
        draw_text(surface, f"Player {player + 1}", FONT_NORMAL, midtop=panel.move(0, 20).midtop)
        area = panel.inflate(-40, -80).move(0, 24)
        row_height = area.height // len(keys)
        for index, (key, control) in enumerate(zip(keys, self._controls, strict=False)):
            y = area.top + row_height * index + row_height // 2
            draw_keycap(surface, key.name, center=(area.left + 40, y))
            draw_text(surface, control.title, FONT_SMALL, width=area.width - 96, midleft=(area.left + 96, y + 2))

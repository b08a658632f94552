"""The dialog that asks who has claimed the slot of an absent player with a profile."""

from collections.abc import Callable

from pygame import Surface

from game.sources.room import Room
from game.ui.screen_stack import Screen, ScreenStack
from game.ui.screens.confirm import CONTENT_RECT, DIALOG_RECT
from game.ui.toolkit import palette
from game.ui.toolkit.drawing import draw_heading, draw_panel, draw_paragraph
from game.ui.toolkit.layout import layout_row
from game.ui.toolkit.text import truncate_text
from game.ui.toolkit.widgets import Button

HEADING_FONT_SIZE = 42
MAX_NAME_WIDTH = 420
EXPLANATION = "The game learns from each player's own moves, so it has to know who this is."


class IdentityDialog(Screen):
    """Confirms, rejects or changes the profile of a claimed slot. Escape rejects the claim.

    Args:
        stack: The screen stack.
        room: The room in which the slot needs confirmation.
        player: Index of the slot.
        profile: The name of the absent player's profile.
        change_player: Called after the dialog has closed, if someone else will play. It must end everything that
            records under `profile`.
    """

    is_opaque = False
    reserves_slots = True

    def __init__(
        self, stack: ScreenStack, room: Room, player: int, profile: str, change_player: Callable[[], object]
    ) -> None:
        super().__init__(stack)
        self._room, self._player, self._change_player = room, player, change_player
        self._question = f"Is that {truncate_text(profile, HEADING_FONT_SIZE, MAX_NAME_WIDTH)}?"
        yes_rect, wait_rect, change_rect = layout_row(CONTENT_RECT.move_to(height=72, bottom=CONTENT_RECT.bottom), 3)
        self.widgets = [
            Button(yes_rect, "Yes", self._accept_claim, f"Carry on as {profile}"),
            Button(wait_rect, "No, wait", self.go_back, f"Keep this place for {profile}"),
            Button(change_rect, "Change player", self._replace_player, "Leave any match or warm-up, and choose a name"),
        ]

    def go_back(self) -> None:
        self._room.reject_claim(self._player)
        self.stack.frames = ()  # They contain the claimant, and the screen below receives this time step.
        self.stack.pop_screen()

    def draw_content(self, surface: Surface) -> None:
        draw_panel(surface, DIALOG_RECT, edge=palette.PLAYER_COLORS[self._player])
        heading_rect = draw_heading(surface, self._question, HEADING_FONT_SIZE, midtop=CONTENT_RECT.midtop)
        draw_paragraph(surface, EXPLANATION, CONTENT_RECT.move_to(top=heading_rect.bottom + 22), centered=True)

    def _accept_claim(self) -> None:
        self._room.confirm_claim(self._player)
        self.stack.pop_screen()

    def _replace_player(self) -> None:
        self._accept_claim()
        self._change_player()

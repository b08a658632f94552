"""The base class of the screens that capture one player's motion from the sensor."""

from abc import ABC, abstractmethod

from pygame import Rect, Surface

from game.frames import PLAYER_COUNT
from game.sports.definition import SportDefinition
from game.ui.scene import draw_character
from game.ui.screen_stack import Screen, ScreenStack
from game.ui.screens.identity import IdentityDialog
from game.ui.screens.join_prompt import draw_join_prompt
from game.ui.screens.previews import get_tracked_pose
from game.ui.screens.status_overlays import draw_pause_progress, draw_sensor_problem
from game.ui.toolkit import palette
from game.ui.toolkit.drawing import draw_heading, draw_panel, draw_paragraph
from game.ui.toolkit.layout import BODY, FOOTER
from game.ui.toolkit.text import FONT_NORMAL, FONT_SMALL, draw_text
from game.ui.toolkit.widgets import Button, Widget
from recognizer.skeleton import Hand

CARD_RECT = BODY.move_to(width=780)
PREVIEW_RECT = BODY.move_to(width=BODY.width - CARD_RECT.width - 24, right=BODY.right)
START_BUTTON_RECT = FOOTER.move_to(width=280, right=FOOTER.right)
STOP_HINT = "To stop, hold one arm straight, out and down, with the other at your side."


def draw_prompt(
    surface: Surface,
    rect: Rect,
    title: str,
    text: str,
    title_color: palette.Color = palette.GOLD,
    font_size: int = FONT_NORMAL,
) -> None:
    """Draw `title` as a heading at the top of `rect`, and wrap `text` below it at `font_size`."""
    title_rect = draw_heading(surface, title, 54, title_color, topleft=rect.move(-8, 0).topleft)
    draw_paragraph(surface, text, rect.move_to(top=title_rect.bottom + 18), font_size)


class CaptureScreen(Screen, ABC):
    """Shows a card of instructions beside a live preview of the captured player.

    Before a capture, it follows the player who controls the hand pointer, or else any tracked player.
    During a capture, the player does not change, and the pause gesture replaces the hand pointer.

    Attributes:
        player_name: The profile that the capture belongs to.
        sport: The sport whose character the preview draws.
        player: The index of the captured player's slot, or None if nobody is tracked.
        hand: The player's dominant hand, initially the one that they raised to join.
        is_capture_started: Whether a capture has started and not yet finished.
    """

    def __init__(self, stack: ScreenStack, player_name: str, sport: SportDefinition) -> None:
        super().__init__(stack)
        self.player_name = player_name
        self.sport = sport
        self.player = stack.pointer.player
        self.hand: Hand = stack.room.get_join_hand(self.player) if stack.room and self.player is not None else "right"
        self._start_button = Button(START_BUTTON_RECT, "Start", self._handle_start)
        self._set_capture_started(False)

    def make_option_widgets(self) -> list[Widget]:
        """Create the widgets for the options that can be set before a capture."""
        return []

    @abstractmethod
    def start_capture(self) -> None:
        """Reset the state for a new capture."""

    @abstractmethod
    def update_capture(self, player: int) -> None:
        """Process `stack.frames` for `player`, and call `finish_capture` once there is a result."""

    @abstractmethod
    def draw_card(self, surface: Surface) -> None:
        """Draw the contents of `CARD_RECT`."""

    def finish_capture(self) -> None:
        """End the capture, and offer to repeat it."""
        self._start_button = Button(START_BUTTON_RECT, "Again", self._handle_start)
        self._set_capture_started(False)

    def create_identity_dialog(self, player: int) -> Screen | None:
        room = self.stack.room
        if not (room and self.is_capture_started and player == self.player):
            return None
        return IdentityDialog(self.stack, room, player, self.player_name, self.go_back)

    def advance_time(self, elapsed_s: float) -> None:
        if self.is_capture_started and self.player is not None:
            self.update_capture(self.player)
            return
        tracked_players = [player for player in range(PLAYER_COUNT) if get_tracked_pose(self.stack, player) is not None]
        players_by_priority = (self.stack.pointer.player, self.player, *tracked_players)
        self.player = next((player for player in players_by_priority if player in tracked_players), None)
        self._start_button.is_enabled = self.player is not None

    def draw_content(self, surface: Surface) -> None:
        draw_panel(surface, CARD_RECT, opacity=215)
        self.draw_card(surface)
        self._draw_preview(surface)
        if self.stack.sensor_problem:
            draw_sensor_problem(surface, self.stack)
        draw_pause_progress(surface, self.stack.pause_progress, "Hold to stop")

    def _handle_start(self) -> None:
        if self.player is not None:
            self.start_capture()
            self._set_capture_started(True)

    def _set_capture_started(self, is_started: bool) -> None:
        self.is_capture_started = self.reserves_slots = is_started
        self.uses_hand_pointer = not is_started
        if is_started:
            self.widgets = [self.make_back_button()]
            self.widgets[0].hint = STOP_HINT
        else:
            self.widgets = [self._start_button, self.make_back_button(), *self.make_option_widgets()]

    def _draw_preview(self, surface: Surface) -> None:
        room, player, text_width = self.stack.room, self.player, PREVIEW_RECT.width - 20
        draw_panel(surface, PREVIEW_RECT, edge=None if player is None else palette.PLAYER_COLORS[player], opacity=215)
        if player is None or (joints := get_tracked_pose(self.stack, player)) is None:
            draw_join_prompt(surface, PREVIEW_RECT.inflate(-40, -140), self.stack)
            return
        draw_character(surface, PREVIEW_RECT.inflate(-8, -90), joints, player, self.sport.name, self.hand)
        draw_text(surface, self.player_name, FONT_NORMAL, width=text_width, midtop=PREVIEW_RECT.move(0, 16).midtop)
        if advice := room and room.get_advice(player):
            position = PREVIEW_RECT.move(0, -14).midbottom
            draw_text(surface, advice, FONT_SMALL, palette.GOLD, width=text_width, midbottom=position)

"""Screens that show a match without player input."""

from collections.abc import Sequence

import pygame
from pygame import Event, Surface

from game.loop import MatchLoop
from game.ui.input.key_bindings import OVERLAY_KEY
from game.ui.scene import MatchView
from game.ui.screen_stack import CONFIRM_KEYS, Screen, ScreenStack
from game.ui.screens.pause import PauseScreen
from game.ui.screens.results import ResultsScreen
from game.ui.screens.status_overlays import RECORDING_INDICATOR_RECT
from game.ui.toolkit.layout import FOOTER
from game.ui.toolkit.widgets import Button


class MatchScreen(Screen):
    """Advances and draws a match, and replaces itself with the results when the match ends.

    Args:
        stack: The screen stack.
        loop: The match. It is closed with the screen.
        viewers: Indices of the players who each get a viewport. Empty for a spectator's view.
    """

    indicator_top = RECORDING_INDICATOR_RECT.top

    def __init__(self, stack: ScreenStack, loop: MatchLoop, viewers: Sequence[int] = ()) -> None:
        super().__init__(stack)
        self.loop = loop
        self.view = MatchView(loop.match, viewers, stack.mixer)

    def close(self) -> None:
        self.stack.mixer.fade_out()
        self.loop.close()

    def go_back(self) -> None:
        self.stack.mixer.fade_out()
        self.stack.push_screen(self.create_pause_screen())

    def handle_event(self, event: Event) -> None:
        if event.type == pygame.KEYDOWN and event.key == OVERLAY_KEY:
            self.view.is_overlay_visible = not self.view.is_overlay_visible
        elif event.type == pygame.KEYDOWN and event.key in CONFIRM_KEYS and self.loop.finished:
            self.view.skip_post_match()
        else:
            super().handle_event(event)

    def advance_time(self, elapsed_s: float) -> None:
        self.loop.advance_time(elapsed_s)
        self.view.advance_time(elapsed_s)
        if self.view.is_done if self.loop.match.finished else self.loop.finished:
            self.stack.replace_screen(self.create_results_screen())

    def draw_frame(self, surface: Surface) -> None:
        self.view.draw_frame(surface)

    def create_pause_screen(self) -> Screen:
        """Create the screen that Escape opens."""
        return PauseScreen(self.stack, {"Leave": self._leave_match})

    def create_results_screen(self) -> Screen:
        """Create the screen that follows the match."""
        return ResultsScreen(self.stack, self.loop.match)

    def _leave_match(self) -> None:
        self.stack.pop_screen()  # the pause screen
        self.stack.pop_screen()


class DemoScreen(MatchScreen):
    """A match opened from the menu. Its Back button lets a player leave without a keyboard."""

    def __init__(self, stack: ScreenStack, loop: MatchLoop) -> None:
        super().__init__(stack, loop)
        self.widgets = [Button(FOOTER.move_to(width=160), "Back", stack.pop_screen)]

    def draw_frame(self, surface: Surface) -> None:
        super().draw_frame(surface)
        self.draw_widgets(surface)

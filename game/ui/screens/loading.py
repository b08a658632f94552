"""The loading screen, shown when a player opens a screen before the preloader is ready."""

from collections.abc import Callable

from pygame import Rect, Surface

from game.ui.preloader import Preloader
from game.ui.screen_stack import Screen, ScreenStack
from game.ui.toolkit import palette
from game.ui.toolkit.drawing import draw_heading, draw_progress_bar
from game.ui.toolkit.layout import CANVAS
from game.ui.toolkit.text import FONT_SMALL, draw_text

BAR_RECT = Rect(0, 0, 560, 14).move_to(center=CANVAS.center)
FIRST_RUN_NOTE_DELAY_S = 3.0
FIRST_RUN_NOTE = "The first start compiles the game for this computer. Later ones are quick."


def push_when_loaded(stack: ScreenStack, preloader: Preloader, create_screen: Callable[[], Screen]) -> None:
    """Push the result of `create_screen` if `preloader` is ready, else a `LoadingScreen` that will."""
    stack.push_screen(create_screen() if preloader.is_ready else LoadingScreen(stack, preloader, create_screen))


def draw_preload_progress(surface: Surface, preloader: Preloader, bar_rect: Rect) -> None:
    """Draw a progress bar at `bar_rect`, with the description of the running task below it."""
    draw_progress_bar(surface, bar_rect, preloader.progress)
    position = bar_rect.move(0, 14).midbottom
    draw_text(surface, f"{preloader.task_description}…", FONT_SMALL, palette.MUTED, midtop=position)


class LoadingScreen(Screen):
    """Shows the progress of `preloader`, then replaces itself with the result of `create_screen`."""

    def __init__(self, stack: ScreenStack, preloader: Preloader, create_screen: Callable[[], Screen]) -> None:
        super().__init__(stack)
        self._preloader, self._create_screen = preloader, create_screen
        self.widgets = [self.make_back_button()]

    def advance_time(self, elapsed_s: float) -> None:
        self._preloader.yield_time_slice()
        if self._preloader.is_ready:
            self.stack.replace_screen(self._create_screen())

    def draw_content(self, surface: Surface) -> None:
        draw_heading(surface, "Getting ready", midbottom=BAR_RECT.move(0, -30).midtop)
        draw_preload_progress(surface, self._preloader, BAR_RECT)
        if self.stack.time_s > FIRST_RUN_NOTE_DELAY_S:
            draw_text(surface, FIRST_RUN_NOTE, FONT_SMALL, midtop=BAR_RECT.move(0, 70).midbottom)

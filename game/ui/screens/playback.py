"""The playback screen: a recorded match with pause, seek, step and speed controls."""

import pygame
from pygame import Event, Rect, Surface

from game.recording.playback import Playback
from game.ui.input.keyboard_layout import get_key_name, get_physical_key
from game.ui.scene import MatchView
from game.ui.screen_stack import Screen, ScreenStack
from game.ui.screens.match import MatchScreen
from game.ui.screens.recorded_results import RecordedResultsScreen
from game.ui.toolkit import palette
from game.ui.toolkit.drawing import draw_panel, draw_progress_bar
from game.ui.toolkit.layout import CANVAS, SAFE_AREA, layout_row
from game.ui.toolkit.text import FONT_SMALL, draw_text, render_text, truncate_text
from game.ui.toolkit.widgets import Button

SEEK_STEP_S = 5.0
CONTROLS_TIMEOUT_S = 3.0  # the controls are hidden after this long without input
CONTROLS_RECT = Rect(SAFE_AREA.left, 566, SAFE_AREA.width, 142)
SEEK_BAR_RECT = Rect(CONTROLS_RECT.left + 92, CONTROLS_RECT.top + 17, CONTROLS_RECT.width - 184, 10)
BUTTONS_RECT = Rect(CONTROLS_RECT.left + 16, CONTROLS_RECT.top + 42, CONTROLS_RECT.width - 32, 64)
MINIMIZED_BAR_RECT = Rect(0, CANVAS.bottom - 5, CANVAS.width, 5)
NOTICE_CENTER = (CANVAS.centerx, CONTROLS_RECT.top - 30)
MAX_NAME_WIDTH = 200
PUNCTUATION_NAMES = {",": "Comma", ".": "Full stop", ";": "Semicolon", ":": "Colon"}


def _format_shortcuts() -> str:
    key_names = map(get_key_name, (pygame.K_COMMA, pygame.K_PERIOD))
    step_keys = ", ".join(PUNCTUATION_NAMES.get(name, name) for name in key_names)
    return f"Space: pause   ·   Left, Right: 5 s   ·   {step_keys}: a frame   ·   Up, Down: speed   ·   Tab: recognizer"


def format_duration(duration_s: float) -> str:
    """Format `duration_s` as minutes and whole seconds, such as "1:05"."""
    minutes, seconds = divmod(int(duration_s), 60)
    return f"{minutes}:{seconds:02}"


class PlaybackScreen(MatchScreen):
    """Shows `playback` under transport controls, and ends with the results screen.

    If the replay differs from its recording, a notice gives the score as played. So do the results, unless the user
    chose another model.
    """

    def __init__(self, stack: ScreenStack, playback: Playback) -> None:
        super().__init__(stack, playback.loop)
        self.playback = playback
        self._notice = _format_difference_notice(playback)
        self._shows_recorded_result = bool(self._notice) and not playback.has_model_override
        self._idle_s = 0.0
        self._is_view_stale = False  # set by a seek, after which the view must be recreated
        self._drag_x: int | None = None  # set while the mouse drags the seek bar
        actions = {
            "Leave": self.go_back,
            "− 5 s": lambda: self._seek_to(playback.position_s - SEEK_STEP_S),
            "Pause": self._toggle_pause,
            "+ 5 s": lambda: self._seek_to(playback.position_s + SEEK_STEP_S),
            "Step": lambda: playback.step_frames(1),
            "Slower": lambda: playback.change_speed(-1),
            "Faster": lambda: playback.change_speed(1),
        }
        buttons = {
            label: Button(rect, self._get_pause_label if label == "Pause" else label, action)
            for rect, (label, action) in zip(layout_row(BUTTONS_RECT, len(actions), 14), actions.items(), strict=True)
        }
        self.widgets = list(buttons.values())
        self.focus = buttons["Pause"]
        self._key_actions = {
            pygame.K_SPACE: self._toggle_pause,
            pygame.K_LEFT: actions["− 5 s"],
            pygame.K_RIGHT: actions["+ 5 s"],
            pygame.K_HOME: lambda: self._seek_to(0.0),
            pygame.K_COMMA: lambda: playback.step_frames(-1),
            pygame.K_PERIOD: actions["Step"],
            pygame.K_DOWN: actions["Slower"],
            pygame.K_UP: actions["Faster"],
        }

    def go_back(self) -> None:
        self.stack.pop_screen()

    def handle_event(self, event: Event) -> None:
        if event.type in (pygame.KEYDOWN, pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN):
            self._idle_s = 0.0
        if event.type == pygame.KEYDOWN and get_physical_key(event) in self._key_actions:
            self._key_actions[get_physical_key(event)]()
        elif not self._handle_drag(event):
            super().handle_event(event)

    def advance_time(self, elapsed_s: float) -> None:
        playback = self.playback
        self._idle_s = 0.0 if self.stack.pointer.player is not None else self._idle_s + elapsed_s
        previous_time_s = playback.match.time_s
        playback.advance_time(elapsed_s)
        if self._is_view_stale or self.loop is not playback.loop:
            if playback.is_seeking:
                return
            self._recreate_view()
        if playback.is_paused:
            self.view.advance_time(playback.match.time_s - previous_time_s)
            return
        self.view.advance_time(elapsed_s * playback.speed)
        # The post-match sequence would celebrate the recomputed winner.
        has_post_match = playback.match.sport.finished and not self._shows_recorded_result
        if self.view.is_done if has_post_match else self.loop.finished:
            self.stack.replace_screen(self.create_results_screen())

    def create_results_screen(self) -> Screen:
        recording = self.playback.recording
        if not (recording and self._shows_recorded_result):
            return super().create_results_screen()
        return RecordedResultsScreen(self.stack, recording.result, self.loop.match, recording.header.program_version)

    def draw_frame(self, surface: Surface) -> None:
        self.view.draw_frame(surface)
        if self._notice:
            text_rect = render_text(self._notice, FONT_SMALL).get_rect(center=NOTICE_CENTER)
            draw_panel(surface, text_rect.inflate(44, 22), palette.INK, palette.GOLD, opacity=235)
            draw_text(surface, self._notice, FONT_SMALL, palette.GOLD, center=NOTICE_CENTER)
        fraction = self.playback.position_s / (self.playback.duration_s or 1.0)
        if self._idle_s > CONTROLS_TIMEOUT_S and not self.playback.is_paused:
            bar_rect = MINIMIZED_BAR_RECT.move_to(width=MINIMIZED_BAR_RECT.width * fraction)
            pygame.draw.rect(surface, palette.GOLD, bar_rect)
        else:
            self._draw_controls(surface, fraction)

    def _draw_controls(self, surface: Surface, fraction: float) -> None:
        playback = self.playback
        draw_panel(surface, CONTROLS_RECT, palette.INK, opacity=235)
        draw_progress_bar(surface, SEEK_BAR_RECT, fraction)
        knob_x = self._drag_x or SEEK_BAR_RECT.left + SEEK_BAR_RECT.width * fraction
        pygame.draw.aacircle(surface, palette.TEXT, (knob_x, SEEK_BAR_RECT.centery), 10)
        position_text, duration_text = format_duration(playback.position_s), format_duration(playback.duration_s)
        draw_text(surface, position_text, FONT_SMALL, midright=SEEK_BAR_RECT.move(-22, 1).midleft)
        draw_text(surface, duration_text, FONT_SMALL, midleft=SEEK_BAR_RECT.move(22, 1).midright)
        content_rect = CONTROLS_RECT.inflate(-44, -16)
        draw_text(surface, _format_shortcuts(), 16, palette.MUTED, bottomleft=content_rect.bottomleft)
        draw_text(surface, f"Speed × {playback.speed:g}", 16, palette.GOLD, bottomright=content_rect.bottomright)
        self.draw_widgets(surface)

    def _get_pause_label(self) -> str:
        return "Play" if self.playback.is_paused else "Pause"

    def _toggle_pause(self) -> None:
        self.playback.is_paused = not self.playback.is_paused
        self.stack.mixer.fade_out()

    def _seek_to(self, position_s: float) -> None:
        self.playback.seek_to(position_s)
        self._is_view_stale = True

    def _handle_drag(self, event: Event) -> bool:
        """Update the drag of the seek bar, and return whether one is in progress.

        Seeking backward recomputes the match, so the seek waits until the button is released.
        """
        is_pressed = event.type == pygame.MOUSEBUTTONDOWN and SEEK_BAR_RECT.inflate(24, 28).collidepoint(event.pos)
        if is_pressed or (self._drag_x and event.type == pygame.MOUSEMOTION):
            self._drag_x = min(max(event.pos[0], SEEK_BAR_RECT.left), SEEK_BAR_RECT.right)
        elif self._drag_x and event.type == pygame.MOUSEBUTTONUP:
            self._seek_to((self._drag_x - SEEK_BAR_RECT.left) / SEEK_BAR_RECT.width * self.playback.duration_s)
            self._drag_x = None
        return self._drag_x is not None

    def _recreate_view(self) -> None:
        previous_view = self.view
        self.loop, self._is_view_stale = self.playback.loop, False
        self.stack.mixer.fade_out()
        self.view = MatchView(self.loop.match, previous_view.viewers, self.stack.mixer)
        self.view.is_overlay_visible = previous_view.is_overlay_visible


def _format_difference_notice(playback: Playback) -> str | None:
    if not (playback.recording and playback.differences):
        return None
    first_name, second_name = (
        truncate_text(player.name, FONT_SMALL, MAX_NAME_WIDTH) for player in playback.setup.players
    )
    first_score, second_score = playback.recording.result.score
    cause = "Replayed with another model" if playback.has_model_override else "This replay differs from the match"
    return f"{cause}. As played:  {first_name}  {first_score} – {second_score}  {second_name}"

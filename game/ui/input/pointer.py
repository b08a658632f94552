"""A pointer that follows a person's hand and presses widgets by dwelling on them."""

import math
from collections.abc import Sequence
from typing import Protocol

import pygame
from pygame import Rect, Surface, Vector2
from pygame.typing import Point

from game.sources.room import Person
from game.ui.input.gestures import DwellTimer, compute_pointer_position
from game.ui.toolkit import palette
from game.ui.toolkit.drawing import draw_progress_ring
from game.ui.toolkit.layout import CANVAS
from game.ui.toolkit.widgets import Widget

DWELL_S = 1.1
SMOOTHING_TIME_CONSTANT_S = 0.09
TRACKING_TIMEOUT_S = 0.25
REARM_DISTANCE_PX = 70
CURSOR_RADIUS = 34
HYSTERESIS_PX = 28  # how far the hand may drift off its widget; a camera's landmarks drift by about this much


class WidgetContainer(Protocol):
    """The part of a screen that the pointer operates."""

    def focus_widget_at(self, position: Point) -> tuple[Widget, int] | None:
        """Focus the widget at `position`, and return it with the pressable part there, if any."""
        ...

    def press_widget(self, widget: Widget, part: int = 0) -> None:
        """Press `part` of `widget`."""
        ...


class HandPointer:
    """Tracks the first person to lift a hand, until that hand is lowered.

    Attributes:
        player: Slot of the tracked person, or None if that is a bystander or nobody.
        position: Smoothed position in canvas pixels. It may lie outside the canvas.
    """

    def __init__(self) -> None:
        self.player: int | None = None
        self.position = Vector2()
        self._body_id: int | None = None
        self._dwell_timer: DwellTimer[tuple[Widget, int]] = DwellTimer(DWELL_S)
        self._untracked_s = 0.0
        self._target_rect: Rect | None = None
        self._disarmed_position: Vector2 | None = None

    def disarm_until_moved(self) -> None:
        """Press nothing until the hand moves `REARM_DISTANCE_PX`, so a still hand does not press menu after menu."""
        self._disarmed_position, self._dwell_timer.progress = self.position.copy(), 0.0
        self._target_rect = None

    def process_frame(self, people: Sequence[Person], container: WidgetContainer, elapsed_s: float) -> None:
        """Move the pointer, then focus or press the widget under it.

        Args:
            people: Everyone who may point, in order of priority.
            container: Owner of the widgets.
            elapsed_s: Time since the previous call.
        """
        self._track_hand(people, elapsed_s)
        disarmed_position = self._disarmed_position
        if disarmed_position is not None and self.position.distance_to(disarmed_position) > REARM_DISTANCE_PX:
            self._disarmed_position = None
        is_armed = self._body_id is not None and self._disarmed_position is None and not self._untracked_s
        target = container.focus_widget_at(self._apply_hysteresis()) if is_armed else None
        self._target_rect = target[0].rect if target else None
        if self._dwell_timer.advance_time(target, elapsed_s) and target:
            widget, part = target
            if not widget.is_stepper:
                self.disarm_until_moved()
            container.press_widget(widget, part)

    def draw_cursor(self, surface: Surface) -> None:
        """Draw the cursor and its dwell progress, if a hand is tracked."""
        if self._body_id is not None:
            color = palette.MUTED if self.player is None else palette.PLAYER_COLORS[self.player]
            center = pygame.FRect(self.position, (0, 0)).clamp(CANVAS).topleft
            draw_progress_ring(surface, center, CURSOR_RADIUS, self._dwell_timer.progress, palette.TEXT)
            pygame.draw.aacircle(surface, palette.TEXT, center, CURSOR_RADIUS * 0.5)
            pygame.draw.aacircle(surface, color, center, CURSOR_RADIUS * 0.4)

    def _apply_hysteresis(self) -> Point:
        """Return the nearest point of the previous target if that is within `HYSTERESIS_PX`, else `position`."""
        if self._target_rect is None:
            return self.position
        nearest = Rect(self.position, (1, 1)).clamp(self._target_rect).topleft
        return nearest if self.position.distance_to(nearest) < HYSTERESIS_PX else self.position

    def _track_hand(self, people: Sequence[Person], elapsed_s: float) -> None:
        for body_id, player, pose in people:
            is_eligible = self._body_id in (None, body_id) or (player is not None and self.player in (None, player))
            if is_eligible and (raw_position := compute_pointer_position(pose)) is not None:
                weight = 1.0 if self._body_id is None else 1 - math.exp(-elapsed_s / SMOOTHING_TIME_CONSTANT_S)
                self._body_id, self.player, self._untracked_s = body_id, player, 0.0
                self.position = self.position.lerp(raw_position, weight)
                return
        self._untracked_s += elapsed_s
        if self._untracked_s > TRACKING_TIMEOUT_S:
            self._body_id = self.player = None

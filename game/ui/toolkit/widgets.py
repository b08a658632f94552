"""Widgets that work alike with the hand pointer, the mouse and the keyboard."""

from collections.abc import Callable, Mapping
from typing import Generic, TypeAlias, TypeVar

import pygame
from pygame import Rect, Surface
from pygame.typing import Point

from game.ui.toolkit import palette
from game.ui.toolkit.drawing import draw_arrow, draw_panel
from game.ui.toolkit.palette import Color, mix_colors
from game.ui.toolkit.text import FONT_NORMAL, draw_text

ValueT = TypeVar("ValueT")
TextSource: TypeAlias = str | Callable[[], str]  # a callable supplies text that changes

PADDING = 24
ARROW_WIDTH = 68
SWITCH_RECT = Rect(0, 0, 72, 36)


class Widget:
    """Base class of focusable, pressable controls.

    A widget can have several pressable parts, identified by integers. Part 0 is the widget as a whole.

    Attributes:
        is_stepper: Whether the left and right keys press parts -1 and 1 instead of moving the focus.
        rect: Bounds in canvas pixels.
        hint: Text shown at the bottom of the screen while the widget has the focus.
        is_enabled: Whether the widget can take the focus.
    """

    is_stepper = False

    def __init__(self, rect: Rect, label: TextSource, hint: str = "") -> None:
        self.rect = rect
        self.hint = hint
        self.is_enabled = True
        self._label = label

    @property
    def label(self) -> str:
        """The current label text."""
        return self._label if isinstance(self._label, str) else self._label()

    def get_part_at(self, position: Point) -> int | None:
        """Return the part at `position`, which is inside `rect`, or None if nothing there is pressable."""
        return 0

    def press_part(self, part: int = 0) -> None:
        """Perform the action of `part`."""
        raise NotImplementedError

    def draw_widget(self, surface: Surface, is_focused: bool) -> None:
        """Draw the widget at `rect`."""
        raise NotImplementedError

    def _draw_background(self, surface: Surface, is_focused: bool) -> Color:
        """Draw the background panel, and return the text color to use on it."""
        if is_focused:
            # The panel also grows, so that the focus does not depend on color vision.
            draw_panel(surface, self.rect.inflate(12, 6), palette.GOLD)
            return palette.INK
        draw_panel(surface, self.rect, palette.PANEL_LIGHT if self.is_enabled else palette.PANEL, opacity=235)
        return palette.TEXT if self.is_enabled else mix_colors(palette.MUTED, palette.PANEL, 0.4)

    def _draw_label(self, surface: Surface, color: Color, width: float) -> None:
        position = self.rect.move(PADDING, 1).midleft
        draw_text(surface, self.label, FONT_NORMAL, color, width=width - PADDING, midleft=position)


class Button(Widget):
    """Calls `action` when pressed. `size` is the font size of its label."""

    def __init__(
        self, rect: Rect, label: TextSource, action: Callable[[], object], hint: str = "", size: int = FONT_NORMAL
    ) -> None:
        super().__init__(rect, label, hint)
        self._action = action
        self._font_size = size

    def press_part(self, part: int = 0) -> None:
        self._action()

    def draw_widget(self, surface: Surface, is_focused: bool) -> None:
        color = self._draw_background(surface, is_focused)
        center = self.rect.move(0, 1).center
        draw_text(surface, self.label, self._font_size, color, width=self.rect.width - PADDING, center=center)


class Toggle(Widget):
    """An on/off switch bound to a value through `get_value` and `set_value`."""

    def __init__(
        self, rect: Rect, label: str, get_value: Callable[[], bool], set_value: Callable[[bool], object], hint: str = ""
    ) -> None:
        super().__init__(rect, label, hint)
        self._get_value, self._set_value = get_value, set_value

    def press_part(self, part: int = 0) -> None:
        self._set_value(not self._get_value())

    def draw_widget(self, surface: Surface, is_focused: bool) -> None:
        color, is_on = self._draw_background(surface, is_focused), self._get_value()
        switch = SWITCH_RECT.move_to(midright=self.rect.move(-PADDING, 0).midright)
        self._draw_label(surface, color, switch.left - self.rect.left - SWITCH_RECT.width)
        draw_text(surface, "On" if is_on else "Off", FONT_NORMAL, color, midright=switch.move(-14, 1).midleft)
        pygame.draw.rect(surface, palette.GOOD if is_on else palette.INK, switch, border_radius=switch.height)
        track = switch.inflate(-switch.height, 0)
        pygame.draw.aacircle(surface, palette.TEXT, track.midright if is_on else track.midleft, switch.height // 2 - 4)


class Choice(Widget, Generic[ValueT]):
    """Steps through a list of values with a left arrow (part -1) and a right arrow (part 1).

    Args:
        rect: Bounds in canvas pixels.
        label: Text left of the arrows. If empty, the arrows span all of `rect`.
        options: Display text by value, in stepping order.
        get_value: Returns the current value, which must be a key of `options`.
        set_value: Receives each new value.
        hint: Text shown while the widget has the focus.
        wraps: Whether stepping past either end continues at the other.
    """

    is_stepper = True

    def __init__(
        self,
        rect: Rect,
        label: str,
        options: Mapping[ValueT, str],
        get_value: Callable[[], ValueT],
        set_value: Callable[[ValueT], object],
        hint: str = "",
        wraps: bool = True,
    ) -> None:
        super().__init__(rect, label, hint)
        self._options, self._wraps = options, wraps
        self._get_value, self._set_value = get_value, set_value
        stepper = rect.move_to(width=round(rect.width * 0.6), right=rect.right) if label else rect
        self._arrow_rects = {
            -1: stepper.move_to(width=ARROW_WIDTH),
            1: stepper.move_to(width=ARROW_WIDTH, right=stepper.right),
        }
        self._value_rect = stepper.inflate(-2 * ARROW_WIDTH + PADDING, 0)

    def get_part_at(self, position: Point) -> int | None:
        return next((step for step, rect in self._arrow_rects.items() if rect.collidepoint(position)), None)

    def press_part(self, part: int = 0) -> None:
        if (value := self._get_adjacent_value(part or 1)) != self._get_value():
            self._set_value(value)

    def draw_widget(self, surface: Surface, is_focused: bool) -> None:
        color = self._draw_background(surface, is_focused)
        if self.label:
            self._draw_label(surface, color, self._arrow_rects[-1].left - self.rect.left)
        text, text_rect = self._options[self._get_value()], self._value_rect.move(0, 1)
        draw_text(surface, text, FONT_NORMAL, color, width=text_rect.width, center=text_rect.center)
        for step, rect in self._arrow_rects.items():
            if self.is_enabled and self._get_adjacent_value(step) != self._get_value():
                draw_arrow(surface, rect.center, step, palette.INK if is_focused else palette.GOLD)

    def _get_adjacent_value(self, step: int) -> ValueT:
        values = list(self._options)
        index = values.index(self._get_value()) + step
        return values[index % len(values) if self._wraps else min(max(index, 0), len(values) - 1)]

"""Mouse input on the timeline: zooming, scrubbing, and selecting, dragging and adding labels."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import pygame
from pygame import Event
from pygame.typing import Point

from game.annotation.editing import get_label_span
from game.ui.label_editor.controller import ReviewController
from game.ui.label_editor.timeline import LANES_RECT, MIN_LABEL_WIDTH, OVERVIEW_RECT, PANEL_RECT, LabelPart
from recognizer.clip import Label

DRAG_THRESHOLD_PX = 4  # smaller movements during a click do not edit the label


class _LabelDrag(NamedTuple):
    """The state at the start of a drag."""

    label: Label
    part: LabelPart
    start_x: float
    undo_depth: int


class TimelineMouseHandler:
    """Translates mouse events on the timeline into commands of a `ReviewController`."""

    def __init__(self, controller: ReviewController) -> None:
        self._controller = controller
        self._timeline = controller.timeline
        self._handle_motion: Callable[[Point], None] | None = None  # set while the left button is down

    @property
    def is_dragging(self) -> bool:
        """Whether a label or the playhead is being dragged."""
        return self._handle_motion is not None

    def handle_event(self, event: Event) -> bool:
        """Process `event`, and return whether it was consumed."""
        if event.type == pygame.MOUSEWHEEL:
            self._controller.zoom_timeline(event.y)
        elif event.type == pygame.MOUSEBUTTONDOWN and PANEL_RECT.collidepoint(event.pos):
            self._handle_press(event.pos, event.button)
        elif event.type == pygame.MOUSEMOTION and self._handle_motion:
            self._handle_motion(event.pos)
        elif event.type in (pygame.MOUSEBUTTONUP, pygame.WINDOWFOCUSLOST):
            self._handle_motion = None
        else:
            return False
        return True

    def _handle_press(self, position: Point, button: int) -> None:
        controller = self._controller
        lane = self._timeline.find_lane_at(position)
        if button == pygame.BUTTON_RIGHT and lane:
            controller.active_lane = lane
            self._scrub_lanes(position)
            controller.add_label()
        elif button != pygame.BUTTON_LEFT or position[0] < LANES_RECT.left - MIN_LABEL_WIDTH:
            return
        elif hit := self._timeline.find_label_at(position, controller.selected_label):
            label, part = hit
            controller.select_label(label)
            controller.playhead_s = controller.snap_time(label.peak_s)
            drag = _LabelDrag(label, part, position[0], controller.editor.undo_depth)
            self._handle_motion = partial(self._drag_label, drag)
        else:
            controller.select_label(None)
            controller.active_lane, controller.is_playing = lane or controller.active_lane, False
            is_on_overview = OVERVIEW_RECT.inflate(0, 8).collidepoint(position)
            self._handle_motion = self._scrub_overview if is_on_overview else self._scrub_lanes
            self._handle_motion(position)

    def _scrub_lanes(self, position: Point) -> None:
        x = min(max(position[0], LANES_RECT.left), LANES_RECT.right)
        self._controller.playhead_s = self._controller.snap_time(self._timeline.get_time_at(x))

    def _scrub_overview(self, position: Point) -> None:
        self._controller.seek_to(self._timeline.get_overview_time_at(position[0]))

    def _drag_label(self, drag: _LabelDrag, position: Point) -> None:
        controller, editor, timeline = self._controller, self._controller.editor, self._timeline
        label, x = controller.selected_label, position[0]
        lane = (timeline.find_lane_at(position) if drag.part == "body" else None) or controller.active_lane
        is_click = label is drag.label and lane == controller.active_lane and abs(x - drag.start_x) < DRAG_THRESHOLD_PX
        if not label or is_click:
            return
        start_s, end_s = get_label_span(drag.label)
        anchor_s = {"start": start_s, "body": drag.label.peak_s, "end": end_s}[drag.part]
        controller.playhead_s = controller.snap_time(
            anchor_s + timeline.get_time_at(x) - timeline.get_time_at(drag.start_x)
        )
        if drag.part == "body":
            controller.select_label(editor.move_label(editor.reassign_label(label, *lane), controller.playhead_s))
        else:
            controller.resize_selection(drag.part)
        editor.merge_edits_since(drag.undo_depth)

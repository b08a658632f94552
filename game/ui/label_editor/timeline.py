"""The geometry of the timeline: its lanes, visible time range and hit testing."""

import math
from typing import Literal, NamedTuple, TypeAlias

from pygame import Rect
from pygame.typing import Point

from game.annotation.editing import get_label_span
from game.annotation.review import ReviewSession
from game.ui.toolkit.layout import SAFE_AREA
from recognizer.clip import Label

LabelPart: TypeAlias = Literal["start", "body", "end"]

PANEL_RECT = Rect(SAFE_AREA.left, 298, SAFE_AREA.width, 292)
RULER_RECT = Rect(PANEL_RECT.left + 150, PANEL_RECT.top + 6, PANEL_RECT.width - 166, 20)
INTERACTIONS_RECT = RULER_RECT.move_to(top=PANEL_RECT.bottom - 50)
LANES_RECT = Rect(RULER_RECT.left, RULER_RECT.bottom, RULER_RECT.width, INTERACTIONS_RECT.top - RULER_RECT.bottom - 2)
OVERVIEW_RECT = RULER_RECT.move_to(top=INTERACTIONS_RECT.bottom + 4, height=16)
ZOOM_DURATIONS_S = (2.0, 4.0, 8.0, 16.0, 32.0, 64.0)  # the visible duration at each zoom level
DEFAULT_DURATION_S = 8.0
SCROLL_MARGIN_FRACTION = 0.15  # of the visible duration; kept between the playhead and each edge
MIN_LABEL_WIDTH = 12
HANDLE_WIDTH = 7
MAX_LANE_HEIGHT = 44


class Lane(NamedTuple):
    """The timeline row for one action of one player."""

    player: int
    action: str


def format_action(action: str) -> str:
    """Return the display name of `action`, such as "punch left"."""
    return action.replace("_", " ")


class Timeline:
    """Maps clip times to canvas pixels and back.

    Attributes:
        lanes: The rows, from top to bottom.
        clip_start_s: The time of the first frame.
        clip_end_s: The time of the last frame.
        view_start_s: The time at the left edge of the lanes.
        view_duration_s: The visible duration, one of `ZOOM_DURATIONS_S`.
    """

    def __init__(self, session: ReviewSession) -> None:
        self.lanes = [Lane(player, action) for player in range(session.clip.player_count) for action in session.actions]
        self.clip_start_s, self.clip_end_s = session.clip.time_s[[0, -1]].tolist()
        self.view_start_s = self.clip_start_s
        self.view_duration_s = DEFAULT_DURATION_S
        self._editor = session.editor
        self._lane_height = min(LANES_RECT.height / len(self.lanes), MAX_LANE_HEIGHT)

    @property
    def view_end_s(self) -> float:
        """The time at the right edge of the lanes."""
        return self.view_start_s + self.view_duration_s

    def get_x_at(self, time_s: float) -> float:
        """Return the x coordinate of `time_s` in the lanes, which may be outside them."""
        return LANES_RECT.left + (time_s - self.view_start_s) / self.view_duration_s * LANES_RECT.width

    def get_time_at(self, x: float) -> float:
        """Return the time in seconds at coordinate `x` of the lanes."""
        return self.view_start_s + (x - LANES_RECT.left) / LANES_RECT.width * self.view_duration_s

    def get_overview_time_at(self, x: float) -> float:
        """Return the time in seconds at coordinate `x` of the overview, which spans the whole clip."""
        fraction = (x - OVERVIEW_RECT.left) / OVERVIEW_RECT.width
        return self.clip_start_s + fraction * (self.clip_end_s - self.clip_start_s)

    def get_lane_rect(self, lane: Lane) -> Rect:
        """Return the bounds of `lane`, which must be in `lanes`."""
        top = LANES_RECT.top + self.lanes.index(lane) * self._lane_height
        return Rect(LANES_RECT.left, top, LANES_RECT.width, math.ceil(self._lane_height))

    def get_label_rect(self, label: Label) -> Rect:
        """Return the bounds of `label`, cut off one second outside the view."""
        row = self.get_lane_rect(Lane(label.player, label.action)).inflate(0, -self._lane_height // 4)
        left, right = (
            self.get_x_at(min(max(time_s, self.view_start_s - 1), self.view_end_s + 1))
            for time_s in get_label_span(label)
        )
        return Rect(left, row.top, right - left, row.height).inflate(MIN_LABEL_WIDTH, 0)

    def find_lane_at(self, position: Point) -> Lane | None:
        """Return the lane under `position`, if any."""
        return next((lane for lane in self.lanes if self.get_lane_rect(lane).collidepoint(position)), None)

    def find_label_at(self, position: Point, selected_label: Label | None) -> tuple[Label, LabelPart] | None:
        """Return the label under `position` and the part that was hit, if any.

        `selected_label` takes priority, and only it has a resize handle outside each end.
        """
        if selected_label:
            rect = self.get_label_rect(selected_label)
            if rect.inflate(2 * HANDLE_WIDTH + 4, 0).collidepoint(position):
                x = position[0]
                return selected_label, "start" if x < rect.left else "end" if x >= rect.right else "body"
        label = next(
            (label for label in self._editor.labels if self.get_label_rect(label).collidepoint(position)), None
        )
        return (label, "body") if label else None

    def change_zoom(self, step: int, anchor_s: float) -> None:
        """Zoom in by `step` levels, or out if it is negative, keeping `anchor_s` at the same x coordinate."""
        zoom_index = min(max(ZOOM_DURATIONS_S.index(self.view_duration_s) - step, 0), len(ZOOM_DURATIONS_S) - 1)
        duration_s = ZOOM_DURATIONS_S[zoom_index]
        self.view_start_s = anchor_s - (anchor_s - self.view_start_s) * duration_s / self.view_duration_s
        self.view_duration_s = duration_s
        self.scroll_to(anchor_s)

    def scroll_to(self, time_s: float) -> None:
        """Scroll just enough to keep `time_s` inside the margins, or center it if it is out of view."""
        margin_s = SCROLL_MARGIN_FRACTION * self.view_duration_s
        if not self.view_start_s <= time_s <= self.view_end_s:
            self.view_start_s = time_s - self.view_duration_s / 2
        start_s = min(max(self.view_start_s, time_s + margin_s - self.view_duration_s), time_s - margin_s)
        self.view_start_s = max(min(start_s, self.clip_end_s - self.view_duration_s), self.clip_start_s)

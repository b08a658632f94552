"""Drawing of the timeline: score curves and labels in lanes, the derived interactions, and an overview of the clip."""

import math
from collections.abc import Sequence

import numpy as np
import pygame
from pygame import Rect, Surface

from game.annotation.editing import get_label_span
from game.annotation.review import ReviewSession
from game.ui.label_editor.controller import ReviewController
from game.ui.label_editor.timeline import (
    HANDLE_WIDTH,
    INTERACTIONS_RECT,
    LANES_RECT,
    MIN_LABEL_WIDTH,
    OVERVIEW_RECT,
    PANEL_RECT,
    RULER_RECT,
    Lane,
    format_action,
)
from game.ui.toolkit import palette
from game.ui.toolkit.drawing import draw_panel
from game.ui.toolkit.text import draw_text, render_text
from recognizer.clip import Label

RULER_TICK_COUNT = 8
FONT_TINY = 14


class TimelineRenderer:
    """Draws a review session's timeline with the playhead, active lane and selection of `controller`."""

    def __init__(self, session: ReviewSession, controller: ReviewController) -> None:
        self._session = session
        self._controller = controller
        self._timeline = controller.timeline

    def draw_timeline(self, surface: Surface, interactions: Sequence[Label]) -> None:
        """Draw the whole panel, with `interactions`, in time order, in the row below the lanes."""
        draw_panel(surface, PANEL_RECT, opacity=235)
        for lane in self._timeline.lanes:
            self._draw_lane(surface, lane)
            self._draw_score_curve(surface, lane)
        self._draw_overview(surface)
        if interactions:
            _draw_row_title(surface, "by the rules", INTERACTIONS_RECT)
        surface.set_clip(RULER_RECT.union(INTERACTIONS_RECT).inflate(MIN_LABEL_WIDTH, 0))
        self._draw_ruler(surface)
        self._draw_ignored_spans(surface)
        for label in self._session.editor.labels:
            self._draw_label(surface, label)
        self._draw_interactions(surface, interactions)
        playhead_x = self._timeline.get_x_at(self._controller.playhead_s)
        pygame.draw.line(surface, palette.GOLD, (playhead_x, RULER_RECT.top), (playhead_x, INTERACTIONS_RECT.bottom), 2)
        surface.set_clip(None)

    def _draw_lane(self, surface: Surface, lane: Lane) -> None:
        rect, player_color = self._timeline.get_lane_rect(lane), palette.PLAYER_COLORS[lane.player]
        is_active = lane == self._controller.active_lane
        background_color = palette.mix_colors(palette.INK, player_color, 0.3 if is_active else 0.12)
        pygame.draw.rect(surface, background_color, rect.inflate(0, -2))
        draw_text(
            surface,
            format_action(lane.action),
            min(16, rect.height - 2),
            palette.GOLD if is_active else palette.mix_colors(player_color, palette.TEXT, 0.6),
            width=LANES_RECT.left - PANEL_RECT.left - 20,
            midright=rect.move(-10, 0).midleft,
        )

    def _draw_score_curve(self, surface: Surface, lane: Lane) -> None:
        time_s, scores = self._session.clip.time_s, self._session.scores.get(lane)
        view_range_s = [self._timeline.view_start_s, self._timeline.view_end_s]
        visible_frames = slice(*np.searchsorted(time_s, view_range_s))
        if scores is None or len(time_s[visible_frames]) <= 1:
            return
        rect = self._timeline.get_lane_rect(lane)
        baseline_y = rect.bottom - 2
        curve_x = np.interp(time_s[visible_frames], view_range_s, [LANES_RECT.left, LANES_RECT.right])
        curve = np.column_stack([curve_x, baseline_y - scores[visible_frames] * (rect.height - 4)]).tolist()
        outline = [(curve_x[0], baseline_y), *curve, (curve_x[-1], baseline_y)]
        pygame.draw.polygon(surface, palette.PLAYER_COLORS[lane.player], outline)

    def _draw_ruler(self, surface: Surface) -> None:
        timeline = self._timeline
        interval_s = timeline.view_duration_s / RULER_TICK_COUNT
        for tick in range(math.ceil(timeline.view_start_s / interval_s), math.ceil(timeline.view_end_s / interval_s)):
            time_s = tick * interval_s
            x = timeline.get_x_at(time_s)
            pygame.draw.line(surface, palette.PANEL_LIGHT, (x, RULER_RECT.top + 4), (x, LANES_RECT.bottom))
            draw_text(surface, f"{time_s:.10g} s", FONT_TINY, palette.MUTED, midleft=(x + 5, RULER_RECT.centery))

    def _draw_ignored_spans(self, surface: Surface) -> None:
        timeline = self._timeline
        for start_s, end_s in self._session.clip.ignore:
            if start_s < timeline.view_end_s and end_s > timeline.view_start_s:
                left = timeline.get_x_at(max(start_s, timeline.view_start_s))
                right = timeline.get_x_at(min(end_s, timeline.view_end_s))
                rect = Rect(left, LANES_RECT.top, right - left, LANES_RECT.height)
                surface.fill(palette.mix_colors(palette.BLACK, palette.TEXT, 0.1), rect, pygame.BLEND_RGB_ADD)

    def _draw_label(self, surface: Surface, label: Label) -> None:
        timeline = self._timeline
        start_s, end_s = get_label_span(label)
        if end_s < timeline.view_start_s or start_s > timeline.view_end_s:
            return
        rect, color = timeline.get_label_rect(label), palette.GOOD if label.by == "user" else palette.TEXT
        peak_rect = rect.move_to(width=MIN_LABEL_WIDTH, centerx=timeline.get_x_at(label.peak_s))
        pygame.draw.rect(surface, color, rect, width=2, border_radius=4)
        pygame.draw.rect(surface, color, peak_rect, border_radius=4)
        if label is self._controller.selected_label:
            pygame.draw.rect(surface, palette.GOLD, rect.inflate(6, 6), width=3, border_radius=5)
            handle_rect = rect.move_to(width=HANDLE_WIDTH)
            pygame.draw.rect(surface, palette.GOLD, handle_rect.move_to(right=rect.left), border_radius=3)
            pygame.draw.rect(surface, palette.GOLD, handle_rect.move_to(left=rect.right), border_radius=3)

    def _draw_interactions(self, surface: Surface, interactions: Sequence[Label]) -> None:
        """Draw a marker for each interaction, and its name if that fits before the next marker."""
        timeline, y = self._timeline, INTERACTIONS_RECT.centery
        visible = [label for label in interactions if timeline.view_start_s <= label.peak_s <= timeline.view_end_s]
        marker_xs = [*(timeline.get_x_at(label.peak_s) for label in visible), math.inf]
        for label, x, next_x in zip(visible, marker_xs, marker_xs[1:], strict=False):
            pygame.draw.aacircle(surface, palette.PLAYER_COLORS[label.player], (x, y), 5)
            if x + render_text(label.action, FONT_TINY).width + 16 < next_x:
                draw_text(surface, label.action, FONT_TINY, midleft=(x + 8, y))

    def _draw_overview(self, surface: Surface) -> None:
        pygame.draw.rect(surface, palette.INK, OVERVIEW_RECT)
        _draw_row_title(surface, "whole file", OVERVIEW_RECT)
        row_height = OVERVIEW_RECT.height // 2
        for label in self._session.editor.labels:
            color = palette.GOOD if label.by == "user" else palette.PLAYER_COLORS[label.player]
            top = OVERVIEW_RECT.top + label.player * row_height
            surface.fill(color, (self._get_overview_x(label.peak_s), top, 2, row_height))
        left, right = self._get_overview_x(self._timeline.view_start_s), self._get_overview_x(self._timeline.view_end_s)
        view_rect = OVERVIEW_RECT.move_to(left=left, width=right - left)
        pygame.draw.rect(surface, palette.GOLD, view_rect.inflate(4, 4), width=2)

    def _get_overview_x(self, time_s: float) -> float:
        clip_range_s = [self._timeline.clip_start_s, self._timeline.clip_end_s]
        return float(np.interp(time_s, clip_range_s, [OVERVIEW_RECT.left, OVERVIEW_RECT.right]))


def _draw_row_title(surface: Surface, title: str, row_rect: Rect) -> None:
    draw_text(surface, title, FONT_TINY, palette.MUTED, midright=row_rect.move(-10, 0).midleft)

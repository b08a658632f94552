"""The recognizer's debug overlay: action scores, body part weights, and a timeline of segments and interactions."""

from collections.abc import Mapping
from itertools import takewhile

import pygame

from game.frames import PLAYER_COUNT
from game.match import Match
from game.ui.scene.hud.canvas import HudCanvas
from game.ui.scene.icons import Icon
from game.ui.toolkit import palette
from recognizer.events import Outcome

PANEL_HEIGHT = 196
PADDING = 10
DIAGRAM_WIDTH = 140
NAME_WIDTH = 108
SCORE_WIDTH = 76
HEADER_HEIGHT = 24
TIMELINE_S = 5.0
SCORE_THRESHOLD = 0.5
# A body diagram viewed from behind, relative to its top center.
BODY_PART_RECTS = {
    "torso": (-19, 28, 38, 50),
    "left arm": (-58, 28, 36, 44),
    "right arm": (22, 28, 36, 44),
    "left leg": (-37, 81, 36, 42),
    "right leg": (1, 81, 36, 42),
}
OUTCOME_ICONS: Mapping[str, Icon] = {
    Outcome.ATTACK: Icon.BURST,
    Outcome.BLOCK: Icon.SHIELD,
    Outcome.DODGE: Icon.SWOOSH,
    Outcome.RALLY: Icon.BALL,
    Outcome.MISS: Icon.CROSS,
}


class DebugOverlay:
    """Shows the recognizer's state for each player of `match`."""

    def __init__(self, match: Match) -> None:
        self._match = match
        self._part_weights = [player.model.get_part_weights() for player in match.setup.players]
        self._latest_actions = [player.model.actions[0] for player in match.setup.players]

    def draw_panels(self, surface: pygame.Surface) -> None:
        """Draw one panel per player along the bottom of `surface`."""
        canvas = HudCanvas(surface)
        panel_width, panel_top = canvas.rect.centerx, canvas.rect.bottom - PANEL_HEIGHT
        for player in range(PLAYER_COUNT):
            panel = pygame.FRect(player * panel_width, panel_top, panel_width, PANEL_HEIGHT)
            canvas.draw_panel(panel.inflate(-PADDING, -PADDING), alpha=230)
            content = panel.inflate(-3 * PADDING, -2.4 * PADDING)
            scores = self._match.recognizer.streams[player].get_scores()
            if max(scores.values(), default=0) > SCORE_THRESHOLD:
                self._latest_actions[player] = max(scores, key=scores.__getitem__)
            self._draw_part_weights(canvas, content.move_to(width=DIAGRAM_WIDTH), player)
            table = content.move_to(
                left=content.left + DIAGRAM_WIDTH + PADDING, width=content.width - DIAGRAM_WIDTH - PADDING
            )
            self._draw_table(canvas, table, player, scores)

    def _draw_part_weights(self, canvas: HudCanvas, rect: pygame.FRect, player: int) -> None:
        """Draw each body part's weight for the action that most recently scored above the threshold."""
        action = self._latest_actions[player]
        weights = self._part_weights[player].get(action, {})
        canvas.draw_text("parts that count, %", 14, palette.MUTED, midtop=rect.midtop)
        canvas.draw_text(_format_action(action), 17, palette.GOLD, rect.width, midbottom=rect.midbottom)
        x, y = rect.centerx, rect.top + HEADER_HEIGHT
        canvas.fill_rect((x - 13, y - 1, 26, 26), palette.PANEL_LIGHT, radius=13)  # the head
        for part, relative_rect in BODY_PART_RECTS.items():
            weight, part_rect = weights.get(part, 0.0), pygame.FRect(relative_rect).move(x, y)
            color = palette.mix_colors(palette.PANEL_LIGHT, palette.GOLD, min(2 * weight, 1))
            canvas.fill_rect(part_rect, color, radius=9)
            canvas.draw_text(str(round(100 * weight)), 17, center=part_rect.center)

    def _draw_table(self, canvas: HudCanvas, rect: pygame.FRect, player: int, scores: Mapping[str, float]) -> None:
        timeline = rect.move_to(left=rect.left + NAME_WIDTH + SCORE_WIDTH, width=rect.width - NAME_WIDTH - SCORE_WIDTH)
        name = self._match.setup.players[player].name
        canvas.draw_text(name, 17, palette.PLAYER_TEXT_COLORS[player], NAME_WIDTH - 8, topleft=rect.topleft)
        canvas.draw_text("score", 14, palette.MUTED, topleft=(rect.left + NAME_WIDTH, rect.top))
        canvas.draw_text(f"segments, last {TIMELINE_S:.0f} s", 14, palette.MUTED, topleft=timeline.topleft)
        canvas.draw_text("now", 14, palette.MUTED, topright=timeline.topright)
        labels = [*scores, "interaction"]
        row_spacing = (rect.height - HEADER_HEIGHT) / len(labels)
        rows = [
            timeline.move_to(top=rect.top + HEADER_HEIGHT + index * row_spacing, height=row_spacing * 0.8)
            for index in range(len(labels))
        ]
        for label, row in zip(labels, rows, strict=True):
            text, font_size = _format_action(label), min(17, row.height)
            canvas.draw_text(text, font_size, max_width=NAME_WIDTH - 4, midleft=(rect.left, row.centery))
            canvas.fill_rect(row, palette.PANEL)
        action_rows = dict(zip(scores, rows[:-1], strict=True))
        for action, row in action_rows.items():
            score = scores[action]
            meter = row.move_to(left=rect.left + NAME_WIDTH, width=SCORE_WIDTH - PADDING).scale_by(1, 0.7)
            canvas.draw_bar(meter, 1, palette.PANEL_LIGHT)
            canvas.draw_bar(meter, score, palette.GOLD if score > SCORE_THRESHOLD else palette.MUTED)
            canvas.fill_rect((meter.left + SCORE_THRESHOLD * meter.width - 1, row.top, 2, row.height), palette.TEXT)
        self._draw_segments(canvas, action_rows, player)
        self._draw_interactions(canvas, rows[-1], player)

    def _draw_segments(self, canvas: HudCanvas, action_rows: Mapping[str, pygame.FRect], player: int) -> None:
        now_s = self._match.time_s
        earliest_s = now_s - TIMELINE_S
        for segment in self._match.findings.segments:
            end_s = now_s if segment.end_s is None else segment.end_s
            if end_s > earliest_s and segment.player == player and (row := action_rows.get(segment.action)):
                left, right = self._time_to_x(row, segment.start_s), self._time_to_x(row, end_s)
                segment_rect = left, row.top, max(right - left, 3), row.height
                canvas.fill_rect(segment_rect, palette.PLAYER_COLORS[player], radius=3)
                if segment.peak_s is not None and segment.peak_s > earliest_s:
                    canvas.fill_rect((self._time_to_x(row, segment.peak_s) - 1, row.top, 2, row.height), palette.WHITE)

    def _draw_interactions(self, canvas: HudCanvas, row: pygame.FRect, player: int) -> None:
        """Draw an icon for each of the player's recent interactions, and the name of the latest."""
        earliest_s = self._match.time_s - TIMELINE_S
        newest_first = reversed(self._match.findings.interactions)
        recent = takewhile(lambda interaction: interaction.time_s > earliest_s, newest_first)
        interactions = [interaction for interaction in recent if interaction.player == player]
        for interaction in interactions:
            center = self._time_to_x(row, interaction.time_s), row.centery
            canvas.draw_icon(OUTCOME_ICONS.get(interaction.name, Icon.STAR), row.height, center)
        if interactions:
            canvas.draw_text(interactions[0].name, 17, palette.GOLD, midleft=(row.left - SCORE_WIDTH, row.centery))

    def _time_to_x(self, row: pygame.FRect, time_s: float) -> float:
        return row.right - row.width * min((self._match.time_s - time_s) / TIMELINE_S, 1)


def _format_action(action: str) -> str:
    return action.replace("_", " ")

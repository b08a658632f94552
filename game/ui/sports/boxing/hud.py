"""The boxing HUD: boxer cards, the round clock, announcements and hints."""

import math
from collections.abc import Mapping

import pygame

from game.match import Match
from game.sports.boxing.cues import BellCue
from game.sports.boxing.simulation import Boxing
from game.sports.boxing.state import BoxingResult, BoxingStage
from game.ui.scene.hud.canvas import HudCanvas
from game.ui.scene.icons import Icon
from game.ui.scene.snapshots import SnapshotBuffer
from game.ui.toolkit import palette
from game.ui.toolkit.palette import Color

CARD_RECT = pygame.FRect(14, 10, 520, 100)  # player 0's; player 1's is mirrored
CARD_PADDING = 14
CLOCK_RECT = pygame.FRect(0, 10, 176, 100)
# Per player, the `FRect` attributes of the edge nearest to the window's side and of the edge nearest to the clock
OUTER_ANCHORS = "midleft", "midright"
INNER_ANCHORS = "midright", "midleft"
LOW_HEALTH = 0.25
CLOCK_WARNING_S = 10
HEALTH_TRAIL_PER_S = 0.25  # lost health drains from the bar at this rate, which shows the size of each hit
FIGHT_BANNER_S = 0.9
STOPPAGE_BANNERS: Mapping[BoxingResult | None, str] = {BoxingResult.KO: "K.O.", BoxingResult.TKO: "T.K.O."}


class BoxingHud:
    """Draws the HUD of `match`, looking up its cues in `snapshots`."""

    def __init__(self, match: Match[Boxing], snapshots: SnapshotBuffer) -> None:
        self._match = match
        self._state = match.sport.state
        self._snapshots = snapshots
        self._trailing_health = [boxer.health for boxer in self._state.boxers]
        self._previous_time_s = match.time_s

    def draw_frame(self, surface: pygame.Surface, player_rects: Mapping[int, pygame.Rect], time_s: float) -> None:
        """Draw the HUD. The parameters are those of `Staging.draw_hud`."""
        canvas = HudCanvas(surface)
        drained = HEALTH_TRAIL_PER_S * (time_s - self._previous_time_s)
        self._previous_time_s = time_s
        for player, boxer in enumerate(self._state.boxers):
            self._trailing_health[player] = max(boxer.health, self._trailing_health[player] - drained)
            self._draw_card(canvas, player)
        self._draw_clock(canvas)
        self._draw_announcement(canvas, time_s)
        for player, rect in player_rects.items():
            self._draw_hint(canvas, player, canvas.to_units(rect))

    def _draw_card(self, canvas: HudCanvas, player: int) -> None:
        boxer = self._state.boxers[player]
        card = CARD_RECT.move_to(right=canvas.rect.right - CARD_RECT.left) if player else CARD_RECT
        content = card.inflate(-2 * CARD_PADDING, 0)
        canvas.draw_panel(card)
        self._draw_title(canvas, player, content.move_to(top=card.top + 6, height=34))
        self._draw_health(canvas, player, content.move_to(top=card.top + 42, height=26))
        meters = content.move_to(top=card.top + 74, height=16)
        stamina_rect = meters.scale_by(0.6, 1).move_to(**_get_anchor(meters, OUTER_ANCHORS[player]))
        charge_rect = meters.scale_by(0.37, 1).move_to(**_get_anchor(meters, INNER_ANCHORS[player]))
        stamina_color = palette.BAD if boxer.is_tired else palette.GOOD
        _draw_meter(canvas, player, stamina_rect, "STAMINA", boxer.stamina, stamina_color)
        _draw_meter(canvas, player, charge_rect, "CHARGE", boxer.charge, palette.GOLD)

    def _draw_title(self, canvas: HudCanvas, player: int, rect: pygame.FRect) -> None:
        """Draw the name, a star per knockdown, and the status."""
        boxer, name = self._state.boxers[player], self._match.setup.players[player].name
        name_color = palette.PLAYER_TEXT_COLORS[player]
        name_rect = canvas.draw_text(name, 30, name_color, max_width=240, **_get_anchor(rect, OUTER_ANCHORS[player]))
        for index in range(boxer.knockdown_count):
            x = name_rect.left - 20 - 28 * index if player else name_rect.right + 20 + 28 * index
            canvas.draw_icon(Icon.STAR, 28, (x, rect.centery))
        if boxer.is_tired or boxer.charge >= 1:
            status, color = ("TIRED", palette.BAD) if boxer.is_tired else ("COUNTER!", palette.GOLD)
            canvas.draw_text(status, 26, color, **_get_anchor(rect, INNER_ANCHORS[player]))

    def _draw_health(self, canvas: HudCanvas, player: int, rect: pygame.FRect) -> None:
        health, is_right_aligned = self._state.boxers[player].health, player == 1
        canvas.draw_bar(rect, 1, palette.PANEL_LIGHT)
        canvas.draw_bar(rect, self._trailing_health[player], palette.WHITE, is_right_aligned)
        canvas.draw_bar(rect, health, palette.PLAYER_COLORS[player], is_right_aligned)
        color = palette.GOLD if health < LOW_HEALTH else palette.TEXT
        anchor = _get_anchor(rect.inflate(-10, 0).move(0, 1), OUTER_ANCHORS[player])
        canvas.draw_text(str(math.ceil(100 * health)), 24, color, **anchor)

    def _draw_clock(self, canvas: HudCanvas) -> None:
        state, rect = self._state, CLOCK_RECT.move_to(centerx=canvas.rect.centerx)
        remaining_s = math.ceil(state.round_remaining_s)
        minutes, seconds = divmod(remaining_s, 60)
        color = palette.GOLD if remaining_s <= CLOCK_WARNING_S else palette.TEXT
        canvas.draw_panel(rect, alpha=255)
        canvas.draw_text(f"{minutes}:{seconds:02}", 56, color, center=(rect.centerx, rect.top + 38))
        round_text = f"ROUND {state.round_number}/{state.round_count}"
        canvas.draw_text(round_text, 22, palette.MUTED, center=(rect.centerx, rect.bottom - 18))

    def _draw_announcement(self, canvas: HudCanvas, time_s: float) -> None:
        state = self._state
        x, y = canvas.rect.centerx, canvas.rect.height * 0.3
        match state.stage:
            case BoxingStage.READY | BoxingStage.REST:
                is_resting = state.stage is BoxingStage.REST
                countdown = max(math.ceil(state.stage_remaining_s), 1)
                canvas.draw_notice(f"ROUND {state.round_number + is_resting}", 52, (x, y - 50))
                canvas.draw_text(str(countdown), 130, palette.GOLD, center=(x, y + 80))
                if is_resting:
                    canvas.draw_notice("Points  {} – {}".format(*self._match.sport.score), 32, (x, y + 180))
            case BoxingStage.COUNT:
                text, font_size = (str(state.referee_count), 150) if state.referee_count else ("DOWN!", 110)
                canvas.draw_text(text, font_size, palette.GOLD, center=(x, y))
            case BoxingStage.OVER:
                canvas.draw_text(STOPPAGE_BANNERS.get(state.result, "TIME"), 110, palette.GOLD, center=(x, y))
            case BoxingStage.FIGHT:
                bell = self._snapshots.find_latest_cue(time_s, BellCue)
                if bell and time_s - bell.time_s < FIGHT_BANNER_S:
                    canvas.draw_text("FIGHT!", 110, palette.GOLD, center=(x, y))

    def _draw_hint(self, canvas: HudCanvas, player: int, rect: pygame.FRect) -> None:
        stage, boxer = self._state.stage, self._state.boxers[player]
        center = rect.centerx, rect.bottom - 50
        if stage is BoxingStage.COUNT and boxer.is_down:
            bar = pygame.FRect(0, 0, 400, 30).move_to(center=center)
            canvas.draw_notice("Hold your guard up to rise", 32, (rect.centerx, bar.top - 42))
            canvas.draw_panel(bar.inflate(12, 12))
            canvas.draw_bar(bar, boxer.recovery, palette.GOLD)
        elif stage is BoxingStage.FIGHT and boxer.is_tired:
            canvas.draw_notice("Tired: stop punching to recover", 30, center)
        elif stage is BoxingStage.FIGHT and (boxer.is_guarding or boxer.is_ducking):
            canvas.draw_notice("DUCKING" if boxer.is_ducking else "GUARD UP", 28, center, palette.COOL)


def _draw_meter(canvas: HudCanvas, player: int, rect: pygame.FRect, label: str, fraction: float, color: Color) -> None:
    label_rect = canvas.draw_text(label, 20, palette.MUTED, **_get_anchor(rect.move(0, 1), OUTER_ANCHORS[player]))
    bar = rect.move_to(width=rect.width - label_rect.width - 6).move_to(**_get_anchor(rect, INNER_ANCHORS[player]))
    canvas.draw_bar(bar, 1, palette.PANEL_LIGHT)
    canvas.draw_bar(bar, fraction, color, is_right_aligned=player == 1)


def _get_anchor(rect: pygame.FRect, attribute: str) -> dict:
    """Return the keyword argument that aligns another rectangle with `rect` at `attribute`."""
    return {attribute: getattr(rect, attribute)}

"""The results screen: winner, score and statistics."""

import math
from collections.abc import Callable, Mapping, Sequence

import pygame
from pygame import Event, Rect, Surface

from game.frames import PLAYER_COUNT
from game.match import Match
from game.signature import SignatureDetector
from game.sports import get_sport
from game.ui.input.gestures import HANGING_DEGREES, RAISED_DEGREES
from game.ui.scene import Mood, draw_backdrop, draw_character, draw_confetti, load_presentation
from game.ui.screen_stack import Screen, ScreenStack
from game.ui.screens.previews import get_gesture_pose, get_tracked_pose
from game.ui.sound import SoundEffect
from game.ui.toolkit import palette
from game.ui.toolkit.drawing import draw_heading, draw_panel, draw_progress_bar
from game.ui.toolkit.layout import CANVAS, FOOTER, SAFE_AREA, layout_column, layout_row
from game.ui.toolkit.text import FONT_HEADING, FONT_NORMAL, FONT_SMALL, draw_text, truncate_text
from game.ui.toolkit.widgets import Button

TABLE_RECT = Rect(0, 150, 580, 434).move_to(centerx=CANVAS.centerx)
PORTRAIT_RECT = Rect(0, TABLE_RECT.top - 50, 340, 446)
PORTRAIT_RECTS = (PORTRAIT_RECT.move_to(right=TABLE_RECT.left), PORTRAIT_RECT.move_to(left=TABLE_RECT.right))
SCORE_HEIGHT = 96
SIGNATURE_BANNER_RECT = Rect(0, 0, 640, 150).move_to(center=TABLE_RECT.center)
SIGNATURE_BANNER_S = 3.0
KEY_LOCKOUT_S = 0.8  # key presses meant for the match must not press a button
BAR_ANIMATION_S = 0.6
WAVE_AMPLITUDE_DEGREES, WAVE_FREQUENCY_HZ = 12, 1.2


class ResultsScreen(Screen):
    """Shows the outcome of a match.

    Args:
        stack: The screen stack.
        match: The match, finished or not.
        actions: Footer buttons, as actions by label. Defaults to one Done button.
        win_counts: Matches won by each player, including this one.
        winner_profile: The profile whose signature move to detect, if the winner plays at the sensor.

    Attributes:
        age_s: Time that the screen has been on top.
    """

    def __init__(
        self,
        stack: ScreenStack,
        match: Match,
        actions: Mapping[str, Callable[[], object]] | None = None,
        win_counts: Sequence[int] = (),
        winner_profile: str | None = None,
    ) -> None:
        super().__init__(stack)
        self.match = match
        self.age_s = 0.0
        self._win_counts, self._winner_profile = win_counts, winner_profile
        self._signature_detector: SignatureDetector | None = None
        self._banner_remaining_s = 0.0
        self._statistics = match.sport.statistics()
        if actions:
            rects = layout_row(FOOTER, len(actions))
            self.widgets = [Button(rect, *item) for rect, item in zip(rects, actions.items(), strict=True)]
        else:
            self.widgets = [Button(FOOTER.inflate(-800, 0), "Done", self.go_back)]

    @property
    def headline(self) -> str:
        """The heading, which names the winner if there is one."""
        sport = self.match.sport
        if sport.winner is None:
            return "A draw" if sport.finished else "Unfinished"
        return f"{truncate_text(self.match.setup.players[sport.winner].name, FONT_HEADING, 640)} wins"

    def on_enter(self) -> None:
        # Not in `__init__`: a corrupt signature file then raises with the screen already pushed, and becomes a toast.
        if self._winner_profile:
            self._signature_detector = SignatureDetector(self._winner_profile, self.stack.model_kind)

    def handle_event(self, event: Event) -> None:
        if self.age_s > KEY_LOCKOUT_S or event.type != pygame.KEYDOWN:
            super().handle_event(event)

    def advance_time(self, elapsed_s: float) -> None:
        self.age_s += elapsed_s
        self._banner_remaining_s -= elapsed_s
        detector, winner = self._signature_detector, self.match.sport.winner
        for frame in self.stack.frames:
            if detector and winner is not None and detector.process_frame(frame, winner):
                self._banner_remaining_s = SIGNATURE_BANNER_S
                self.stack.play_sound(SoundEffect.FANFARE)
                self.stack.play_sound(SoundEffect.CHEER)

    def draw_backdrop(self, surface: Surface) -> None:
        draw_backdrop(surface, self.match.setup.sport)

    def draw_content(self, surface: Surface) -> None:
        winner = self.match.sport.winner
        if winner is not None:
            draw_confetti(surface, self.age_s)
        heading_rect = draw_heading(surface, self.headline, 64, palette.GOLD, midtop=SAFE_AREA.midtop)
        draw_text(surface, self._format_details(), FONT_NORMAL, midtop=heading_rect.move(0, 4).midbottom)
        for player, rect in enumerate(PORTRAIT_RECTS):
            self._draw_player(surface, rect, player)
        draw_panel(surface, TABLE_RECT, opacity=225)
        first_score, second_score = self.match.sport.score
        score_center = TABLE_RECT.move_to(height=SCORE_HEIGHT).center
        draw_heading(surface, f"{first_score}  –  {second_score}", 64, center=score_center)
        if self._statistics:
            self._draw_statistics(surface)
        if winner is not None:
            self._draw_signature_status(surface, winner)

    def _format_details(self) -> str:
        sport = self.match.setup.sport
        minutes, seconds = divmod(round(self.match.time_s), 60)
        result = load_presentation(sport).describe_result(self.match.sport)
        details = [get_sport(sport).title, result, f"{minutes}:{seconds:02}"]
        if sum(self._win_counts) > 1:
            details.append("matches {} – {}".format(*self._win_counts))
        return "   ·   ".join(filter(None, details))

    def _draw_player(self, surface: Surface, rect: Rect, player: int) -> None:
        setup, time_s, is_winner = self.match.setup, self.stack.time_s, self.match.sport.winner == player
        joints = None if setup.players[player].puppet else get_tracked_pose(self.stack, player)
        if joints is None:
            wave_degrees = WAVE_AMPLITUDE_DEGREES * (1 + math.sin(time_s * math.tau * WAVE_FREQUENCY_HZ))
            arm_degrees = RAISED_DEGREES - wave_degrees if is_winner else HANGING_DEGREES
            joints = get_gesture_pose(setup.sport, time_s, arm_degrees, arm_degrees)
        mood = Mood.HAPPY if is_winner else Mood.CALM
        draw_character(surface, rect, joints, player, setup.sport, self.match.hands[player], mood=mood)
        underline = Rect(0, 0, 200, 6).move_to(midbottom=(rect.centerx, TABLE_RECT.bottom))
        draw_progress_bar(surface, underline, 1, palette.PLAYER_COLORS[player])
        name, position = setup.players[player].name, underline.move(0, -4).midtop
        draw_text(surface, name, 28, outline=palette.INK, width=rect.width - 40, midbottom=position)

    def _draw_statistics(self, surface: Surface) -> None:
        area = TABLE_RECT.inflate(-56, -SCORE_HEIGHT - 14).move_to(top=TABLE_RECT.top + SCORE_HEIGHT)
        row_count = len(self._statistics)
        rows = layout_column(area.move_to(height=area.height // row_count), row_count, gap=0)
        for rect, (name, values) in zip(rows, self._statistics.items(), strict=True):
            _draw_statistic(surface, rect, name, values, min(self.age_s / BAR_ANIMATION_S, 1.0))

    def _draw_signature_status(self, surface: Surface, winner: int) -> None:
        if self._banner_remaining_s > 0:
            draw_panel(surface, SIGNATURE_BANNER_RECT, palette.PLAYER_COLORS[winner], palette.GOLD)
            draw_heading(surface, "Signature move!", 56, center=SIGNATURE_BANNER_RECT.center)
        elif self._signature_detector and self._signature_detector.has_signature:
            prompt, position = "Do your signature move!", PORTRAIT_RECTS[winner].midtop
            draw_text(surface, prompt, FONT_NORMAL, palette.GOLD, outline=palette.INK, midtop=position)


def _draw_statistic(
    surface: Surface, rect: Rect, name: str, values: tuple[str, str], animation_fraction: float
) -> None:
    """Draw both players' `values`, each above a bar that grows outwards from the center."""
    draw_text(surface, name, FONT_SMALL, palette.MUTED, midtop=rect.move(0, 4).midtop)
    draw_text(surface, values[0], FONT_NORMAL, topleft=rect.topleft)
    draw_text(surface, values[1], FONT_NORMAL, topright=rect.topright)
    numbers = [int(value) if value.isdecimal() else 0 for value in values]
    for player, track in enumerate(layout_row(rect.move_to(top=rect.top + 28, height=7), PLAYER_COUNT, gap=6)):
        bar = track.move_to(width=track.width * animation_fraction * numbers[player] / max(*numbers, 1))
        if player == 0:
            bar.right = track.right
        pygame.draw.rect(surface, palette.PANEL_LIGHT, track, border_radius=3)
        pygame.draw.rect(surface, palette.PLAYER_COLORS[player], bar, border_radius=3)

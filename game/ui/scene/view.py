"""The graphics and audio of one match."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import pygame

from game.frames import PLAYER_COUNT
from game.match import Match
from game.simulation import Cue
from game.ui.scene.hud.debug_overlay import DebugOverlay
from game.ui.scene.hud.post_match import draw_confetti, draw_replay_letterbox, draw_winner_banner
from game.ui.scene.presentation import load_presentation
from game.ui.scene.render.camera import CameraPose
from game.ui.scene.render.render_target import create_opaque_surface, has_kernel_format
from game.ui.scene.viewport import get_viewport
from game.ui.sound import MURMUR_INTERVAL_S, SoundEffect, SoundMixer
from game.ui.toolkit import palette
from recognizer.skeleton import RATE_HZ

REPLAY_DELAY_S = 1.5  # from the finish to the slow-motion replay
REPLAY_SPEED = 0.33
CELEBRATION_S = 2.5
MAX_SOUND_DELAY_S = 0.3  # older cues, as after a seek in a recording, are not played
DIVIDER_FRACTION = 0.006  # the split-screen divider's width, relative to the window's height


class _Pane(NamedTuple):
    viewer: int | None
    camera: CameraPose
    rect: pygame.Rect


class MatchView:
    """Draws a match and plays its sounds, without modifying it.

    After the finish comes the post-match sequence: a delay, a slow-motion replay if there is a highlight, and the
    celebration.

    Args:
        match: A match of any registered sport.
        viewers: The players who each get a pane with the camera behind them. If empty, one pane shows the side view.
        mixer: Plays the sounds.

    Attributes:
        is_overlay_visible: Whether to draw the recognizer's debug overlay.
    """

    def __init__(self, match: Match, viewers: Sequence[int], mixer: SoundMixer) -> None:
        self.match = match
        self.viewers = tuple(viewers)
        self.mixer = mixer
        self.is_overlay_visible = False
        mixer.preload_sounds()
        self._presentation = load_presentation(match.setup.sport)
        self._staging = self._presentation.staging(match, self._presentation.outfit_file)
        self._overlay = DebugOverlay(match)
        self._display_time_s = match.time_s
        self._crowd_time_s = 0.0  # keeps running while the match is paused
        self._played_cue_count = len(match.sport.cues)
        self._post_match_s = 0.0  # time since the finish
        self._highlight_s = 0.0, 0.0

    @property
    def is_done(self) -> bool:
        """Whether the match has finished and the post-match sequence has ended."""
        return self._post_match_s >= self._replay_end_s + CELEBRATION_S

    @property
    def is_replaying(self) -> bool:
        """Whether the slow-motion replay is showing."""
        return REPLAY_DELAY_S <= self._post_match_s < self._replay_end_s

    @property
    def _replay_end_s(self) -> float:
        return REPLAY_DELAY_S + (self._highlight_s[1] - self._highlight_s[0]) / REPLAY_SPEED

    def skip_post_match(self) -> None:
        """Skip to the celebration, or from the celebration to the end. Has no effect before the finish."""
        if self._post_match_s:
            is_celebrating = self._post_match_s >= self._replay_end_s
            self._post_match_s = self._replay_end_s + (CELEBRATION_S if is_celebrating else 0.0)

    def advance_time(self, elapsed_s: float) -> None:
        """Advance the animations by `elapsed_s` and play new sounds. Call it after each `MatchLoop.advance_time`."""
        self._staging.capture_snapshot()
        self._play_new_cues()
        self._advance_crowd(elapsed_s)
        if self.match.sport.finished:
            self._advance_post_match(elapsed_s)
        else:
            # Lag by at most one sensor frame, so that there are two snapshots to interpolate between.
            earliest_s = max(self._display_time_s, self.match.time_s - 1 / RATE_HZ)
            self._display_time_s = min(earliest_s + elapsed_s, self.match.time_s)

    def draw_frame(self, surface: pygame.Surface) -> None:
        """Fill `surface`, which may have any size and pixel format."""
        if not has_kernel_format(surface):
            intermediate = create_opaque_surface(surface.size)
            self.draw_frame(intermediate)
            surface.blit(intermediate)
            return
        # Render the close view's scenery on the first frame, so that the first cut to it does not stall.
        get_viewport(self._presentation.venue, self._staging.close_camera, surface.size)
        if self._post_match_s < REPLAY_DELAY_S:
            self._draw_gameplay(surface)
        else:
            self._draw_post_match(surface)

    def _advance_post_match(self, elapsed_s: float) -> None:
        snapshots = self._staging.snapshots
        if not self._post_match_s:
            highlight_s = self._staging.find_highlight()
            if highlight_s and highlight_s[0] >= snapshots.start_s:
                self._highlight_s = highlight_s
        self._post_match_s += elapsed_s
        if not self.is_replaying:
            self._display_time_s = self.match.time_s + self._post_match_s
            return
        self._display_time_s = self._highlight_s[0] + (self._post_match_s - REPLAY_DELAY_S) * REPLAY_SPEED
        for cue, _ in snapshots.find_recent_cues(Cue, self._display_time_s, elapsed_s * REPLAY_SPEED):
            if effects := self._presentation.get_cue_sounds(cue):
                self.mixer.play_sound(effects[0], slow_motion=True)

    def _play_new_cues(self) -> None:
        cues = self.match.sport.cues
        for cue in cues[self._played_cue_count :]:
            if self.match.time_s - cue.time_s < MAX_SOUND_DELAY_S:
                for effect in self._presentation.get_cue_sounds(cue):
                    self.mixer.play_sound(effect, 0.6 + 0.4 * cue.strength)
        self._played_cue_count = len(cues)

    def _advance_crowd(self, elapsed_s: float) -> None:
        # The murmur is short overlapping samples rather than a loop, so it stops when the view stops advancing.
        if -self._crowd_time_s % MURMUR_INTERVAL_S < elapsed_s:
            excitement = self._staging.compute_excitement(self._display_time_s)
            self.mixer.play_sound(SoundEffect.MURMUR, min(0.4 + excitement, 1.0))
        self._crowd_time_s += elapsed_s

    def _draw_gameplay(self, surface: pygame.Surface) -> None:
        staging, bounds = self._staging, surface.get_rect()
        players = self.viewers or range(PLAYER_COUNT)
        player_rects = dict(zip(players, _split_into_columns(bounds, len(players)), strict=True))
        if staging.is_cutaway(self._display_time_s):
            panes = [_Pane(None, staging.close_camera, bounds)]
        elif self.viewers:
            panes = [_Pane(player, staging.get_player_camera(player), player_rects[player]) for player in self.viewers]
        else:
            panes = [_Pane(None, staging.side_camera, bounds)]
        self._draw_panes(surface, panes)
        if len(panes) > 1:
            divider = bounds.move_to(width=bounds.height * DIVIDER_FRACTION).move_to(center=bounds.center)
            surface.fill(palette.INK, divider)
        if self.is_overlay_visible:
            self._overlay.draw_panels(surface)
            player_rects = {player: rect.move_to(height=rect.height * 0.75) for player, rect in player_rects.items()}
        staging.draw_hud(surface, player_rects, self._display_time_s)

    def _draw_post_match(self, surface: pygame.Surface) -> None:
        self._draw_panes(surface, [_Pane(None, self._staging.close_camera, surface.get_rect())])
        if self.is_replaying:
            progress = (self._post_match_s - REPLAY_DELAY_S) / (self._replay_end_s - REPLAY_DELAY_S)
            draw_replay_letterbox(surface, progress)
        else:
            winner = self.match.sport.winner
            winner_name = None if winner is None else self.match.setup.players[winner].name
            draw_confetti(surface, self._post_match_s - self._replay_end_s)
            draw_winner_banner(surface, winner_name, self._staging.format_verdict())

    def _draw_panes(self, surface: pygame.Surface, panes: Sequence[_Pane]) -> None:
        render_list = self._staging.build_render_list(self._display_time_s)
        excitement = self._staging.compute_excitement(self._display_time_s)
        crowd_time_s = self._display_time_s if self.is_replaying else self._crowd_time_s
        for viewer, camera, rect in panes:
            viewport = get_viewport(self._presentation.venue, camera, rect.size)
            viewport.draw_scene(surface.subsurface(rect), render_list, viewer, crowd_time_s, excitement)


def _split_into_columns(bounds: pygame.Rect, column_count: int) -> list[pygame.Rect]:
    edges = [bounds.width * column // column_count for column in range(column_count + 1)]
    return [bounds.move_to(left=left, width=right - left) for left, right in pairwise(edges)]

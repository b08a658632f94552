"""The cameras, animations and effects of a table tennis match."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pygame

from game.frames import PLAYER_COUNT
from game.match import Match
from game.simulation import Cue
from game.sports.table_tennis.cues import BallCue, BounceCue, MissCue, NetCue, PointCue, ShotStyle, StrokeCue, TossCue
from game.sports.table_tennis.simulation import TableTennis
from game.sports.table_tennis.state import (
    PLAYER_DISTANCE_M,
    TABLE_HEIGHT_M,
    TABLE_LENGTH_M,
    TABLE_WIDTH_M,
    TableTennisStage,
)
from game.ui.scene.character.animations import apply_reach, compute_pulse
from game.ui.scene.character.character import SHADOW_MATERIAL, SHADOW_SCALE, Character
from game.ui.scene.character.model import Mood
from game.ui.scene.character.rig import RIGHT, get_side
from game.ui.scene.icons import Icon
from game.ui.scene.markers import EventMarker
from game.ui.scene.render.camera import UP, CameraPose
from game.ui.scene.render.primitives import CapsuleArray, Material, make_capsules, make_spheres
from game.ui.scene.snapshots import Snapshot
from game.ui.scene.staging import ANTICIPATION_S, FACING_SIGNS, RenderList, Staging
from game.ui.sports.table_tennis.hud import draw_table_tennis_hud
from game.ui.toolkit import palette
from recognizer.skeleton import FloatArray

BALL_RADIUS_M = 0.04  # twice the real radius, to be visible from across a room
BALL_MATERIAL = Material(palette.BALL, gloss=0.4, emission=0.6)
BALL_SHADOW_MATERIAL = SHADOW_MATERIAL._replace(opacity=0.8)
WRIST_TO_PADDLE_M = 0.2
MAX_REACH_WEIGHT = 0.75  # how far a stroke pulls the paddle from its tracked position toward the ball
STROKE_DECAY_S = 0.2
FOOTWORK_TIME_CONSTANT_S = 0.04
STROKE_MOOD_S = 0.4
POINT_MOOD_S = 1.2
TRAIL_DURATION_S = 0.16
TRAIL_SEGMENT_COUNT = 6
STYLE_COLORS = {ShotStyle.SMASH: palette.BAD, ShotStyle.TOPSPIN: palette.GOLD, ShotStyle.BACKSPIN: palette.COOL}
MARKER_DURATIONS_S: Mapping[type[BallCue], float] = {StrokeCue: 0.45, BounceCue: 0.4, NetCue: 0.8, MissCue: 1.2}
RETICLE_DURATION_S = 0.7  # the reticle shrinks onto the point of contact, until the time to hit
MAX_HIGHLIGHT_S = 1.8
FREEZE_FRAME_S = 0.3  # the replay holds on the ball's final position for this long


class TableTennisStaging(Staging[TableTennis]):
    """Shows two players at a table, with the ball, its trail and its shadow."""

    behind_camera = CameraPose((0, 2.75, -5.0), (0, 1.1, 0), 2.9, 3.0)
    side_camera = CameraPose((3.8, 2.3, -1.1), (0, 1.0, -0.25), 6.2, 3.2)
    close_camera = CameraPose((3.8, 1.9, 1.0), (0, 0.95, 0.25), 6.3, 3.0)

    def __init__(self, match: Match[TableTennis], outfit_file: Path) -> None:
        self._state = match.sport.state
        self._smoothed_x = np.array(self._state.standing_x)
        super().__init__(match, outfit_file)

    def compute_positions(self, poses: Sequence[FloatArray], elapsed_s: float) -> FloatArray:
        gain = -math.expm1(-elapsed_s / FOOTWORK_TIME_CONSTANT_S)
        self._smoothed_x += (self._state.standing_x - self._smoothed_x) * gain
        return np.array(
            [(x, 0, -sign * PLAYER_DISTANCE_M) for x, sign in zip(self._smoothed_x, FACING_SIGNS, strict=True)]
        )

    def compute_ball_position(self) -> FloatArray | None:
        return None if self._state.ball is None else np.array(self._state.ball)

    def build_render_list(self, time_s: float) -> RenderList:
        snapshot = self.snapshots.interpolate_snapshot(time_s)
        characters = [self._animate_player(player, snapshot, time_s) for player in range(PLAYER_COUNT)]
        return RenderList(characters, self._make_ball_props(characters, snapshot, time_s), self._make_markers(time_s))

    def draw_hud(self, surface: pygame.Surface, player_rects: Mapping[int, pygame.Rect], time_s: float) -> None:
        draw_table_tennis_hud(surface, player_rects, self.match, self.snapshots.find_latest_cue(time_s, MissCue))

    def get_cue_excitement(self, cue: Cue) -> float:
        match cue:
            case PointCue():
                return 0.7
            case StrokeCue():
                return 0.06
        return 0.0

    def find_highlight(self) -> tuple[float, float] | None:
        finish_s = self.match.time_s
        stroke = self.snapshots.find_latest_cue(finish_s, StrokeCue)
        if stroke is None:
            return None
        return max(stroke.time_s - 0.4, finish_s - MAX_HIGHLIGHT_S), finish_s + FREEZE_FRAME_S

    def _animate_player(self, player: int, snapshot: Snapshot, time_s: float) -> Character:
        recent_strokes = self.snapshots.find_recent_cues(StrokeCue, time_s, POINT_MOOD_S, ANTICIPATION_S)
        strokes = [(cue, age_s) for cue, age_s in recent_strokes if cue.player == player and age_s < STROKE_MOOD_S]
        mood = Mood.FIERCE if strokes else None
        if points := self.snapshots.find_recent_cues(PointCue, time_s, POINT_MOOD_S):
            latest_point, _ = points[-1]
            mood = Mood.HAPPY if latest_point.player == player else Mood.HURT
        character = self.create_character(player, snapshot, time_s, mood)
        paddle_side = get_side(self.match.hands[player])
        for cue, age_s in strokes:
            weight = MAX_REACH_WEIGHT * compute_pulse(age_s, ANTICIPATION_S, STROKE_DECAY_S)
            character = apply_reach(character, paddle_side, np.array(cue.position), WRIST_TO_PADDLE_M, weight)
        return self.animate_result(character, time_s)

    def _make_markers(self, time_s: float) -> list[EventMarker]:
        state = self._state
        cues = self.snapshots.find_recent_cues(BallCue, time_s, max(MARKER_DURATIONS_S.values()))
        if any(isinstance(cue, NetCue) for cue, _ in cues):  # the net's marker already shows the miss
            cues = [(cue, age_s) for cue, age_s in cues if not isinstance(cue, MissCue)]
        markers = [
            _make_cue_marker(cue, age_s / duration_s)
            for cue, age_s in cues
            if age_s < (duration_s := MARKER_DURATIONS_S.get(type(cue), 0.0))
        ]
        if state.arrival and 0 < (remaining := (state.arrival_s - time_s) / RETICLE_DURATION_S) < 1:
            size_m, label = 0.1 + 0.3 * remaining, "SMASH IT" if state.is_high_ball else ""
            markers.append(EventMarker(Icon.RETICLE, state.arrival, size_m, label=label, viewer=state.receiver))
        return markers

    def _make_ball_props(
        self, characters: Sequence[Character], snapshot: Snapshot, time_s: float
    ) -> list[CapsuleArray]:
        state = self._state
        if state.stage is TableTennisStage.SERVE and not state.is_tossed:
            free_side = RIGHT - get_side(self.match.hands[state.server])
            position = characters[state.server].get_fist_position(free_side) + 2 * BALL_RADIUS_M * UP
            return [make_spheres(position, BALL_RADIUS_M, BALL_MATERIAL)]
        if snapshot.ball is not None and time_s <= self.match.time_s + 2 * FREEZE_FRAME_S:
            ball = make_spheres(snapshot.ball, BALL_RADIUS_M, BALL_MATERIAL)
            return [ball, _make_ball_shadow(snapshot.ball), self._make_ball_trail(time_s)]
        return []

    def _make_ball_trail(self, time_s: float) -> CapsuleArray:
        """Return a tapering trail along the ball's recent path, back to the latest stroke or toss at most."""
        launch = self.snapshots.find_latest_cue(time_s, StrokeCue, TossCue)
        earliest_s = max(time_s - TRAIL_DURATION_S, launch.time_s if launch else time_s)
        sample_times_s = np.linspace(time_s, earliest_s, TRAIL_SEGMENT_COUNT + 1).tolist()
        samples = (self.snapshots.interpolate_snapshot(sample_s).ball for sample_s in sample_times_s)
        points = np.array([sample for sample in samples if sample is not None])
        radii = np.linspace(0.75, 0.1, len(points)) * BALL_RADIUS_M
        color = STYLE_COLORS.get(launch.style, palette.WHITE) if isinstance(launch, StrokeCue) else palette.WHITE
        material = Material(color, emission=1.0, opacity=0.4)
        return make_capsules(points[:-1], points[1:], np.column_stack([radii[:-1], radii[1:]]), material)


def _make_ball_shadow(ball_position: FloatArray) -> CapsuleArray:
    """Return a shadow directly below the ball, which is the player's main depth cue."""
    x, y, z = ball_position
    is_over_table = abs(x) < TABLE_WIDTH_M / 2 and abs(z) < TABLE_LENGTH_M / 2 and y > TABLE_HEIGHT_M
    surface_y = TABLE_HEIGHT_M if is_over_table else 0.0
    return make_spheres((x, surface_y + 0.012, z), 1.7 * BALL_RADIUS_M, BALL_SHADOW_MATERIAL, SHADOW_SCALE)


def _make_cue_marker(cue: BallCue, progress: float) -> EventMarker:
    """Return the marker for a cue whose type is in `MARKER_DURATIONS_S`."""
    position = np.array(cue.position)
    match cue:
        case StrokeCue(style=style):
            size_m = 0.5 if style is ShotStyle.SMASH else 0.2 + 0.1 * cue.strength
            label = "" if style is ShotStyle.FLAT else style.upper()
            return EventMarker(Icon.BURST, position, size_m, progress, label, STYLE_COLORS.get(style, palette.TEXT))
        case BounceCue():
            return EventMarker(Icon.RIPPLE, position, 0.14 + 0.3 * progress, progress, is_horizontal=True)
        case NetCue():
            return EventMarker(Icon.MESH, position, 0.4, progress, "NET", palette.TEXT)
    return EventMarker(Icon.CROSS, position, 0.3, progress)

"""The cameras, animations and effects of a boxing match."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pygame

from game.frames import PLAYER_COUNT
from game.match import Match
from game.simulation import Cue
from game.sports.boxing.cues import BellCue, KnockdownCue, KnockoutCue, PunchCue, RiseCue
from game.sports.boxing.punch import Punch, PunchKind, PunchResult, PunchTarget
from game.sports.boxing.simulation import Boxing
from game.sports.boxing.state import BoxingResult
from game.ui.scene.character.animations import (
    LYING,
    TRANSITION_S,
    apply_dazed_sitting,
    apply_flinch,
    apply_reach,
    compute_pulse,
    ease_in_out,
)
from game.ui.scene.character.character import WRIST_TO_FIST_M, Character
from game.ui.scene.character.model import Mood
from game.ui.scene.character.rig import LEFT, RIGHT, SENSOR_TO_CHARACTER, Bone, blend_postures, get_side
from game.ui.scene.icons import Icon
from game.ui.scene.markers import EventMarker
from game.ui.scene.render.camera import UP, CameraPose
from game.ui.scene.render.primitives import CapsuleArray, Material, make_capsules
from game.ui.scene.staging import ANTICIPATION_S, FACING_SIGNS, RenderList, Staging
from game.ui.sports.boxing.hud import BoxingHud
from game.ui.toolkit import palette
from recognizer.skeleton import FloatArray, Joint

SEPARATION_M = 1.24
MAX_FOOTWORK_M = np.array([0.5, 0.0, 0.14])  # per axis
RECENTERING_TIME_CONSTANT_S = 8.0
FOOTWORK_TIME_CONSTANT_S = 0.04
FALL_DISTANCE_M = 0.35
PUNCH_DECAY_S = 0.2
FLINCH_DECAY_S = 0.45
MARKER_DURATION_S = 0.5
# Fractions of the fall animation
CUTAWAY_FALL_FRACTION = 0.15  # late enough that the players see the punch land
STARS_FALL_FRACTION = 0.9
SWEAT_VELOCITIES_M_PER_S = np.random.default_rng(1).normal(0.7 * UP, size=(10, 3))
# Offsets to the defender's spine and neck directions, in character space, for a right-handed punch
HEAD_FLINCHES = {
    PunchKind.STRAIGHT: ((0, 0, -0.22), (0, 0, -0.8)),
    PunchKind.HOOK: ((0.14, 0, -0.08), (0.6, 0, -0.25)),
    PunchKind.UPPERCUT: ((0, 0, -0.3), (0, 0, -1.2)),
}
BODY_FLINCH = (0.08, 0, 0.36), (0, 0, 0.6)
BLOCK_FLINCH = (0, 0, -0.1), (0, 0, -0.1)
STOPPAGE_DESCRIPTIONS: Mapping[BoxingResult | None, str] = {
    BoxingResult.KO: "by knockout",
    BoxingResult.TKO: "by technical knockout",
}


class BoxingStaging(Staging[Boxing]):
    """Shows two boxers whose footwork follows the players, with punches, flinches and knockdowns."""

    behind_camera = CameraPose((0.8, 1.98, -2.4), (-0.12, 1.28, 0.62), 1.7, 2.05)
    side_camera = CameraPose((2.9, 1.75, 0), (0, 1.12, 0), 3.0, 2.55)
    close_camera = CameraPose((2.95, 1.1, 0), (0, 0.98, 0), 4.4, 2.85)

    def __init__(self, match: Match[Boxing], outfit_file: Path) -> None:
        self._rest_positions = np.full((PLAYER_COUNT, 3), np.nan)
        self._footwork = np.zeros((PLAYER_COUNT, 3))
        super().__init__(match, outfit_file)
        self._hud = BoxingHud(match, self.snapshots)

    def compute_positions(self, poses: Sequence[FloatArray], elapsed_s: float) -> FloatArray:
        # Footwork is relative to a moving average of the hips, so a player can stand anywhere in the room.
        hips = np.array([pose[Joint.SpineBase] for pose in poses]) * SENSOR_TO_CHARACTER
        self._rest_positions = np.where(np.isnan(self._rest_positions), hips, self._rest_positions)
        displacements = np.nan_to_num(hips - self._rest_positions)
        self._rest_positions += displacements * -math.expm1(-elapsed_s / RECENTERING_TIME_CONSTANT_S)
        targets = displacements.clip(-MAX_FOOTWORK_M, MAX_FOOTWORK_M)
        self._footwork += (targets - self._footwork) * -math.expm1(-elapsed_s / FOOTWORK_TIME_CONSTANT_S)
        return (self._footwork - (0, 0, SEPARATION_M / 2)) * np.array(FACING_SIGNS)[:, None]

    def build_render_list(self, time_s: float) -> RenderList:
        punches = self.snapshots.find_recent_cues(PunchCue, time_s, MARKER_DURATION_S, ANTICIPATION_S)
        boxers = [self._animate_boxer(player, time_s, punches) for player in range(PLAYER_COUNT)]
        props, markers, impacts = [], [], [0.0] * PLAYER_COUNT
        for cue, age_s in punches:
            attacker, defender = cue.player, 1 - cue.player
            contact = _compute_contact_position(cue, self._create_tracked_boxer(defender, cue.time_s))
            if cue.result is not PunchResult.DODGE:
                side, weight = get_side(cue.punch.hand), compute_pulse(age_s, ANTICIPATION_S, PUNCH_DECAY_S)
                boxers[attacker] = apply_reach(boxers[attacker], side, contact, WRIST_TO_FIST_M, weight)
            if age_s < 0:
                continue
            marker = _make_punch_marker(cue, contact, age_s / MARKER_DURATION_S)
            is_superseded = any(other.player == attacker and 0 <= other_age_s < age_s for other, other_age_s in punches)
            markers.append(marker._replace(label="") if is_superseded else marker)
            if cue.result is PunchResult.HIT:
                props.append(_make_sweat_particles(contact, age_s, cue.strength))
                impacts[defender] = (0.4 + 0.6 * cue.strength) * compute_pulse(age_s, ANTICIPATION_S, FLINCH_DECAY_S)
        for player, boxer in enumerate(boxers):
            if self._compute_fall_fraction(player, time_s) > STARS_FALL_FRACTION:
                markers += _make_orbiting_stars(boxer.head_position, time_s)
        return RenderList(boxers, props, markers, impacts)

    def draw_hud(self, surface: pygame.Surface, player_rects: Mapping[int, pygame.Rect], time_s: float) -> None:
        self._hud.draw_frame(surface, player_rects, time_s)

    def get_cue_excitement(self, cue: Cue) -> float:
        match cue:
            case PunchCue(result=PunchResult.HIT):
                return 0.25
            case PunchCue(result=PunchResult.DODGE):
                return 0.1
            case KnockdownCue():
                return 1.5
            case RiseCue():
                return 0.8
            case BellCue():
                return 0.6
        return 0.0

    def is_cutaway(self, time_s: float) -> bool:
        # A fallen boxer is below the bottom edge of their own view.
        return any(
            self._compute_fall_fraction(player, time_s) > CUTAWAY_FALL_FRACTION for player in range(PLAYER_COUNT)
        )

    def find_highlight(self) -> tuple[float, float] | None:
        knockdown = self.snapshots.find_latest_cue(self.match.time_s, KnockdownCue)
        if knockdown and self.snapshots.find_latest_cue(self.match.time_s, KnockoutCue):
            return knockdown.time_s - 0.8, knockdown.time_s + 0.7
        return None

    def format_verdict(self) -> str:
        return STOPPAGE_DESCRIPTIONS.get(self.match.sport.state.result, f"{super().format_verdict()} on the cards")

    def _compute_fall_fraction(self, player: int, time_s: float) -> float:
        """Return the weight of the sitting posture: 0 for a standing boxer and 1 for one on the canvas."""
        cue = self.snapshots.find_latest_cue(time_s, KnockdownCue, RiseCue, player=player)
        if cue is None:
            return 0.0
        progress = ease_in_out((time_s - cue.time_s) / TRANSITION_S)
        return 1 - progress if isinstance(cue, RiseCue) else progress

    def _create_tracked_boxer(self, player: int, time_s: float) -> Character:
        """Return the boxer in the tracked posture, without animations, facing the opponent."""
        snapshot = self.snapshots.interpolate_snapshot(time_s)
        position = snapshot.positions[player]
        to_opponent = snapshot.positions[1 - player] - position
        heading = math.atan2(to_opponent[0], to_opponent[2])
        return Character(self.get_appearance(player, time_s), snapshot.postures[player], position, heading)

    def _animate_boxer(self, player: int, time_s: float, punches: Sequence[tuple[PunchCue, float]]) -> Character:
        """Return the boxer with every animation but the reach of their own punches."""
        tracked = self._create_tracked_boxer(player, time_s)
        posture, position = tracked.posture, tracked.position
        mood: Mood | None = None
        for cue, age_s in punches:
            if cue.player == player:
                mood = mood or Mood.FIERCE
            elif cue.result is not PunchResult.DODGE and age_s >= 0:
                weight = (0.5 + cue.strength / 2) * compute_pulse(age_s - 0.06, 0.08, FLINCH_DECAY_S)
                posture = apply_flinch(posture, _get_flinch_offsets(cue), weight)
                mood = Mood.HURT if cue.result is PunchResult.HIT else Mood.FIERCE
        if fall_fraction := self._compute_fall_fraction(player, time_s):
            posture, mood = apply_dazed_sitting(posture, fall_fraction, time_s), Mood.HURT
            position = position - (0, 0, FACING_SIGNS[player] * FALL_DISTANCE_M * fall_fraction)
        if knockout := self.snapshots.find_latest_cue(time_s, KnockoutCue, player=player):
            posture = blend_postures(posture, LYING, ease_in_out((time_s - knockout.time_s) / TRANSITION_S))
        boxing = self.match.sport
        is_charged = boxing.state.boxers[player].charge >= 1 and not boxing.finished
        appearance = self.get_appearance(player, time_s, mood)._replace(is_charged=is_charged)
        boxer = Character(appearance, posture, position, tracked.heading)
        return boxer if knockout else self.animate_result(boxer, time_s)


def _get_flinch_offsets(cue: PunchCue) -> FloatArray:
    if cue.result is PunchResult.BLOCK:
        offsets = np.array(BLOCK_FLINCH)
    else:
        offsets = np.array(BODY_FLINCH if cue.punch.target is PunchTarget.BODY else HEAD_FLINCHES[cue.punch.kind])
    offsets[:, 0] *= 1 if cue.punch.hand == "right" else -1
    return offsets


def _compute_contact_position(cue: PunchCue, defender: Character) -> FloatArray:
    """Return the world position where the punch lands or, if it was dodged, would have landed."""
    right, forward = defender.rotation[:, 0], defender.rotation[:, 2]
    if cue.result is PunchResult.BLOCK:
        return (defender.get_fist_position(LEFT) + defender.get_fist_position(RIGHT)) / 2 + 0.13 * forward
    if cue.punch.target is PunchTarget.BODY:
        return (defender.pelvis + defender.bone_ends[Bone.SPINE]) / 2 + 0.18 * forward
    lateral_offset = right * (-0.07 if cue.punch.hand == "right" else 0.07)
    vertical_offset = 0, 0.3 if cue.result is PunchResult.DODGE else -0.07, 0
    return defender.head_position + 0.19 * forward + lateral_offset + vertical_offset


def _make_punch_marker(cue: PunchCue, position: FloatArray, progress: float) -> EventMarker:
    if cue.result is PunchResult.BLOCK:
        return EventMarker(Icon.SHIELD, position, 0.26, progress, "BLOCK", palette.COOL)
    if cue.result is PunchResult.DODGE:
        return EventMarker(Icon.SWOOSH, position, 0.6, progress, "DODGE", palette.GOOD)
    return EventMarker(Icon.BURST, position, 0.24 + 0.2 * cue.strength, progress, _get_hit_label(cue.punch))


def _get_hit_label(punch: Punch) -> str:
    if punch.is_counter:
        return "COUNTER"
    if punch.target is PunchTarget.BODY:
        return "BODY"
    return "HIT" if punch.kind is PunchKind.STRAIGHT else punch.kind.upper()


def _make_sweat_particles(origin: FloatArray, age_s: float, strength: float) -> CapsuleArray:
    """Return ballistic droplets, each stretched back along its trajectory as motion blur."""
    velocities = SWEAT_VELOCITIES_M_PER_S * (0.6 + strength)
    tails, heads = (origin + velocities * t - (0, 3 * t * t, 0) for t in (age_s * 0.85, age_s))
    material = Material(palette.LAMP, emission=1.0, opacity=1 - age_s / MARKER_DURATION_S)
    return make_capsules(tails, heads, (0.002, 0.008), material)


def _make_orbiting_stars(head_position: FloatArray, time_s: float) -> list[EventMarker]:
    angles = 4 * time_s + np.arange(4) * math.pi / 2
    return [
        EventMarker(Icon.STAR, head_position + 0.24 * np.array([math.cos(angle), 0.9, math.sin(angle)]), 0.13)
        for angle in angles
    ]

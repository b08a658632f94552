"""A puppet's animation state: a held posture, moves layered over it, sideways steps and idle motion."""

import math
from collections import deque
from pathlib import Path

import numpy as np

from game.interpolation import clamp_value
from game.sources.puppets.motions import STANCE, load_animation_set
from game.sources.puppets.rig import CHANNEL_NAMES, FEET, LEFT_WRIST, RIGHT_WRIST, TORSO, solve_joints
from recognizer.skeleton import RATE_HZ, FloatArray, Hand

HOME_X = (-0.7, 0.7)  # each player's position in the room, in metres
STEP_M_PER_S = 1.0
STEP_SMOOTHING = 0.45  # the fraction of the velocity error that one frame removes
STRIDE_M = 0.3
FOOT_SWING_S, FOOT_LIFT_S = 0.06, 0.05  # metres of foot swing and lift per m/s
SETTLING_TIME_CONSTANTS = 4.0  # two cascaded low-pass filters settle in about four time constants
IDLE_PERIOD_S = 12.0
IDLE_OSCILLATIONS = (  # channel, component, amplitude and cycles per period: breathing, the knees and the hands
    (TORSO, 0, 2.0, 3),
    (TORSO, 1, 0.8, 4),
    (TORSO, 2, 0.007, 17),
    (FEET, 2, 0.015, 5),
    (LEFT_WRIST, 1, 0.008, 7),
    (LEFT_WRIST, 2, 0.008, 11),
    (RIGHT_WRIST, 1, 0.008, 8),
    (RIGHT_WRIST, 2, 0.008, 13),
)


def _make_idle_offsets() -> FloatArray:
    phases = np.linspace(0, math.tau, int(IDLE_PERIOD_S * RATE_HZ), endpoint=False)
    offsets = np.zeros((len(phases), len(CHANNEL_NAMES), 3))
    for channel, component, amplitude, cycle_count in IDLE_OSCILLATIONS:
        offsets[:, channel, component] = amplitude * np.sin(phases * cycle_count)
    return offsets


IDLE_OFFSETS = _make_idle_offsets()


class Animator:
    """Produces a puppet's joints, one 30 Hz frame at a time.

    Args:
        motions_file: The sport's postures and moves.
        hand: The playing hand.

    Attributes:
        posture: The name of the posture to move towards. Assign to it.
        x: The puppet's offset to the right of its home position, in metres.
    """

    def __init__(self, motions_file: Path, hand: Hand) -> None:
        self.postures, self.moves = load_animation_set(motions_file, hand)
        self.posture = STANCE
        self.x = 0.0
        self._previous_posture, self._posture_start_s = STANCE, 0.0
        self._frame_index = 0
        self._pose = self.postures[STANCE].pose.copy()
        self._intermediate_pose = self._pose.copy()  # the output of the first low-pass filter
        self._active_moves: list[tuple[FloatArray, deque[FloatArray]]] = []  # channel masks and remaining frames
        self._target_x, self._max_speed, self._velocity, self._gait_phase = 0.0, STEP_M_PER_S, 0.0, 0.0
        self._foot_offsets = np.zeros((2, 2))
        solve_joints(self._pose, self.x, self._foot_offsets)  # compiles here rather than during play

    @property
    def time_s(self) -> float:
        """The animator's clock, which counts its own frames."""
        return self._frame_index / RATE_HZ

    def compute_settling_time_s(self, posture: str) -> float:
        """Return the time until the puppet is in `posture`; infinity unless it is moving towards it."""
        if posture != self._previous_posture:
            return math.inf
        return max(0.0, self._posture_start_s + self.postures[posture].settle_s - self.time_s)

    def start_move(self, name: str, windup_s: float | None = None, tempo: float = 1.0) -> float:
        """Start a move, which takes its channels from any earlier moves, and return its contact time.

        Args:
            name: A key of `moves`.
            windup_s: The duration of the wind-up; by default the move's shortest.
            tempo: The speed multiplier after the wind-up.
        """
        move = self.moves[name]
        windup_s = move.windup_s if windup_s is None else windup_s
        mask = np.isfinite(move.keyframes[0])
        self._active_moves = [(other_mask & ~mask, frames) for other_mask, frames in self._active_moves]
        self._active_moves.append((mask, deque(move.sample_frames(self._pose, windup_s, tempo))))
        return self.time_s + windup_s + move.contact_s / tempo

    def step_to(self, x: float, speed_m_per_s: float = STEP_M_PER_S) -> None:
        """Walk to `x` metres right of the home position, no faster than `speed_m_per_s`."""
        self._target_x, self._max_speed = x, speed_m_per_s

    def advance_frame(self, player: int) -> FloatArray:
        """Advance by one frame, and return joints `[25, 3]` in metres on the side of the room of `player`."""
        if self.posture != self._previous_posture:
            self._previous_posture, self._posture_start_s = self.posture, self.time_s
        self._frame_index += 1
        target_pose, settle_s = self.postures[self.posture]
        gain = 1 - math.exp(-SETTLING_TIME_CONSTANTS / (settle_s * RATE_HZ))
        self._intermediate_pose += (target_pose - self._intermediate_pose) * gain
        self._pose += (self._intermediate_pose - self._pose) * gain
        for mask, frames in self._active_moves:
            np.copyto(self._pose, frames.popleft(), where=mask)
            np.copyto(self._intermediate_pose, self._pose, where=mask)
        self._active_moves = [(mask, frames) for mask, frames in self._active_moves if frames]
        self._update_gait()
        phase_offset = player * len(IDLE_OFFSETS) // 3  # so that two puppets do not move in unison
        idle_offset = IDLE_OFFSETS[(self._frame_index + phase_offset) % len(IDLE_OFFSETS)]
        return solve_joints(self._pose + idle_offset, HOME_X[player] + self.x, self._foot_offsets)

    def _update_gait(self) -> None:
        unlimited_velocity = (self._target_x - self.x) * RATE_HZ * STEP_SMOOTHING / 2
        target_velocity = clamp_value(unlimited_velocity, -self._max_speed, self._max_speed)
        self._velocity += (target_velocity - self._velocity) * STEP_SMOOTHING
        self.x += self._velocity / RATE_HZ
        self._gait_phase += math.tau * self._velocity / RATE_HZ / STRIDE_M
        swing, lift = math.cos(self._gait_phase) * FOOT_SWING_S, math.sin(self._gait_phase) * FOOT_LIFT_S
        speed, offsets = abs(self._velocity), self._foot_offsets
        offsets[0, 0], offsets[0, 1] = -swing * speed, max(lift, 0.0) * speed
        offsets[1, 0], offsets[1, 1] = swing * speed, max(-lift, 0.0) * speed

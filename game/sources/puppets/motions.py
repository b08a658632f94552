"""A puppet's postures and moves, loaded as keyframes from a file such as `assets/motions/boxing.toml`."""

import tomllib
from collections.abc import Mapping
from functools import cache
from itertools import repeat
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from game.sources.puppets.rig import CHANNEL_NAMES, mirror_pose
from recognizer.skeleton import RATE_HZ, FloatArray, Hand

STANCE = "stance"


class PuppetPosture(NamedTuple):
    """A held rig `pose` `[6, 3]`, reached in about `settle_s` seconds."""

    pose: FloatArray
    settle_s: float


class PuppetMove(NamedTuple):
    """An animation that plays once. Its first keyframe is the wind-up.

    Attributes:
        keyframes: Rig poses `[keyframes, 6, 3]`; NaN in the channels that the posture keeps.
        times_s: Each keyframe's time after the wind-up, `[keyframes]`.
        windup_s: The least time needed to reach the wind-up.
        contact_s: The time of contact after the wind-up.
    """

    keyframes: FloatArray
    times_s: FloatArray
    windup_s: float
    contact_s: float

    def sample_frames(self, start_pose: FloatArray, windup_s: float, tempo: float) -> FloatArray:
        """Return the rig poses `[frames, 6, 3]` at 30 Hz that follow `start_pose`.

        Args:
            start_pose: The current pose `[6, 3]`.
            windup_s: The time to reach the wind-up. Under one frame, `start_pose` replaces the wind-up.
            tempo: The speed multiplier after the wind-up.
        """
        first_index = 0 if windup_s >= 1 / RATE_HZ else 1
        times_s = np.append(0.0, windup_s + self.times_s[first_index:] / tempo)
        keyframes = np.concatenate([start_pose[None], self.keyframes[first_index:]])
        return _interpolate_keyframes(times_s, keyframes, np.arange(1, int(times_s[-1] * RATE_HZ) + 1) / RATE_HZ)


class AnimationSet(NamedTuple):
    """One sport's postures and moves, by name."""

    postures: Mapping[str, PuppetPosture]
    moves: Mapping[str, PuppetMove]


@cache
def load_animation_set(motions_file: Path, hand: Hand) -> AnimationSet:
    """Load `motions_file`, which describes a right-hander, for the playing `hand`.

    A move with `either_arm` becomes `NAME_left` and `NAME_right`. A move with `ready_s` adds the posture `NAME_ready`.
    """
    tables = tomllib.loads(motions_file.read_text(encoding="utf-8"))
    apply_hand = mirror_pose if hand == "left" else np.asarray
    stance = tables["postures"][STANCE]
    postures = {
        name: PuppetPosture(apply_hand(_parse_pose(stance | table)), table["settle_s"])
        for name, table in tables["postures"].items()
    }
    moves: dict[str, PuppetMove] = {}
    for name, table in tables["moves"].items():
        keys = [key | free_arm for key, free_arm in zip(table["keys"], table.get("free_arm", repeat({})), strict=False)]
        keyframes, times_s = np.array([_parse_pose(key) for key in keys]), np.array([key["at_s"] for key in keys])
        move = PuppetMove(keyframes, times_s, table["windup_s"], table["contact_s"])
        if table.get("either_arm"):
            moves |= {f"{name}_left": move._replace(keyframes=mirror_pose(keyframes)), f"{name}_right": move}
        else:
            moves[name] = move._replace(keyframes=apply_hand(keyframes))
        if "ready_s" in table:
            postures[f"{name}_ready"] = PuppetPosture(apply_hand(_parse_pose(stance | keys[0])), table["ready_s"])
    return AnimationSet(postures, moves)


def _parse_pose(table: Mapping[str, Any]) -> FloatArray:
    return np.array([table.get(channel, [np.nan] * 3) for channel in CHANNEL_NAMES], float)


def _interpolate_keyframes(times_s: FloatArray, keyframes: FloatArray, sample_times_s: FloatArray) -> FloatArray:
    """Sample a monotone cubic Hermite spline (Fritsch and Butland's slopes) that starts and ends at rest."""
    intervals_s = np.diff(times_s)[:, None, None]
    secants = np.diff(keyframes, axis=0) / intervals_s
    secant_products = secants[:-1] * secants[1:]
    slopes = np.zeros_like(keyframes)
    np.divide(2 * secant_products, secants[:-1] + secants[1:], out=slopes[1:-1], where=secant_products > 0)
    index = np.searchsorted(times_s[1:-1], sample_times_s)
    t = (sample_times_s - times_s[index])[:, None, None] / intervals_s[index]
    eased = keyframes[index] + (keyframes[index + 1] - keyframes[index]) * t**2 * (3 - 2 * t)
    return eased + intervals_s[index] * t * (1 - t) * (slopes[index] * (1 - t) - slopes[index + 1] * t)

"""The distortions of the test clips under which `evaluate --robustness` scores a method."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from numpy.random import Generator

from recognizer.clip import Clip
from recognizer.training import tracking_faults, transforms

Condition: TypeAlias = Callable[[Clip, Generator], Clip]

FAULT_PERIOD_S = 2.0  # between the onsets of an intermittent tracking fault


def keep_unchanged(clip: Clip, rng: Generator) -> Clip:
    """Return `clip` as it is: the baseline condition."""
    return clip


def _make_swap_condition(duration_s: float, left_joints: Sequence[int]) -> Condition:
    return lambda clip, rng: tracking_faults.swap_sides(
        clip, tracking_faults.make_fault_mask(clip, duration_s, FAULT_PERIOD_S, rng), left_joints
    )


def _interrupt_floor(clip: Clip, rng: Generator) -> Clip:
    return tracking_faults.interrupt_floor(clip, -15, tracking_faults.make_fault_mask(clip, 0.5, FAULT_PERIOD_S, rng))


# The keys are the `condition` values in the JSON output of `evaluate`.
CONDITIONS: dict[str, Condition] = {
    "clean": keep_unchanged,
    "mirrored": lambda clip, _: clip.mirror_sides(),
    "15 frames a second": lambda clip, _: transforms.halve_frame_rate(clip),
    "15% of frames dropped": lambda clip, rng: transforms.drop_frames(clip, 0.15, rng),
    "sensor tilted 15° up": lambda clip, _: transforms.rotate_pitch(clip, 15),
    "sensor tilted 15° down": lambda clip, _: transforms.rotate_pitch(clip, -15),
    "player turned 25° left": lambda clip, _: transforms.rotate_yaw(clip, -25),
    "player turned 25° right": lambda clip, _: transforms.rotate_yaw(clip, 25),
    "child at 0.6 of adult size": lambda clip, _: transforms.scale_joints(clip, 0.6),
    "15 mm of jitter": lambda clip, rng: transforms.add_jitter(clip, 0.015, rng),
    "2% of joints missing": lambda clip, rng: transforms.drop_joints(clip, 0.02, rng),
    "0.7 times the speed": lambda clip, _: transforms.change_speed(clip, 0.7),
    "1.5 times the speed": lambda clip, _: transforms.change_speed(clip, 1.5),
    "legs inferred": tracking_faults.infer_joints,
    "sides swapped for 3 frames": _make_swap_condition(0.1, tracking_faults.LEFT_JOINTS),
    "sides swapped for 0.5 s": _make_swap_condition(0.5, tracking_faults.LEFT_JOINTS),
    "arms swapped for 0.5 s": _make_swap_condition(0.5, tracking_faults.get_arm_joints("left")),
    "floor plane intermittent": _interrupt_floor,
    "left arm untracked": lambda clip, _: tracking_faults.drop_arm(clip, "left"),
    "player seated": lambda clip, _: tracking_faults.seat_players(clip),
}

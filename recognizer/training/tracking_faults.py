"""Clip transforms that simulate the faults of body trackers. Each returns a new clip."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from recognizer.clip import Clip
from recognizer.events import Action
from recognizer.preprocessing.sides import ARM_CHAIN, LEG_CHAIN
from recognizer.rules import STROKES
from recognizer.skeleton import MIRRORED_JOINT_INDICES, Hand, Joint, TrackingState
from recognizer.training.transforms import LEG_JOINTS, rotate_pitch

LEFT_JOINTS = [joint for joint in Joint if joint.name.endswith("Left")]
INFERRED_DEVIATION_M, INFERRED_SMOOTHING_FRAMES = 0.2, 5.0
SENSOR_HEIGHT_M = 1.0
TWO_ARMED_ACTIONS = (Action.DEFEND, Action.SERVE)

SEAT_DROP_M = 0.4  # of the hips, from standing
SEATED_LEFT_LEG_M = np.array(
    [[-0.08, 0, 0], [-0.1, 0, -0.42], [-0.1, -0.41, -0.42], [-0.1, -0.45, -0.54]]
)  # from the root
HIP_DROPS_M, SEATED_LEANS_DEG = (0.08, 0.35), (0.0, 30.0)  # a standing player's hip drop, and the lean that replaces it


def make_fault_mask(clip: Clip, duration_s: float, period_s: float, rng: Generator) -> NDArray[np.bool_]:
    """Return a mask `[frames]` that is True for `duration_s` in every `period_s`, at a random phase."""
    return (clip.time_s + rng.uniform(0, period_s)) % period_s < duration_s


def swap_sides(clip: Clip, frame_mask: NDArray[np.bool_], left_joints: Sequence[int] = LEFT_JOINTS) -> Clip:
    """In the frames of `frame_mask` `[frames]`, exchange each of `left_joints` with its right counterpart."""
    swapped = [*left_joints, *MIRRORED_JOINT_INDICES[list(left_joints)]]
    order = np.arange(len(Joint))
    order[swapped] = MIRRORED_JOINT_INDICES[swapped]
    mask = frame_mask[:, None, None]
    return replace(
        clip,
        joints=np.where(mask[..., None], clip.joints[:, :, order], clip.joints),
        states=None if clip.states is None else np.where(mask, clip.states[:, :, order], clip.states),
    )


def infer_joints(clip: Clip, rng: Generator, joints: Sequence[int] = LEG_JOINTS) -> Clip:
    """Mark `joints` as inferred throughout, and displace them by a smooth random error."""
    positions = clip.joints.copy()
    states = (
        np.full(positions.shape[:3], TrackingState.TRACKED, np.uint8) if clip.states is None else clip.states.copy()
    )
    noise = gaussian_filter1d(rng.standard_normal(positions[:, :, joints].shape), INFERRED_SMOOTHING_FRAMES, axis=0)
    positions[:, :, joints] += INFERRED_DEVIATION_M / noise.std() * noise
    states[:, :, joints] = TrackingState.INFERRED
    return replace(clip, joints=positions, states=states)


def interrupt_floor(clip: Clip, degrees: float, frame_mask: NDArray[np.bool_]) -> Clip:
    """Tilt a level sensor by `degrees`, and report its floor plane except in the frames of `frame_mask` `[frames]`."""
    floor = np.array([0, np.cos(np.radians(degrees)), np.sin(np.radians(degrees)), SENSOR_HEIGHT_M], np.float32)
    return replace(rotate_pitch(clip, degrees), floor=floor * ~frame_mask[:, None])


def get_arm_joints(side: Hand) -> list[int]:
    """Return the joints of one arm, from the shoulder outwards."""
    return (ARM_CHAIN if side == "left" else MIRRORED_JOINT_INDICES[ARM_CHAIN]).tolist()


def drop_arm(clip: Clip, side: Hand) -> Clip:
    """Set one arm to NaN below the shoulder, and remove the actions that need that arm from `labels` and `scored`."""
    joints = clip.joints.copy()
    joints[:, :, get_arm_joints(side)[1:]] = np.nan
    excluded: set[str] = {*TWO_ARMED_ACTIONS, Action.PUNCH_LEFT if side == "left" else Action.PUNCH_RIGHT}
    if side in clip.hands[: clip.player_count]:
        excluded |= STROKES
    labels = tuple(label for label in clip.labels if label.action not in excluded)
    return replace(clip, joints=joints, labels=labels, scored=clip.resolve_scored(Action).scored - excluded)


def seat_players(clip: Clip) -> Clip:
    """Fix each player's hips and legs in a seated pose. Where the hips dropped, the trunk leans forward instead."""
    joints = np.full_like(clip.joints, np.nan)
    for player in range(clip.player_count):
        base = clip.joints[:, player, Joint.SpineBase]
        is_tracked = np.isfinite(base).all(axis=1)
        if not is_tracked.any():
            continue
        standing_y = np.percentile(base[is_tracked, 1], 90)
        lean = np.radians(np.interp(np.nan_to_num(standing_y - base[:, 1]), HIP_DROPS_M, SEATED_LEANS_DEG))
        rotations = Rotation.from_rotvec(np.outer(lean, [-1, 0, 0])).as_matrix()
        pose = (clip.joints[:, player] - base[:, None]) @ rotations.swapaxes(1, 2)
        pose[:, LEG_CHAIN] = SEATED_LEFT_LEG_M
        pose[:, MIRRORED_JOINT_INDICES[LEG_CHAIN]] = SEATED_LEFT_LEG_M * [-1, 1, 1]
        seat = np.median(base[is_tracked], axis=0) - [0, SEAT_DROP_M, 0]
        joints[is_tracked, player] = pose[is_tracked] + seat
    return replace(clip, joints=joints)

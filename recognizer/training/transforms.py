"""Clip transforms that simulate other players, rooms and sensors, for augmentation and robustness evaluation.

Each function returns a new clip and leaves its argument unchanged.
"""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from recognizer.clip import Clip
from recognizer.skeleton import JOINT_COUNT, RATE_HZ, FloatArray, Hand, Joint

ARM_JOINTS = np.array(
    [[Joint[f"{part}{side}"] for part in ("Shoulder", "Elbow", "Wrist", "Hand")] for side in ("Left", "Right")]
)
LEG_JOINTS = [Joint[f"{part}{side}"] for part in ("Knee", "Ankle", "Foot") for side in ("Left", "Right")]


def change_speed(clip: Clip, speed: float) -> Clip:
    """Multiply the playback speed by `speed` and resample to 30 Hz, retiming the labels and ignored spans."""
    start_s = clip.time_s[0]
    time_s = start_s + np.arange(int(clip.duration_s / speed * RATE_HZ) + 1) / RATE_HZ
    source_indices = np.interp(start_s + (time_s - start_s) * speed, clip.time_s, np.arange(len(clip.time_s)))
    earlier_frames = clip.select_frames(np.floor(source_indices).astype(int))
    later_joints = clip.joints[np.ceil(source_indices).astype(int)]
    fraction = (source_indices % 1).astype(np.float32)[:, None, None, None]
    shift_s = start_s - start_s / speed
    return replace(
        earlier_frames,
        time_s=time_s,
        joints=earlier_frames.joints + fraction * (later_joints - earlier_frames.joints),
        labels=tuple(label.transform_times(1 / speed, shift_s) for label in clip.labels),
        ignore=tuple((start / speed + shift_s, end / speed + shift_s) for start, end in clip.ignore),
    )


def halve_frame_rate(clip: Clip) -> Clip:
    """Keep every second frame."""
    return clip.select_frames(slice(None, None, 2))


def drop_frames(clip: Clip, probability: float, rng: Generator) -> Clip:
    """Remove each frame except the first with `probability`."""
    keep_mask = rng.random(len(clip.time_s)) >= probability
    keep_mask[0] = True
    return clip.select_frames(np.flatnonzero(keep_mask))


def rotate_pitch(clip: Clip, degrees: float) -> Clip:
    """Rotate about the sensor's x axis and discard the floor plane, to simulate uncorrected sensor tilt."""
    return replace(_apply_matrix(clip, _make_pitch_matrix(degrees)), floor=None)


def rotate_yaw(clip: Clip, degrees: float) -> Clip:
    """Rotate about the sensor's y axis."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return _apply_matrix(clip, np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]]))


def scale_joints(clip: Clip, scale: float | FloatArray) -> Clip:
    """Multiply all positions by `scale`, which is a scalar or one factor per axis."""
    return _apply_matrix(clip, np.eye(3) * scale)


def add_jitter(clip: Clip, deviation_m: float, rng: Generator) -> Clip:
    """Add independent Gaussian noise with standard deviation `deviation_m` to every coordinate."""
    noise = rng.standard_normal(clip.joints.shape, np.float32)
    return replace(clip, joints=clip.joints + np.float32(deviation_m) * noise)


def drop_joints(clip: Clip, probability: float, rng: Generator) -> Clip:
    """Set each joint of each frame to NaN with `probability`."""
    joints = clip.joints.copy()
    joints[rng.random(joints.shape[:-1], np.float32) < probability] = np.nan
    return replace(clip, joints=joints)


def add_outliers(clip: Clip, probability: float, deviation_m: float, rng: Generator) -> Clip:
    """With `probability`, displace each joint of each frame by Gaussian noise with standard deviation `deviation_m`."""
    joints = clip.joints.copy()
    outlier_mask = rng.random(joints.shape[:-1], np.float32) < probability
    joints[outlier_mask] += rng.normal(0, deviation_m, (outlier_mask.sum(), 3))
    return replace(clip, joints=joints)


def add_joint_offsets(clip: Clip, deviation_m: float, rng: Generator) -> Clip:
    """Add a Gaussian offset, constant over time, to each joint, to simulate another sensor or body shape."""
    return replace(clip, joints=clip.joints + rng.normal(0, deviation_m, (JOINT_COUNT, 3)).astype(np.float32))


def scale_arm_motion(clip: Clip, scale: float) -> Clip:
    """Multiply each arm joint's displacement from its median shoulder-relative position by `scale`."""
    shoulders = clip.joints[:, :, ARM_JOINTS[:, :1]]
    arms = clip.joints[:, :, ARM_JOINTS] - shoulders
    median_arms = np.median(np.nan_to_num(arms), axis=0)
    return _replace_arms(clip, shoulders + median_arms + np.float32(scale) * (arms - median_arms))


def rotate_arms(clip: Clip, degrees: float) -> Clip:
    """Pitch the arms about the shoulders: downwards for positive `degrees`, upwards for negative."""
    shoulders = clip.joints[:, :, ARM_JOINTS[:, :1]]
    return _replace_arms(clip, shoulders + (clip.joints[:, :, ARM_JOINTS] - shoulders) @ _make_pitch_matrix(-degrees).T)


def copy_arm_pose(clip: Clip, player: int, side: Hand, source_s: float, span_s: tuple[float, float]) -> Clip:
    """Throughout `span_s`, give the other arm of `player` the mirror image of the `side` arm's pose at `source_s`."""
    source_arm, target_arm = ARM_JOINTS if side == "left" else ARM_JOINTS[::-1]
    pose = clip.joints[np.abs(clip.time_s - source_s).argmin(), player]
    joints = clip.joints.copy()
    frames = joints[slice(*np.searchsorted(clip.time_s, span_s)), player]
    frames[:, target_arm] = frames[:, target_arm[:1]] + (pose[source_arm] - pose[source_arm[0]]) * (-1, 1, 1)
    return replace(clip, joints=joints)


def limit_head_drop(clip: Clip, max_drop_m: float, is_vertical_only: bool = False) -> Clip:
    """Shrink each player's movement from their standing pose, so that the head drops by at most `max_drop_m`.

    Args:
        clip: Players who stand upright for at least a tenth of the frames.
        max_drop_m: The largest drop of the head below its standing height.
        is_vertical_only: Whether to keep the horizontal movement, such as a forward lean.
    """
    standing = _find_standing_pose(clip)
    drop_m = np.nanmax(standing[:, Joint.Head, 1] - clip.joints[:, :, Joint.Head, 1], axis=0)
    scale = (max_drop_m / np.maximum(drop_m, max_drop_m))[:, None, None]
    scale = np.where([is_vertical_only, False, is_vertical_only], 1, scale).astype(np.float32)
    return replace(clip, joints=standing + scale * (clip.joints - standing))


def fix_hips(clip: Clip) -> Clip:
    """Translate each frame so that the hips stay where they are when the player stands, as if on a seat."""
    offsets = _find_standing_pose(clip)[:, [Joint.SpineBase]] - clip.joints[:, :, [Joint.SpineBase]]
    return replace(clip, joints=clip.joints + offsets)


def measure_head_drop(clip: Clip) -> float:
    """Return the greatest drop of any player's head below its median height, in meters."""
    heights = np.ma.masked_invalid(clip.joints[:, :, Joint.Head, 1])
    return float(np.ma.filled((np.ma.median(heights, axis=0) - heights).max(), 0))


def measure_head_travel(clip: Clip) -> float:
    """Return the greatest distance of any player's head from its standing position, in meters."""
    offsets = clip.joints[:, :, Joint.Head] - _find_standing_pose(clip)[:, Joint.Head]
    return float(np.nanmax(np.linalg.norm(offsets, axis=-1)))


def crop_arms(clip: Clip, depth_m: float) -> Clip:
    """Set each wrist and hand to NaN while it is more than `depth_m` below its shoulder, as if out of the image."""
    arms = clip.joints[:, :, ARM_JOINTS]
    arms[:, :, :, 2:][arms[:, :, :, 2, 1] < arms[:, :, :, 0, 1] - depth_m] = np.nan
    return _replace_arms(clip, arms)


def drop_legs(clip: Clip) -> Clip:
    """Set the knees, ankles and feet to NaN, to simulate occlusion by furniture."""
    joints = clip.joints.copy()
    joints[:, :, LEG_JOINTS] = np.nan
    return replace(clip, joints=joints)


def _find_standing_pose(clip: Clip) -> FloatArray:
    """Return each player's joints `[players, 25, 3]` on the frame whose head height is the 90th percentile."""
    frames = np.argsort(-clip.joints[:, :, Joint.Head, 1], axis=0)[len(clip.time_s) // 10]  # NaN sorts last
    return clip.joints[frames, np.arange(clip.player_count)]


def _make_pitch_matrix(degrees: float) -> FloatArray:
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[1, 0, 0], [0, cos, -sin], [0, sin, cos]], np.float32)


def _replace_arms(clip: Clip, arms: FloatArray) -> Clip:
    joints = clip.joints.copy()
    joints[:, :, ARM_JOINTS] = arms
    return replace(clip, joints=joints)


def _apply_matrix(clip: Clip, matrix: FloatArray) -> Clip:
    joints = clip.joints.reshape(-1, 3) @ matrix.T.astype(np.float32)
    return replace(clip, joints=joints.reshape(clip.joints.shape))

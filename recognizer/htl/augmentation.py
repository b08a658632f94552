"""Data augmentation: random variation in body proportions, speed, sensor placement and sensor noise."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from recognizer.camera.virtual import film_clip
from recognizer.clip import Clip
from recognizer.events import Action
from recognizer.htl.config import ARM_ACTIONS, ReadoutConfig
from recognizer.rules import PUNCHES, STROKES
from recognizer.skeleton import RATE_HZ, FloatArray, Hand, mirror_name
from recognizer.training import transforms
from recognizer.training.tracking_faults import drop_arm

MAX_OVERSAMPLING_FACTOR = 6
ARM_JUMP_PROBABILITY = 0.35
ARM_JUMP_FRAMES_RANGE = (2, 14)
MIN_ARM_JUMP_GAP_S = 0.8  # from a punch of the same arm
MISSING_ARM_PROBABILITY = 0.05
CAMERA_YAW_STD_DEGREES = 10  # added to the virtual camera's own variation
UPPER_BODY_PROBABILITY = 0.35
CROP_DEPTH_RANGE_M = (0.15, 0.45)  # from the shoulders down to the bottom of the image
NEGATIVE_WEIGHT = 0.6  # of a clip without labels, relative to a typical labeled clip
DUCK_DROP_RANGE_M = (0.15, 0.28)
BOB_DROP_RANGE_M = (0.04, 0.10)  # a boxer's bob, which is not a duck
MIN_SEATED_DUCK_TRAVEL_M = 0.15  # of the head, relative to the hips
LOG2_SPEED_RANGE = (-1.1, 1.1)
PUNCH_LOG2_SPEED_RANGE = (-0.85, 0.85)
SWING_ACTIONS = PUNCHES | STROKES  # these keep their class when shortened or lowered, unlike a guard
MAX_PITCH_DEGREES, MAX_YAW_DEGREES = 24, 36
ARM_MOTION_SCALE_RANGE = (0.55, 1.1)
ARM_PITCH_MEAN_DEGREES, ARM_PITCH_STD_DEGREES = 6, 10


def generate_augmented_clips(
    clips: Sequence[Clip], actions: Sequence[str], config: ReadoutConfig, is_camera: bool, rng: Generator
) -> Iterator[Clip]:
    """Yield randomly distorted copies of `clips`, half of them mirrored.

    Args:
        clips: Labeled clips.
        actions: The model's actions. A clip with an action whose mirror image is not among them is never mirrored,
            because the mirrored movement would become a negative example that nobody labeled.
        config: Gives the number of copies; see `compute_copy_counts`.
        is_camera: Whether to yield camera clips, by filming the 3D clips through a virtual camera.
        rng: Source of the distortions.
    """
    one_sided_actions = {action for action in actions if mirror_name(action) not in actions}
    for clip, mean_count in zip(clips, compute_copy_counts(clips, config), strict=True):
        can_mirror = one_sided_actions.isdisjoint(label.action for label in clip.labels)
        first_index = int(rng.integers(2))
        for copy_index in range(first_index, first_index + max(1, int(mean_count + rng.random()))):
            copy = _vary_movement(clip.mirror_sides() if can_mirror and copy_index % 2 else clip, rng)
            yield _drop_data(_vary_camera(copy, rng) if is_camera else _vary_depth_sensor(copy, rng), rng)


def compute_copy_counts(clips: Sequence[Clip], config: ReadoutConfig) -> FloatArray:
    """Compute the expected number of augmented copies of each clip, from its content alone.

    Subjects with few labels and single-action clips of rare actions get more copies, and clips that are mostly
    background get fewer. The counts average `config.mean_copy_count`, unless that exceeds `config.max_augmented_s`.
    """
    action_counts = Counter(label.action for clip in clips for label in clip.labels)
    subject_counts = Counter(clip.subject_ids for clip in clips for _ in clip.labels)
    typical_count = np.median(list(subject_counts.values()) or [1])
    durations_s, weights = np.array([clip.duration_s + 1 for clip in clips]), np.ones(len(clips))
    for index, clip in enumerate(clips):
        actions = {label.action for label in clip.labels}
        if not actions:
            weights[index] = NEGATIVE_WEIGHT
            continue
        rarity = max(action_counts.values()) / action_counts[min(actions)] if len(actions) == 1 else 1
        scarcity = typical_count / subject_counts[clip.subject_ids]
        weights[index] = min(rarity**0.5 * scarcity**0.35, MAX_OVERSAMPLING_FACTOR)
    total_s = min(config.mean_copy_count * durations_s.sum(), config.max_augmented_s)
    return weights * total_s / (weights @ durations_s)


def apply_weak_augmentation(clip: Clip, rng: Generator) -> Clip:
    """Distort `clip` within the variation of one person between sessions."""
    clip = transforms.change_speed(clip, 2 ** rng.uniform(-0.4, 0.4))
    clip = transforms.add_joint_offsets(clip, 0.01, rng)
    if clip.model_kind == "skeleton":  # a rotation would move estimated depths into the image plane
        clip = transforms.rotate_yaw(clip, rng.normal(0, 10))
        clip = transforms.rotate_pitch(clip, rng.normal(0, 5))
    return transforms.add_jitter(clip, rng.uniform(0, 0.01), rng)


def _vary_movement(clip: Clip, rng: Generator) -> Clip:
    """Distort `clip` within the variation between people: speed, range of motion and body proportions."""
    is_measured = clip.model_kind == "skeleton"
    if is_measured:
        clip = _vary_ducks(clip, rng)
    has_punches = any(label.action in PUNCHES for label in clip.labels)
    speed = 2 ** rng.uniform(*(PUNCH_LOG2_SPEED_RANGE if has_punches else LOG2_SPEED_RANGE))
    clip = transforms.change_speed(clip, speed)
    has_swings = any(label.action in SWING_ACTIONS for label in clip.labels)
    if is_measured and has_swings and all(label.end_s is None for label in clip.labels):
        # A punch may be slow or short, but one that is both is indistinguishable from hand drift.
        min_scale = min(1 / speed, 1) if has_punches else 0
        clip = transforms.scale_arm_motion(clip, np.clip(rng.uniform(*ARM_MOTION_SCALE_RANGE), min_scale, 1))
        clip = transforms.rotate_arms(clip, rng.normal(ARM_PITCH_MEAN_DEGREES, ARM_PITCH_STD_DEGREES))
    clip = transforms.add_joint_offsets(clip, rng.uniform(0, 0.02), rng)
    return transforms.scale_joints(clip, rng.uniform(0.9, 1.1, 3))


def _vary_depth_sensor(clip: Clip, rng: Generator) -> Clip:
    """Distort `clip` within the variation between the placements and errors of depth sensors."""
    if rng.random() < ARM_JUMP_PROBABILITY:
        clip = _add_arm_jumps(clip, rng)
    clip = transforms.rotate_yaw(clip, rng.uniform(-MAX_YAW_DEGREES, MAX_YAW_DEGREES))
    clip = transforms.rotate_pitch(clip, rng.uniform(-MAX_PITCH_DEGREES, MAX_PITCH_DEGREES))
    if rng.random() < 0.6:
        clip = transforms.add_jitter(clip, rng.uniform(0, 0.02), rng)
    if rng.random() < 0.3:
        clip = transforms.add_outliers(clip, 0.01, 0.2, rng)
    return transforms.drop_legs(clip) if rng.random() < 0.08 else clip


def _vary_camera(clip: Clip, rng: Generator) -> Clip:
    """Film `clip` through a random virtual camera, sometimes framed as at a desk."""
    if clip.model_kind == "skeleton":
        clip = transforms.rotate_yaw(clip, rng.normal(0, CAMERA_YAW_STD_DEGREES))
    is_cropped = rng.random() < UPPER_BODY_PROBABILITY
    clip = film_clip(clip, rng, has_lower_body=not is_cropped)
    if is_cropped and rng.random() < 0.5 and not any(label.action in STROKES for label in clip.labels):
        return transforms.crop_arms(clip, rng.uniform(*CROP_DEPTH_RANGE_M))
    return clip


def _drop_data(clip: Clip, rng: Generator) -> Clip:
    """Randomly remove joints, a whole arm, or frames."""
    if rng.random() < 0.2:
        clip = transforms.drop_joints(clip, 0.03, rng)
    if rng.random() < MISSING_ARM_PROBABILITY and ARM_ACTIONS.issuperset(label.action for label in clip.labels):
        clip = drop_arm(clip, "left" if rng.random() < 0.5 else "right")
    if rng.random() < 0.15:
        return transforms.halve_frame_rate(clip)
    return transforms.drop_frames(clip, 0.15, rng) if rng.random() < 0.15 else clip


def _vary_ducks(clip: Clip, rng: Generator) -> Clip:
    """Make the ducks of a clip that has no other action shallower, seated, or too shallow to count.

    A clip without labels in which no head drops far enough, such as a walk, becomes a negative example.
    """
    if not clip.labels and not clip.is_fully_labeled and transforms.measure_head_drop(clip) < DUCK_DROP_RANGE_M[0]:
        return replace(clip, scored=clip.scored | {Action.DUCK})
    if {label.action for label in clip.labels} != {Action.DUCK}:
        return clip
    variant = rng.random()
    if variant < 0.45:
        return transforms.limit_head_drop(clip, rng.uniform(*DUCK_DROP_RANGE_M), is_vertical_only=rng.random() < 0.25)
    if variant < 0.6:
        bob = transforms.limit_head_drop(clip, rng.uniform(*BOB_DROP_RANGE_M), is_vertical_only=False)
        return replace(bob, labels=())
    if variant < 0.85:
        seated = transforms.fix_hips(clip)
        return seated if transforms.measure_head_travel(seated) >= MIN_SEATED_DUCK_TRAVEL_M else clip
    return clip


def _add_arm_jumps(clip: Clip, rng: Generator) -> Clip:
    """Make the idle arm jump to the pose of some punches, as a tracker does when the punching arm occludes it."""
    for label in clip.labels:
        if label.action not in PUNCHES or rng.random() < 0.3:
            continue
        start_s = label.peak_s + (rng.uniform(0, 0.4) if rng.random() < 0.5 else rng.uniform(-1, 1.5))
        idle_arm_punches = clip.get_labels(label.player, mirror_name(label.action))
        if all(abs(punch.peak_s - start_s) > MIN_ARM_JUMP_GAP_S for punch in idle_arm_punches):
            end_s = start_s + rng.integers(*ARM_JUMP_FRAMES_RANGE) / RATE_HZ
            side: Hand = "left" if label.action == Action.PUNCH_LEFT else "right"
            clip = transforms.copy_arm_pose(clip, label.player, side, label.peak_s, (start_s, end_s))
    return clip

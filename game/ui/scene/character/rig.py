"""The character rig. A posture is a unit direction per bone `[14, 3]` in character space (right, up, forward).

Only directions are taken from a tracked skeleton. Bone lengths are fixed, so a child, a Kinect v1 skeleton and a
skeleton with noisy bone lengths all produce the same well-formed character.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from game.ui.scene.render.camera import UP, Vector3, normalize_vectors
from recognizer.skeleton import FloatArray, Hand, Joint

LEFT, RIGHT = 0, 1  # a side: the offset from a paired bone's index
HEAD_UPRIGHT_BIAS = 0.6  # a bending player keeps looking forward, which no tracked joint shows
MIN_BONE_LENGTH_M = 0.01
SENSOR_TO_CHARACTER = np.array([1, 1, -1], np.float32)  # the player faces the sensor
SHOULDER_JOINTS = Joint.ShoulderLeft, Joint.ShoulderRight
HIP_JOINTS = Joint.HipLeft, Joint.HipRight


class Bone(IntEnum):
    """Indices into a posture, parents first. From `COLLAR` on, bones are paired: add `LEFT` or `RIGHT`."""

    SPINE = 0
    NECK = 1
    COLLAR = 2
    UPPER_ARM = 4
    FOREARM = 6
    HIP = 8
    THIGH = 10
    SHIN = 12


class _BoneDefinition(NamedTuple):
    parent: int | None  # None for a bone that starts at the pelvis
    start_joints: tuple[Joint, Joint]  # the tracked bone starts at their midpoint
    end_joints: tuple[Joint, Joint]
    length_m: float
    contact_radius_m: float  # floor clearance of the bone's end; 0 if it never supports the body


def _define_limbs(parent: Bone, start: str, end: str, length_m: float, radius_m: float) -> list[_BoneDefinition]:
    joints = [(Joint[start + suffix], Joint[end + suffix]) for suffix in ("Left", "Right")]
    return [
        _BoneDefinition(parent + side, (start_joint, start_joint), (end_joint, end_joint), length_m, radius_m)
        for side, (start_joint, end_joint) in enumerate(joints)
    ]


def _define_girdle(
    parent: Bone | None, joints: tuple[Joint, Joint], length_m: float, radius_m: float
) -> list[_BoneDefinition]:
    return [_BoneDefinition(parent, joints, (joint, joint), length_m, radius_m) for joint in joints]


_BONES = (
    _BoneDefinition(None, HIP_JOINTS, SHOULDER_JOINTS, 0.46, 0.12),
    _BoneDefinition(Bone.SPINE, SHOULDER_JOINTS, (Joint.Head, Joint.Head), 0.27, 0.15),
    *_define_girdle(Bone.SPINE, SHOULDER_JOINTS, 0.195, 0.08),
    *_define_limbs(Bone.COLLAR, "Shoulder", "Elbow", 0.28, 0.0),
    *_define_limbs(Bone.UPPER_ARM, "Elbow", "Wrist", 0.26, 0.0),
    *_define_girdle(None, HIP_JOINTS, 0.09, 0.11),
    *_define_limbs(Bone.HIP, "Hip", "Knee", 0.40, 0.06),
    *_define_limbs(Bone.THIGH, "Knee", "Ankle", 0.38, 0.085),
)
BONE_COUNT = len(_BONES)
BONE_LENGTHS_M = np.array([bone.length_m for bone in _BONES])
ARM_BONES = slice(Bone.UPPER_ARM, Bone.HIP)
_START_JOINTS = np.array([bone.start_joints for bone in _BONES])
_END_JOINTS = np.array([bone.end_joints for bone in _BONES])
_CONTACT_RADII_M = np.array([bone.contact_radius_m for bone in _BONES])
_SUPPORT_MASK = _CONTACT_RADII_M > 0


def _build_chain_matrix() -> FloatArray:
    """Return `[14, 14]` whose row `i` holds the lengths of the bones from the pelvis to the end of bone `i`."""
    chains = np.diag(BONE_LENGTHS_M)
    for index, bone in enumerate(_BONES):
        if bone.parent is not None:
            chains[index] += chains[bone.parent]
    return chains


_CHAIN_MATRIX = _build_chain_matrix()


def make_posture(
    spine: Vector3, neck: Vector3, upper_arm: Vector3, forearm: Vector3, thigh: Vector3, shin: Vector3
) -> FloatArray:
    """Create a symmetric posture `[14, 3]` from the right side's bone directions, which need not be normalized."""
    pairs = [((-x, y, z), (x, y, z)) for x, y, z in ((1, 0, 0), upper_arm, forearm, (1, 0, 0), thigh, shin)]
    return normalize_vectors(np.array([spine, neck, *(direction for pair in pairs for direction in pair)], float))


STANDING = make_posture((0, 1, 0), (0, 1, 0), (0.25, -1, 0), (0.1, -1, 0.4), (0.12, -1, 0.08), (0.05, -1, -0.08))


def get_side(hand: Hand) -> int:
    """Return `LEFT` or `RIGHT` for `hand`."""
    return RIGHT if hand == "right" else LEFT


def extract_posture(joints: FloatArray, fallback: FloatArray = STANDING) -> FloatArray:
    """Return the posture `[14, 3]` of a skeleton.

    Args:
        joints: Positions `[25, 3]` on the sensor's axes; NaN where not tracked.
        fallback: Posture that supplies each bone that is not tracked or is shorter than `MIN_BONE_LENGTH_M`.
    """
    bones = (joints[_END_JOINTS] - joints[_START_JOINTS]).mean(axis=1) * SENSOR_TO_CHARACTER
    valid_mask = np.linalg.norm(bones, axis=1, keepdims=True) > MIN_BONE_LENGTH_M
    directions = normalize_vectors(bones)
    directions[Bone.NECK] = normalize_vectors(directions[Bone.NECK] + HEAD_UPRIGHT_BIAS * UP)
    return np.where(valid_mask, directions, fallback)


def blend_postures(start: FloatArray, end: FloatArray, fraction: float | FloatArray) -> FloatArray:
    """Interpolate bone directions `[..., 3]` linearly from `start` at 0 to `end` at 1, and renormalize them."""
    return normalize_vectors(start + (end - start) * fraction)


def compute_bone_ends(posture: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the positions of the pelvis `[3]` and the bone ends `[14, 3]`, with the character resting on y = 0."""
    ends = _CHAIN_MATRIX @ posture
    pelvis = np.array([0, (_CONTACT_RADII_M - ends[:, 1])[_SUPPORT_MASK].max(), 0])
    return pelvis, ends + pelvis

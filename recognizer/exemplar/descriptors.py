"""The pose descriptors and distance metrics of the two exemplar variants."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
from scipy.spatial.distance import cdist

from recognizer.point_detection import HistoryBuffer
from recognizer.preprocessing.features import ARM_PARTS, BODY_PARTS, FEATURE_WIDTH, TORSO_PART
from recognizer.skeleton import FloatArray, IntArray, Joint

# The (part, slot) indices of the quaternions that `FeatureSet.ANGLES` fills: three per limb, and the neck.
QUATERNION_PARTS, QUATERNION_SLOTS = np.array(
    [(part, slot) for part in range(TORSO_PART) for slot in range(3)] + [(TORSO_PART, 0)]
).T

LIMB_ROOTS = (Joint.ShoulderLeft, Joint.ShoulderRight, Joint.HipLeft, Joint.HipRight)
SPINE_BONE = (Joint.SpineBase, Joint.SpineShoulder)
# Two bones per limb. The spine is listed twice, so that it has the same weight as a limb.
BONE_STARTS, BONE_ENDS = np.array(
    [(root + offset, root + offset + 1) for root in LIMB_ROOTS for offset in (0, 1)] + [SPINE_BONE] * 2
).T
BONE_PARTS = np.repeat(np.arange(len(BODY_PARTS)), 2)
STANDING_DIRECTIONS = np.where(BONE_PARTS[:, None] == TORSO_PART, 1.0, -1.0) * [0, 1, 0]
UPPER_BODY_BONE_MASK = np.isin(BONE_PARTS, (*ARM_PARTS, TORSO_PART))

VELOCITY_TICKS = 3
STANDING_FRACTION = 0.8  # of the standing direction that is subtracted, so that deviations from it dominate
BONE_VELOCITY_GAIN, BONE_VELOCITY_EPSILON = 1.5, 0.05
HIP_VELOCITY_GAIN, HIP_VELOCITY_EPSILON = 5.0, 0.02


class DescriptorExtractor(Protocol):
    """Computes the descriptors of one track. It may keep state between calls."""

    def compute_descriptors(self, poses: FloatArray, angles: FloatArray) -> FloatArray:
        """Consume the next ticks.

        Args:
            poses: Joint positions `[ticks, 25, 3]`, in meters.
            angles: `FeatureSet.ANGLES` features, `[ticks, parts, FEATURE_WIDTH]`.

        Returns:
            Descriptors `[ticks, width]`.
        """
        ...


class ExponentialMapExtractor:
    """Exponential maps (equation 1) of the rotations between adjacent bones, as a Kinect's rotations are unreliable."""

    def compute_descriptors(self, poses: FloatArray, angles: FloatArray) -> FloatArray:
        slots = angles.reshape(len(angles), len(BODY_PARTS), FEATURE_WIDTH // 4, 4)
        quaternions = slots[:, QUATERNION_PARTS, QUATERNION_SLOTS].astype(float)
        half_angles = np.arccos(quaternions[..., :1].clip(-1, 1))
        return (2 * quaternions[..., 1:] / np.sinc(half_angles / np.pi)).reshape(len(angles), -1)


class BoneMotionExtractor:
    """Bone directions, their velocities and the hip velocity, invariant to the body's yaw and size."""

    def __init__(self) -> None:
        self._direction_history, self._hip_history = HistoryBuffer(VELOCITY_TICKS), HistoryBuffer(VELOCITY_TICKS)

    def compute_descriptors(self, poses: FloatArray, angles: FloatArray) -> FloatArray:
        rotations = _compute_yaw_corrections(poses)
        bones = np.nan_to_num(poses[:, BONE_ENDS] - poses[:, BONE_STARTS]) @ rotations
        lengths = np.linalg.norm(bones, axis=2, keepdims=True)
        directions = np.where(lengths > 0, bones / (lengths + 1e-9), STANDING_DIRECTIONS)
        bone_velocities = directions - self._direction_history.extend_rows(directions)[:-VELOCITY_TICKS]
        hips = poses[:, Joint.SpineBase, None]
        body_size = lengths[:, UPPER_BODY_BONE_MASK].sum(axis=1, keepdims=True) / 2
        hip_velocities = (hips - self._hip_history.extend_rows(hips)[:-VELOCITY_TICKS]) @ rotations / (body_size + 1e-9)
        groups = (
            directions - STANDING_FRACTION * STANDING_DIRECTIONS,
            BONE_VELOCITY_GAIN * _compress_magnitude(bone_velocities, BONE_VELOCITY_EPSILON),
            HIP_VELOCITY_GAIN * _compress_magnitude(hip_velocities, HIP_VELOCITY_EPSILON),
        )
        return np.concatenate(groups, axis=1).reshape(len(poses), -1)


def _compute_yaw_corrections(poses: FloatArray) -> FloatArray:
    """Return matrices `[ticks, 3, 3]` that rotate row vectors so that the body faces the sensor."""
    shoulders = poses[:, Joint.ShoulderRight] - poses[:, Joint.ShoulderLeft]
    lateral = (shoulders + 2 * np.nan_to_num(poses[:, Joint.HipRight] - poses[:, Joint.HipLeft])).astype(float)
    yaw, rotations = np.arctan2(lateral[:, 2], lateral[:, 0]), np.tile(np.eye(3), (len(poses), 1, 1))
    rotations[:, 0, 0] = rotations[:, 2, 2] = np.cos(yaw)
    rotations[:, 2, 0], rotations[:, 0, 2] = np.sin(yaw), -np.sin(yaw)
    return rotations


def _compress_magnitude(vectors: FloatArray, epsilon: float) -> FloatArray:
    """Scale each tick's norm to about its square root, because people vary more in speed than in direction."""
    return vectors / np.sqrt(np.linalg.norm(vectors, axis=(1, 2), keepdims=True) + epsilon)


class ExemplarVariant(NamedTuple):
    """A descriptor and its metric.

    Attributes:
        create_extractor: Creates the descriptor extractor for one track.
        metric: The name of a `scipy.spatial.distance.cdist` metric.
        column_parts: The body part index of each descriptor column, `[width]`.
        uses_medoids: Whether exemplars are quantized by `quantize_to_medoids`.
    """

    create_extractor: Callable[[], DescriptorExtractor]
    metric: str
    column_parts: IntArray
    uses_medoids: bool

    def compute_costs(self, queries: FloatArray, references: FloatArray) -> FloatArray:
        """Compute distances `[queries, references]` between two sets of descriptors `[n, width]`."""
        return cdist(queries, references, self.metric)


PUBLISHED_VARIANT = ExemplarVariant(
    ExponentialMapExtractor, "cityblock", np.repeat(QUATERNION_PARTS, 3), uses_medoids=True
)
MOTION_VARIANT = ExemplarVariant(
    BoneMotionExtractor, "cosine", np.repeat([*BONE_PARTS, *BONE_PARTS, TORSO_PART], 3), uses_medoids=False
)
VARIANTS = {"exemplar": PUBLISHED_VARIANT, "exemplar-motion": MOTION_VARIANT}

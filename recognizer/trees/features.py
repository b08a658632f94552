"""The 297 per-frame features (thesis 2.3.4 and 3.3.1), computed on the Kinect v1's 20 joints."""

import numpy as np

from recognizer.jit import kernel
from recognizer.point_detection import HistoryBuffer
from recognizer.preprocessing.features import TORSO_PART, compute_joint_angle
from recognizer.skeleton import JOINT_BY_NAME, RATE_HZ, V1_NAMES, FloatArray, IntArray, Joint

VELOCITY_TICKS = 3  # unspecified in the thesis; over 1 tick, sensor noise dominates slow movements

_TORSO_TRIPLES = {
    "HipCenter": ("HipLeft", "HipCenter", "HipRight"),
    "Spine": ("HipRight", "HipCenter", "Spine"),
    "ShoulderCenter": ("HipCenter", "Spine", "ShoulderCenter"),
    "Head": ("Spine", "ShoulderCenter", "Head"),
}
_LIMB_CHAINS = [
    (*torso_joints, *(joint + side for joint in limb_joints))
    for torso_joints, limb_joints in (
        (("Spine", "ShoulderCenter"), ("Shoulder", "Elbow", "Wrist", "Hand")),
        (("Spine", "HipCenter"), ("Hip", "Knee", "Ankle", "Foot")),
    )
    for side in ("Left", "Right")
]
# A joint's angle is the rotation into the bone that ends at that joint, so hands and feet also have one.
_TRIPLE_BY_JOINT = _TORSO_TRIPLES | {
    chain[index]: chain[index - 2 : index + 1] for chain in _LIMB_CHAINS for index in range(2, len(chain))
}
ANGLE_JOINT_INDICES = np.array([[JOINT_BY_NAME[joint] for joint in _TRIPLE_BY_JOINT[name]] for name in V1_NAMES])
V1_JOINT_INDICES = np.array([JOINT_BY_NAME[name] for name in V1_NAMES])

_FEATURE_LAYOUT = [
    (quantity, joint, axis)
    for quantity, joints, axes in (
        ("position", V1_NAMES[1:], "xyz"),
        ("velocity", V1_NAMES, "xyz"),
        ("speed", V1_NAMES, " "),
        ("angle", V1_NAMES, "wxyz"),
        ("angle velocity", V1_NAMES, "wxyz"),
    )
    for joint in joints
    for axis in axes
]
FEATURE_NAMES = tuple(f"{joint} {quantity} {axis}".strip() for quantity, joint, axis in _FEATURE_LAYOUT)
_PART_BY_JOINT = {joint: part for part, chain in enumerate(_LIMB_CHAINS) for joint in chain[2:]}
FEATURE_PARTS = np.array([_PART_BY_JOINT.get(joint, TORSO_PART) for _, joint, _ in _FEATURE_LAYOUT])


class TreeFeatureExtractor:
    """Computes the features of one track. It is stateful, because velocities depend on earlier ticks."""

    def __init__(self) -> None:
        self._position_history, self._angle_history = HistoryBuffer(VELOCITY_TICKS), HistoryBuffer(VELOCITY_TICKS)

    def compute_features(self, poses: FloatArray) -> FloatArray:
        """Consume the next ticks.

        Args:
            poses: Joint positions `[ticks, 25, 3]`, in meters.

        Returns:
            `[ticks, 297]`, in the order of `FEATURE_NAMES`. Features that a missing joint makes NaN are 0.
        """
        positions, angles = poses[:, V1_JOINT_INDICES], _compute_joint_angles(poses, ANGLE_JOINT_INDICES)
        velocities = _compute_velocities(self._position_history.extend_rows(positions))
        groups = (
            positions[:, 1:] - poses[:, Joint.SpineBase, None],
            velocities,
            np.sqrt((velocities**2).sum(axis=2)),
            angles,
            _compute_velocities(self._angle_history.extend_rows(angles)),
        )
        rows = np.concatenate([group.reshape(len(poses), -1) for group in groups], axis=1)
        rows[np.isnan(rows)] = 0
        return rows


def _compute_velocities(values: FloatArray) -> FloatArray:
    """Return the change per second for every row after the first `VELOCITY_TICKS`."""
    return (values[VELOCITY_TICKS:] - values[:-VELOCITY_TICKS]) * (RATE_HZ / VELOCITY_TICKS)


@kernel
def _compute_joint_angles(poses: FloatArray, triples: IntArray) -> FloatArray:
    """Return quaternions `[ticks, angles, 4]` for the joint index `triples` `[angles, 3]`."""
    angles = np.empty((len(poses), len(triples), 4), np.float32)
    for tick in range(len(poses)):
        for row in range(len(triples)):
            compute_joint_angle(poses[tick], triples[row, 0], triples[row, 1], triples[row, 2], angles[tick, row])
    return angles

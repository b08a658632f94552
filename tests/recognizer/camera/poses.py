"""Synthetic 3D poses with known geometry, and an ideal camera to lift them through."""

import numpy as np
from scipy.spatial.transform import Rotation

from recognizer.camera.lifting import PoseLifter, project_joints
from recognizer.skeleton import JOINT_COUNT, RATE_HZ, Joint

IMAGE_SIZE = (640, 480)
UPPER_ARM_M, FOREARM_M = 0.26, 0.24
ARM_M = UPPER_ARM_M + FOREARM_M
DOWN, FORWARD = (0, -1, 0), (0, 0, -1)
SHOULDERS = [Joint.ShoulderLeft, Joint.ShoulderRight]
LOWER_BODY = [Joint[part + side] for part in ("Hip", "Knee", "Ankle") for side in ("Left", "Right")]


def make_pose(position=(0, 0.3, 2.5), right_arm=DOWN, yaw_degrees=0, bend_degrees=0, torso_m=0.5, head_m=0.2):
    """Return 13 joints as `[25, 3]`, with the midpoint of the shoulders at `position` and both arms straight."""
    pose = np.full((JOINT_COUNT, 3), np.nan)
    pose[Joint.Head] = (0, head_m, 0)
    for side, sign, direction in (("Left", -1, DOWN), ("Right", 1, right_arm)):
        direction = np.array(direction) / np.linalg.norm(direction)
        for part, length_m in (("Shoulder", 0), ("Elbow", UPPER_ARM_M), ("Wrist", ARM_M)):
            pose[Joint[part + side]] = (0.165 * sign, 0, 0) + length_m * direction
        for part, drop_m in (("Hip", 0), ("Knee", 0.4), ("Ankle", 0.8)):
            pose[Joint[part + side]] = (0.09 * sign, -torso_m - drop_m, 0)
    return pose @ Rotation.from_euler("xy", [-bend_degrees, yaw_degrees], degrees=True).as_matrix().T + position


def lift_poses(poses, missing=(), rate_hz=RATE_HZ):
    """Project `poses` `[frames, 25, 3]` through the nominal camera, remove the `missing` joints, and lift them."""
    pixels = project_joints(np.array(poses), IMAGE_SIZE)
    pixels[:, list(missing)] = np.nan
    return PoseLifter(IMAGE_SIZE).lift_block(np.arange(len(pixels)) / rate_hz, pixels)


def measure_distance(joints):
    return joints[..., SHOULDERS, 2].mean(axis=-1)

"""The canonical skeleton: the Kinect v2's 25 joints, in its order and coordinate system.

Positions are in meters. The y axis points up, z points from the sensor to the player, and the right hand has the
greater x when the player faces the sensor. A joint that is untracked, or that the sensor does not provide, is NaN.
"""

from enum import IntEnum
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

FloatArray: TypeAlias = NDArray[np.floating]
IntArray: TypeAlias = NDArray[np.integer]
Hand: TypeAlias = Literal["left", "right"]

RATE_HZ = 30.0


class Joint(IntEnum):
    """Index of a joint in a `[25, 3]` skeleton, named as in the Kinect v2 SDK."""

    SpineBase = 0
    SpineMid = 1
    Neck = 2
    Head = 3
    ShoulderLeft = 4
    ElbowLeft = 5
    WristLeft = 6
    HandLeft = 7
    ShoulderRight = 8
    ElbowRight = 9
    WristRight = 10
    HandRight = 11
    HipLeft = 12
    KneeLeft = 13
    AnkleLeft = 14
    FootLeft = 15
    HipRight = 16
    KneeRight = 17
    AnkleRight = 18
    FootRight = 19
    SpineShoulder = 20
    HandTipLeft = 21
    ThumbLeft = 22
    HandTipRight = 23
    ThumbRight = 24


class TrackingState(IntEnum):
    """The sensor's confidence in a joint position."""

    NOT_TRACKED = 0
    INFERRED = 1
    TRACKED = 2


JOINT_COUNT = len(Joint)
V2_NAMES = tuple(joint.name for joint in Joint)
V1_NAMES = ("HipCenter", "Spine", "ShoulderCenter", *V2_NAMES[Joint.Head : Joint.SpineShoulder])
JOINT_BY_NAME = {
    **Joint.__members__,
    "HipCenter": Joint.SpineBase,
    "Spine": Joint.SpineMid,
    "ShoulderCenter": Joint.SpineShoulder,
}


def mirror_name(name: str) -> str:
    """Swap the side suffix of `name`, such as `WristLeft` or `punch_left`. Return any other name unchanged."""
    for side, opposite_side in (("Left", "Right"), ("Right", "Left"), ("left", "right"), ("right", "left")):
        if name.endswith(side):
            return name.removesuffix(side) + opposite_side
    return name


MIRRORED_JOINT_INDICES = np.array([Joint[mirror_name(joint.name)] for joint in Joint])


def mirror_joints(joints: FloatArray) -> FloatArray:
    """Reflect skeletons `[..., 25, 3]` in the plane x = 0, swapping left and right joints."""
    return joints[..., MIRRORED_JOINT_INDICES, :] * np.array([-1, 1, 1], joints.dtype)

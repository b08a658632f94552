"""The frames that sensors produce, and the two-player frames that a match consumes."""

from typing import NamedTuple

import numpy as np

from recognizer.skeleton import JOINT_COUNT, FloatArray, IntArray

PLAYER_COUNT = 2
MAX_FRAME_GAP_S = 0.5  # frames further apart than this are a discontinuity


class Body(NamedTuple):
    """One skeleton that a sensor tracks. It may belong to a bystander or to furniture.

    Attributes:
        id: The sensor's tracking id, which changes when a person leaves and returns.
        joints: Positions in metres, float32 `[25, 3]`.
        states: A `TrackingState` per joint, uint8 `[25]`.
        is_clipped_at_bottom: Whether the sensor reports that the body extends below its field of view.
    """

    id: int
    joints: FloatArray
    states: IntArray
    is_clipped_at_bottom: bool = False


class FieldOfView(NamedTuple):
    """Half of a sensor's view, as `half_width` and `half_height` per metre of depth."""

    half_width: float
    half_height: float


class SensorFrame(NamedTuple):
    """Every body that a sensor tracks at one instant.

    Attributes:
        time_s: The sensor's clock, which may restart after a reconnection.
        bodies: The tracked bodies, in any order.
        floor: The floor's unit normal and the sensor's height in metres, float32 `[4]`; None if unknown.
        camera_view: The view of a camera, whose depths and body sizes are only estimates; None for a depth sensor.
    """

    time_s: float
    bodies: tuple[Body, ...]
    floor: FloatArray | None = None
    camera_view: FieldOfView | None = None


class Frame(NamedTuple):
    """The two players at one instant.

    Attributes:
        time_s: The source's clock.
        joints: Positions in metres, float32 `[2, 25, 3]`; all NaN for an absent player.
        states: A `TrackingState` per joint, uint8 `[2, 25]`; None if every finite joint is tracked.
        floor: As in `SensorFrame`.
    """

    time_s: float
    joints: FloatArray
    states: IntArray | None = None
    floor: FloatArray | None = None


def create_empty_joints() -> FloatArray:
    """Return all-NaN joints `[2, 25, 3]`: a frame in which both players are absent."""
    return np.full((PLAYER_COUNT, JOINT_COUNT, 3), np.nan, np.float32)

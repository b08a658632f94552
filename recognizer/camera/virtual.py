"""A virtual camera that turns 3D clips into camera clips, for training and evaluating camera models."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from recognizer.camera.lifting import ImageSize, PoseLifter, compute_intrinsics
from recognizer.camera.tracker_model import (
    LANDMARK_JOINTS,
    UPPER_BODY_COUNT,
    add_landmark_errors,
    place_landmarks,
    sample_error_levels,
)
from recognizer.clip import Clip
from recognizer.jit import kernel
from recognizer.preprocessing.floor import compute_leveling_matrix
from recognizer.skeleton import JOINT_COUNT, V2_NAMES, FloatArray, TrackingState

# Bounds of uniform distributions.
DISTANCE_M = (1.2, 3.5)
HEIGHT_M = (-0.65, 0.35)  # of the lens above the shoulders: from a table to the top of a television
MAX_ELEVATION_DEGREES = 18.0  # limits the height of a near camera
AIM_HEIGHT_M = (-0.45, 0.15)  # of the optical axis above the shoulders, at the person
SIDEWAYS_FRACTION = (-0.55, 0.55)  # of the half width of the view
YAW_DEGREES = (-15.0, 15.0)  # of the person, from a direction between the optical axis and the line to the lens
ROLL_DEGREES = (-2.0, 2.0)
FIELD_OF_VIEW_DEGREES = (55.0, 85.0)
IMAGE_SIZES = ((1280, 720), (1280, 720), (640, 480), (640, 480), (640, 480), (720, 1280))

# Players adjust a camera until they fit, so a camera that crops too much is drawn again.
MIN_VISIBLE_FRACTION = 0.98  # of the head and arm landmarks
MAX_CAMERA_ATTEMPTS = 12
FRAMING_SAMPLE_COUNT = 48  # frames
MIN_DEPTH_M = 0.25


class VirtualCamera(NamedTuple):
    """A pinhole camera in the level coordinates of a clip.

    Attributes:
        position: The lens `[3]`, in meters.
        rotation: The matrix `[3, 3]` from the clip's axes to the camera's.
        image_size: Width and height in pixels.
        field_of_view_degrees: The angle across the longer side of the image.
    """

    position: FloatArray
    rotation: FloatArray
    image_size: ImageSize
    field_of_view_degrees: float

    def transform_points(self, points: FloatArray) -> FloatArray:
        """Return `points` `[frames, n, 3]` on the camera's axes, as float32."""
        return _transform_points(np.require(points, np.float32, ("C", "A", "W")), self.position, self.rotation)

    def project_points(self, points: FloatArray) -> FloatArray:
        """Project `points` `[frames, n, 3]` on the camera's axes to pixels `[frames, n, 2]`; NaN outside the image."""
        return _project_points(points, *compute_intrinsics(self.image_size, self.field_of_view_degrees))


def film_clip(clip: Clip, rng: Generator, *, has_lower_body: bool = True) -> Clip:
    """Simulate a camera clip: project `clip` through a random camera, add landmark errors, and lift the result.

    Each player gets a separate camera and tracker, so the players' relative position is not preserved.

    Args:
        clip: 3D skeletons. A camera clip is returned unchanged.
        rng: The only source of randomness.
        has_lower_body: If False, the hips and legs have no landmarks, as at a desk.

    Returns:
        A camera clip with the same times, labels and metadata.
    """
    if clip.model_kind == "camera":
        return clip
    joints, states = np.empty(clip.joints.shape, np.float32), np.empty(clip.joints.shape[:-1], np.uint8)
    for player in range(clip.player_count):
        pixels, camera = film_player(clip, player, rng, has_lower_body=has_lower_body)
        joints[:, player], states[:, player] = PoseLifter(camera.image_size).lift_block(clip.time_s, pixels)
    return replace(clip, joints=joints, states=states, floor=None, joint_names=V2_NAMES, model_kind="camera")


def film_player(
    clip: Clip, player: int, rng: Generator, *, has_lower_body: bool = True
) -> tuple[FloatArray, VirtualCamera]:
    """Return the simulated landmarks `[frames, 25, 2]` of one player of `clip`, and the camera; see `film_clip`."""
    points = place_landmarks(_get_level_points(clip, player), rng)
    camera = _choose_camera(points, rng)
    points = camera.transform_points(points if has_lower_body else points[:, :UPPER_BODY_COUNT])
    add_landmark_errors(np.require(clip.time_s, np.float64, ("C", "A", "W")), points, sample_error_levels(rng), rng)
    pixels = np.full((len(points), JOINT_COUNT, 2), np.nan, np.float32)
    pixels[:, LANDMARK_JOINTS[: points.shape[1]]] = camera.project_points(points)
    return pixels, camera


def sample_camera(target: FloatArray, rng: Generator) -> VirtualCamera:
    """Draw a camera that faces a person whose shoulders are at `target` `[3]`."""
    distance_m, field_of_view_degrees = rng.uniform(*DISTANCE_M), rng.uniform(*FIELD_OF_VIEW_DEGREES)
    image_size = IMAGE_SIZES[rng.integers(len(IMAGE_SIZES))]
    half_width, _, focal_length = compute_intrinsics(image_size, field_of_view_degrees)
    max_height_m = distance_m * math.tan(math.radians(MAX_ELEVATION_DEGREES))
    height_m = rng.uniform(max(HEIGHT_M[0], -max_height_m), min(HEIGHT_M[1], max_height_m))
    bearing = math.atan(rng.uniform(*SIDEWAYS_FRACTION) * half_width / focal_length)
    yaw = bearing * rng.random() + math.radians(rng.uniform(*YAW_DEGREES))
    pitch = math.atan2(rng.uniform(*AIM_HEIGHT_M) - height_m, distance_m)
    roll = math.radians(rng.uniform(*ROLL_DEGREES))
    rotation = _make_rotation(0, 1, roll) @ _make_rotation(1, 2, pitch) @ _make_rotation(2, 0, yaw)
    offset = [distance_m * math.sin(bearing - yaw), -height_m, distance_m * math.cos(bearing - yaw)]
    return VirtualCamera(target - np.array(offset), rotation, image_size, field_of_view_degrees)


def _get_level_points(clip: Clip, player: int) -> FloatArray:
    """Return the player's `LANDMARK_JOINTS` `[frames, 13, 3]` with y up; NaN where not tracked."""
    points = clip.joints[:, player].take(LANDMARK_JOINTS, axis=1).astype(np.float32, copy=False)
    if clip.states is not None:
        points[clip.states[:, player].take(LANDMARK_JOINTS, axis=1) == TrackingState.NOT_TRACKED.value] = np.nan
    if clip.floor is not None and len(planes := clip.floor[clip.floor[:, 1] > 0]):
        points = _transform_points(
            points, np.zeros(3), compute_leveling_matrix(planes.mean(axis=0)).astype(float, order="C")
        )
    return points


def _choose_camera(points: FloatArray, rng: Generator) -> VirtualCamera:
    """Return the first random camera that frames `points` `[frames, 13, 3]`, or else the one that crops least."""
    upper_body = points[:: len(points) // FRAMING_SAMPLE_COUNT + 1, :UPPER_BODY_COUNT]
    upper_body = upper_body[np.isfinite(upper_body).all(axis=(1, 2))]
    if not len(upper_body):
        shoulders = points[:, 1:3][np.isfinite(points[:, 1:3]).all(axis=-1)]
        return sample_camera(shoulders.mean(axis=0) if len(shoulders) else np.zeros(3), rng)
    target = upper_body[:, 1:3].mean(axis=(0, 1))
    candidates = []
    for _ in range(MAX_CAMERA_ATTEMPTS):
        camera = sample_camera(target, rng)
        pixels = camera.project_points(camera.transform_points(upper_body))
        visible_fraction = np.count_nonzero(np.isfinite(pixels)) / pixels.size
        if visible_fraction >= MIN_VISIBLE_FRACTION:
            return camera
        candidates.append((visible_fraction, camera))
    return max(candidates, key=lambda candidate: candidate[0])[1]


def _make_rotation(from_axis: int, to_axis: int, angle: float) -> FloatArray:
    """Return the matrix `[3, 3]` that turns `from_axis` towards `to_axis` by `angle` radians."""
    matrix = np.eye(3)
    matrix[from_axis, from_axis] = matrix[to_axis, to_axis] = math.cos(angle)
    matrix[to_axis, from_axis], matrix[from_axis, to_axis] = math.sin(angle), -math.sin(angle)
    return matrix


@kernel
def _transform_points(points: FloatArray, origin: FloatArray, rotation: FloatArray) -> FloatArray:
    result = np.empty_like(points)
    for frame in range(points.shape[0]):
        for index in range(points.shape[1]):
            x, y, z = (
                points[frame, index, 0] - origin[0],
                points[frame, index, 1] - origin[1],
                points[frame, index, 2] - origin[2],
            )
            for axis in range(3):
                result[frame, index, axis] = rotation[axis, 0] * x + rotation[axis, 1] * y + rotation[axis, 2] * z
    return result


@kernel
def _project_points(points: FloatArray, center_x: float, center_y: float, focal_length: float) -> FloatArray:
    pixels = np.empty((points.shape[0], points.shape[1], 2), np.float32)
    for frame in range(points.shape[0]):
        for index in range(points.shape[1]):
            depth_m = points[frame, index, 2]
            x, y = focal_length * points[frame, index, 0] / depth_m, focal_length * points[frame, index, 1] / depth_m
            is_visible = depth_m > MIN_DEPTH_M and abs(x) <= center_x and abs(y) <= center_y
            pixels[frame, index, 0] = center_x - x if is_visible else np.nan
            pixels[frame, index, 1] = center_y - y if is_visible else np.nan
    return pixels

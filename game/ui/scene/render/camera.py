"""A pinhole camera. World coordinates are in metres with y up; looking along +z, +x is to the right."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from recognizer.skeleton import FloatArray

Vector3: TypeAlias = tuple[float, float, float]
Position: TypeAlias = FloatArray | Vector3
Size: TypeAlias = tuple[int, int]

UP = np.array([0.0, 1.0, 0.0])
# Compiled into `@kernel` functions. That text also adds this file to their cache key.
NEAR_PLANE_M = 0.2


class CameraPose(NamedTuple):
    """A camera's placement and framing, independent of the image size.

    Attributes:
        eye: Camera position.
        target: Position at the center of the image.
        width_m: Minimum visible width at the distance of `target`, for any aspect ratio.
        height_m: Minimum visible height at the distance of `target`.
    """

    eye: Vector3
    target: Vector3
    width_m: float
    height_m: float

    def rotate_half_turn(self) -> "CameraPose":
        """Return this pose rotated by 180 degrees about the world's y axis."""
        eye, target = ((-x, y, -z) for x, y, z in (self.eye, self.target))
        return self._replace(eye=eye, target=target)

    def mirror_x(self) -> "CameraPose":
        """Return this pose reflected in the plane x = 0."""
        eye, target = ((-x, y, z) for x, y, z in (self.eye, self.target))
        return self._replace(eye=eye, target=target)


class Camera:
    """Projects world positions to pixels.

    Args:
        pose: Placement and framing.
        size: Width and height in pixels into which `pose` is framed.
        margin: Extra pixels on each side, horizontally and vertically.

    Attributes:
        eye: Camera position `[3]`.
        axes: Rotation `[3, 3]` from world to camera space; its rows are right, up and forward.
        focal_px: Focal length.
        size: Image size in pixels, including the margins.
    """

    def __init__(self, pose: CameraPose, size: Size, margin: Size = (0, 0)) -> None:
        self.eye = np.array(pose.eye, np.float32)
        forward = np.subtract(pose.target, pose.eye)
        right = np.cross(UP, forward)
        self.axes = normalize_vectors(np.array([right, np.cross(forward, right), forward])).astype(np.float32)
        self.focal_px = float(np.linalg.norm(forward)) * min(size[0] / pose.width_m, size[1] / pose.height_m)
        self.size = size[0] + 2 * margin[0], size[1] + 2 * margin[1]

    def to_camera_space(self, points: ArrayLike) -> FloatArray:
        """Transform world positions `[..., 3]` to camera space."""
        return np.subtract(points, self.eye) @ self.axes.T

    def project_points(self, points: ArrayLike) -> tuple[FloatArray, FloatArray]:
        """Return the pixel positions `[..., 2]` of world positions `[..., 3]`, and the pixels per metre at each."""
        camera_points = self.to_camera_space(points)
        px_per_m = self.focal_px / np.maximum(camera_points[..., 2], NEAR_PLANE_M)
        return camera_points[..., :2] * px_per_m[..., None] * (1, -1) + (self.size[0] / 2, self.size[1] / 2), px_per_m


def normalize_vectors(vectors: FloatArray) -> FloatArray:
    """Scale vectors `[..., 3]` to unit length. A zero vector stays zero."""
    return vectors / np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True) + 1e-12)

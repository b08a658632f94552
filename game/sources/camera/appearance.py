"""A color signature of a person's trunk. It tells when the landmarker has moved to someone who walked in front."""

import cv2
import numpy as np
from cv2.typing import MatLike

from game.sources.camera.blazepose import PersonLocation
from recognizer.skeleton import FloatArray

# Sample positions, as fractions of the line from the hips to the head: along it, and across it.
SAMPLE_ALONG, SAMPLE_ACROSS = (
    grid.reshape(-1, 1) for grid in np.meshgrid(np.linspace(0.0, 0.75, 20), np.linspace(-0.16, 0.16, 10))
)
QUANTILES = np.linspace(0.1, 0.9, 9)
CHANNEL_WEIGHTS = np.array([1.0, 3.0, 3.0])  # lightness varies with shadows and exposure more than hue does


def measure_appearance(image: MatLike, location: PersonLocation) -> FloatArray:
    """Return the weighted quantiles `[9, 3]` of the CIELAB colors on the part of the trunk that is in `image`."""
    axis = location.head - location.region.center
    points = location.region.center + SAMPLE_ALONG * axis + SAMPLE_ACROSS * (-axis[1], axis[0])
    clipped = np.clip(points, 0, (image.shape[1] - 1, image.shape[0] - 1))
    is_inside = (points == clipped).all(axis=1)
    x, y = (clipped[is_inside] if is_inside.any() else clipped).astype(int).T
    colors = np.sort(cv2.cvtColor(image[y, x][None], cv2.COLOR_BGR2Lab)[0], axis=0)
    return colors[(QUANTILES * len(colors)).astype(int)] * CHANNEL_WEIGHTS


def compute_appearance_distance(first: FloatArray, second: FloatArray) -> float:
    """Return the mean distance between two results of `measure_appearance`, in 8-bit color levels."""
    return float(np.linalg.norm(first - second, axis=1).mean())

"""The tapered capsule: a sphere swept along a line segment while its radius changes linearly."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from game.ui.scene.render.camera import Vector3
from game.ui.toolkit.palette import Color

CapsuleArray: TypeAlias = np.ndarray  # [capsules] of CAPSULE_DTYPE

CAPSULE_DTYPE = np.dtype(
    [
        ("endpoints", np.float32, (2, 3)),
        ("radii", np.float32, 2),
        ("inverse_scale", np.float32, (3, 3)),  # maps the swept ellipsoid back to a sphere
        ("clip_plane", np.float32, 4),  # points with `clip_plane · (x, y, z, 1) > 0` are discarded
        # The fields of `Material`:
        ("color", np.float32, 3),
        ("gloss", np.float32),
        ("emission", np.float32),
        ("opacity", np.float32),
        ("blur", np.float32),
        ("halo_m", np.float32),
    ]
)
NO_CLIP_PLANE = (0.0, 0.0, 0.0, -1.0)
UNIT_SCALE = (1.0, 1.0, 1.0)


class Material(NamedTuple):
    """A capsule's surface properties. Intersecting capsules of the same color blend smoothly.

    Attributes:
        color: Diffuse color.
        gloss: Specular intensity in [0, 1].
        emission: Fraction of `color` that is independent of lighting.
        opacity: Alpha in [0, 1].
        blur: Fraction of the capsule over which alpha falls off toward the silhouette.
        halo_m: Distance outside the silhouette within which capsules behind it are darkened.
    """

    color: Color
    gloss: float = 0.1
    emission: float = 0.0
    opacity: float = 1.0
    blur: float = 0.0
    halo_m: float = 0.0


def make_capsules(
    starts: ArrayLike,
    ends: ArrayLike,
    radii: ArrayLike,
    material: Material,
    scale: Vector3 = UNIT_SCALE,
    clip_plane: ArrayLike = NO_CLIP_PLANE,
) -> CapsuleArray:
    """Create one capsule per start point.

    Args:
        starts: Positions `[3]` or `[capsules, 3]` in metres.
        ends: Positions that broadcast to `starts`.
        radii: Start and end radii in metres; broadcast to `[capsules, 2]`.
        material: Shared by all of the capsules.
        scale: Factor in (0, 1] per axis that turns the swept sphere into an ellipsoid.
        clip_plane: Coefficients `[4]`; points with `clip_plane · (x, y, z, 1) > 0` are discarded.
    """
    capsules = np.empty(np.size(starts) // 3, CAPSULE_DTYPE)
    capsules["endpoints"][:, 0], capsules["endpoints"][:, 1] = starts, ends
    capsules["radii"] = radii
    capsules["inverse_scale"] = np.diag(np.reciprocal(scale))
    capsules["clip_plane"] = clip_plane
    for field, value in zip(Material._fields, material, strict=True):
        capsules[field] = value
    return capsules


def make_spheres(
    centers: ArrayLike, radius: ArrayLike, material: Material, scale: Vector3 = UNIT_SCALE
) -> CapsuleArray:
    """Create a zero-length capsule at each of `centers`, which is `[3]` or `[spheres, 3]`."""
    return make_capsules(centers, centers, radius, material, scale)


def concatenate_capsules(arrays: Iterable[CapsuleArray]) -> CapsuleArray:
    """Concatenate `arrays` into a new, writable array."""
    # np.concatenate spends far longer comparing structured dtypes than copying, so join the bytes instead.
    return np.frombuffer(bytearray().join(array.tobytes() for array in arrays), CAPSULE_DTYPE)

"""Landmark clips: `.npz` clips with `pixels` in place of `joints`. docs/formats.md describes them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, TypeAlias

import msgspec
import numpy as np

from recognizer.clip import Clip
from recognizer.errors import InputError
from recognizer.formats.metadata import apply_clip_metadata
from recognizer.formats.structs import decode_struct
from recognizer.formats.validation import parse_joint_names
from recognizer.skeleton import JOINT_COUNT, FloatArray, Joint

REQUIRED_LANDMARKS = (Joint.ShoulderLeft, Joint.ShoulderRight)
MAX_IMAGE_SIDE = 100_000  # pixels
MAX_NORMALIZED_COORDINATE = 2.0  # normalized landmarks exceed 1 where they leave the image
MAX_CENTER_OFFSET = 1.5  # in image sides; published sets have landmarks somewhat outside their stated size

ImageSide: TypeAlias = Annotated[int, msgspec.Meta(ge=1, le=MAX_IMAGE_SIDE)]


class StoredImageSize(msgspec.Struct):
    """The key that a landmark clip adds to a clip's metadata: the width and height in pixels."""

    image_size: tuple[ImageSide, ImageSide]


def decode_landmark_clip(
    time_s: FloatArray, pixels: FloatArray, joint_names: Sequence[str], meta: Mapping[str, Any], name: str
) -> Clip:
    """Lift stored landmarks to a camera clip.

    Args:
        time_s: Timestamps `[frames]`.
        pixels: Landmarks `[frames, players, len(joint_names), 2]`.
        joint_names: The name of each landmark.
        meta: The clip's metadata, with `image_size`.
        name: The name of the new clip.

    Raises:
        InputError: If an array or field is invalid. The message names it; the caller adds the file.
    """
    from recognizer.camera.lifting import lift_landmarks  # imports numba

    if pixels.shape[1] not in (1, 2):
        raise InputError(f"`pixels` has {pixels.shape[1]} players, expected 1 or 2")
    if meta.get("image_size") is None:
        raise InputError("has `pixels`, but `meta` has no `image_size`. Add it as [width, height].")
    image_size = decode_struct(dict(meta), StoredImageSize, "`meta`").image_size
    landmarks = parse_joint_names(joint_names)
    if not set(REQUIRED_LANDMARKS) <= set(landmarks):
        raise InputError("`joint_names` must include ShoulderLeft and ShoulderRight, which give the person's distance")
    expanded = np.full((*pixels.shape[:2], JOINT_COUNT, 2), np.nan, np.float32)
    with np.errstate(over="ignore"):
        expanded[:, :, landmarks] = pixels
    expanded[(expanded == 0).all(axis=-1)] = np.nan  # how OpenPose and COCO annotations mark a missing landmark
    _validate_shoulders(expanded[:, :, REQUIRED_LANDMARKS], image_size)
    clip = apply_clip_metadata(lift_landmarks(time_s, expanded, image_size), meta)
    return replace(clip, name=name, model_kind="camera")


def _validate_shoulders(shoulders: FloatArray, image_size: tuple[int, int]) -> None:
    """Check that `shoulders` `[frames, players, 2, 2]` are pixels of an image of `image_size`."""
    points = shoulders[np.isfinite(shoulders).all(axis=-1)]
    if not len(points):
        return
    x, y = np.median(points, axis=0).tolist()
    width, height = image_size
    if max(abs(x), abs(y)) < MAX_NORMALIZED_COORDINATE:
        raise InputError(
            f"the median shoulder in `pixels` is at ({x:.3g}, {y:.3g}), which looks normalized. "
            "Multiply x by the image's width and y by its height."
        )
    if max(abs(x / width - 0.5), abs(y / height - 0.5)) > MAX_CENTER_OFFSET:
        raise InputError(
            f"the median shoulder in `pixels` is at ({x:.4g}, {y:.4g}), outside `image_size` [{width}, {height}]. "
            "Give the size of the image that the landmarks were measured in."
        )

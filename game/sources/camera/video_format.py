"""Video as a file format. Importing this module registers it; `recognizer` itself has no pose model."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from game.sources.camera import messages
from game.sources.camera.model_store import has_pose_runtime, load_pose_models
from recognizer.clip import Clip
from recognizer.errors import InputError, make_file_error
from recognizer.formats.metadata import apply_clip_metadata
from recognizer.formats.registry import FileFormat, FormatReader, register_format
from recognizer.formats.text import read_limited_bytes
from recognizer.formats.validation import NoSkeletonError, validate_clip
from recognizer.progress import show_progress_bars

VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi")
MAX_VIDEO_BYTES = 16 * 2**30
MAX_LABEL_FILE_BYTES = 16 * 2**20


def read_video(path: Path, max_bytes: int = MAX_VIDEO_BYTES) -> Clip:
    """Track the one or two people in a video, with a progress bar, and apply the `.json` of labels beside it.

    Raises:
        NoSkeletonError: If nobody is in it.
        InputError: If it or its labels are invalid, it exceeds `max_bytes`, or the pose models are unavailable.
    """
    meta = _read_label_file(label_path := path.with_suffix(".json"))
    try:
        _validate_file(path, max_bytes)
        if not has_pose_runtime():
            raise InputError(messages.NO_VIDEO_RUNTIME)
        models = load_pose_models()
    except (InputError, OSError) as error:
        raise make_file_error(path, error) from error
    from game.sources.camera.video_landmarks import extract_landmarks
    from recognizer.camera.lifting import lift_landmarks

    with show_progress_bars() as report_progress:
        try:
            time_s, pixels, image_size = extract_landmarks(path, models, report_progress)
        except InputError as error:
            raise make_file_error(path, error) from error
        if not pixels.shape[1]:
            raise NoSkeletonError(path, "has nobody in it. A player's face and shoulders must be in view and upright")
        clip = replace(lift_landmarks(time_s, pixels, image_size), name=str(path))
        try:
            return validate_clip(apply_clip_metadata(clip, meta | {"image_size": list(image_size)}))
        except InputError as error:
            raise make_file_error(label_path if meta else path, error) from error


def _validate_file(path: Path, max_bytes: int) -> None:
    if path.exists() and not path.is_file():
        raise InputError("is not a regular file. To play through a stream, use --camera.")
    with path.open("rb") as file:
        if not file.read(1):
            raise InputError("is empty")
    if path.stat().st_size > max_bytes:
        raise InputError(f"is larger than the limit of {max_bytes / 2**30:g} GB. Split it.")


def _read_label_file(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {}
    content = read_limited_bytes(path, MAX_LABEL_FILE_BYTES)
    try:
        meta = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise make_file_error(path, f"is not valid JSON: {error}") from error
    if not isinstance(meta, dict):
        raise make_file_error(path, "must contain a JSON object with a clip's `meta`; see docs/formats.md")
    return meta


_READER = FormatReader(
    suffixes=VIDEO_SUFFIXES,
    parse=read_video,
    max_bytes=MAX_VIDEO_BYTES,
    companion_patterns=("*.json",),
    has_known_axes=True,
)
register_format(FileFormat("video", _READER))

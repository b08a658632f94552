"""MSRC-12 takes: a `.csv` of Kinect v1 skeletons, and a `.tagstream` of labels with the same stem."""

import re
from pathlib import Path

import numpy as np

from recognizer.clip import Clip, Label, OpenActionSet
from recognizer.errors import InputError, make_file_error
from recognizer.formats.text import read_utf8_lines
from recognizer.formats.validation import NoSkeletonError, discard_outside_labels, expand_joints, validate_clip
from recognizer.skeleton import V1_NAMES, FloatArray

MAX_FILE_BYTES = 64 * 2**20  # about 40 minutes
COLUMN_COUNT = 1 + 4 * len(V1_NAMES)
MICROSECONDS_PER_TICK = 1000 / 49875
TAG_MARGIN_S = 10.0  # a tag further than this outside the frames belongs to another take
TAKE_NAME_PATTERN = re.compile(r"P\d+_\d+_\d+A?_p(\d+)", re.IGNORECASE)
TAG_PATTERN = re.compile(r'"?(\d+)"?\s*[;,\t]\s*"?G(\d+)\b.*', re.IGNORECASE)
GAMING_GESTURES = {2: "crouch", 4: "goggles", 6: "shoot", 8: "throw", 10: "change_weapon", 12: "kick"}
OTHER_GESTURES = {1: "lift_arms", 3: "push_right", 5: "wind_up", 7: "bow", 9: "had_enough", 11: "beat_both"}
GESTURES = GAMING_GESTURES | OTHER_GESTURES


def is_take(path: Path) -> bool:
    """Return whether a CSV file has an MSRC-12 name or a tagstream, as opposed to being an unrelated table."""
    return bool(TAKE_NAME_PATTERN.fullmatch(path.stem) or _find_tagstream(path))


def read_msrc12(path: Path, max_bytes: int = MAX_FILE_BYTES) -> Clip:
    """Read a take as a one-player clip, with labels if it has a tagstream.

    Raises:
        NoSkeletonError: If no frame is tracked.
        InputError: If either file is unreadable, invalid, or larger than `max_bytes`.
    """
    rows = _read_rows(path, max_bytes)
    joints = rows[:, 1:].reshape(len(rows), 1, len(V1_NAMES), 4)[..., :3]
    tracked_mask = joints.any(axis=-1, keepdims=True)
    if not tracked_mask.any():
        raise NoSkeletonError(path, "has no tracked frame")
    time_s = (rows[:, 0] - rows[0, 0]) / 1e6
    tagstream_path = _find_tagstream(path)
    labels = _read_labels(tagstream_path, rows[0, 0], time_s[-1], max_bytes) if tagstream_path else ()
    name_match = TAKE_NAME_PATTERN.fullmatch(path.stem)
    clip = Clip(
        time_s,
        expand_joints(np.where(tracked_mask, joints, np.nan), V1_NAMES),
        name=str(path),
        joint_names=V1_NAMES,
        labels=labels,
        scored=OpenActionSet([*GAMING_GESTURES.values(), *(label.action for label in labels)])
        if labels
        else frozenset(),
        subject=f"msrc12-{int(name_match[1])}" if name_match else None,
        extra={"sensor": "kinect-v1"},
    )
    try:
        return discard_outside_labels(validate_clip(clip))
    except InputError as error:
        raise make_file_error(path, error) from error


def _find_tagstream(path: Path) -> Path | None:
    # In the published dataset, the two file names sometimes differ in case.
    expected_name = f"{path.stem}.tagstream".casefold()
    return min((sibling for sibling in path.parent.iterdir() if sibling.name.casefold() == expected_name), default=None)


def _read_rows(path: Path, max_bytes: int) -> FloatArray:
    rows: list[FloatArray] = []
    for line_number, line in enumerate(read_utf8_lines(path, max_bytes), 1):
        if not (values := re.sub(r'[,;"]', " ", line).split()):
            continue
        if len(values) != COLUMN_COUNT:
            cause = f"line {line_number} has {len(values)} values, but an MSRC-12 row has {COLUMN_COUNT}"
            hint = "" if rows else ". Any other table requires a header such as time,Head_x,Head_y,Head_z"
            raise make_file_error(path, cause + hint)
        try:
            rows.append(np.array(values, np.float64))
        except ValueError as error:
            raise make_file_error(path, f"line {line_number}: {error}") from error
    if not rows:
        raise make_file_error(path, "is empty")
    return np.array(rows)


def _read_labels(path: Path, start_us: float, duration_s: float, max_bytes: int) -> tuple[Label, ...]:
    labels = []
    for line_number, line in enumerate(read_utf8_lines(path, max_bytes), 1):
        if not line.strip(' \t;,"') or "xqpctick" in line.casefold():
            continue
        if not (tag := TAG_PATTERN.fullmatch(line.strip())) or float(tag[2]) not in GESTURES:
            cause = f"line {line_number} is not a tick and a gesture, such as `124301238039;G12 Kick`"
            raise make_file_error(path, cause)
        peak_s = float(float(tag[1]) * MICROSECONDS_PER_TICK - start_us) / 1e6
        if not -TAG_MARGIN_S < peak_s < duration_s + TAG_MARGIN_S:
            cause = f"line {line_number} is at {peak_s:.0f} s, outside its take of {duration_s:.0f} s"
            raise make_file_error(path, cause)
        labels.append(Label(0, GESTURES[int(tag[2])], peak_s, "dataset"))
    return tuple(labels)

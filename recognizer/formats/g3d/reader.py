"""Read a G3D take as a clip."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import numpy as np

from recognizer.clip import Clip, Label, OpenActionSet
from recognizer.errors import InputError, make_file_error
from recognizer.formats.g3d import layout
from recognizer.formats.g3d.documents import (
    MAX_FILE_BYTES,
    ActionPoint,
    G3dSkeleton,
    decode_action_name,
    read_action_points,
    read_skeletons,
)
from recognizer.formats.g3d.player_tracking import assign_players
from recognizer.formats.g3d.sidecar import XML_JOINTS, Sidecar, read_sidecar
from recognizer.formats.validation import NoSkeletonError, discard_outside_labels, validate_clip
from recognizer.skeleton import JOINT_COUNT, RATE_HZ, V1_NAMES, FloatArray, IntArray, TrackingState

logger = logging.getLogger(__name__)

SkeletonsByFrame: TypeAlias = Mapping[int, Sequence[G3dSkeleton]]  # keyed by frame number, in ascending order


def read_g3d(path: Path, max_bytes: int = MAX_FILE_BYTES) -> Clip:
    """Read a take directory, or a single `Skeleton <frame>.xml` as a one-frame clip.

    Raises:
        NoSkeletonError: If there is no sidecar and no frame is tracked.
        InputError: If a file is unreadable or invalid, or an XML file is larger than `max_bytes`.
    """
    if path.is_dir():
        clip = _read_take(path, max_bytes)
    else:
        clip = _build_published_clip(path, {0: read_skeletons(path, max_bytes)}, None)
    try:
        return validate_clip(clip)
    except InputError as error:
        raise make_file_error(clip.name, error) from error


def _read_take(take: Path, max_bytes: int) -> Clip:
    try:
        frame_paths = layout.find_frame_files(take)
        points_path = layout.find_action_points_file(take)
    except OSError as error:
        raise make_file_error(take, error) from error
    frames = {number: read_skeletons(path, max_bytes) for number, path in frame_paths.items()}
    points = read_action_points(points_path, max_bytes) if points_path else None
    if (sidecar_path := take / layout.SIDECAR_NAME).exists():
        return discard_outside_labels(_build_exported_clip(take, frames, points, read_sidecar(sidecar_path)))
    return _build_published_clip(take, frames, points)


def _build_published_clip(take: Path, frames: SkeletonsByFrame, points: Sequence[ActionPoint] | None) -> Clip:
    """Build a clip from XML alone, as the dataset is published."""
    if not any(frames.values()):
        raise NoSkeletonError(take, "has no tracked frame")
    joints, states = _stack_skeletons(assign_players(list(frames.values())))
    joints[states == TrackingState.NOT_TRACKED] = np.nan
    first_number, player_count = min(frames), joints.shape[1]
    labels = tuple(
        _make_label(point, (point.frame_number - first_number) / RATE_HZ)
        for point in _discard_ambiguous_points(take, points or [], player_count)
    )
    is_fully_labeled = points is not None and len(labels) == len(points)
    return Clip(
        (np.array(list(frames)) - first_number) / RATE_HZ,
        joints,
        states,
        name=str(take),
        joint_names=V1_NAMES,
        labels=labels,
        scored=OpenActionSet(label.action for label in labels) if is_fully_labeled else frozenset(),
        subject=layout.infer_subject(take) if player_count == 1 else None,
        extra={"sensor": "kinect-v1"},
    )


def _build_exported_clip(
    take: Path, frames: SkeletonsByFrame, points: Sequence[ActionPoint] | None, sidecar: Sidecar
) -> Clip:
    """Merge the XML into the sidecar's clip. The XML takes precedence, so edits made with other tools apply."""
    if unknown_numbers := set(frames).difference(sidecar.frame_numbers.tolist()):
        cause = f"frame {min(unknown_numbers)} is not part of the export. Remove {layout.SIDECAR_NAME}."
        raise make_file_error(take, cause)
    clip = sidecar.clip.select_frames(np.flatnonzero(np.isin(sidecar.frame_numbers, list(frames))))
    frames_by_id = [{skeleton.tracking_id: skeleton for skeleton in frame} for frame in frames.values()]
    joints, states = _stack_skeletons(
        [[frame.get(player + 1) for player in range(clip.player_count)] for frame in frames_by_id]
    )
    clip.joints[:, :, XML_JOINTS] = joints[:, :, XML_JOINTS]
    if clip.states is not None:
        clip.states[:, :, XML_JOINTS] = states[:, :, XML_JOINTS]
    if points is None:
        return clip
    return replace(clip, labels=_merge_labels(_discard_ambiguous_points(take, points, clip.player_count), sidecar))


def _merge_labels(points: Sequence[ActionPoint], sidecar: Sidecar) -> tuple[Label, ...]:
    """Return the sidecar's labels that are rule-derived or still have an action point, then the new points."""
    unmatched_counts = Counter(points)
    labels = []
    for label in sidecar.clip.labels:
        if label.by == "rule":
            labels.append(label)
        elif unmatched_counts[point := sidecar.make_action_point(label)]:
            unmatched_counts[point] -= 1
            labels.append(label)
    for point, count in unmatched_counts.items():
        peak_s = float(np.interp(point.frame_number, sidecar.frame_numbers, sidecar.clip.time_s))
        labels += [_make_label(point, peak_s)] * count
    return tuple(labels)


def _discard_ambiguous_points(take: Path, points: Sequence[ActionPoint], player_count: int) -> Sequence[ActionPoint]:
    """Return no points if the take has two players and any point lacks a player."""
    if player_count > 1 and any(point.player is None for point in points):
        logger.warning("%s: has 2 players, but an action point has no <Player>. Action points skipped.", take)
        return []
    return points


def _make_label(point: ActionPoint, peak_s: float) -> Label:
    return Label(point.player or 0, decode_action_name(point.g3d_name), peak_s, "dataset")


def _stack_skeletons(frames: Sequence[Sequence[G3dSkeleton | None]]) -> tuple[FloatArray, IntArray]:
    """Return joints `[frames, players, 25, 3]` and tracking states `[frames, players, 25]`."""
    shape = len(frames), len(frames[0]), JOINT_COUNT
    joints, states = np.full((*shape, 3), np.nan, np.float32), np.zeros(shape, np.uint8)
    for index, frame in enumerate(frames):
        for player, skeleton in enumerate(frame):
            if skeleton:
                joints[index, player], states[index, player] = skeleton.joints, skeleton.states
    return joints, states

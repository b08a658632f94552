"""An action's clustered manifold and the key poses derived from it (thesis 4.3.1.1 to 4.3.1.4)."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from recognizer.algorithms.keyposes import KEY_POSE_COUNT, MAX_POSE_COUNT, cluster_points, project_to_poses
from recognizer.algorithms.manifold import embed_repetitions
from recognizer.preprocessing.tracks import Track
from recognizer.skeleton import FloatArray
from recognizer.training.source_templates import find_movement_span

EMBEDDING_DIMENSION = 3  # thesis 4.4.2.2
MARGIN_TICKS = 10  # there is no rest class, so every template must start and end with rest poses
PROGRESS_WEIGHT = 2.0  # standard deviation of the progress coordinate, relative to the embedding's


class ActionRepetition(NamedTuple):
    """One performance of an action.

    Attributes:
        poses: Flattened features, `[ticks, width]`.
        progress: `[ticks]`; -1 at the start, 0 at the peak and 1 at the end.
    """

    poses: FloatArray
    progress: FloatArray


class ClusteredManifold(NamedTuple):
    """An action's embedded poses. A point's coordinates are the eigenmap's, followed by the scaled progress.

    Attributes:
        points: One point per training pose, `[poses, 4]`.
        centers: Cluster centers `[key poses, 4]`, in order of progress.
    """

    points: FloatArray
    centers: FloatArray

    @classmethod
    def from_repetitions(cls, repetitions: Sequence[ActionRepetition]) -> ClusteredManifold:
        """Embed and cluster the poses of at least one repetition."""
        # Poses before and after the peak are similar, so the eigenmap needs progress as a coordinate to separate them.
        progress = np.concatenate([repetition.progress for repetition in repetitions])
        embedding = embed_repetitions([repetition.poses for repetition in repetitions], EMBEDDING_DIMENSION)
        points = np.column_stack([embedding, PROGRESS_WEIGHT * progress / progress.std()])
        centers, _ = cluster_points(points, KEY_POSE_COUNT)
        indices = np.arange(KEY_POSE_COUNT) * len(centers) // KEY_POSE_COUNT  # repeats centers if there are too few
        return cls(points, centers[np.argsort(centers[:, -1])][indices])

    def compute_key_poses(self, poses: FloatArray) -> FloatArray:
        """Interpolate `poses` `[poses, width]`, one row per point, at the centers. Returns `[key poses, width]`."""
        return project_to_poses(self.points, poses, self.centers).astype(np.float32)


def extract_repetitions(
    tracks: Sequence[Track], action: str, values: Sequence[FloatArray] = ()
) -> list[ActionRepetition]:
    """Extract the repetitions of `action`, evenly subsampled to about `MAX_POSE_COUNT` poses in total.

    Args:
        tracks: Labeled tracks, whose features determine where each repetition starts and ends.
        action: The action to extract.
        values: One array `[ticks, ...]` per track to take the poses from. The default is the tracks' features.
    """
    repetitions = [
        repetition
        for track, track_values in zip(tracks, values or [track.features for track in tracks], strict=True)
        for repetition in _extract_track_repetitions(track, action, track_values)
    ]
    pose_count = sum(len(repetition.poses) for repetition in repetitions)
    return repetitions[:: max(-(-pose_count // MAX_POSE_COUNT), 1)]


def _extract_track_repetitions(track: Track, action: str, values: FloatArray) -> Iterator[ActionRepetition]:
    """Yield each labeled movement with a margin that extends at most halfway to the neighboring peaks."""
    peaks = [track.find_tick(label.peak_s) for label in track.labels]
    for label, peak in zip(track.labels, peaks, strict=True):
        if label.action == action:
            span = find_movement_span(track, label)
            earliest = max([0, span.start - MARGIN_TICKS, *((peak + other) // 2 for other in peaks if other < peak)])
            latest = min([span.stop + MARGIN_TICKS, *((peak + other) // 2 for other in peaks if other > peak)])
            start, stop = min(span.start, earliest, peak), min(max(span.stop, latest, peak + 1), len(track.time_s))
            progress = np.r_[np.linspace(-1, 0, peak - start, endpoint=False), np.linspace(0, 1, stop - peak)]
            yield ActionRepetition(values[start:stop].reshape(stop - start, -1), progress)

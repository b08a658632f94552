"""Matching of ticks to template key poses (equations 4-8 and 4-9), and action point detection (equation 4-10)."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from recognizer.algorithms.dtw import compute_dtw_distances
from recognizer.jit import kernel
from recognizer.point_detection import HistoryBuffer
from recognizer.skeleton import FloatArray, IntArray

FRAGMENT_LENGTH = 10  # poses (thesis 4.4.2.2)
APPROACH_TIMEOUT_TICKS = 25  # from the last match before the peak to the match inside the gate
NEVER_MATCHED_TICK = -(2**30)


class PeakGate(NamedTuple):
    """The range of one action's key poses that triggers an action point.

    Attributes:
        peak_index: The peak key pose, which is the first in the range.
        max_skip: Number of key poses after the peak that are also in the range.
        min_approach: A key pose at least this far before the peak must be matched first.
    """

    peak_index: int
    max_skip: int
    min_approach: int


class FragmentMatcher:
    """Online DTW matching of one track against `templates` `[actions, key poses, width]`."""

    def __init__(self, templates: FloatArray) -> None:
        self._shape, self._key_poses = templates.shape[:2], templates.reshape(-1, templates.shape[2]).astype(float)
        indices = np.arange(len(self._key_poses)).reshape(self._shape)
        self._fragment_indices = np.stack(
            [np.roll(indices, lag, axis=1).ravel() for lag in reversed(range(FRAGMENT_LENGTH))]
        )
        self._cost_history = HistoryBuffer(FRAGMENT_LENGTH - 1)

    def compute_distances(self, features: FloatArray) -> FloatArray:
        """Consume the next ticks, and compare the fragment that ends at each with every template fragment.

        Args:
            features: `[ticks, ...]`, with `width` values per tick.

        Returns:
            DTW distances `[ticks, actions, key poses]` to the fragments that end at each key pose.
        """
        costs = cdist(features.reshape(len(features), -1), self._key_poses).astype(np.float32)
        distances = _compute_sliding_distances(self._cost_history.extend_rows(costs), self._fragment_indices)
        return distances.reshape(-1, *self._shape)


@kernel
def _compute_sliding_distances(costs: FloatArray, fragment_indices: IntArray) -> FloatArray:
    """Run DTW over a sliding window. Fragments overlap, so they share the pose costs.

    Args:
        costs: Distances `[ticks, key poses]` from each pose to each key pose.
        fragment_indices: The key pose at each position of each fragment, `[length, fragments]`.

    Returns:
        Distances `[ticks - length + 1, fragments]`.
    """
    length, fragment_count = fragment_indices.shape
    distances = np.empty((len(costs) - length + 1, fragment_count), np.float32)
    cost_ring = np.empty((length, length, fragment_count), np.float32)
    path_scratch = np.empty((length + 1, fragment_count), np.float32)
    for tick in range(len(costs)):
        for position in range(length):
            for fragment in range(fragment_count):
                cost_ring[tick % length, position, fragment] = costs[tick, fragment_indices[position, fragment]]
        if tick >= length - 1:
            compute_dtw_distances(cost_ring, tick, 1, path_scratch, distances[tick - length + 1])
    return distances


def match_key_poses(distances: FloatArray) -> IntArray:
    """Find each tick's nearest key pose over all actions.

    Args:
        distances: `[ticks, actions, key poses]`.

    Returns:
        `[ticks, actions]`: the key pose index in the nearest action's column, and -1 in the other columns.
    """
    actions, key_poses = np.divmod(distances.reshape(len(distances), -1).argmin(axis=1), distances.shape[2])
    return np.where(actions[:, None] == np.arange(distances.shape[1]), key_poses[:, None], -1)


def detect_gate_entries(
    matches: IntArray, peak_index: int | IntArray, max_skip: int | IntArray, min_approach: int | IntArray
) -> np.ndarray:
    """Flag each tick that is the first inside the gate since an approach within `APPROACH_TIMEOUT_TICKS`.

    Args:
        matches: The result `[ticks, actions]` of `match_key_poses`, or one column `[ticks]` of it.
        peak_index: As in `PeakGate`; `[actions]`, or a scalar for one column.
        max_skip: Likewise.
        min_approach: Likewise.

    Returns:
        A boolean array with the shape of `matches`.
    """
    ticks = np.arange(len(matches)).reshape(-1, *[1] * (matches.ndim - 1))
    is_inside = (peak_index <= matches) & (matches <= peak_index + max_skip)
    is_approaching = (matches >= 0) & (matches <= peak_index - min_approach)
    last_approach_ticks = np.maximum.accumulate(np.where(is_approaching, ticks, NEVER_MATCHED_TICK))
    last_inside_ticks = np.maximum.accumulate(np.where(is_inside, ticks, NEVER_MATCHED_TICK))
    is_first_entry = last_approach_ticks > np.roll(last_inside_ticks, 1, axis=0)
    return is_inside & is_first_entry & (ticks - last_approach_ticks <= APPROACH_TIMEOUT_TICKS)

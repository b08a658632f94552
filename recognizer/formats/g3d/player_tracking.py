"""Assign G3D skeletons to players. A skeleton's slot varies, and its tracking id changes after tracking is lost."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from recognizer.formats.g3d.documents import G3dSkeleton
from recognizer.skeleton import FloatArray

MIN_TWO_PLAYER_FRACTION = 0.25  # a second skeleton in a smaller fraction of the tracked frames is a bystander
ID_CHANGE_COST_M = 1.0  # a change of tracking id costs as much as moving this far


def assign_players(frames: Sequence[Sequence[G3dSkeleton]]) -> list[list[G3dSkeleton | None]]:
    """Order each frame's skeletons by player, with None for an absent player.

    Player 0 is the one at the smaller x when both are first seen.

    Args:
        frames: The tracked skeletons of each frame. At least one frame must have a skeleton.
    """
    skeleton_counts = np.array([len(frame) for frame in frames])
    player_count = 2 if np.mean(skeleton_counts[skeleton_counts > 0] > 1) >= MIN_TWO_PLAYER_FRACTION else 1
    initial_frame = min((frame for frame in frames if len(frame) >= player_count), key=len)
    last_seen = sorted(initial_frame[:player_count], key=lambda skeleton: _compute_centroid(skeleton)[0])
    assignments = []
    for frame in frames:
        candidates = permutations([*frame, *[None] * (player_count - len(frame))], player_count)
        best = min(candidates, key=lambda candidate: sum(map(_compute_cost_m, last_seen, candidate)))
        last_seen = [current or previous for previous, current in zip(last_seen, best, strict=True)]
        assignments.append(list(best))
    return assignments


def _compute_centroid(skeleton: G3dSkeleton) -> FloatArray:
    finite_joints = skeleton.joints[np.isfinite(skeleton.joints).all(axis=1)]
    return finite_joints.sum(axis=0) / max(len(finite_joints), 1)


def _compute_cost_m(previous: G3dSkeleton, current: G3dSkeleton | None) -> float:
    if current is None:
        return 0.0
    distance_m = float(np.linalg.norm(_compute_centroid(current) - _compute_centroid(previous)))
    return distance_m + ID_CHANGE_COST_M * (current.tracking_id != previous.tracking_id)

"""Ranking of the times in a clip at which a model's labels are most likely to be wrong."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.signal import find_peaks

from recognizer.clip import Clip, Label
from recognizer.protocols import Model
from recognizer.skeleton import FloatArray

LABEL_TOLERANCE_S = 1 / 3  # a score peak within this time of a label belongs to the same movement
MIN_NEAR_MISS_PROMINENCE = 0.1

ScoreCurves: TypeAlias = Mapping[tuple[int, str], FloatArray]  # (player, action) -> scores [frames] from 0 to 1


class ReviewCandidate(NamedTuple):
    """A possible labeling error.

    Attributes:
        score: The model's highest score for `action` around `time_s`, from 0 to 1.
        label: The uncertain label, or None for a near miss.
    """

    time_s: float
    player: int
    action: str
    score: float
    label: Label | None = None


def compute_score_curves(clip: Clip, models: Sequence[Model]) -> ScoreCurves:
    """Score every frame of `clip` for each player and action.

    Args:
        clip: The clip to score.
        models: The model of each player. A player without one gets no curves.
    """
    curves: dict[tuple[int, str], FloatArray] = {}
    for player, model in zip(range(clip.player_count), models, strict=False):
        stream = model.stream(clip.hands[player])
        scores = np.zeros((len(model.actions), len(clip.time_s)), np.float32)
        for frame_index, time_s in enumerate(clip.time_s.tolist()):
            states = None if clip.states is None else clip.states[frame_index, player]
            floor = None if clip.floor is None else clip.floor[frame_index]
            stream.process_frame(time_s, clip.joints[frame_index, player], states, floor)
            frame_scores = stream.get_scores()
            scores[:, frame_index] = [frame_scores.get(action, 0.0) for action in model.actions]
        curves |= {(player, action): curve for action, curve in zip(model.actions, scores, strict=True)}
    return curves


def find_uncertain_labels(time_s: FloatArray, labels: Iterable[Label], scores: ScoreCurves) -> list[ReviewCandidate]:
    """Rank the labels that the user has not edited or confirmed, lowest score first.

    Args:
        time_s: Frame times `[frames]` of the curves in `scores`.
        labels: The current labels. Those with no curve are skipped.
        scores: The result of `compute_score_curves`.
    """
    candidates = []
    for label in labels:
        if label.by != "user" and (curve := scores.get((label.player, label.action))) is not None:
            score = float(curve[_find_label_frames(time_s, label)].max(initial=0.0))
            candidates.append(ReviewCandidate(label.peak_s, label.player, label.action, score, label))
    return sorted(candidates, key=lambda candidate: candidate.score)


def find_near_misses(time_s: FloatArray, labels: Sequence[Label], scores: ScoreCurves) -> list[ReviewCandidate]:
    """Rank the score peaks that have no label within `LABEL_TOLERANCE_S`, highest score first.

    Args:
        time_s: Frame times `[frames]` of the curves in `scores`.
        labels: The current labels.
        scores: The result of `compute_score_curves`.
    """
    candidates = []
    for (player, action), curve in scores.items():
        is_labeled = np.zeros(len(time_s), bool)
        for label in labels:
            if (label.player, label.action) == (player, action):
                is_labeled[_find_label_frames(time_s, label)] = True
        peak_indices, _ = find_peaks(curve, prominence=MIN_NEAR_MISS_PROMINENCE)
        candidates += [
            ReviewCandidate(float(time_s[index]), player, action, float(curve[index]))
            for index in peak_indices
            if not is_labeled[index]
        ]
    return sorted(candidates, key=lambda candidate: -candidate.score)


def _find_label_frames(time_s: FloatArray, label: Label) -> slice:
    """Return the frames within `LABEL_TOLERANCE_S` of the peak or the hold of `label`."""
    end_s = label.peak_s if label.end_s is None else label.end_s
    return slice(*np.searchsorted(time_s, [label.peak_s - LABEL_TOLERANCE_S, end_s + LABEL_TOLERANCE_S]))

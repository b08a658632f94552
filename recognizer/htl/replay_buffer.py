"""The replay buffer that limits forgetting during fine-tuning: averaged feature windows, mostly hard negatives."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from recognizer.htl.readout import ACTIVE_SCORE, SCORES_PER_ACTION, Readout
from recognizer.htl.targets import compute_targets
from recognizer.htl.template_bank import TemplateBank
from recognizer.preprocessing.tracks import Track
from recognizer.skeleton import FloatArray

MAX_NEGATIVE_COUNT, MAX_POSITIVE_COUNT = 384, 96
MAX_TRACK_COUNT = 1200
CHUNK_TICKS = 45  # each chunk of a track contributes its hardest negative
NEIGHBOR_COUNT = 3  # windows averaged into each stored window, so that none reproduces a person's recording


def sample_replay_windows(
    tracks: Sequence[Track], bank: TemplateBank, readout: Readout, actions: Sequence[str], rng: Generator
) -> FloatArray:
    """Sample the highest-scoring negative windows and some random positive windows from the training data.

    Args:
        tracks: Labeled training tracks. Up to `MAX_TRACK_COUNT` are searched.
        bank: The trained model's templates.
        readout: The trained model's readout, which ranks the negatives.
        actions: The action names, in score order.
        rng: Source of the track and tick samples.

    Returns:
        float16 windows `[windows, strides, length, parts, width]`, negatives first.
    """
    negatives, negative_scores, positives = [], [], []
    weights = np.array([len(track.time_s) for track in tracks]) ** 0.5
    for index in rng.choice(len(tracks), min(MAX_TRACK_COUNT, len(tracks)), replace=False, p=weights / weights.sum()):
        track = tracks[index]
        all_targets = compute_targets(track, actions, [()] * len(actions), min(bank.strides))
        targets = all_targets[:, ACTIVE_SCORE::SCORES_PER_ACTION]
        scores = readout.compute_scores(bank.compute_inputs(track.features))[:, ACTIVE_SCORE::SCORES_PER_ACTION]
        false_positive_scores = np.where(targets == 0, scores, -np.inf).max(axis=1)
        for chunk in np.array_split(np.arange(len(targets)), len(targets) // CHUNK_TICKS + 1):
            tick = chunk[false_positive_scores[chunk].argmax()]
            negatives.append(track.get_windows([tick], bank.length, bank.strides))
            negative_scores.append(false_positive_scores[tick])
        if len(positive_ticks := np.flatnonzero((targets == 1).any(axis=1))):
            positives.append(track.get_windows([rng.choice(positive_ticks)], bank.length, bank.strides))
    ranked_negatives = np.concatenate(negatives)[np.argsort(-np.array(negative_scores), kind="stable")]
    averaged_negatives = _average_neighbors(ranked_negatives, MAX_NEGATIVE_COUNT)
    averaged_positives = _average_neighbors(np.concatenate(positives), MAX_POSITIVE_COUNT)
    return np.concatenate([averaged_negatives, averaged_positives]).astype(np.float16)


def _average_neighbors(windows: FloatArray, max_count: int) -> FloatArray:
    """Return, for each of the first `max_count` windows, the mean of its nearest neighbors, itself included."""
    vectors = windows.reshape(len(windows), -1)
    # Squared distances without the query's own norm, which does not affect the ranking.
    distances = (vectors**2).sum(axis=1) - 2 * vectors[:max_count] @ vectors.T
    return windows[np.argsort(distances, axis=1, kind="stable")[:, :NEIGHBOR_COUNT]].mean(axis=1)

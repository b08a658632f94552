"""Per-tick training targets for the readout, and the sampling of training rows."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from recognizer.clip import Label
from recognizer.htl.readout import ACTIVE_SCORE, FIRST_KIND_SCORE, FORECAST_SCORE, PEAKED_SCORE, SCORES_PER_ACTION
from recognizer.htl.template_bank import TemplateBank
from recognizer.preprocessing.tracks import Track
from recognizer.skeleton import RATE_HZ, FloatArray

UNKNOWN_TARGET = -1  # masked out of the loss

# Each span is (start, stop) in ticks from a label's peak. For a held action, `stop` counts from the label's end.
# Spans of the active and peaked scores grow with the bank's smallest stride, at half the rate before the peak.
ACTIVE_SPAN = (-4.5, 2.5)  # starts early enough to compensate for the sensor's latency
HELD_ACTIVE_SPAN = (ACTIVE_SPAN[0], 0)
ACTIVE_MASK_SPAN = (-9.5, 6.5)
HELD_ACTIVE_MASK_SPAN = (-10.5, 2.5)  # a guard may be detected while it rises, but not long after it ends
PEAKED_TRAINING_SPAN = (-14.5, 4.5)  # the peaked score has targets only here
PEAKED_SPAN = (-0.5, PEAKED_TRAINING_SPAN[1])
KIND_SPAN = (-2.5, 2.5)
FORECAST_SPAN = (-16.5, -8.5)
FORECAST_MASK_SPAN = (-24.5, -3.5)

MIN_SAMPLING_PROBABILITY = 0.06  # of a tick without motion
FULL_SAMPLING_MOTION = 2.0  # ticks whose feature change has at least this norm are always sampled


class TrainingSet(NamedTuple):
    """Training rows for the readout.

    Attributes:
        inputs: float16 outputs of the template bank, `[rows, inputs]`.
        targets: int8 `[rows, outputs]`, each 1, 0 or `UNKNOWN_TARGET`.
    """

    inputs: FloatArray
    targets: np.ndarray


def build_training_set(
    tracks: Iterable[Track], bank: TemplateBank, actions: Sequence[str], kinds: Sequence[Sequence[str]], rng: Generator
) -> TrainingSet:
    """Sample training rows from `tracks`, favoring ticks with motion and ticks near a labeled peak.

    Args:
        tracks: At least one labeled track.
        bank: Maps each window of features to the inputs.
        actions: The action names, in score order.
        kinds: The kind names of each action.
        rng: Source of the tick samples.
    """
    sampled_inputs, sampled_targets = [], []
    for track in tracks:
        targets = compute_targets(track, actions, kinds, min(bank.strides))
        motion = np.linalg.norm(np.diff(track.features, axis=0, prepend=track.features[:1]), axis=(1, 2))
        is_near_peak = (targets[:, PEAKED_SCORE::SCORES_PER_ACTION] != UNKNOWN_TARGET).any(axis=1)
        probabilities = MIN_SAMPLING_PROBABILITY + motion / FULL_SAMPLING_MOTION + is_near_peak / 2
        mask = (rng.random(len(targets)) < probabilities) & (targets != UNKNOWN_TARGET).any(axis=1)
        sampled_inputs.append(bank.compute_inputs(track.features, mask).astype(np.float16))
        sampled_targets.append(targets[mask])
    return TrainingSet(np.concatenate(sampled_inputs), np.concatenate(sampled_targets))


def compute_targets(track: Track, actions: Sequence[str], kinds: Sequence[Sequence[str]], stride: int) -> np.ndarray:
    """Compute the target of every score on every tick.

    Args:
        track: A labeled track. Its `ignore` spans have no targets, and its unscored actions have targets only
            around their labels.
        actions: The action names, in score order.
        kinds: The kind names of each action.
        stride: The bank's smallest stride, which scales the spans.

    Returns:
        int8 `[ticks, outputs]`, each 1, 0 or `UNKNOWN_TARGET`.
    """
    targets = np.full((len(track.time_s), len(actions), SCORES_PER_ACTION), UNKNOWN_TARGET, np.int8)
    for index, action in enumerate(actions):
        labels = [label for label in track.labels if label.action == action]
        if action in track.scored:
            targets[:, index, [ACTIVE_SCORE, FORECAST_SCORE]] = 0
        # Positives are written in a second pass, so that a neighboring label's mask cannot overwrite them.
        for label in labels:
            mask_span = ACTIVE_MASK_SPAN if label.end_s is None else HELD_ACTIVE_MASK_SPAN
            peak_label = replace(label, end_s=None)
            targets[_get_tick_slice(track, label, mask_span, stride), index, ACTIVE_SCORE] = UNKNOWN_TARGET
            targets[_get_tick_slice(track, label, PEAKED_TRAINING_SPAN, stride), index, PEAKED_SCORE] = 0
            targets[_get_tick_slice(track, peak_label, FORECAST_MASK_SPAN), index, FORECAST_SCORE] = UNKNOWN_TARGET
        for label in labels:
            active_span = ACTIVE_SPAN if label.end_s is None else HELD_ACTIVE_SPAN
            peak_label = replace(label, end_s=None)
            targets[_get_tick_slice(track, label, active_span, stride), index, ACTIVE_SCORE] = 1
            targets[_get_tick_slice(track, label, PEAKED_SPAN, stride), index, PEAKED_SCORE] = 1
            targets[_get_tick_slice(track, peak_label, FORECAST_SPAN), index, FORECAST_SCORE] = 1
            if label.kind in kinds[index]:
                one_hot = [kind == label.kind for kind in kinds[index]]
                targets[_get_tick_slice(track, label, KIND_SPAN), index, FIRST_KIND_SCORE:] = one_hot
    for start_s, end_s in track.ignore:
        targets[np.searchsorted(track.time_s, start_s) : np.searchsorted(track.time_s, end_s, "right")] = UNKNOWN_TARGET
    return targets.reshape(len(targets), -1)


def _get_tick_slice(track: Track, label: Label, span: tuple[float, float], stride: int = 1) -> slice:
    end_s = label.peak_s if label.end_s is None else label.end_s
    start_offset_s, stop_offset_s = span[0] * (1 + stride) / 2 / RATE_HZ, span[1] * stride / RATE_HZ
    return slice(*np.searchsorted(track.time_s, (label.peak_s + start_offset_s, end_s + stop_offset_s)))

"""Fine-tuning on one person: personal templates, and a readout that is regularized toward the original."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from threadpoolctl import threadpool_limits

from recognizer.clip import Clip
from recognizer.htl.augmentation import apply_weak_augmentation
from recognizer.htl.model import HtlModel
from recognizer.htl.optimizer import AdamOptimizer, Standardizer, compute_gradients, compute_probabilities
from recognizer.htl.readout import ACTIVE_SCORE, SCORES_PER_ACTION, Readout
from recognizer.htl.targets import UNKNOWN_TARGET, TrainingSet, build_training_set
from recognizer.htl.template_bank import TemplateBank
from recognizer.preprocessing.tracks import Track, extract_tracks
from recognizer.skeleton import FloatArray

AUGMENTED_DURATION_S = 300  # approximate total duration of the augmented copies
MAX_COPY_COUNT = 12
STEP_COUNT = 150
WARMUP_STEP_COUNT = 10
HALF_BATCH_SIZE = 128  # a batch has this many personal rows and this many replay rows
LEARNING_RATE = 3e-3
ANCHOR_DECAY = 5.0  # weight decay toward the original weights
INPUT_NOISE = 0.25  # in standard deviations of each input
MIN_CONFIDENT_SCORE = 2.5  # log-odds
REPLAY_MARGIN = 4.0  # log-odds subtracted from replay scores below `MIN_CONFIDENT_SCORE`


def fine_tune_model(model: HtlModel, clips: Sequence[Clip]) -> HtlModel:
    """Fine-tune a copy of `model` on one person. The result is deterministic.

    Args:
        model: The model to start from.
        clips: Labeled examples of one person. Actions that they do not show keep their original scores as targets.

    Returns:
        The fine-tuned model, or `model` itself if the clips yield no training rows.
    """
    rng = np.random.default_rng(0)
    copy_count = int(np.clip(AUGMENTED_DURATION_S / (sum(clip.duration_s for clip in clips) + 1), 1, MAX_COPY_COUNT))
    original_tracks = _extract_model_tracks(model, clips)
    augmented_clips = [apply_weak_augmentation(clip, rng) for clip in clips for _ in range(copy_count)]
    tracks = original_tracks + _extract_model_tracks(model, augmented_clips)
    with threadpool_limits(1):
        bank, readout = _add_personal_templates(model, original_tracks)
        training_set = build_training_set(tracks, bank, model.actions, model.kinds, rng)
        if not len(training_set.targets):
            return model
        has_replay_windows = len(model.replay_windows) > 0
        inputs = bank.compute_window_inputs(model.replay_windows) if has_replay_windows else training_set.inputs
        readout = _fine_tune_readout(readout, training_set, inputs.astype(np.float32), rng)
        return replace(model, bank=bank, readout=readout)


def _extract_model_tracks(model: HtlModel, clips: Sequence[Clip]) -> list[Track]:
    return [track for clip in clips for track in extract_tracks(clip, model.feature_set, model.is_handed)]


def _add_personal_templates(model: HtlModel, tracks: Sequence[Track]) -> tuple[TemplateBank, Readout]:
    """Add each action's mean peak fragment as a template for every body part in use, with zero readout weights."""
    bank, fragments, used_parts = model.bank, [model.bank.fragments], model.bank.used_parts
    for action in model.actions:
        peak_windows = [track.get_windows(track.find_peak_ticks(action), bank.length, bank.strides) for track in tracks]
        if sum(map(len, peak_windows)):
            fragments.append(np.moveaxis(np.concatenate(peak_windows).mean(axis=0), -2, 0)[used_parts])
    parts = np.concatenate([bank.parts, np.tile(used_parts, len(fragments) - 1)])
    order = np.argsort(parts, kind="stable")
    distance_weights, direct_weights = np.split(model.readout.weights, [bank.distance_count])
    weights = distance_weights.reshape(len(bank.strides), len(bank.parts), -1)
    weights = np.pad(weights, ((0, 0), (0, len(parts) - len(bank.parts)), (0, 0)))[:, order]
    readout = model.readout._replace(weights=np.concatenate([*weights, direct_weights]))
    return replace(bank, fragments=np.concatenate(fragments)[order], parts=parts[order]), readout


def _fine_tune_readout(
    original: Readout, training_set: TrainingSet, replay_inputs: FloatArray, rng: Generator
) -> Readout:
    """Fit `training_set` while distilling the scores of `original` on `replay_inputs` and on unknown targets."""
    replay_scores = original.compute_scores(replay_inputs)
    # Hard negatives get lower targets than their original scores, as a margin against drift.
    active_scores = replay_scores[:, ACTIVE_SCORE::SCORES_PER_ACTION]
    active_scores[active_scores < MIN_CONFIDENT_SCORE] -= REPLAY_MARGIN
    targets = np.concatenate([training_set.targets, compute_probabilities(replay_scores)], dtype=np.float32)
    inputs = np.concatenate([training_set.inputs, replay_inputs], dtype=np.float32)
    is_unknown = targets == UNKNOWN_TARGET
    targets[is_unknown] = compute_probabilities(original.compute_scores(inputs))[is_unknown]

    standardizer = Standardizer.from_inputs(inputs)
    inputs, anchor = standardizer.standardize_inputs(inputs), standardizer.standardize_readout(original)
    readout = Readout(*(array.copy() for array in anchor))
    batch_size, personal_row_count = 2 * HALF_BATCH_SIZE, len(training_set.targets)
    noise_pool = INPUT_NOISE * rng.standard_normal((2 * batch_size, inputs.shape[1]), np.float32)
    optimizer = AdamOptimizer(readout)
    for step in range(STEP_COUNT):
        personal_rows = rng.integers(personal_row_count, size=HALF_BATCH_SIZE)
        replay_rows = rng.integers(personal_row_count, len(targets), size=HALF_BATCH_SIZE)
        batch = np.concatenate([personal_rows, replay_rows])
        pool_start = rng.integers(batch_size)
        noisy_inputs = inputs[batch] + noise_pool[pool_start : pool_start + batch_size]
        learning_rate = LEARNING_RATE * min(1.0, (step + 1) / WARMUP_STEP_COUNT, 2 * (1 - step / STEP_COUNT))
        optimizer.apply_gradients(compute_gradients(readout, noisy_inputs, targets[batch]), learning_rate)
        for array, anchor_array in zip(readout, anchor, strict=True):
            array -= learning_rate * ANCHOR_DECAY * (array - anchor_array)
    return standardizer.unstandardize_readout(readout)

"""Adaptation of a model to one person, accepted only if F1 on held-out repetitions does not decrease."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from recognizer.clip import Clip, Label
from recognizer.htl.fine_tuning import fine_tune_model
from recognizer.htl.model import HtlModel
from recognizer.metrics import DetectionCounts, count_action_detections
from recognizer.pipeline import detect

MAX_LABEL_GAP_S = 0.9  # labels closer than this belong to one repetition, such as a combination
MAX_REPETITION_SPAN_S = 10  # from a repetition's first peak to its last
MARGIN_BEFORE_S, MARGIN_AFTER_S = 2.0, 1.5
MAX_EXAMPLES_PER_ACTION = 20  # bounds the adaptation time and the profile size
MAX_TOTAL_DURATION_S = 240
HOLDOUT_INTERVAL = 3  # one example in this many is held out


class ValidatedAdaptation(NamedTuple):
    """The result of `adapt_model`.

    Attributes:
        model: The adapted model if `is_accepted`, else the original.
        is_accepted: Whether `adapted_f1` is at least `baseline_f1`.
        baseline_f1: Strict F1 of the original model on the held-out repetitions.
        adapted_f1: Strict F1 on the same repetitions after fine-tuning on the others.
        holdout_count: The number of held-out repetitions. If it is 0, both scores are on the training examples, and do
            not estimate accuracy.
    """

    model: HtlModel
    is_accepted: bool
    baseline_f1: float
    adapted_f1: float
    holdout_count: int


def split_repetitions(clip: Clip, actions: Sequence[str]) -> list[Clip]:
    """Split a one-player clip into short clips, each around one action or a rapid sequence of actions.

    Args:
        clip: A labeled one-player clip.
        actions: The actions to extract. Labels of other actions are dropped.

    Returns:
        Non-overlapping clips of at least 2 frames, in time order.
    """
    groups: list[list[Label]] = []
    for label in sorted((label for label in clip.labels if label.action in actions), key=lambda label: label.peak_s):
        if (
            groups
            and label.peak_s - _get_end_time(groups[-1]) < MAX_LABEL_GAP_S
            and label.peak_s - groups[-1][0].peak_s < MAX_REPETITION_SPAN_S
        ):
            groups[-1].append(label)
        else:
            groups.append([label])
    splits_s = (0.6 * _get_end_time(group) + 0.4 * next_group[0].peak_s for group, next_group in pairwise(groups))
    boundaries_s = [-np.inf, *splits_s, np.inf]
    repetitions = []
    for group, min_s, max_s in zip(groups, boundaries_s, boundaries_s[1:], strict=False):
        span_s = max(min_s, group[0].peak_s - MARGIN_BEFORE_S), min(max_s, _get_end_time(group) + MARGIN_AFTER_S)
        frames = slice(*np.searchsorted(clip.time_s, span_s))
        repetitions.append(replace(clip.select_frames(frames), labels=tuple(group)))
    return [repetition for repetition in repetitions if len(repetition.time_s) > 1]


def select_examples(examples: Sequence[Clip]) -> list[Clip]:
    """Select examples up to `MAX_EXAMPLES_PER_ACTION` and `MAX_TOTAL_DURATION_S`.

    Args:
        examples: Repetitions, oldest first. User-labeled ones have priority, then the newest.

    Returns:
        The selected examples, in their original order.
    """
    action_counts: Counter[str] = Counter()
    selected_indices, total_duration_s = [], 0.0
    for index in sorted(range(len(examples)), key=lambda index: (not _has_user_label(examples[index]), -index)):
        actions = [label.action for label in examples[index].labels]
        is_needed = any(action_counts[action] < MAX_EXAMPLES_PER_ACTION for action in actions)
        if total_duration_s < MAX_TOTAL_DURATION_S and is_needed:
            action_counts.update(actions)
            total_duration_s += examples[index].duration_s
            selected_indices.append(index)
    return [examples[index] for index in sorted(selected_indices)]


def adapt_model(model: HtlModel, examples: Sequence[Clip]) -> ValidatedAdaptation:
    """Fine-tune `model` on one person's examples, and validate the result on a held-out subset.

    An accepted model is refitted on all the examples.

    Args:
        model: The model to adapt. It is not modified.
        examples: Clips from `split_repetitions`. If there are too few to hold any out, the training examples are
            used for validation.
    """
    occurrence_counts: Counter[frozenset[str]] = Counter()
    training_examples: list[Clip] = []
    holdout_examples: list[Clip] = []
    for example in examples:
        actions = frozenset(label.action for label in example.labels)
        occurrence_counts[actions] += 1
        is_held_out = occurrence_counts[actions] % HOLDOUT_INTERVAL == 2
        (holdout_examples if is_held_out else training_examples).append(example)
    candidate = fine_tune_model(model, training_examples)
    validation_examples = holdout_examples or training_examples
    baseline_f1 = compute_strict_f1(model, validation_examples)
    adapted_f1 = compute_strict_f1(candidate, validation_examples)
    if adapted_f1 < baseline_f1:
        return ValidatedAdaptation(model, False, baseline_f1, adapted_f1, len(holdout_examples))
    adapted_model = fine_tune_model(model, examples) if holdout_examples else candidate
    return ValidatedAdaptation(adapted_model, True, baseline_f1, adapted_f1, len(holdout_examples))


def compute_strict_f1(model: HtlModel, clips: Iterable[Clip]) -> float:
    """Compute the strict action-point F1 of `model` over `clips`, or 0 if they have no scored labels."""
    counts = (count_action_detections(clip, detect(clip, model), model.actions) for clip in clips)
    return sum(counts, DetectionCounts()).compute_f1() or 0.0


def _get_end_time(labels: Sequence[Label]) -> float:
    return max(label.peak_s if label.end_s is None else label.end_s for label in labels)


def _has_user_label(clip: Clip) -> bool:
    return any(label.by == "user" for label in clip.labels)

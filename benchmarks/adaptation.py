"""Measure the effect of adapting to a few examples of one person, on datasets excluded from training.

Usage: python benchmarks/adaptation.py CORPUS
"""

import sys
import time
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from numpy.random import Generator

from recognizer.clip import Clip
from recognizer.evaluation.cross_validation import evaluate_clips
from recognizer.formats import read_clips
from recognizer.htl.adaptation import adapt_model, split_repetitions
from recognizer.htl.model import HtlModel
from recognizer.metrics import DetectionCounts
from trained_models.recipes import RECIPES

SPORT_BY_DATASET = {"tennis-mocap": "table-tennis", "table-tennis-video": "table-tennis", "machete": "boxing"}
EXAMPLE_COUNTS = (1, 3, 5, 10)
IDLE_SUBJECT_COUNT = 3  # per dataset; their adapted models are also evaluated on the whole `idle` dataset


def split_examples(
    clips: Sequence[Clip], actions: Sequence[str], example_count: int, rng: Generator
) -> tuple[list[Clip], list[Clip]]:
    """Return up to `example_count` random repetitions per action, and a test set of all the other clips."""
    repetitions = [repetition for clip in clips for repetition in split_repetitions(clip, actions) or [clip]]
    selected_counts, examples, test_clips = Counter[str](), [], []
    for index in rng.permutation(len(repetitions)):
        label_counts = Counter(label.action for label in repetitions[index].labels if label.action in actions)
        is_within_limit = all(
            selected_counts[action] + count <= example_count for action, count in label_counts.items()
        )
        if label_counts and is_within_limit:
            selected_counts += label_counts
            examples.append(repetitions[index])
        else:
            test_clips.append(repetitions[index])
    return examples, test_clips


def evaluate_adaptation(
    model: HtlModel, clips: Sequence[Clip], idle_clips: Sequence[Clip], example_count: int
) -> tuple[dict[str, DetectionCounts], float]:
    """Adapt `model` to each subject of `clips`, and evaluate it on that subject's remaining repetitions.

    Returns:
        Counts under the keys "before", "after", "idle before" and "idle after", and the longest adaptation in
        CPU seconds.
    """
    clips_by_subject = defaultdict(list)
    for clip in clips:
        clips_by_subject[clip.subject].append(clip)
    counts, max_duration_s = defaultdict[str, DetectionCounts](DetectionCounts), 0.0
    for index, subject_clips in enumerate(clips_by_subject.values()):
        examples, test_clips = split_examples(subject_clips, model.actions, example_count, np.random.default_rng(index))
        start_s = time.process_time()
        adapted_model = adapt_model(model, examples).model
        max_duration_s = max(max_duration_s, time.process_time() - start_s)
        for stage, stage_model in (("before", model), ("after", adapted_model)):
            counts[stage] += evaluate_clips(stage_model, test_clips, model.actions)[0]
            if index < IDLE_SUBJECT_COUNT:
                counts[f"idle {stage}"] += evaluate_clips(stage_model, idle_clips, model.actions)[0]
    return counts, max_duration_s


def compute_error(counts: DetectionCounts) -> float:
    """Compute 1 − strict F1, micro-averaged over the actions."""
    error_count = (counts.false_positives + counts.duplicates + counts.false_negatives).total()
    return error_count / (2 * counts.true_positives.total() + error_count)


def train_base_models(corpus: Path) -> dict[str, HtlModel]:
    """Train one model per dataset of `SPORT_BY_DATASET`, with that dataset excluded."""
    jobs = (
        delayed(RECIPES[sport].train_model)(corpus, excluded_dataset=dataset)
        for dataset, sport in SPORT_BY_DATASET.items()
    )
    return dict(zip(SPORT_BY_DATASET, Parallel(n_jobs=-1)(jobs), strict=True))


def main(corpus: Path, models: Mapping[str, HtlModel], example_counts: Sequence[int] = EXAMPLE_COUNTS) -> None:
    idle_clips = read_clips(corpus / "idle")
    print(f"| Examples | {' | '.join(SPORT_BY_DATASET)} | Pooled | False a minute on idle | Slowest |")
    for example_count in example_counts:
        results = [
            evaluate_adaptation(models[dataset], read_clips(corpus / dataset), idle_clips, example_count)
            for dataset in SPORT_BY_DATASET
        ]
        dataset_counts, durations_s = zip(*results, strict=True)
        pooled = {key: sum((counts[key] for counts in dataset_counts), DetectionCounts()) for key in dataset_counts[0]}
        errors = " | ".join(
            f"{compute_error(counts['before']):.3f} → {compute_error(counts['after']):.3f}"
            for counts in (*dataset_counts, pooled)
        )
        false_positive_rates = " → ".join(
            f"{pooled[f'idle {stage}'].compute_false_positives_per_minute():.2f}" for stage in ("before", "after")
        )
        print(f"| {example_count} | {errors} | {false_positive_rates} | {max(durations_s):.1f} s |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), train_base_models(Path(sys.argv[1])))

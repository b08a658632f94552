"""Detection counts reduced to the metrics that `evaluate` prints."""

from collections.abc import Collection, Mapping, Sequence
from statistics import fmean, pstdev
from typing import Any

from recognizer.evaluation.conditions import CONDITIONS
from recognizer.evaluation.cross_validation import DatasetCounts, TrainedFold, evaluate_folds
from recognizer.metrics import DetectionCounts, compute_mean_or_none
from recognizer.progress import ProgressCallback, ignore_progress

# The summary key that each table column shows, by column title.
TABLE_COLUMNS = {
    "F1": "f1",
    "± over folds": "f1_std",
    "Strict F1": "strict_f1",
    "Delay, ms": "delay_ms",
    "False a minute": "false_per_min",
}


def summarize_counts(counts: DatasetCounts) -> dict[str, Any]:
    """Compute one dataset's metrics, pooled over its folds.

    Returns:
        The metrics under their keys in the JSON output of `evaluate`. A metric is None if the dataset lacks the
        labels that it requires.
    """
    pooled = sum(counts.actions, DetectionCounts())
    interaction_metrics = _compute_metrics(counts.interactions)
    return {
        **_compute_metrics(counts.actions),
        "overrun_ms": _compute_mean_ms(pooled.overruns_s),
        "kinds_right": _round_metric(compute_mean_or_none(pooled.kind_matches)),
        "interactions": None if interaction_metrics["f1"] is None else interaction_metrics,
    }


def compute_mean_f1(counts_by_dataset: Mapping[str, DatasetCounts]) -> float | None:
    """Return the strict action F1 averaged over the datasets that have labels, or None if none has."""
    f1_scores = (sum(counts.actions, DetectionCounts()).compute_f1() for counts in counts_by_dataset.values())
    return _round_metric(compute_mean_or_none([f1 for f1 in f1_scores if f1 is not None]))


def evaluate_robustness(
    trained_folds: Sequence[TrainedFold], actions: Collection[str], progress: ProgressCallback = ignore_progress
) -> dict[str, float | None]:
    """Return `compute_mean_f1` of `actions` under each of `CONDITIONS`, by condition name."""
    f1_by_condition = {}
    for name, condition in CONDITIONS.items():
        f1_by_condition[name] = compute_mean_f1(evaluate_folds(trained_folds, actions, condition))
        progress("Distorting the test clips", len(f1_by_condition) / len(CONDITIONS))
    return f1_by_condition


def _compute_metrics(fold_counts: Sequence[DetectionCounts]) -> dict[str, Any]:
    pooled = sum(fold_counts, DetectionCounts())
    f1_by_fold = [f1 for counts in fold_counts if (f1 := counts.compute_f1(strict=False)) is not None]
    return {
        "f1": _round_metric(pooled.compute_f1(strict=False)),
        "strict_f1": _round_metric(pooled.compute_f1()),
        "delay_ms": _compute_mean_ms(pooled.delays_s),
        "false_per_min": round(pooled.compute_false_positives_per_minute(), 2),
        "f1_std": _round_metric(pstdev(f1_by_fold) if f1_by_fold else None),
        "f1_by_fold": [_round_metric(f1) for f1 in f1_by_fold],
        "strict_f1_by_name": {name: _round_metric(f1) for name, f1 in pooled.compute_f1_by_name().items()},
    }


def _round_metric(value: float | None) -> float | None:
    return None if value is None else round(value, 3)


def _compute_mean_ms(times_s: Sequence[float]) -> int | None:
    return round(1000 * fmean(times_s)) if times_s else None

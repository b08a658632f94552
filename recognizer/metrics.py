"""Action-point F1 for actions (thesis 2.5.2.2.3) and interactions (thesis 5.5.3)."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, fields
from itertools import product
from statistics import fmean
from typing import NamedTuple

from recognizer.clip import Clip
from recognizer.events import Detections

MATCH_TOLERANCE_S = 0.334  # the thesis's 333 ms, rounded up to include 10 frames at 30 Hz


class DetectionMatching(NamedTuple):
    """An assignment of detections to labels.

    Attributes:
        true_positives: `(detection index, label index)` pairs.
        duplicates: Indices of extra detections within tolerance of an already matched label.
        false_positives: Indices of detections within tolerance of no label.
        false_negatives: Indices of unmatched labels.
    """

    true_positives: list[tuple[int, int]]
    duplicates: list[int]
    false_positives: list[int]
    false_negatives: list[int]


def match_detections(times_s: Sequence[float], peaks_s: Sequence[float]) -> DetectionMatching:
    """Match each detection to the earliest unmatched label within `MATCH_TOLERANCE_S`.

    Args:
        times_s: Detection times, ascending.
        peaks_s: Labeled peak times, ascending.
    """
    matching, label_index = DetectionMatching([], [], [], []), 0
    for detection_index, time_s in enumerate(times_s):
        while label_index < len(peaks_s) and time_s - peaks_s[label_index] > MATCH_TOLERANCE_S:
            matching.false_negatives.append(label_index)
            label_index += 1
        if label_index < len(peaks_s) and peaks_s[label_index] - time_s <= MATCH_TOLERANCE_S:
            matching.true_positives.append((detection_index, label_index))
            label_index += 1
        else:
            nearby_index = bisect_left(peaks_s, time_s - MATCH_TOLERANCE_S)
            is_duplicate = nearby_index < len(peaks_s) and peaks_s[nearby_index] - time_s <= MATCH_TOLERANCE_S
            (matching.duplicates if is_duplicate else matching.false_positives).append(detection_index)
    matching.false_negatives.extend(range(label_index, len(peaks_s)))
    return matching


@dataclass
class DetectionCounts:
    """Detection statistics, which `+` accumulates over clips and folds.

    The four counters are keyed by action or interaction name, and correspond to the fields of `DetectionMatching`.

    Attributes:
        delays_s: Detection time minus labeled peak time, for each true positive.
        overruns_s: Segment end minus labeled end, for each true positive of a held action.
        kind_matches: Whether the kind was correct, for each true positive whose segment and label both have one.
        duration_s: Total duration of the scored clips.
    """

    true_positives: Counter[str] = field(default_factory=Counter)
    duplicates: Counter[str] = field(default_factory=Counter)
    false_positives: Counter[str] = field(default_factory=Counter)
    false_negatives: Counter[str] = field(default_factory=Counter)
    delays_s: list[float] = field(default_factory=list)
    overruns_s: list[float] = field(default_factory=list)
    kind_matches: list[bool] = field(default_factory=list)
    duration_s: float = 0.0

    def __add__(self, other: DetectionCounts) -> DetectionCounts:
        return DetectionCounts(*(getattr(self, item.name) + getattr(other, item.name) for item in fields(self)))

    def add_detections(
        self, name: str, times_s: Sequence[float], peaks_s: Sequence[float], ignore: Sequence[tuple[float, float]]
    ) -> DetectionMatching:
        """Match detections to labels and add the result to the counts.

        Args:
            name: The action or interaction.
            times_s: Detection times, ascending.
            peaks_s: Labeled peak times, in any order.
            ignore: `(start_s, end_s)` spans in which errors are not counted.

        Returns:
            The matching. Its label indices refer to `sorted(peaks_s)`.
        """

        def count_errors(indices: list[int], event_times_s: Sequence[float]) -> int:
            return sum(not any(start <= event_times_s[index] <= end for start, end in ignore) for index in indices)

        peaks_s = sorted(peaks_s)
        matching = match_detections(times_s, peaks_s)
        self.true_positives[name] += len(matching.true_positives)
        self.duplicates[name] += count_errors(matching.duplicates, times_s)
        self.false_positives[name] += count_errors(matching.false_positives, times_s)
        self.false_negatives[name] += count_errors(matching.false_negatives, peaks_s)
        self.delays_s += [times_s[detection] - peaks_s[label] for detection, label in matching.true_positives]
        return matching

    def compute_f1_by_name(self, strict: bool = True) -> dict[str, float]:
        """Compute F1 for each name that has labels.

        False positives of unlabeled names are divided equally among the labeled names, so that all are counted.

        Args:
            strict: Whether duplicates count as false positives. The thesis ignores them, but a game would register
                two hits.
        """
        false_positives = self.false_positives + self.duplicates if strict else self.false_positives
        labeled_names = sorted(self.true_positives + self.false_negatives)
        unlabeled_count = sum(count for name, count in false_positives.items() if name not in labeled_names)
        unlabeled_per_name = unlabeled_count / max(len(labeled_names), 1)
        f1_by_name = {}
        for name in labeled_names:
            numerator = 2 * self.true_positives[name]
            denominator = numerator + false_positives[name] + unlabeled_per_name + self.false_negatives[name]
            f1_by_name[name] = numerator / denominator
        return f1_by_name

    def compute_f1(self, strict: bool = True) -> float | None:
        """Compute the macro average of `compute_f1_by_name(strict)`, or None if there are no labels."""
        return compute_mean_or_none(list(self.compute_f1_by_name(strict).values()))

    def compute_false_positives_per_minute(self) -> float:
        """Compute the rate of false positives and duplicates, or 0 if `duration_s` is 0."""
        return 60 * (self.false_positives + self.duplicates).total() / self.duration_s if self.duration_s else 0.0


def compute_mean_or_none(values: Sequence[float]) -> float | None:
    """Return the arithmetic mean of `values`, or None if it is empty."""
    return fmean(values) if values else None


def count_action_detections(clip: Clip, detections: Detections, names: Collection[str]) -> DetectionCounts:
    """Score `detections.segments` against the labels of `clip`, for those of `names` that are in `clip.scored`."""
    counts = DetectionCounts(duration_s=clip.duration_s)
    for player, name in _iter_scored_pairs(clip, names):
        segments = [segment for segment in detections.segments if (segment.player, segment.action) == (player, name)]
        labels = sorted(clip.get_labels(player, name), key=lambda label: label.peak_s)
        matching = counts.add_detections(
            name, [segment.start_s for segment in segments], [label.peak_s for label in labels], clip.ignore
        )
        for segment_index, label_index in matching.true_positives:
            segment, label = segments[segment_index], labels[label_index]
            if label.end_s is not None:
                counts.overruns_s.append((clip.time_s[-1] if segment.end_s is None else segment.end_s) - label.end_s)
            if label.kind and segment.kind:
                counts.kind_matches.append(label.kind == segment.kind)
    return counts


def count_interaction_detections(clip: Clip, detections: Detections, names: Collection[str]) -> DetectionCounts:
    """Score `detections.interactions` against the labels of `clip`, for those of `names` that are in `clip.scored`."""
    counts = DetectionCounts(duration_s=clip.duration_s)
    for player, name in _iter_scored_pairs(clip, names):
        times_s = [event.time_s for event in detections.interactions if (event.player, event.name) == (player, name)]
        counts.add_detections(name, times_s, [label.peak_s for label in clip.get_labels(player, name)], clip.ignore)
    return counts


def _iter_scored_pairs(clip: Clip, names: Collection[str]) -> Iterator[tuple[int, str]]:
    return product(range(clip.player_count), sorted(clip.resolve_scored(names).scored & set(names)))

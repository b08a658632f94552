"""The confusion matrix of labeled against detected actions."""

from collections import Counter
from collections.abc import Collection

from recognizer.clip import Clip
from recognizer.events import Detections
from recognizer.metrics import match_detections

# Counts by (labeled action, detected action). None means no label, or no detection.
ConfusionMatrix = Counter[tuple[str | None, str | None]]


def compute_confusion_matrix(clip: Clip, detections: Detections, actions: Collection[str]) -> ConfusionMatrix:
    """Count which action each label of `clip` was detected as.

    Detections are first matched to labels of the same action, as for the strict F1. The remaining detections are then
    matched to the remaining labels of any action, excluding those in the clip's `ignore` spans.

    Args:
        clip: The labeled clip.
        detections: The recognizer's output for `clip`.
        actions: The actions to count. Those that `clip` does not score are skipped.

    Returns:
        The non-zero counts.
    """

    def is_scored(time_s: float) -> bool:
        return not any(start_s <= time_s <= end_s for start_s, end_s in clip.ignore)

    matrix: ConfusionMatrix = Counter()
    for player in range(clip.player_count):
        spurious: list[tuple[float, str]] = []  # (time in seconds, action)
        missed: list[tuple[float, str]] = []
        for action in clip.resolve_scored(actions).scored.intersection(actions):
            times_s = [
                segment.start_s
                for segment in detections.segments
                if (segment.player, segment.action) == (player, action)
            ]
            peaks_s = sorted(label.peak_s for label in clip.get_labels(player, action))
            matching = match_detections(times_s, peaks_s)
            matrix[action, action] += len(matching.true_positives)
            spurious_indices = matching.false_positives + matching.duplicates
            spurious += [(times_s[index], action) for index in spurious_indices if is_scored(times_s[index])]
            missed += [(peaks_s[index], action) for index in matching.false_negatives if is_scored(peaks_s[index])]
        spurious.sort()
        missed.sort()
        matching = match_detections([time_s for time_s, _ in spurious], [time_s for time_s, _ in missed])
        matrix.update(
            (missed[label_index][1], spurious[detection_index][1])
            for detection_index, label_index in matching.true_positives
        )
        matrix.update((None, spurious[index][1]) for index in matching.false_positives + matching.duplicates)
        matrix.update((missed[index][1], None) for index in matching.false_negatives)
    return +matrix

"""Three-way merge of the labels that two reviews of one file have edited."""

from collections.abc import Sequence

from game.annotation.uncertainty import LABEL_TOLERANCE_S
from recognizer.clip import Label


def merge_labels(base: Sequence[Label], local: Sequence[Label], stored: Sequence[Label]) -> tuple[Label, ...] | None:
    """Apply the edits that turned `base` into `local` to `stored`.

    Args:
        base: This review's labels when it last loaded or saved them.
        local: This review's current labels.
        stored: The labels on disk, which another review may have edited.

    Returns:
        The merged labels, or None if the reviews may have edited one label differently or labeled one movement twice.
    """
    if tuple(stored) == tuple(base):
        return tuple(local)
    base_set, local_set, stored_set = set(base), set(local), set(stored)
    local_additions = [label for label in local if label not in base_set and label not in stored_set]
    stored_additions = stored_set - base_set - local_set
    # An edit removes one label and adds another, so any addition may be the replacement of a label that both removed.
    if base_set - local_set - stored_set and (local_additions or stored_additions):
        return None
    if any(_is_same_movement(first, second) for first in local_additions for second in stored_additions):
        return None
    kept = [label for label in stored if label in local_set or label not in base_set]
    return tuple(sorted((*kept, *local_additions), key=lambda label: label.peak_s))


def _is_same_movement(first: Label, second: Label) -> bool:
    return first.player == second.player and abs(first.peak_s - second.peak_s) <= LABEL_TOLERANCE_S

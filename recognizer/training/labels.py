"""Select the clips whose labels can be used for training and evaluation."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import permutations

from recognizer.clip import Clip, OpenActionSet
from recognizer.errors import make_file_error

logger = logging.getLogger(__name__)


def select_labeled_clips(clips: Sequence[Clip]) -> list[Clip]:
    """Return the clips that have label data, and log a warning for each of the others."""
    for clip in clips:
        if not clip.has_label_data:
            logger.warning(
                "%s: has no label data. Skipped. If it contains no action, pass it with --negatives, "
                "or give it an empty `labels` list and no `scored` key.",
                clip.name,
            )
    return [clip for clip in clips if clip.has_label_data]


def make_negative_clip(clip: Clip, actions: Collection[str]) -> Clip:
    """Return `clip` without labels, as an example of no action.

    Labels made by a model are discarded, so that a recording of false detections is a valid negative.

    Raises:
        InputError: If a person or a dataset labeled one of `actions` in it.
    """
    for index, label in enumerate(clip.labels):
        if label.action in actions and label.by != "model":
            cause = f"is under --negatives, but labels[{index}] is {label.action}. Pass it as DATA instead."
            raise make_file_error(clip.name, cause)
    return replace(clip, labels=(), scored=OpenActionSet())


def warn_about_unscored_confusions(clips: Sequence[Clip], actions: Sequence[str]) -> None:
    """Log a warning if an explicit `scored` hides every confusion between two of `actions`."""
    scored_pairs = {
        (label.action, action)
        for clip in clips
        for action in clip.resolve_scored(actions).scored
        for label in clip.labels
    }
    if hidden_pairs := [pair for pair in permutations(actions, 2) if pair not in scored_pairs]:
        logger.warning(
            "No clip that labels %s lists %s in `scored`, so confusing them is neither trained against nor counted "
            "(%d such pairs). If the labels are complete, remove the `scored` key.",
            *hidden_pairs[0],
            len(hidden_pairs),
        )

"""Cross-validation folds in which no subject is in both the training and the test clips."""

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple, TypeAlias

from recognizer.clip import Clip
from recognizer.errors import InputError

Datasets: TypeAlias = Mapping[str, Sequence[Clip]]  # clips by dataset name


class Fold(NamedTuple):
    """One split into training and test clips.

    Attributes:
        target_clips: Training clips.
        source_clips: Training clips of the source domain, from which HTL learns its templates.
        test_sets: Test clips by dataset name.
    """

    target_clips: list[Clip]
    source_clips: list[Clip]
    test_sets: Datasets


def make_subject_folds(datasets: Datasets, source_clips: Sequence[Clip], fold_count: int) -> list[Fold]:
    """Partition the subjects into folds that test every clip once, balancing each dataset across them.

    Args:
        datasets: The clips to split.
        source_clips: Source-domain clips. Each fold omits those of its test subjects.
        fold_count: Maximum number of folds. There are fewer if there are fewer independent subjects.

    Raises:
        InputError: If there are fewer than 2 independent subjects.
    """
    all_clips = [clip for clips in datasets.values() for clip in clips]
    groups = _group_linked_subjects(all_clips)
    if len(groups) < 2:
        raise InputError(
            f"cross-validation requires at least 2 subjects who share no clip, got {len(groups)}. "
            "Set `subject` in each clip's metadata."
        )
    weighted_groups = [(group, _compute_dataset_weights(datasets, group)) for group in groups]
    weighted_groups.sort(key=lambda item: -item[1].total() / len(item[0]) ** 0.5)
    fold_subjects: list[set[str]] = [set() for _ in range(min(fold_count, len(groups)))]
    fold_weights: list[Counter[str]] = [Counter() for _ in fold_subjects]
    for group, weights in weighted_groups:
        loads = [(sum(assigned[name] for name in weights), assigned.total()) for assigned in fold_weights]
        fold_index = loads.index(min(loads))
        fold_subjects[fold_index] |= group
        fold_weights[fold_index] += weights
    return [
        Fold(
            exclude_subjects(all_clips, subjects),
            exclude_subjects(source_clips, subjects),
            {name: [clip for clip in clips if clip.subject_ids[0] in subjects] for name, clips in datasets.items()},
        )
        for subjects in fold_subjects
    ]


def make_dataset_folds(datasets: Datasets, source_clips: Sequence[Clip]) -> list[Fold]:
    """Make one fold per dataset, which trains on neither that dataset nor any other clip of its subjects.

    Raises:
        InputError: If there are fewer than 2 datasets.
    """
    if len(datasets) < 2:
        raise InputError(f"--by-set requires at least 2 datasets, got {len(datasets)}")
    folds = []
    for test_name, test_clips in datasets.items():
        subjects = {subject for clip in test_clips for subject in clip.subject_ids}
        other_clips = [clip for name, clips in datasets.items() if name != test_name for clip in clips]
        target_clips = exclude_subjects(other_clips, subjects)
        folds.append(Fold(target_clips, exclude_subjects(source_clips, subjects), {test_name: test_clips}))
    return folds


def exclude_subjects(clips: Sequence[Clip], subjects: Set[str]) -> list[Clip]:
    """Return the clips that contain none of `subjects`."""
    return [clip for clip in clips if subjects.isdisjoint(clip.subject_ids)]


def _group_linked_subjects(clips: Sequence[Clip]) -> list[set[str]]:
    """Return the connected components of subjects who share clips. Each must be held out as a whole."""
    group_by_subject: dict[str, set[str]] = {}
    for clip in clips:
        group = set(clip.subject_ids).union(*(group_by_subject.get(subject, ()) for subject in clip.subject_ids))
        group_by_subject |= dict.fromkeys(group, group)
    return [group for subject, group in sorted(group_by_subject.items()) if subject == min(group)]


def _compute_dataset_weights(datasets: Datasets, subjects: set[str]) -> Counter[str]:
    """Return the fraction of each dataset's clips that belong to `subjects`, in thousandths, rounded up."""
    clip_counts = {name: sum(clip.subject_ids[0] in subjects for clip in clips) for name, clips in datasets.items()}
    return Counter({name: -(-1000 * count // len(datasets[name])) for name, count in clip_counts.items() if count})

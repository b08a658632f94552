"""The thesis's cross-validation protocol (3.5.1), for datasets such as MSRC-12 where no subject does every action."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from random import Random

from recognizer.clip import Clip
from recognizer.errors import InputError
from recognizer.evaluation.folds import Datasets, Fold, exclude_subjects

SAMPLES_PER_FOLD = 100


def make_thesis_folds(datasets: Datasets, source_clips: Sequence[Clip], fold_count: int) -> list[Fold]:
    """Make distinct folds that each hold out a minimal set of subjects who together perform every action.

    The thesis does not list its test subjects. Each fold therefore draws seeded candidates, and takes the smallest,
    breaking ties by least overlap with the earlier folds.

    Args:
        datasets: The clips to split.
        source_clips: Source-domain clips. Each fold omits those of its test subjects.
        fold_count: Maximum number of folds. There are fewer if the distinct candidates run out.

    Raises:
        InputError: If a fold has no training clips.
    """
    all_clips = [clip for clips in datasets.values() for clip in clips]
    actions_by_group: dict[frozenset[str], set[str]] = defaultdict(set)
    for clip in all_clips:
        actions = {label.action for label in clip.labels if label.action in clip.scored}
        actions_by_group[frozenset(clip.subject_ids)] |= actions
    rng = Random(0)
    fold_subjects: list[frozenset[str]] = []

    def rank_candidate(subjects: frozenset[str]) -> tuple[int, int]:
        return len(subjects), sum(len(subjects & earlier) for earlier in fold_subjects)

    for _ in range(fold_count):
        samples = (_sample_set_cover(actions_by_group, rng) for _ in range(SAMPLES_PER_FOLD))
        if candidates := [subjects for subjects in samples if subjects not in fold_subjects]:
            fold_subjects.append(min(candidates, key=rank_candidate))
    folds = [
        Fold(
            exclude_subjects(all_clips, subjects),
            exclude_subjects(source_clips, subjects),
            {
                name: [clip for clip in clips if subjects.issuperset(clip.subject_ids)]
                for name, clips in datasets.items()
            },
        )
        for subjects in fold_subjects
    ]
    if not all(fold.target_clips for fold in folds):
        raise InputError(
            "--as-thesis leaves no training clips after holding out subjects for every action. "
            "Set `subject` in each clip's metadata."
        )
    return folds


def _sample_set_cover(actions_by_group: Mapping[frozenset[str], set[str]], rng: Random) -> frozenset[str]:
    """Return subjects who cover every action, by greedy set cover with random tie-breaking."""
    uncovered_actions = set[str]().union(*actions_by_group.values())
    subjects = frozenset[str]()
    groups = rng.sample(list(actions_by_group), len(actions_by_group))
    while uncovered_actions:
        best_group = max(groups, key=lambda group: len(actions_by_group[group] & uncovered_actions))
        uncovered_actions -= actions_by_group[best_group]
        subjects |= best_group
    return subjects

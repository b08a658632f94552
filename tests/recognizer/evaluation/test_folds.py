import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recognizer.clip import Clip, Label
from recognizer.errors import InputError
from recognizer.evaluation.folds import make_dataset_folds, make_subject_folds
from recognizer.evaluation.thesis_folds import make_thesis_folds

SUBJECTS = st.lists(st.sets(st.sampled_from("abcdefgh"), min_size=1, max_size=2).map(sorted).map("+".join), max_size=8)


def make_clips(*subjects, **fields):
    return [Clip(np.zeros(1), np.zeros((1, 1, 25, 3)), subject=subject, **fields) for subject in subjects]


def collect_subjects(clips):
    return {subject for clip in clips for subject in clip.subject_ids}


@given(SUBJECTS, SUBJECTS, st.integers(2, 6))
def test_subject_folds_test_every_clip_once_without_subject_overlap(first_subjects, second_subjects, fold_count):
    datasets = {"first": make_clips("x", *first_subjects), "second": make_clips("y", *second_subjects)}
    all_test_clips = []
    for fold in make_subject_folds(datasets, make_clips(*"abcx"), fold_count):
        test_clips = [clip for clips in fold.test_sets.values() for clip in clips]
        assert collect_subjects(test_clips).isdisjoint(collect_subjects(fold.target_clips + fold.source_clips))
        assert len(test_clips) + len(fold.target_clips) == len(first_subjects) + len(second_subjects) + 2
        all_test_clips += test_clips
    assert sorted(map(id, all_test_clips)) == sorted(id(clip) for clips in datasets.values() for clip in clips)


def test_subject_folds_balance_each_dataset():
    folds = make_subject_folds({"large": make_clips(*"abcdefghi"), "small": make_clips(*"xyz")}, [], 3)
    assert [[len(clips) for clips in fold.test_sets.values()] for fold in folds] == [[3, 1]] * 3


def test_subject_folds_split_by_group_when_set():
    clips = make_clips("a", group="one") + make_clips("a", group="two")
    assert len(make_subject_folds({"video": clips}, [], 5)) == 2


def test_subject_folds_require_two_subjects():
    with pytest.raises(InputError, match="at least 2 subjects"):
        make_subject_folds({"only": make_clips("a", "a")}, [], 5)


def test_dataset_folds_exclude_test_subjects_from_other_datasets():
    fold = make_dataset_folds({"first": make_clips("a", "b"), "second": make_clips("b", "c")}, make_clips("a", "d"))[0]
    assert (collect_subjects(fold.target_clips), collect_subjects(fold.source_clips)) == ({"c"}, {"d"})


def test_thesis_folds_hold_out_fewest_subjects_that_cover_every_action():
    scored = frozenset({"kick", "duck"})
    clips = [
        *make_clips("a", "b", "c", labels=(Label(0, "kick", 0.0),), scored=scored),
        *make_clips("x", "y", "z", labels=(Label(0, "duck", 0.0),), scored=scored),
    ]
    folds = make_thesis_folds({"all": clips}, clips, 3)
    for fold in folds:
        assert sorted(clip.labels[0].action for clip in fold.test_sets["all"]) == ["duck", "kick"]
        assert set(fold.target_clips) == set(fold.source_clips) == set(clips) - set(fold.test_sets["all"])
    assert {clip for fold in folds for clip in fold.test_sets["all"]} == set(clips)

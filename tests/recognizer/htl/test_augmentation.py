from dataclasses import replace

import numpy as np
import pytest

from game.testing import puppet
from recognizer.clip import Label
from recognizer.htl.augmentation import compute_copy_counts, generate_augmented_clips
from recognizer.htl.config import ReadoutConfig
from recognizer.training import transforms
from tests.clip_factory import make_boxer_clip


def make_duck_clip():
    clip = puppet("boxing", [(1, "duck"), (1.6, "stance")], 4)
    return replace(clip, labels=(Label(0, "duck", 1.3),), scored=frozenset({"duck"}))


def augment_clip(clip, actions):
    return generate_augmented_clips([clip], actions, ReadoutConfig(), is_camera=False, rng=np.random.default_rng(0))


@pytest.mark.parametrize("actions", [["punch_right"], ["punch_left", "punch_right"]])
def test_clip_is_mirrored_only_into_actions_of_the_model(actions):
    copies = augment_clip(make_boxer_clip("ann", moves=["jab_right"]), actions)
    assert {label.action for copy in copies for label in copy.labels} == set(actions)


def test_copy_counts_are_independent_of_directories():
    clips = [make_boxer_clip("ann"), make_boxer_clip("bob"), make_duck_clip()]
    together = [replace(clip, name=f"data/{index}.npz") for index, clip in enumerate(clips)]
    apart = [replace(clip, name=f"data/{index // 2}/{index}.npz") for index, clip in enumerate(clips)]
    assert (
        compute_copy_counts(together, ReadoutConfig()).tolist() == compute_copy_counts(apart, ReadoutConfig()).tolist()
    )


def test_copy_counts_respect_the_duration_limit():
    clips = [make_boxer_clip("ann")] * 10
    copy_counts = compute_copy_counts(clips, ReadoutConfig(max_augmented_s=200))
    assert 100 < copy_counts.sum() * clips[0].duration_s <= 200


@pytest.mark.parametrize(("max_drop_m", "is_negative"), [(0.08, True), (0.3, False)])
def test_clip_that_does_not_score_ducks_is_a_negative_only_if_the_head_stays_up(max_drop_m, is_negative):
    clip = replace(transforms.limit_head_drop(make_duck_clip(), max_drop_m), labels=(), scored=frozenset({"defend"}))
    copies = augment_clip(clip, ["duck", "defend"])
    assert {"duck" in copy.scored for copy in copies} == {is_negative}


@pytest.mark.parametrize("is_vertical_only", [False, True])
def test_limit_head_drop_gives_the_requested_drop(is_vertical_only):
    shallow = transforms.limit_head_drop(make_duck_clip(), 0.2, is_vertical_only)
    assert transforms.measure_head_drop(shallow) == pytest.approx(0.2, abs=0.02)

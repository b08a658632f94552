"""Cross-validated accuracy of the shipped recipes, measured on the output of `detect` by an independent scorer.

Each bound is the figure in docs/accuracy.md less a margin, because training differs slightly between processors.
"""

import runpy
from collections import defaultdict
from statistics import fmean

import pytest

from game.commands.detect import serialize_detections
from recognizer.evaluation.cross_validation import TrainedFold, evaluate_folds, train_folds
from recognizer.evaluation.folds import make_subject_folds
from recognizer.evaluation.summary import compute_mean_f1, evaluate_robustness, summarize_counts
from recognizer.formats import read_clips
from recognizer.pipeline import detect
from recognizer.rules import RULES
from trained_models.recipes import RECIPES

pytestmark = pytest.mark.accuracy

PUNCHES_AND_GUARD = ("punch_left", "punch_right", "defend")
MAIN_DATASETS = {
    "boxing": ("g3d-fighting", "machete", "precog", "cmu-boxing", "guard"),
    "table-tennis": ("g3d-tennis", "tennis-mocap", "utd-tennis", "utd-swipes", "table-tennis-video"),
}


def make_recipe_folds(corpus, recipe, extra_dataset_names=()):
    datasets = recipe.read_datasets(corpus) | {name: read_clips(corpus / name) for name in extra_dataset_names}
    return make_subject_folds(datasets, datasets[recipe.source], 5)


def select_main_datasets(trained_folds, sport):
    return [TrainedFold(model, {name: sets[name] for name in MAIN_DATASETS[sport]}) for model, sets in trained_folds]


class CrossValidatedRecipe:
    """A sport's recipe trained in five folds, with the `detect` records of every held-out clip."""

    def __init__(self, shared_directory, sport, extra_dataset_names=()):
        recipe = RECIPES[sport]
        self._corpus = shared_directory / "corpus"
        self._scorer = runpy.run_path(shared_directory / "score.py")
        folds = make_recipe_folds(self._corpus, recipe, extra_dataset_names)
        self.trained_folds = train_folds(folds, recipe.method, recipe.actions)
        self._records = defaultdict(list)
        for model, test_sets in self.trained_folds:
            for name, clips in test_sets.items():
                for clip in clips:
                    records = serialize_detections(detect(clip, model, RULES[sport]), clip.time_s[-1])
                    self._records[name] += [{"file": clip.name, **record} for record in records]

    def score_dataset(self, name, event_names):
        return self._scorer["score"](self._scorer["read_clips"](self._corpus / name), self._records[name], event_names)


@pytest.fixture(scope="module")
def boxing(shared):
    return CrossValidatedRecipe(shared, "boxing", ["boxing-matches"])


@pytest.fixture(scope="module")
def table_tennis(shared):
    return CrossValidatedRecipe(shared, "table-tennis")


@pytest.mark.parametrize(
    ("dataset_name", "min_f1"),
    [("g3d-fighting", 0.93), ("machete", 0.97), ("precog", 0.8), ("cmu-boxing", 0.82), ("guard", 0.92)],
)
def test_punch_and_guard_f1_and_delay_per_dataset(boxing, dataset_name, min_f1):
    score = boxing.score_dataset(dataset_name, PUNCHES_AND_GUARD)
    assert score["f1"] >= min_f1
    assert score["delay_ms"] <= 25


def test_punch_and_guard_mean_f1_and_delay(boxing):
    scores = [boxing.score_dataset(name, PUNCHES_AND_GUARD) for name in MAIN_DATASETS["boxing"]]
    assert fmean(score["f1"] for score in scores) >= 0.92
    assert fmean(score["delay_ms"] for score in scores) <= 0


def test_blocks_and_attacks_are_detected_within_one_frame_of_peak(boxing):
    score = boxing.score_dataset("boxing-matches", ("attack", "block"))
    assert score["f1"] >= 0.95
    assert score["delay_ms"] <= 33


@pytest.mark.parametrize(("dataset_name", "max_per_minute"), [("idle", 0.3), ("everyday", 0.5), ("machete", 1)])
def test_other_movement_causes_few_false_punches_and_guards(boxing, dataset_name, max_per_minute):
    assert boxing.score_dataset(dataset_name, PUNCHES_AND_GUARD)["false_per_min"] <= max_per_minute


def test_guard_overrun_and_punch_kind_accuracy(boxing):
    counts_by_dataset = evaluate_folds(select_main_datasets(boxing.trained_folds, "boxing"), PUNCHES_AND_GUARD)
    assert summarize_counts(counts_by_dataset["guard"])["overrun_ms"] <= 150
    assert summarize_counts(counts_by_dataset["machete"])["kinds_right"] >= 0.9


def test_duck_f1(boxing):
    assert boxing.score_dataset("machete", ["duck"])["f1"] >= 0.8


def test_evaluate_agrees_with_independent_scorer(boxing):
    counts_by_dataset = evaluate_folds(select_main_datasets(boxing.trained_folds, "boxing"), PUNCHES_AND_GUARD)
    expected_f1 = boxing.score_dataset("precog", PUNCHES_AND_GUARD)["f1"]
    assert summarize_counts(counts_by_dataset["precog"])["strict_f1"] == pytest.approx(expected_f1, abs=0.002)


def test_stroke_f1_and_delay(table_tennis):
    actions = RECIPES["table-tennis"].actions
    scores = [table_tennis.score_dataset(name, actions) for name in (*MAIN_DATASETS["table-tennis"], "thetis-tennis")]
    assert fmean(score["f1"] for score in scores) >= 0.93
    assert min(score["f1"] for score in scores) >= 0.84
    assert fmean(score["delay_ms"] for score in scores) <= 0


@pytest.mark.parametrize(("dataset_name", "max_per_minute"), [("idle", 0.6), ("waves", 1.5)])
def test_other_movement_causes_few_false_strokes(table_tennis, dataset_name, max_per_minute):
    assert table_tennis.score_dataset(dataset_name, RECIPES["table-tennis"].actions)["false_per_min"] <= max_per_minute


@pytest.mark.parametrize("sport", MAIN_DATASETS)
def test_f1_under_every_condition_is_close_to_clean_f1(request, sport):
    trained_folds = select_main_datasets(request.getfixturevalue(sport.replace("-", "_")).trained_folds, sport)
    f1_by_condition = evaluate_robustness(trained_folds, RECIPES[sport].actions)
    min_f1 = f1_by_condition["clean"] - 0.06
    assert {condition: f1 for condition, f1 in f1_by_condition.items() if f1 < min_f1} == {}


@pytest.mark.parametrize(("sport", "min_f1"), [("boxing", 0.78), ("table-tennis", 0.82)])
def test_camera_recipe_on_two_folds_through_a_virtual_camera(corpus, sport, min_f1):
    recipe = RECIPES[f"{sport}-camera"]
    trained_folds = train_folds(make_recipe_folds(corpus, recipe)[:2], recipe.method, recipe.actions)
    assert compute_mean_f1(evaluate_folds(select_main_datasets(trained_folds, sport), recipe.actions)) >= min_f1

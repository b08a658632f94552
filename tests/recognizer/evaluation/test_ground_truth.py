import numpy as np

from recognizer.clip import Clip, Label
from recognizer.evaluation.ground_truth import add_interaction_labels, derive_interaction_labels, find_rule_set
from recognizer.formats import read_clips
from recognizer.rules import BOXING, PUNCHES, TABLE_TENNIS, Rule


def make_clip(*labels, scored=()):
    return Clip(np.arange(300) / 30, np.zeros((300, 2, 25, 3)), labels=labels, scored=frozenset(scored))


def test_punches_are_blocked_only_during_guard():
    punches = [Label(0, "punch_left", peak_s) for peak_s in (0.9, 1.5, 2.1)]
    clip = make_clip(Label(1, "defend", 1.0, end_s=2.0), *punches)
    derived = [(label.action, label.peak_s, label.by) for label in derive_interaction_labels(clip, BOXING)]
    assert derived == [("attack", 0.9, "rule"), ("block", 1.5, "rule"), ("attack", 2.1, "rule")]


def test_unreturned_stroke_is_labeled_miss():
    clip = make_clip(Label(0, "serve", 1.0), Label(1, "forehand", 2.0))
    derived = [(label.action, label.player) for label in derive_interaction_labels(clip, TABLE_TENNIS)]
    assert derived == [("rally", 0), ("miss", 1)]


def test_interactions_are_scored_only_if_every_action_is_scored():
    assert "attack" not in add_interaction_labels(make_clip(scored={"punch_left"}), BOXING).scored
    assert "attack" in add_interaction_labels(make_clip(scored=BOXING.actions), BOXING).scored


def test_find_rule_set_prefers_extra_rules_only_if_they_cover_more_actions():
    with_parry = BOXING.plus(Rule(PUNCHES, counter={"parry"}, gives="parried"))
    assert find_rule_set(["punch_left", "parry"], [with_parry]) is with_parry
    assert find_rule_set(["punch_left", "defend"], [with_parry]) is BOXING


def test_find_rule_set_matches_by_action_names():
    assert (find_rule_set(["defend", "punch_left"]), find_rule_set(["wave"])) == (BOXING, None)


def test_derived_labels_include_corpus_interaction_labels(corpus):
    for clip in read_clips(corpus / "boxing-matches"):
        expected = {(label.action, label.peak_s) for label in clip.labels if label.by == "rule"}
        assert expected
        assert expected <= {(label.action, label.peak_s) for label in derive_interaction_labels(clip, BOXING)}

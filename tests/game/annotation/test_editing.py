from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from game.annotation.editing import LabelEditor, get_label_span
from recognizer.clip import Label
from recognizer.rules import BOXING
from tests.recognizer.formats.clips import make_full_clip

PUNCH = Label(0, "punch_left", 1.0, "model", kind="hook")
GUARD = Label(1, "defend", 0.8, "dataset", end_s=1.5)
CLIP = replace(make_full_clip(90), labels=(GUARD, PUNCH, Label(0, "block", 1.0, "rule")))


@pytest.fixture
def editor():
    return LabelEditor(CLIP, BOXING)


def list_interaction_names(editor):
    return [label.action for label in editor.make_corrected_clip().labels if label.by == "rule"]


def test_only_edited_label_is_attributed_to_user(editor):
    editor.confirm_label(PUNCH)
    assert editor.labels == (GUARD, replace(PUNCH, by="user"))


def test_interactions_are_derived_from_edited_actions(editor):
    assert list_interaction_names(editor) == ["block"]
    editor.resize_label(GUARD, "end", 0.9)
    assert list_interaction_names(editor) == ["attack"]
    editor.delete_label(PUNCH)
    assert list_interaction_names(editor) == []


def test_move_label_preserves_hold_duration(editor):
    assert get_label_span(editor.move_label(GUARD, 1.3)) == pytest.approx((1.3, 2.0))


def test_resize_label_sets_onset_and_offset_and_preserves_peak(editor):
    punch = editor.resize_label(editor.resize_label(PUNCH, "start", 0.7), "end", 1.2)
    assert (punch.onset_s, punch.peak_s, punch.offset_s, punch.end_s) == (0.7, 1.0, 1.2, None)


def test_reassign_label_sets_end_only_for_held_action(editor):
    assert editor.reassign_label(GUARD, 1, "duck") == Label(1, "duck", 0.8)
    assert editor.reassign_label(PUNCH, 0, "defend") == Label(0, "defend", 1.0, end_s=1.5)


def test_newly_labeled_action_becomes_scored(editor):
    editor.add_label(0, "duck", 2.0)
    assert editor.make_corrected_clip().scored == CLIP.scored | {"duck"}


@given(st.lists(st.tuples(st.sampled_from(["add", "move", "start", "end", "delete"]), st.floats(-5, 9)), max_size=12))
def test_any_edit_sequence_keeps_labels_valid_and_is_reversible(edits):
    editor = LabelEditor(CLIP, BOXING)
    for operation, time_s in edits:
        if operation == "add" or not editor.labels:
            editor.add_label(1, "defend", time_s)
        elif operation == "move":
            editor.move_label(editor.labels[0], time_s)
        elif operation == "delete":
            editor.delete_label(editor.labels[0])
        else:
            editor.resize_label(editor.labels[-1], operation, time_s)
    edited_labels = editor.labels
    for label in edited_labels:
        start_s, end_s = get_label_span(label)
        assert 0 <= label.peak_s <= 3
        assert start_s <= label.peak_s <= end_s
    for _ in edits:
        editor.undo_edit()
    assert editor.labels == (GUARD, PUNCH)
    for _ in edits:
        editor.redo_edit()
    assert editor.labels == edited_labels

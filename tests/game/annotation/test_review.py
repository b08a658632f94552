import pytest

from game.annotation.review import ReviewSession
from game.annotation.uncertainty import find_near_misses
from recognizer.formats import read_clip
from recognizer.formats.corrections import get_corrections_path
from recognizer.formats.npz import write_npz
from tests.game.recording.matches import make_bout_clip, record_bout


@pytest.fixture
def recording_path(tmp_path):
    path = tmp_path / "bout.match"
    record_bout(path)
    return path


def test_saved_corrections_are_reloaded_and_leave_recording_unchanged(recording_path):
    original_bytes = recording_path.read_bytes()
    session = ReviewSession(recording_path)
    deleted_label = session.editor.labels[0]
    session.editor.delete_label(deleted_label)
    assert session.has_unsaved_changes
    session.save_labels()
    assert ReviewSession(recording_path).editor.labels == session.editor.labels
    assert recording_path.read_bytes() == original_bytes
    near_misses = find_near_misses(session.clip.time_s, session.editor.labels, session.scores)
    assert near_misses[0].time_s == pytest.approx(deleted_label.peak_s, abs=0.3)


def test_unlabeled_file_starts_with_model_detections(tmp_path):
    write_npz(make_bout_clip(), path := tmp_path / "bout.npz")
    labels = ReviewSession(path, "boxing").editor.labels
    assert [label.action for label in labels] == ["punch_left", "defend", "punch_right", "punch_left"]
    assert {label.by for label in labels} == {"model"}
    assert ReviewSession(path).editor.labels == ()


def test_save_labels_writes_one_copy_when_corrections_path_is_unwritable(recording_path, home):
    session = ReviewSession(recording_path)
    get_corrections_path(recording_path).mkdir()
    for peak_s in (0.5, 2.5):
        session.editor.add_label(0, "duck", peak_s)
        session.save_labels()
    assert list((home / "reviewed").iterdir()) == [session.saved_path]
    assert read_clip(session.saved_path).labels == session.editor.labels


def test_interleaved_saves_of_two_reviews_keep_the_edits_of_both(recording_path):
    first, second = ReviewSession(recording_path), ReviewSession(recording_path)
    deleted, moved, *untouched = first.editor.labels
    first.editor.delete_label(deleted)
    first.save_labels()
    expected = [*untouched, second.editor.move_label(second.editor.labels[1], moved.peak_s + 0.2)]
    second.save_labels()
    expected.append(first.editor.add_label(0, "duck", 4.0))
    first.save_labels()
    second.editor.add_label(1, "duck", 0.5)
    second.save_labels()
    second.editor.undo_edit()
    second.save_labels()
    assert read_clip(recording_path).labels == tuple(sorted(expected, key=lambda label: label.peak_s))
    assert not first.is_saved_as_copy and not second.is_saved_as_copy


LABEL_EDITS = {
    "move": lambda editor: editor.move_label(editor.labels[0], 0.2),
    "relabel": lambda editor: editor.reassign_label(editor.labels[0], 0, "duck"),
    "delete": lambda editor: editor.delete_label(editor.labels[0]),
    "add": lambda editor: editor.add_label(0, "duck", 4.0),
    "add nearby": lambda editor: editor.add_label(0, "duck", 4.1),
}


@pytest.mark.parametrize("edits", [("move", "relabel"), ("move", "delete"), ("delete", "move"), ("add", "add nearby")])
def test_conflicting_review_is_saved_as_a_copy(recording_path, edits):
    first, second = ReviewSession(recording_path), ReviewSession(recording_path)
    for session, edit in zip((first, second), edits, strict=True):
        LABEL_EDITS[edit](session.editor)
        session.save_labels()
    assert read_clip(recording_path).labels == first.editor.labels
    assert read_clip(second.saved_path).labels == second.editor.labels
    assert "another review has changed the same labels" in second.copy_reason


@pytest.mark.parametrize(("first_sport", "is_merged"), [("boxing", True), (None, False)])
def test_reviews_of_an_unlabeled_file_merge_only_from_the_same_detections(tmp_path, first_sport, is_merged):
    write_npz(make_bout_clip(), path := tmp_path / "bout.npz")
    first, second = ReviewSession(path, first_sport), ReviewSession(path, "boxing")
    for player, session in enumerate((first, second)):
        session.editor.add_label(player, "duck", 0.0)
        session.save_labels()
    assert (len(read_clip(path).labels), second.is_saved_as_copy) == ((6, False) if is_merged else (1, True))

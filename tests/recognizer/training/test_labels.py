from dataclasses import replace

import pytest

from game.recording.export import export_clips
from recognizer import methods
from recognizer.clip import Clip, Label, OpenActionSet
from recognizer.errors import InputError
from recognizer.events import Detections, Segment
from recognizer.formats import read_clip
from recognizer.formats.corrections import save_corrections
from recognizer.formats.npz import write_npz
from recognizer.formats.players import select_player
from recognizer.metrics import count_action_detections
from recognizer.training.labels import make_negative_clip, warn_about_unscored_confusions
from tests.recognizer.formats.test_npz import JOINTS, TIME_S, save_with_numpy

ACTIONS = ["clap", "wave"]
WAVE = {"action": "wave", "peak": 0.1}


def make_clip(action, **fields):
    return Clip(TIME_S, JOINTS, labels=(Label(0, action, 0.1),), **fields)


@pytest.mark.parametrize(
    ("meta", "expected_scored"),
    [
        ({"labels": [WAVE]}, {"clap", "wave"}),
        ({"labels": []}, {"clap", "wave"}),
        ({"labels": [WAVE], "scored": ["wave"]}, {"wave"}),
        ({"labels": [], "scored": []}, set()),
        ({"labels": None}, set()),
        ({"subject": "ann"}, set()),
    ],
)
def test_scored_actions_keep_their_meaning_through_corrections_and_export(tmp_path, meta, expected_scored):
    clip = read_clip(path := save_with_numpy(tmp_path, meta))
    save_corrections(clip, path)
    export_clips(path, tmp_path / "g3d", include_names=False)
    export_clips(tmp_path / "g3d", tmp_path / "out.npz")
    write_npz(select_player(clip.mirror_sides(), 0), tmp_path / "player.npz")
    for name in ("take.npz", "g3d", "out.npz", "player.npz"):
        assert read_clip(tmp_path / name).resolve_scored(ACTIONS).scored == expected_scored


def test_train_resolves_scored_and_reports_clips_without_label_data(monkeypatch, caplog):
    monkeypatch.setattr(methods.MethodDefinition, "import_trainer", lambda _: lambda method, target, *_: target)
    negative, unlabeled = Clip(TIME_S, JOINTS, scored=OpenActionSet()), Clip(TIME_S, JOINTS, name="raw.npz")
    target = methods.train([make_clip("wave"), make_clip("clap", scored=frozenset({"clap"})), negative, unlabeled])
    assert [sorted(clip.scored) for clip in target] == [ACTIONS, ["clap"], ACTIONS]
    assert [message.partition(". ")[0] for message in caplog.messages] == ["raw.npz: has no label data"]


def test_wrong_gesture_is_a_false_positive_unless_scored_is_explicit():
    detections, clip = Detections([Segment(0, "clap", 0.1)], []), make_clip("wave")
    assert count_action_detections(clip, detections, ACTIONS).false_positives["clap"] == 1
    assert not count_action_detections(
        replace(clip, scored=frozenset({"wave"})), detections, ACTIONS
    ).false_positives.total()


def test_warning_names_actions_whose_confusion_is_never_scored(caplog):
    warn_about_unscored_confusions([make_clip(action) for action in ACTIONS], ACTIONS)
    assert not caplog.messages
    warn_about_unscored_confusions([make_clip(action, scored=frozenset({action})) for action in ACTIONS], ACTIONS)
    assert "No clip that labels clap lists wave in `scored`" in caplog.text


def test_negative_may_label_only_other_actions():
    negative = make_negative_clip(make_clip("walk"), ACTIONS)
    assert (negative.labels, negative.resolve_scored(ACTIONS).scored) == ((), set(ACTIONS))
    with pytest.raises(InputError, match=r"labels\[0\] is wave"):
        make_negative_clip(make_clip("wave"), ACTIONS)

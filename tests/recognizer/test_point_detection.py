"""Contract tests for all action-point methods. The clips are synthetic, so these do not measure accuracy."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from game.testing import play, puppet, side_by_side
from recognizer.clip import Label
from recognizer.errors import InputError
from recognizer.events import Phase
from recognizer.formats.arrays import read_arrays, write_arrays
from recognizer.methods import train
from recognizer.models import load_model
from recognizer.pipeline import detect
from recognizer.point_detection import HistoryBuffer
from recognizer.skeleton import Joint
from recognizer.training.transforms import add_jitter, drop_frames

POINT_METHODS = ["forest", "adaboost", "dfs", "cstm", "exemplar", "exemplar-motion"]
WRIST_BY_SIDE = {"left": Joint.WristLeft, "right": Joint.WristRight}
JAB_SIDES = ["left", "right", "right", "left"]


def make_jab_clip(seed):
    script = [(1.0 + 2 * index, f"jab_{side}") for index, side in enumerate(JAB_SIDES)]
    clip, labels = puppet("boxing", script, 9), []
    for (start_s, _), side in zip(script, JAB_SIDES, strict=True):
        start_frame = round(start_s * 30)
        peak_frame = start_frame + clip.joints[start_frame : start_frame + 30, 0, WRIST_BY_SIDE[side], 2].argmin()
        labels.append(Label(0, f"punch_{side}", clip.time_s[peak_frame]))
    clip = replace(clip, labels=tuple(labels), scored=frozenset(label.action for label in labels))
    return add_jitter(clip, 0.002, np.random.default_rng(seed))


@cache
def train_jab_model(method):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("recognizer.trees.boosting.TREE_COUNT", 15)
        patch.setattr("recognizer.trees.forest.TREE_COUNT", 20)
        return train([make_jab_clip(0), make_jab_clip(1)], method)


@pytest.fixture(params=POINT_METHODS)
def model(request):
    return train_jab_model(request.param)


def detect_spans(clip, model):
    return [(segment.action, segment.start_s, segment.end_s) for segment in detect(clip, model).segments]


def test_each_punch_is_detected_as_one_point_near_its_peak(model):
    clip = make_jab_clip(2)
    actions, starts_s, ends_s = zip(*detect_spans(clip, model), strict=True)
    assert actions == tuple(label.action for label in clip.labels)
    assert starts_s == ends_s == pytest.approx([label.peak_s for label in clip.labels], abs=0.334)


def test_process_block_matches_process_frame_across_tracking_gaps(model):
    clip = drop_frames(make_jab_clip(3), 0.15, np.random.default_rng(0))
    clip.joints[105:125] = np.nan
    block_stream, frame_stream = model.stream(), model.stream()
    block_updates = [
        (update.frame, update.action, update.phase)
        for update in block_stream.process_block(clip.time_s, clip.joints[:, 0])
    ]
    frame_updates = [
        (frame_index, update.action, update.phase)
        for frame_index, (time_s, joints) in enumerate(zip(clip.time_s, clip.joints[:, 0], strict=True))
        for update in frame_stream.process_frame(time_s, joints)
    ]
    assert block_updates == frame_updates
    assert [phase for *_, phase in block_updates[:3]] == list(Phase)
    assert block_stream.get_scores() == pytest.approx(frame_stream.get_scores())


def test_end_segments_clears_pose_and_scores(model):
    clip, stream = make_jab_clip(2), model.stream()
    stream.process_block(clip.time_s[:40], clip.joints[:40, 0])
    assert max(stream.get_scores().values()) > 0
    stream.end_segments()
    assert np.isnan(stream.pose).all()
    assert set(stream.get_scores().values()) == {0}


def test_reloaded_model_gives_same_detections_and_drives_match(model, tmp_path):
    model.save(tmp_path / "model.npz")
    loaded_model = load_model(tmp_path / "model.npz")
    assert detect_spans(make_jab_clip(2), loaded_model) == detect_spans(make_jab_clip(2), model)
    result = play(side_by_side(make_jab_clip(2), puppet("boxing", [], 9)), "boxing", loaded_model)
    assert result.interactions(0) == ["attack"] * len(JAB_SIDES)


def test_part_weights_of_punch_are_highest_for_an_arm(model):
    for weights in model.get_part_weights().values():
        assert sum(weights.values()) == pytest.approx(1)
        assert "arm" in max(weights, key=weights.get)


@pytest.mark.parametrize("corrupt_array", [lambda array: array[..., :0], lambda array: array * np.nan, np.ravel])
def test_load_model_rejects_corrupt_arrays(model, tmp_path, corrupt_array):
    path = tmp_path / "model.npz"
    model.save(path)
    arrays, meta = read_arrays(path)
    for name in (name for name, array in arrays.items() if array.ndim > 1):
        with path.open("wb") as file:
            write_arrays(file, arrays | {name: corrupt_array(arrays[name])}, meta)
        with pytest.raises(InputError, match=r"model\.npz: is a damaged model"):
            load_model(path)


def test_load_model_rejects_out_of_range_split_feature(tmp_path):
    model = train_jab_model("adaboost")
    ensemble = model.ensemble._replace(splits=np.full_like(model.ensemble.splits, 297))
    replace(model, ensemble=ensemble).save(tmp_path / "model.npz")
    with pytest.raises(InputError, match="damaged"):
        load_model(tmp_path / "model.npz")


@pytest.mark.parametrize("method", ["adaboost", "cstm", "exemplar", "exemplar-motion"])
def test_train_accepts_single_example(method):
    clip = make_jab_clip(0).select_frames(slice(70))
    model = train([replace(clip, labels=clip.labels[:1])], method)
    assert [action for action, *_ in detect_spans(clip, model)] == ["punch_left"]


def test_cstm_classifies_punch_and_forecasts_its_time_before_peak():
    clip, stream = make_jab_clip(2), train_jab_model("cstm").stream()
    label, forecasts = clip.labels[1], []
    for time_s, joints in zip(clip.time_s, clip.joints[:, 0], strict=True):
        if time_s < label.peak_s - 0.05:
            stream.process_frame(time_s, joints)
            if time_s > label.peak_s - 0.5 and (forecast := stream.forecast_peak()):
                forecasts.append((forecast.action, time_s + forecast.ahead_s))
    scores = stream.get_scores()
    assert max(scores, key=scores.get) == label.action
    assert forecasts[-1] == (label.action, pytest.approx(label.peak_s, abs=0.334))


def test_history_buffer_pads_with_first_row_then_prepends_previous_rows():
    history = HistoryBuffer(2)
    assert history.extend_rows(np.array([5])).tolist() == [5, 5, 5]
    assert history.extend_rows(np.array([6, 7, 8])).tolist() == [5, 5, 6, 7, 8]
    assert history.extend_rows(np.array([9])).tolist() == [7, 8, 9]

import numpy as np
import pytest

from recognizer.algorithms.forecast import Forecast
from recognizer.clip import Clip, Label
from recognizer.evaluation.cross_validation import TrainedFold
from recognizer.evaluation.curves import FRAME_OFFSETS, compute_curves

PEAK_FRAME = 60
ACTIONS = ["kick", "duck"]


def make_clip(*labels):
    return Clip(np.arange(120) / 30, np.zeros((120, 1, 25, 3)), labels=labels, scored=frozenset(ACTIONS))


class ScoreStubModel:
    """A model that is its own stream, and whose kick score is a function of the frame index."""

    def __init__(self, compute_kick_score):
        self.compute_kick_score = compute_kick_score

    def stream(self, hand):
        return self

    def process_frame(self, time_s, joints, states, floor):
        self.frame_index = round(time_s * 30)

    def get_scores(self):
        return {"kick": self.compute_kick_score(self.frame_index), "duck": 0.01}


class ForecastStubModel(ScoreStubModel):
    """Forecasts a kick on the frames that are keys of `peak_frames`, to peak on the corresponding value."""

    def __init__(self, peak_frames):
        super().__init__(lambda frame_index: 0)
        self.peak_frames = peak_frames

    def forecast_peak(self):
        if self.frame_index not in self.peak_frames:
            return None
        return Forecast("kick", (self.peak_frames[self.frame_index] - self.frame_index) / 30)


def compute_f1_by_offset(model, curve_name):
    test_sets = {"kicks": [make_clip(Label(0, "kick", PEAK_FRAME / 30))], "idle": [make_clip()]}
    curves = compute_curves([TrainedFold(model, test_sets)], ACTIONS)
    assert list(curves) == ["kicks"]
    return dict(zip(FRAME_OFFSETS, curves["kicks"].to_json()[curve_name], strict=True))


def test_early_recognition_is_correct_once_action_has_top_score():
    model = ScoreStubModel(lambda frame_index: 0.2 * (frame_index >= PEAK_FRAME - 7))
    assert compute_f1_by_offset(model, "early") == {offset: offset >= -7 for offset in FRAME_OFFSETS}


def test_correct_forecast_counts_from_frame_of_issue():
    model = ForecastStubModel({PEAK_FRAME - 12: PEAK_FRAME + 9, PEAK_FRAME - 11: PEAK_FRAME + 12})
    assert compute_f1_by_offset(model, "prediction") == {offset: offset >= -12 for offset in FRAME_OFFSETS}


def test_incorrect_forecast_is_false_positive_at_every_offset():
    f1_by_offset = compute_f1_by_offset(ForecastStubModel({PEAK_FRAME - 15: PEAK_FRAME, 100: 101}), "prediction")
    assert f1_by_offset[-15] == f1_by_offset[0] == pytest.approx(2 / 3, abs=1e-3)


def test_rising_score_is_extrapolated_for_model_without_forecaster():
    model = ScoreStubModel(lambda frame_index: 1 / (1 + np.exp(np.clip(PEAK_FRAME - frame_index, -9, 9) / 3)))
    assert compute_f1_by_offset(model, "prediction") == {offset: offset >= -8 for offset in FRAME_OFFSETS}

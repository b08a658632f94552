"""F1 against time before the peak, for early recognition (thesis 4.4.3.1) and for peak prediction (4.4.4.1)."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from recognizer.algorithms.forecast import Forecast, Forecaster, estimate_ticks_until
from recognizer.clip import Clip
from recognizer.evaluation.cross_validation import TrainedFold
from recognizer.metrics import MATCH_TOLERANCE_S, DetectionCounts
from recognizer.progress import ProgressCallback, ignore_progress
from recognizer.protocols import Model
from recognizer.skeleton import RATE_HZ

FRAME_OFFSETS = range(-20, 1)  # relative to the labeled peak
SCORE_EPSILON = 1e-9  # keeps the logit of a score finite


class PeakForecast(NamedTuple):
    """A prediction, issued at `issued_s`, that an action will peak at `peak_s`."""

    peak_s: float
    issued_s: float


class PredictionTrace(NamedTuple):
    """A model's predictions for one player of a clip.

    Attributes:
        top_actions: The highest-scoring action on each frame, or None where no score is positive.
        forecasts: The peak forecasts of each action, in the order of issue.
    """

    top_actions: list[str | None]
    forecasts: Mapping[str, list[PeakForecast]]


class TimingCurves(NamedTuple):
    """The thesis F1 of early recognition and of peak prediction, at each of `FRAME_OFFSETS`."""

    early_f1: list[float]
    prediction_f1: list[float]

    def to_json(self) -> dict[str, list[float]]:
        """Return the curves under their keys in the JSON output of `evaluate`."""
        return {"early": self.early_f1, "prediction": self.prediction_f1}


def compute_curves(
    trained_folds: Sequence[TrainedFold], actions: Collection[str], progress: ProgressCallback = ignore_progress
) -> dict[str, TimingCurves]:
    """Return the curves of each dataset that has labels of `actions`, by name, pooled over its folds."""
    early_counts: dict[str, list[DetectionCounts]] = defaultdict(_make_offset_counts)
    prediction_counts: dict[str, list[DetectionCounts]] = defaultdict(_make_offset_counts)
    for fold_index, (model, test_sets) in enumerate(trained_folds):
        progress("Computing timing curves", fold_index / len(trained_folds))
        for name, clip in ((name, clip) for name, clips in test_sets.items() for clip in clips):
            scored_actions = clip.resolve_scored(actions).scored.intersection(actions)
            for player in range(clip.player_count):
                trace = _trace_predictions(model, clip, player)
                for index, offset in enumerate(FRAME_OFFSETS):
                    _count_early_recognitions(early_counts[name][index], trace, clip, player, scored_actions, offset)
                    _count_forecasts(prediction_counts[name][index], trace, clip, player, scored_actions, offset)
    return {
        name: TimingCurves(_compute_f1_curve(counts), _compute_f1_curve(prediction_counts[name]))
        for name, counts in early_counts.items()
        if counts[0].compute_f1() is not None
    }


def _make_offset_counts() -> list[DetectionCounts]:
    return [DetectionCounts() for _ in FRAME_OFFSETS]


def _compute_f1_curve(offset_counts: Sequence[DetectionCounts]) -> list[float]:
    return [round(counts.compute_f1(strict=False) or 0.0, 3) for counts in offset_counts]


def _trace_predictions(model: Model, clip: Clip, player: int) -> PredictionTrace:
    """Run `model` over one player's frames and record its predictions.

    A forecast cannot be revised. A later one is recorded only if its peak is more than `MATCH_TOLERANCE_S` from that
    of the action's previous forecast.
    """
    stream = model.stream(clip.hands[player])
    trace = PredictionTrace([], defaultdict(list))
    forecaster = stream if isinstance(stream, Forecaster) else None
    previous_scores: dict[str, float] = {}
    for frame_index, time_s in enumerate(clip.time_s.tolist()):
        states = None if clip.states is None else clip.states[frame_index, player]
        floor = None if clip.floor is None else clip.floor[frame_index]
        stream.process_frame(time_s, clip.joints[frame_index, player], states, floor)
        scores = dict(stream.get_scores())
        top_action = max(scores, key=scores.__getitem__)
        trace.top_actions.append(top_action if scores[top_action] > 0 else None)
        if forecaster:
            forecast = forecaster.forecast_peak()
        else:
            forecast = _extrapolate_scores(top_action, previous_scores or scores, scores)
        if forecast:
            forecasts, peak_s = trace.forecasts[forecast.action], time_s + forecast.ahead_s
            if not forecasts or abs(peak_s - forecasts[-1].peak_s) > MATCH_TOLERANCE_S:
                forecasts.append(PeakForecast(peak_s, time_s))
        previous_scores = scores
    return trace


def _extrapolate_scores(
    action: str, previous_scores: Mapping[str, float], scores: Mapping[str, float]
) -> Forecast | None:
    """Forecast the detection of `action` from its last two scores, for a method with no forecaster (4.4.4.2)."""
    logits = logit(np.clip([previous_scores[action], scores[action]], SCORE_EPSILON, 1 - SCORE_EPSILON))
    tick_count = estimate_ticks_until(0, logits)
    return None if tick_count is None else Forecast(action, tick_count / RATE_HZ)


def _count_early_recognitions(
    counts: DetectionCounts, trace: PredictionTrace, clip: Clip, player: int, actions: Collection[str], offset: int
) -> None:
    """Add to `counts` whether the top action, `offset` frames from each labeled peak, is the labeled action."""
    for label in (label for action in actions for label in clip.get_labels(player, action)):
        frame_index = int(np.searchsorted(clip.time_s, _compute_cutoff_s(label.peak_s, offset))) - 1
        predicted_action = trace.top_actions[frame_index] if frame_index >= 0 else None
        if predicted_action == label.action:
            counts.true_positives[label.action] += 1
        else:
            counts.false_negatives[label.action] += 1
            if predicted_action is not None:
                counts.false_positives[predicted_action] += 1


def _count_forecasts(
    counts: DetectionCounts, trace: PredictionTrace, clip: Clip, player: int, actions: Collection[str], offset: int
) -> None:
    """Add the forecasts to `counts` (equation 4-12).

    A correct forecast counts if it was issued by `offset` frames from the peak. An incorrect one always counts.
    """
    for action in actions:
        peaks_s = [label.peak_s for label in clip.get_labels(player, action)]
        forecast_peaks_s = []
        for forecast in trace.forecasts.get(action, ()):
            matching_peaks_s = [peak_s for peak_s in peaks_s if abs(peak_s - forecast.peak_s) <= MATCH_TOLERANCE_S]
            if not matching_peaks_s or forecast.issued_s < _compute_cutoff_s(max(matching_peaks_s), offset):
                forecast_peaks_s.append(forecast.peak_s)
        counts.add_detections(action, sorted(forecast_peaks_s), peaks_s, clip.ignore)


def _compute_cutoff_s(peak_s: float, offset: int) -> float:
    """Return the time half a frame after the frame that is `offset` frames from `peak_s`."""
    return peak_s + (offset + 0.5) / RATE_HZ

"""The trained CSTM model, for early recognition, action point detection and prediction (thesis 4.3.2)."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from recognizer.algorithms.forecast import Forecast, estimate_ticks_until
from recognizer.cstm.matching import (
    APPROACH_TIMEOUT_TICKS,
    FragmentMatcher,
    PeakGate,
    detect_gate_entries,
    match_key_poses,
)
from recognizer.model_io import parse_model_header, validate_model_field
from recognizer.point_detection import NO_ACTION, ClassifierOutput, HistoryBuffer, PointModel, PointStream
from recognizer.preprocessing.features import BODY_PARTS, FEATURE_WIDTH
from recognizer.skeleton import RATE_HZ, FloatArray, Hand, IntArray

REGRESSION_TICKS = 6  # thesis 4.4.4.2
MAX_KEY_POSES_PER_TICK = 3.0  # a faster advance along the template is a matching discontinuity, not a movement
APPROACH_TICKS = 3
MIN_APPROACH_ADVANCE = 2  # key poses per `APPROACH_TICKS`
MAX_APPROACH_DISTANCE = 10  # key poses before the peak; earlier ones resemble the rest pose
LOG_ODDS_PER_DISTANCE = 10.0  # affects confidences, but not detections
MAX_TOTAL_KEY_POSES = 8192


@dataclass(frozen=True, eq=False)
class CstmModel(PointModel):
    """A point model with one key pose template per action.

    Attributes:
        key_poses: The templates, `[actions, key poses, parts, width]`.
        gates: `[actions, 3]`; each row holds the fields of a `PeakGate`.
    """

    key_poses: FloatArray
    gates: IntArray

    def stream(self, hand: Hand = "right") -> CstmStream:
        return CstmStream(self, hand)

    def create_classifier(self) -> CstmClassifier:
        return CstmClassifier(self)

    def compute_part_importance(self) -> FloatArray:
        """Return each part's variance along each template, since the distance weights all parts equally."""
        return self.key_poses.var(axis=1).sum(axis=2)

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {"key_poses": self.key_poses, "gates": self.gates}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], meta: Mapping[str, Any]) -> CstmModel:
        """Build a model from the arrays and metadata of a model file.

        Raises:
            KeyError: If an array is missing.
            ValueError: If a metadata field is missing or invalid, or the array shapes are inconsistent.
        """
        header = parse_model_header(meta)
        key_poses, gates = arrays["key_poses"].astype(np.float32), arrays["gates"].astype(np.int64)
        action_count = len(header.actions)
        validate_model_field(
            "key_poses",
            key_poses.shape[:1] + key_poses.shape[2:] == (action_count, len(BODY_PARTS), FEATURE_WIDTH),
            f"have shape ({action_count}, key poses, {len(BODY_PARTS)}, {FEATURE_WIDTH}), got {key_poses.shape}",
        )
        total_count = action_count * key_poses.shape[1]
        validate_model_field(
            "key_poses",
            0 < total_count <= MAX_TOTAL_KEY_POSES,
            f"hold 1 to {MAX_TOTAL_KEY_POSES} key poses, got {total_count}",
        )
        gates_shape = (action_count, len(PeakGate._fields))
        validate_model_field("gates", gates.shape == gates_shape, f"have shape {gates_shape}, got {gates.shape}")
        return cls(*header, key_poses, gates)


class CstmClassifier:
    """The `OnlineClassifier` of a `CstmModel`. Scores are a softmax over each action's smallest distance."""

    def __init__(self, model: CstmModel) -> None:
        self._model = model
        self._matcher = FragmentMatcher(model.key_poses.reshape(*model.key_poses.shape[:2], -1))
        self._match_history = HistoryBuffer(APPROACH_TIMEOUT_TICKS)

    def classify_ticks(self, poses: FloatArray, features: FloatArray) -> ClassifierOutput:
        distances = self._matcher.compute_distances(features)
        matches = self._match_history.extend_rows(match_key_poses(distances))
        is_entry = detect_gate_entries(matches, *self._model.gates.T)[APPROACH_TIMEOUT_TICKS:]
        min_distances = distances.min(axis=2)
        odds = np.exp(LOG_ODDS_PER_DISTANCE * (min_distances.min(axis=1, keepdims=True) - min_distances))
        action_indices = np.where(is_entry.any(axis=1), is_entry.argmax(axis=1), NO_ACTION)
        return ClassifierOutput(odds / odds.sum(axis=1, keepdims=True), action_indices)

    def forecast_peak(self) -> Forecast | None:
        """Extrapolate the matched key pose to the peak, if one action has matched for `REGRESSION_TICKS`."""
        matches = self._match_history.rows[-REGRESSION_TICKS:]
        if not len(matches):
            return None
        action_index = int(matches[-1].argmax())
        if matches[:, action_index].min() < 0:
            return None
        peak_index = PeakGate(*self._model.gates[action_index]).peak_index
        ticks = estimate_ticks_until(peak_index, matches[:, action_index], MAX_KEY_POSES_PER_TICK)
        return None if ticks is None else Forecast(self._model.actions[action_index], ticks / RATE_HZ)

    def get_approaching_action(self) -> str | None:
        """Return the nearest action if its match is near the peak key pose and advancing toward it."""
        if not len(matches := self._match_history.rows):
            return None
        action_index = int(matches[-1].argmax())
        previous, current = matches[[-1 - APPROACH_TICKS, -1], action_index]
        is_near_peak = 0 <= PeakGate(*self._model.gates[action_index]).peak_index - current <= MAX_APPROACH_DISTANCE
        max_advance = MAX_KEY_POSES_PER_TICK * APPROACH_TICKS
        is_advancing = previous >= 0 and MIN_APPROACH_ADVANCE <= current - previous <= max_advance
        return self._model.actions[action_index] if is_near_peak and is_advancing else None


class CstmStream(PointStream):
    """A point stream that also forecasts peaks.

    Its highest score is the early recognition result. There is no rest class, so the scores of a tracked player
    always sum to 1.
    """

    _classifier: CstmClassifier

    def forecast_peak(self) -> Forecast | None:
        return self._classifier.forecast_peak()

    def get_approaching_action(self) -> str | None:
        """Return the early recognition result while the player advances toward that action's peak, else None."""
        return self._classifier.get_approaching_action()

"""Exemplar detection in a continuous stream. The paper has no background class, so a threshold rejects non-actions."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from recognizer.exemplar.descriptors import VARIANTS, ExemplarVariant
from recognizer.exemplar.warping import compute_itakura_costs
from recognizer.model_io import parse_model_header, validate_model_field
from recognizer.point_detection import NO_ACTION, ClassifierOutput, HistoryBuffer, PointModel
from recognizer.preprocessing.features import BODY_PARTS
from recognizer.skeleton import FloatArray

MIN_MATCH_GAP_TICKS = 6  # ticks without a match before a match counts as a new detection
MAX_EXEMPLAR_TICKS = 300


@dataclass(frozen=True, eq=False)
class ExemplarModel(PointModel):
    """A point model with one exemplar per action.

    Attributes:
        exemplars: For each action, descriptors `[ticks, width]` that end at the tick of detection.
        thresholds: For each action, the mean DTW cost below which its exemplar matches, `[actions]`.
    """

    exemplars: tuple[FloatArray, ...]
    thresholds: FloatArray

    @property
    def variant(self) -> ExemplarVariant:
        """The descriptor and metric of this model's method."""
        return VARIANTS[self.method]

    def create_classifier(self) -> ExemplarClassifier:
        return ExemplarClassifier(self)

    def compute_part_importance(self) -> FloatArray:
        """Return each part's variance along each exemplar, since the distance weights all parts equally."""
        parts = self.variant.column_parts
        return np.array([np.bincount(parts, exemplar.var(axis=0), len(BODY_PARTS)) for exemplar in self.exemplars])

    def to_arrays(self) -> dict[str, np.ndarray]:
        exemplars = {f"exemplar_{index}": exemplar for index, exemplar in enumerate(self.exemplars)}
        return {"thresholds": self.thresholds} | exemplars

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], meta: Mapping[str, Any]) -> ExemplarModel:
        """Build a model from the arrays and metadata of a model file.

        Raises:
            KeyError: If an array is missing.
            ValueError: If a metadata field is missing or invalid, or an array has the wrong shape or range.
        """
        header = parse_model_header(meta)
        action_count, width = len(header.actions), len(VARIANTS[header.method].column_parts)
        exemplars = tuple(arrays[f"exemplar_{index}"].astype(float) for index in range(action_count))
        thresholds = arrays["thresholds"].astype(float)
        validate_model_field(
            "thresholds", thresholds.shape == (action_count,), f"have shape ({action_count},), got {thresholds.shape}"
        )
        validate_model_field("thresholds", thresholds.min() > 0, f"be positive, got {thresholds.min()}")
        for index, exemplar in enumerate(exemplars):
            validate_model_field(
                f"exemplar_{index}",
                exemplar.shape[1:] == (width,) and 0 < len(exemplar) <= MAX_EXEMPLAR_TICKS,
                f"have shape (1 to {MAX_EXEMPLAR_TICKS}, {width}), got {exemplar.shape}",
            )
        return cls(*header, exemplars, thresholds)


class SubsequenceMatcher:
    """Online subsequence DTW of one track against `exemplar` `[ticks, width]`, under the metric of `variant`."""

    def __init__(self, exemplar: FloatArray, variant: ExemplarVariant) -> None:
        self._exemplar, self._variant = exemplar, variant
        self._cost_history = HistoryBuffer(2 * len(exemplar))  # a match is at most twice the exemplar's length

    def compute_distances(self, descriptors: FloatArray) -> FloatArray:
        """Consume the next `descriptors` `[ticks, width]`.

        Returns:
            `[ticks]`: the mean cost of the best alignment of the whole exemplar that ends at each tick.
        """
        costs = self._cost_history.extend_rows(self._variant.compute_costs(descriptors, self._exemplar))
        totals = compute_itakura_costs(np.ascontiguousarray(costs.T), False)
        return totals[-1, -len(descriptors) :] / len(self._exemplar)


def detect_match_onsets(is_match: np.ndarray) -> np.ndarray:
    """Flag each matching tick that follows `MIN_MATCH_GAP_TICKS` ticks without a match.

    Args:
        is_match: Boolean `[MIN_MATCH_GAP_TICKS + ticks, ...]`, starting with the preceding history.

    Returns:
        Boolean `[ticks, ...]`.
    """
    has_recent_match = sliding_window_view(is_match[:-1], MIN_MATCH_GAP_TICKS, axis=0).any(axis=-1)
    return is_match[MIN_MATCH_GAP_TICKS:] & ~has_recent_match


class ExemplarClassifier:
    """The `OnlineClassifier` of an `ExemplarModel`. An action's score is 0.5 at its threshold."""

    def __init__(self, model: ExemplarModel) -> None:
        self._thresholds, self._extractor = model.thresholds, model.variant.create_extractor()
        self._matchers = [SubsequenceMatcher(exemplar, model.variant) for exemplar in model.exemplars]
        self._match_history = HistoryBuffer(MIN_MATCH_GAP_TICKS)

    def classify_ticks(self, poses: FloatArray, features: FloatArray) -> ClassifierOutput:
        descriptors = self._extractor.compute_descriptors(poses, features)
        distances = np.stack([matcher.compute_distances(descriptors) for matcher in self._matchers], axis=1)
        ratios = distances / self._thresholds
        is_onset = detect_match_onsets(self._match_history.extend_rows(ratios < 1))
        action_indices = np.where(is_onset.any(axis=1), np.where(is_onset, ratios, np.inf).argmin(axis=1), NO_ACTION)
        return ClassifierOutput(1 / (1 + ratios**4), action_indices)

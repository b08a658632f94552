"""The trained tree model and its action point detection (thesis table 3-2)."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from recognizer.model_io import parse_model_header, validate_model_field
from recognizer.point_detection import NO_ACTION, ClassifierOutput, HistoryBuffer, PointModel
from recognizer.preprocessing.features import BODY_PARTS
from recognizer.skeleton import FloatArray
from recognizer.trees.ensemble import Ensemble
from recognizer.trees.features import FEATURE_NAMES, FEATURE_PARTS, TreeFeatureExtractor

MAX_SMOOTHING_TICKS = 300


@dataclass(frozen=True, eq=False)
class TreeModel(PointModel):
    """A point model that classifies single frames. Its classes are its actions, followed by a background class.

    Attributes:
        ensemble: One or more experts, each of which scores every class. Only DFS has several.
        smoothing_ticks: Length of the moving average over the class scores.
        importance: Unnormalized feature importances, `[actions, 297]`. A forest's rows are all equal.
    """

    ensemble: Ensemble
    smoothing_ticks: int
    importance: FloatArray

    def compute_class_scores(self, rows: FloatArray) -> FloatArray:
        """Compute each class's maximum score over the experts, `[rows, classes]`, from `rows` `[rows, 297]`."""
        return self.ensemble.sum_leaves(rows).reshape(len(rows), -1, len(self.actions) + 1).max(axis=1)

    def create_classifier(self) -> TreeClassifier:
        return TreeClassifier(self)

    def compute_part_importance(self) -> FloatArray:
        return self.importance.clip(0) @ np.eye(len(BODY_PARTS))[FEATURE_PARTS]

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {
            "splits": self.ensemble.splits,
            "thresholds": self.ensemble.thresholds,
            "leaves": self.ensemble.leaves,
            "smoothing": np.array(self.smoothing_ticks),
            "importance": self.importance,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], meta: Mapping[str, Any]) -> TreeModel:
        """Build a model from the arrays and metadata of a model file.

        Raises:
            KeyError: If an array is missing.
            TypeError: If `smoothing` is not a scalar.
            ValueError: If a metadata field is missing or invalid, or the arrays are inconsistent.
        """
        header = parse_model_header(meta)
        ensemble = Ensemble(
            np.ascontiguousarray(arrays["splits"], np.uint16),
            np.ascontiguousarray(arrays["thresholds"], np.float32),
            np.ascontiguousarray(arrays["leaves"], np.float64),
        )
        smoothing_ticks, importance = int(arrays["smoothing"]), arrays["importance"].astype(float)
        _validate_ensemble(ensemble, class_count=len(header.actions) + 1)
        validate_model_field(
            "smoothing",
            0 < smoothing_ticks <= MAX_SMOOTHING_TICKS,
            f"be 1 to {MAX_SMOOTHING_TICKS} ticks, got {smoothing_ticks}",
        )
        shape = (len(header.actions), len(FEATURE_NAMES))
        validate_model_field("importance", importance.shape == shape, f"have shape {shape}, got {importance.shape}")
        return cls(*header, ensemble, smoothing_ticks, importance)


class TreeClassifier:
    """The `OnlineClassifier` of a `TreeModel`. An action point is a change of the top smoothed class to an action."""

    def __init__(self, model: TreeModel) -> None:
        self._model, self._extractor = model, TreeFeatureExtractor()
        self._score_history, self._class_history = HistoryBuffer(model.smoothing_ticks - 1), HistoryBuffer(1)

    def classify_ticks(self, poses: FloatArray, features: FloatArray) -> ClassifierOutput:
        window_ticks, background_class = self._model.smoothing_ticks, len(self._model.actions)
        rows = self._extractor.compute_features(poses)
        scores = self._score_history.extend_rows(self._model.compute_class_scores(rows))
        smoothed = np.sum([scores[start : start + len(poses)] for start in range(window_ticks)], axis=0) / window_ticks
        classes = self._class_history.extend_rows(smoothed.argmax(axis=1))
        is_onset = (classes[1:] != classes[:-1]) & (classes[1:] != background_class)
        margins = smoothed[:, :background_class] - smoothed[:, background_class:]
        return ClassifierOutput((1 + margins / (1 + np.abs(margins))) / 2, np.where(is_onset, classes[1:], NO_ACTION))


def _validate_ensemble(ensemble: Ensemble, class_count: int) -> None:
    """Validate every shape and index that the kernel, which does not check bounds, depends on."""
    splits, thresholds, leaves = ensemble
    validate_model_field(
        "splits",
        splits.ndim == 3 and splits.size > 0 and (splits.shape[2] + 1).bit_count() == 1,
        f"have a non-empty shape (groups, trees, 2**depth - 1), got {splits.shape}",
    )
    validate_model_field(
        "splits",
        splits.max() < len(FEATURE_NAMES),
        f"hold feature indices below {len(FEATURE_NAMES)}, got {splits.max()}",
    )
    validate_model_field(
        "thresholds", thresholds.shape == splits.shape, f"have shape {splits.shape}, got {thresholds.shape}"
    )
    (group_count, tree_count, node_count), value_count = splits.shape, leaves.shape[-1]
    shape = (group_count, tree_count, node_count + 1, value_count)
    validate_model_field("leaves", leaves.shape == shape, f"have shape {shape}, got {leaves.shape}")
    score_count = group_count * value_count
    validate_model_field(
        "leaves",
        score_count > 0 and score_count % class_count == 0,
        f"give a positive multiple of {class_count} class scores, got {score_count}",
    )

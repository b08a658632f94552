"""Base classes for methods that detect action points. A point is reported as a segment of zero duration."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO, NamedTuple, Protocol

import numpy as np

from recognizer.events import Phase, SegmentUpdate
from recognizer.model_io import SerializableModel, write_model
from recognizer.preprocessing.features import BODY_PARTS, FeatureSet
from recognizer.preprocessing.tracks import FeatureExtractor
from recognizer.skeleton import JOINT_COUNT, FloatArray, Hand, IntArray

NO_ACTION = -1  # sentinel action index


class ClassifierOutput(NamedTuple):
    """Per-tick results of an `OnlineClassifier`.

    Attributes:
        scores: Action scores `[ticks, actions]` in [0, 1].
        action_indices: For each tick, the index of the action whose point is detected there, or `NO_ACTION`.
    """

    scores: FloatArray
    action_indices: IntArray


class OnlineClassifier(Protocol):
    """A method's classifier state for one contiguous sequence of ticks."""

    def classify_ticks(self, poses: FloatArray, features: FloatArray) -> ClassifierOutput:
        """Classify the next ticks, given `poses` `[ticks, 25, 3]` and `features` `[ticks, parts, width]`."""
        ...


class HistoryBuffer:
    """Retains the last `length` rows of a stream, as context for the next block.

    Attributes:
        rows: The retained rows `[length, ...]`. Empty before the first block.
    """

    def __init__(self, length: int) -> None:
        self._length = length
        self.rows = np.empty(0)

    def extend_rows(self, rows: np.ndarray) -> np.ndarray:
        """Append `rows` and return them after their context, as `[length + len(rows), ...]`.

        The context of the first block is its first row, repeated.
        """
        extended = np.concatenate([self.rows if len(self.rows) else rows[[0] * self._length], rows])
        self.rows = extended[len(rows) :]
        return extended


@dataclass(frozen=True, eq=False)
class PointModel(SerializableModel):
    """Abstract `Model` whose streams run an `OnlineClassifier` on extracted features.

    Attributes:
        method: The key in `recognizer.methods.METHODS`.
        actions: Names of the actions, in score order.
        is_handed: Whether the model represents right-handed players, so that left-handed input is mirrored.
        feature_set: The features passed to the classifier.
    """

    method: str
    actions: tuple[str, ...]
    is_handed: bool
    feature_set: FeatureSet

    @abstractmethod
    def create_classifier(self) -> OnlineClassifier:
        """Create a classifier with no history."""

    @abstractmethod
    def compute_part_importance(self) -> FloatArray:
        """Return non-negative, unnormalized importances `[actions, parts]`."""

    @abstractmethod
    def to_arrays(self) -> dict[str, np.ndarray]:
        """Return the arrays to store in the model file, by key."""

    def stream(self, hand: Hand = "right") -> PointStream:
        return PointStream(self, hand)

    def get_part_weights(self) -> dict[str, dict[str, float]]:
        importance = self.compute_part_importance().astype(float) + 1e-12
        weights = (importance / importance.sum(axis=1, keepdims=True)).tolist()
        return {
            action: dict(zip(BODY_PARTS, row, strict=True)) for action, row in zip(self.actions, weights, strict=True)
        }

    def write_to(self, file: IO[bytes]) -> None:
        meta = {
            "method": self.method,
            "actions": self.actions,
            "handed": self.is_handed,
            "features": self.feature_set.name.lower(),
        }
        write_model(file, self.to_arrays(), meta)


class PointStream:
    """The `ActionStream` of a `PointModel`. It emits all three phases of a segment in the same frame."""

    _scores: FloatArray

    def __init__(self, model: PointModel, hand: Hand) -> None:
        self.hand = hand
        self._model = model
        self._extractor = FeatureExtractor(model.feature_set)
        self.pose = self._extractor.pose
        self._reset_classifier()

    def process_block(
        self, time_s: FloatArray, joints: FloatArray, states: IntArray | None = None, floor: FloatArray | None = None
    ) -> Sequence[SegmentUpdate]:
        updates: list[SegmentUpdate] = []
        is_mirrored = self._model.is_handed and self.hand == "left"
        for run in self._extractor.process_block(time_s, joints, states, floor, is_mirrored):
            if run.is_new_track:
                self._reset_classifier()
            scores, action_indices = self._classifier.classify_ticks(run.poses, run.features)
            for tick in np.flatnonzero(action_indices != NO_ACTION):
                frame_index, action_index = int(run.frame_indices[tick]), action_indices[tick]
                action, confidence = self._model.actions[action_index], float(scores[tick, action_index])
                updates += [SegmentUpdate(frame_index, action, phase, None, confidence) for phase in Phase]
            self._scores = scores[-1]
        if np.isnan(self.pose[0, 0]) and self._scores.any():
            self._reset_classifier()
        return updates

    def process_frame(
        self, time_s: float, joints: FloatArray, states: IntArray | None = None, floor: FloatArray | None = None
    ) -> Sequence[SegmentUpdate]:
        return self.process_block(
            np.array([time_s]),
            np.array([joints]),
            None if states is None else np.array([states]),
            None if floor is None else np.array([floor]),
        )

    def end_segments(self) -> Sequence[SegmentUpdate]:
        return self.process_frame(math.nan, np.full((JOINT_COUNT, 3), np.nan))  # a NaN timestamp resets the cleaner

    def get_scores(self) -> dict[str, float]:
        return dict(zip(self._model.actions, self._scores.tolist(), strict=True))

    def _reset_classifier(self) -> None:
        self._classifier = self._model.create_classifier()
        self._scores = np.zeros(len(self._model.actions))

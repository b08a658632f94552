"""Per-body-part template fragments, and the kernels that match a feature stream against them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from recognizer.algorithms.dtw import compute_dtw_distances, compute_fragment_distances, compute_pose_costs
from recognizer.jit import kernel
from recognizer.preprocessing.features import BODY_PARTS
from recognizer.skeleton import FloatArray, IntArray


class MatcherState(NamedTuple):
    """A bank in the kernels' memory layout, with one stream's history and scratch buffers.

    Attributes:
        templates: Fragments `[strides, length, width, templates]`.
        part_offsets: `[parts + 1]`; part `p` owns the templates from `part_offsets[p]` up to `part_offsets[p + 1]`.
        strides: Tick intervals `[strides]`.
        cost_history: Ring buffers of pose costs, `[strides, history ticks, length, templates]`.
        feature_scratch: Scratch buffer `[width, templates]`.
        path_scratch: Scratch buffer `[length + 1, templates]`.
        feature_history: Ring buffer of the features of the parts that have templates, `[history ticks, parts, width]`.
        direct_parts: The body part index of each part in `feature_history`.
        direct_lags: As in `TemplateBank`.
        inputs: Output buffer `[inputs]`.
    """

    templates: FloatArray
    part_offsets: IntArray
    strides: IntArray
    cost_history: FloatArray
    feature_scratch: FloatArray
    path_scratch: FloatArray
    feature_history: FloatArray
    direct_parts: IntArray
    direct_lags: IntArray
    inputs: FloatArray


@dataclass(frozen=True, eq=False)
class TemplateBank:
    """Templates, each a short pose sequence (fragment) of one body part, sampled at every stride.

    A bank maps a window of features to the readout's inputs: the DTW distance to each template at each stride, and
    then the features themselves at each of `direct_lags`, for the body parts that have templates.

    Attributes:
        fragments: float32 `[templates, strides, length, width]`.
        parts: The body part index of each template, `[templates]`, ascending.
        strides: Tick intervals between a fragment's poses.
        direct_lags: Ages in ticks of the poses whose features are inputs too. Each is a pose of some fragment.
    """

    fragments: FloatArray
    parts: IntArray
    strides: tuple[int, ...]
    direct_lags: tuple[int, ...] = ()

    @classmethod
    def from_parts(cls, fragments_by_part: Sequence[FloatArray], strides: tuple[int, ...]) -> TemplateBank:
        """Build a bank from one array `[templates, strides, length, width]` per body part."""
        parts = np.repeat(np.arange(len(fragments_by_part)), [len(fragments) for fragments in fragments_by_part])
        return cls(np.concatenate(fragments_by_part).astype(np.float32), parts, strides)

    @property
    def length(self) -> int:
        """The number of poses in a fragment."""
        return self.fragments.shape[2]

    @property
    def used_parts(self) -> IntArray:
        """The indices of the body parts that have templates, ascending."""
        return np.unique(self.parts)

    @property
    def distance_count(self) -> int:
        """The number of inputs that are DTW distances."""
        return len(self.strides) * len(self.parts)

    @property
    def input_parts(self) -> IntArray:
        """The body part index of each input, `[inputs]`."""
        direct_parts = np.tile(np.repeat(self.used_parts, self.fragments.shape[3]), len(self.direct_lags))
        return np.concatenate([np.tile(self.parts, len(self.strides)), direct_parts])

    @property
    def window_lags(self) -> list[int]:
        """The age in ticks of each pose of a window, in the order of its flattened `[strides, length]` axes."""
        return [stride * age for stride in self.strides for age in reversed(range(self.length))]

    def create_matcher_state(self) -> MatcherState:
        """Allocate the matching state for one stream."""
        template_count, stride_count, length, width = self.fragments.shape
        history_ticks = (length - 1) * max(self.strides) + 1
        return MatcherState(
            templates=self._transposed_fragments,
            part_offsets=np.searchsorted(self.parts, np.arange(len(BODY_PARTS) + 1)),
            strides=np.array(self.strides, np.int64),
            cost_history=np.zeros((stride_count, history_ticks, length, template_count), np.float32),
            feature_scratch=np.zeros((width, template_count), np.float32),
            path_scratch=np.zeros((length + 1, template_count), np.float32),
            feature_history=np.zeros((history_ticks, len(self.used_parts), width), np.float32),
            direct_parts=self.used_parts.astype(np.int64),
            direct_lags=np.array(self.direct_lags, np.int64),
            inputs=np.zeros(len(self.input_parts), np.float32),
        )

    def compute_inputs(self, features: FloatArray, mask: np.ndarray | None = None) -> FloatArray:
        """Compute the readout's inputs for the window that ends at each tick.

        Args:
            features: Consecutive ticks, `[ticks, parts, width]`.
            mask: Boolean `[ticks]` that selects the ticks to return. The default is all.

        Returns:
            Inputs `[selected ticks, inputs]`.
        """
        mask = np.ones(len(features), bool) if mask is None else mask
        return _compute_track_inputs(self.create_matcher_state(), features, mask)

    def compute_window_inputs(self, windows: FloatArray) -> FloatArray:
        """Compute inputs `[windows, inputs]` for `windows` `[windows, strides, length, parts, width]`."""
        distances = [
            compute_fragment_distances(windows[:, index, :, part], self.fragments[self.parts == part, index])
            for index in range(len(self.strides))
            for part in self.used_parts
        ]
        poses = windows.reshape(len(windows), len(self.window_lags), *windows.shape[3:])[:, :, self.used_parts]
        direct_inputs = [poses[:, self.window_lags.index(lag)].reshape(len(windows), -1) for lag in self.direct_lags]
        return np.hstack([*distances, *direct_inputs])

    @cached_property
    def _transposed_fragments(self) -> FloatArray:
        return np.ascontiguousarray(self.fragments.transpose(1, 2, 3, 0))


@kernel
def push_features(matcher: MatcherState, features: FloatArray, tick: int) -> None:
    """Store the pose costs of one tick's `features` `[parts, width]`, and the features, in the matcher's history."""
    pose = matcher.feature_history[tick % len(matcher.feature_history)]
    for index in range(len(pose)):
        for column in range(pose.shape[1]):
            pose[index, column] = features[matcher.direct_parts[index], column]
    for stride_index in range(len(matcher.strides)):
        costs = matcher.cost_history[stride_index, tick % matcher.cost_history.shape[1]]
        templates = matcher.templates[stride_index]
        compute_pose_costs(features, templates, matcher.part_offsets, matcher.feature_scratch, costs)


@kernel
def compute_tick_inputs(matcher: MatcherState, tick: int, inputs: FloatArray) -> None:
    """Fill `inputs` `[inputs]` for the window that ends at `tick`, the last tick pushed."""
    template_count = matcher.templates.shape[3]
    for stride_index in range(len(matcher.strides)):
        compute_dtw_distances(
            matcher.cost_history[stride_index],
            tick,
            matcher.strides[stride_index],
            matcher.path_scratch,
            inputs[stride_index * template_count :],
        )
    offset = len(matcher.strides) * template_count
    for lag in matcher.direct_lags:
        pose = matcher.feature_history[max(tick - lag, 0) % len(matcher.feature_history)]
        for index in range(len(pose)):
            for column in range(pose.shape[1]):
                inputs[offset] = pose[index, column]
                offset += 1


@kernel
def _compute_track_inputs(matcher: MatcherState, features: FloatArray, mask: np.ndarray) -> FloatArray:
    inputs = np.empty((mask.sum(), len(matcher.inputs)), np.float32)
    row = 0
    for tick in range(len(features)):
        push_features(matcher, features[tick], tick)
        if mask[tick]:
            compute_tick_inputs(matcher, tick, inputs[row])
            row += 1
    return inputs

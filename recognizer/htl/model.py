"""The trained HTL model and its serialization."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import IO, Annotated, Any

import msgspec
import numpy as np

from recognizer.htl.readout import ACTIVE_SCORE, MAX_KIND_COUNT, SCORES_PER_ACTION, Readout
from recognizer.htl.segments import Debounce
from recognizer.htl.stream import HtlStream
from recognizer.htl.template_bank import TemplateBank
from recognizer.model_io import SerializableModel, parse_model_header, validate_model_field, write_model
from recognizer.preprocessing.features import BODY_PARTS, FEATURE_WIDTH, FeatureSet
from recognizer.skeleton import FloatArray, Hand

MAX_HISTORY_TICKS = 600
MAX_DISTANCE_COUNT = 8192
MAX_DIRECT_LAG_COUNT = 64
MAX_DEBOUNCE_MAGNITUDE = 600

_StoredScore = Annotated[float, msgspec.Meta(ge=-MAX_DEBOUNCE_MAGNITUDE, le=MAX_DEBOUNCE_MAGNITUDE)]
_StoredTicks = Annotated[int, msgspec.Meta(ge=-MAX_DEBOUNCE_MAGNITUDE, le=MAX_DEBOUNCE_MAGNITUDE)]


class _StoredDebounce(msgspec.Struct):
    """The `debounce` object of a model file. Field names are file keys, in the order of `Debounce`."""

    open_above: _StoredScore
    close_below: _StoredScore
    due_above: _StoredScore
    open_after: _StoredTicks
    close_after: _StoredTicks
    rest_ticks: _StoredTicks
    exclusive: bool


class _StoredHtlMetadata(msgspec.Struct):
    """The metadata of a model file that is specific to HTL. Field names are file keys."""

    kinds: tuple[tuple[str, ...], ...]
    strides: Annotated[tuple[Annotated[int, msgspec.Meta(gt=0)], ...], msgspec.Meta(min_length=1)]
    debounce: _StoredDebounce
    direct_lags: Annotated[tuple[int, ...], msgspec.Meta(max_length=MAX_DIRECT_LAG_COUNT)] = ()  # since version 2


@dataclass(frozen=True, eq=False)
class HtlModel(SerializableModel):
    """A model that detects actions as segments.

    Attributes:
        method: The name of the preset that trained it.
        actions: The action names, in score order.
        kinds: For each action, the names of its kinds: none, or `MAX_KIND_COUNT`.
        feature_set: The features of each body part.
        is_handed: Whether it was trained on right-handed players, so that left-handed input is mirrored.
        key_poses: The source templates, `[actions, key poses, parts, width]`.
        bank: The templates that the input is matched against.
        readout: Maps the bank's inputs to scores.
        debounce: Maps scores to segments.
        replay_windows: Feature windows `[windows, strides, length, parts, width]` that limit forgetting during
            fine-tuning. Empty for the thesis's presets.
    """

    method: str
    actions: tuple[str, ...]
    kinds: tuple[tuple[str, ...], ...]
    feature_set: FeatureSet
    is_handed: bool
    key_poses: FloatArray
    bank: TemplateBank
    readout: Readout
    debounce: Debounce
    replay_windows: FloatArray = field(default_factory=lambda: np.zeros(0, np.float16))

    def stream(self, hand: Hand = "right") -> HtlStream:
        """Create the online detector for one player, whose playing hand is `hand`."""
        return HtlStream(
            hand,
            actions=self.actions,
            kinds=self.kinds,
            feature_set=self.feature_set,
            is_handed=self.is_handed,
            bank=self.bank,
            readout=self.readout,
            debounce=self.debounce,
        )

    def get_part_weights(self) -> dict[str, dict[str, float]]:
        """Return each body part's fraction of the squared sensitivity of each action's score to the inputs."""
        weights, _, mixing = self.readout
        output_count = mixing.shape[1]
        linearized_weights = weights[:, :output_count] + weights[:, output_count:] @ mixing / 2
        sensitivities = linearized_weights[:, ACTIVE_SCORE::SCORES_PER_ACTION]
        if len(self.replay_windows):  # a large weight on a nearly constant input has little effect
            sensitivities = sensitivities * self.bank.compute_window_inputs(self.replay_windows).std(axis=0)[:, None]
        squares = sensitivities.astype(float) ** 2 + 1e-30
        totals = np.array([squares[self.bank.input_parts == part].sum(axis=0) for part in range(len(BODY_PARTS))])
        fractions = (totals / totals.sum(axis=0)).T.tolist()
        return {
            action: dict(zip(BODY_PARTS, row, strict=True)) for action, row in zip(self.actions, fractions, strict=True)
        }

    def write_to(self, file: IO[bytes]) -> None:
        arrays = {
            "key_poses": self.key_poses,
            "fragments": self.bank.fragments,
            "parts": self.bank.parts,
            "weights": self.readout.weights,
            "biases": self.readout.biases,
            "mixing": self.readout.mixing,
            "reminders": self.replay_windows.astype(np.float16),
        }
        meta = {
            "method": self.method,
            "actions": self.actions,
            "kinds": self.kinds,
            "features": self.feature_set.name.lower(),
            "handed": self.is_handed,
            "strides": self.bank.strides,
            "direct_lags": self.bank.direct_lags,
            "debounce": msgspec.structs.asdict(_StoredDebounce(*self.debounce)),
        }
        write_model(file, arrays, meta)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], meta: Mapping[str, Any]) -> HtlModel:
        """Build a model from the arrays and metadata of a model file.

        Raises:
            KeyError: If an array is missing.
            ValueError: If a metadata field is missing or invalid, or the array shapes are inconsistent.
        """
        header, stored = parse_model_header(meta), msgspec.convert(meta, _StoredHtlMetadata)
        floats = {name: np.ascontiguousarray(array, np.float32) for name, array in arrays.items()}
        model = cls(
            method=header.method,
            actions=header.actions,
            kinds=stored.kinds,
            feature_set=header.feature_set,
            is_handed=header.is_handed,
            key_poses=floats["key_poses"],
            bank=TemplateBank(
                floats["fragments"], arrays["parts"].astype(np.int64), stored.strides, stored.direct_lags
            ),
            readout=Readout(floats["weights"], floats["biases"], floats["mixing"]),
            debounce=Debounce(*msgspec.structs.astuple(stored.debounce)),
            replay_windows=floats["reminders"],
        )
        # Kernels do not check bounds, so every shape and index from a file is validated here.
        _validate_bank(model.bank)
        _validate_readout(model.readout, len(model.bank.input_parts), len(model.actions) * SCORES_PER_ACTION)
        model._validate_remaining_fields()
        return model

    def _validate_remaining_fields(self) -> None:
        action_count, pose_shape = len(self.actions), (len(BODY_PARTS), FEATURE_WIDTH)
        validate_model_field(
            "key_poses",
            self.key_poses.shape[:1] + self.key_poses.shape[2:] == (action_count, *pose_shape),
            f"have shape ({action_count}, key poses, {len(BODY_PARTS)}, {FEATURE_WIDTH}), got {self.key_poses.shape}",
        )
        window_shape = (len(self.bank.strides), self.bank.length, *pose_shape)
        validate_model_field(
            "reminders",
            self.replay_windows.shape == (0,) or self.replay_windows.shape[1:] == window_shape,
            f"hold windows of shape {window_shape}, got {self.replay_windows.shape[1:]}",
        )
        kind_counts = [len(kinds) for kinds in self.kinds]
        validate_model_field(
            "kinds",
            len(kind_counts) == action_count and all(count in (0, MAX_KIND_COUNT) for count in kind_counts),
            f"list 0 or {MAX_KIND_COUNT} names for each of {action_count} actions, got counts {kind_counts}",
        )


def _validate_bank(bank: TemplateBank) -> None:
    parts = bank.parts.tolist()
    validate_model_field(
        "parts",
        bank.parts.ndim == 1 and parts == sorted(part for part in parts if 0 <= part < len(BODY_PARTS)),
        f"be a sorted vector of body part indices from 0 to {len(BODY_PARTS) - 1}",
    )
    template_count, stride_count, shape = len(parts), len(bank.strides), bank.fragments.shape
    validate_model_field(
        "fragments",
        shape[:2] + shape[3:] == (template_count, stride_count, FEATURE_WIDTH),
        f"have shape ({template_count}, {stride_count}, length, {FEATURE_WIDTH}) to match `parts` and `strides`, "
        f"got {shape}",
    )
    validate_model_field(
        "fragments",
        0 < template_count * stride_count <= MAX_DISTANCE_COUNT,
        f"hold 1 to {MAX_DISTANCE_COUNT} fragments, got {template_count * stride_count}",
    )
    history_ticks = bank.length * max(bank.strides)
    validate_model_field(
        "fragments",
        0 < history_ticks <= MAX_HISTORY_TICKS,
        f"span 1 to {MAX_HISTORY_TICKS} ticks at the largest of `strides`, got {history_ticks}",
    )
    validate_model_field(
        "direct_lags",
        set(bank.direct_lags) <= set(bank.window_lags),
        f"be ages of the poses of a fragment, got {bank.direct_lags}",
    )


def _validate_readout(readout: Readout, input_count: int, output_count: int) -> None:
    unit_count = output_count + len(readout.mixing)
    for key, array, shape in (
        ("mixing", readout.mixing, (len(readout.mixing), output_count)),
        ("biases", readout.biases, (unit_count,)),
        ("weights", readout.weights, (input_count, unit_count)),
    ):
        validate_model_field(key, array.shape == shape, f"have shape {shape}, got {array.shape}")

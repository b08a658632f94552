"""The model file format shared by all methods: numeric arrays and JSON metadata in an `.npz` archive."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Annotated, Any, NamedTuple

import msgspec
import numpy as np

from recognizer.clip import ModelKind
from recognizer.errors import make_file_error
from recognizer.formats.arrays import read_arrays, write_arrays
from recognizer.formats.atomic import open_atomic
from recognizer.preprocessing.features import FeatureSet

MODEL_FORMAT = "counterpunch-model"
MODEL_VERSION = 2  # version 1 has no `direct_lags`, and no image-plane features
MAX_ARRAY_MAGNITUDE = 1e12  # its square fits in the kernels' float32


class ModelHeader(NamedTuple):
    """The metadata common to all models, in the field order of `PointModel`."""

    method: str
    actions: tuple[str, ...]
    is_handed: bool
    feature_set: FeatureSet


class _StoredModelHeader(msgspec.Struct):
    """The schema of `ModelHeader` in a file. The field names are the stored keys."""

    method: str
    actions: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]
    handed: bool
    features: str


class SerializableModel(ABC):
    """Base class that implements `Model.model_kind`, and `Model.save` in terms of `Model.write_to`."""

    feature_set: FeatureSet

    @property
    def model_kind(self) -> ModelKind:
        return self.feature_set.model_kind

    def save(self, path: Path) -> None:
        with open_atomic(Path(path)) as file:
            self.write_to(file)

    @abstractmethod
    def write_to(self, file: IO[bytes]) -> None: ...


def write_model(file: IO[bytes], arrays: Mapping[str, np.ndarray], meta: Mapping[str, Any]) -> None:
    """Write `arrays` and the JSON-serializable `meta` to `file`, adding the `format` and `version` keys."""
    write_arrays(file, arrays, {"format": MODEL_FORMAT, "version": MODEL_VERSION, **meta})


def read_model(path: Path | str, file: IO[bytes] | None = None) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """Read the arrays and metadata of a model file.

    Args:
        path: The file to read. If `file` is given, `path` is used only in error messages.
        file: An open binary file to read instead.

    Raises:
        InputError: If the file is unreadable, has another format or version, or has a value that is non-numeric,
            non-finite or out of range.
    """
    arrays, meta = read_arrays(Path(path), file)
    if meta.get("format") != MODEL_FORMAT:
        raise make_file_error(path, "is not a model. Create one with `counterpunch train`.")
    if meta.get("version") not in range(1, MODEL_VERSION + 1):
        raise make_file_error(
            path, f"is a model of version {meta.get('version')}, expected 1 to {MODEL_VERSION}. Upgrade Counterpunch."
        )
    for name, array in arrays.items():
        if array.dtype.kind not in "fiu" or not (np.abs(array, dtype=float) < MAX_ARRAY_MAGNITUDE).all():
            raise make_file_error(
                path, f"is a damaged model: `{name}` must contain numbers of magnitude below {MAX_ARRAY_MAGNITUDE:g}"
            )
    return arrays, meta


def parse_model_header(meta: Mapping[str, Any]) -> ModelHeader:
    """Validate and convert the common keys of a model file's metadata. Other keys are ignored.

    Raises:
        ValueError: If a key is missing or invalid. The message names the key.
    """
    stored = msgspec.convert(meta, _StoredModelHeader)
    validate_model_field("actions", len(set(stored.actions)) == len(stored.actions), f"be unique, got {stored.actions}")
    validate_model_field(
        "features",
        stored.features.upper() in FeatureSet.__members__,
        f"be one of {', '.join(FeatureSet.__members__).lower()}, got {stored.features!r}",
    )
    return ModelHeader(stored.method, stored.actions, stored.handed, FeatureSet[stored.features.upper()])


def validate_model_field(name: str, is_valid: object, expected: str) -> None:
    """Check one array or metadata key of a model file. Kernels check no bounds, so loaders must validate everything.

    Args:
        name: The stored key.
        is_valid: The result of the check.
        expected: The requirement, phrased to follow "must", such as "have shape (2, 3), got (6,)".

    Raises:
        ValueError: If `is_valid` is false.
    """
    if not is_valid:
        raise ValueError(f"`{name}` must {expected}")

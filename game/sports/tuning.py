"""The base class, value types and decoding of a sport's tuning."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, TypeAlias, TypeVar

import msgspec
from msgspec import Meta

from recognizer.errors import make_file_error

MAX_MAGNITUDE = 1_000_000  # a recording supplies its own tuning, and larger values overflow the simulations

Number: TypeAlias = Annotated[float, Meta(gt=-MAX_MAGNITUDE, lt=MAX_MAGNITUDE)]
Positive: TypeAlias = Annotated[float, Meta(gt=0, lt=MAX_MAGNITUDE)]
Count: TypeAlias = Annotated[int, Meta(ge=0, lt=MAX_MAGNITUDE)]
PositiveCount: TypeAlias = Annotated[int, Meta(ge=1, lt=MAX_MAGNITUDE)]
Bounds: TypeAlias = tuple[Number, Number]  # the values at fractions 0 and 1, for `lerp_bounds` and `inverse_lerp`
# Converts the stored tuning of one version, a nested mapping by encoded field name, to that of the next version.
TuningMigration: TypeAlias = Callable[[Mapping[str, Any]], Mapping[str, Any]]

StructT = TypeVar("StructT", bound=msgspec.Struct)


class TuningTable(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One table of a tuning file.

    Recordings store each field under its encoded name, so a renamed field keeps that with `field(name=...)`.
    """


def read_tuning(file: Path, tuning_type: type[StructT]) -> StructT:
    """Decode the TOML `file` as a `tuning_type`.

    Raises:
        InputError: If a key is missing or unknown, or a value is invalid. The message names the file and the field.
    """
    try:
        return msgspec.toml.decode(file.read_bytes(), type=tuning_type)
    except msgspec.DecodeError as error:
        raise make_file_error(file.name, error) from error


def override_tuning(tuning: StructT, overrides: Mapping[str, Any]) -> StructT:
    """Return a copy of `tuning` with the values in `overrides`, a nested mapping by encoded field name.

    Raises:
        msgspec.ValidationError: If a key is unknown or a value is invalid.
    """
    return msgspec.convert(_merge_tables(msgspec.to_builtins(tuning), overrides), type(tuning))


def add_tuning_keys(legacy_values: Mapping[str, Any]) -> TuningMigration:
    """Return a migration that adds new keys.

    Args:
        legacy_values: A nested mapping by encoded field name, with the values that reproduce the behaviour from before
            the keys existed. They need not be the new defaults.
    """
    return lambda stored: _merge_tables(legacy_values, stored)


def migrate_tuning(
    stored: Mapping[str, Any], migrations: Sequence[TuningMigration], tuning_type: type[StructT]
) -> StructT:
    """Apply `migrations` to `stored` in order, and decode the result. No key takes a default value.

    Raises:
        msgspec.ValidationError: If a key is missing or unknown, or a value is invalid. The message names the field.
    """
    for migration in migrations:
        stored = migration(stored)
    tuning = msgspec.convert(stored, tuning_type)
    _require_keys(stored, msgspec.to_builtins(tuning), "$")
    return tuning


def _require_keys(stored: Any, decoded: Any, location: str) -> None:
    """Reject a field that took its Struct's default, which a later version may change."""
    if isinstance(stored, Mapping) and isinstance(decoded, Mapping):
        for key, value in decoded.items():
            if key not in stored:
                raise msgspec.ValidationError(f"Object missing required field `{key}` - at `{location}`")
            _require_keys(stored[key], value, f"{location}.{key}")


def _merge_tables(base: Any, overrides: Any) -> Any:
    if isinstance(base, Mapping) and isinstance(overrides, Mapping):
        return {**base, **{key: _merge_tables(base.get(key), value) for key, value in overrides.items()}}
    return overrides

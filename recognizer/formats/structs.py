"""Conversion between parsed JSON and the msgspec Structs that describe stored data.

JSON text goes through the standard `json` module, because version 1 files may contain `NaN` and unpaired surrogates,
which `msgspec.json` rejects.
"""

from contextlib import suppress
from datetime import datetime
from functools import cache
from typing import Any, TypeVar

import msgspec
import numpy as np
from msgspec import inspect

from recognizer.errors import InputError

StructT = TypeVar("StructT", bound=msgspec.Struct)

_SCALAR_CONVERTERS: dict[type[inspect.Type], Any] = {
    inspect.BoolType: bool,
    inspect.IntType: int,
    inspect.FloatType: float,
    inspect.StrType: str,
    inspect.DateTimeType: datetime.fromisoformat,
}
_get_type_info = cache(inspect.type_info)


def decode_struct(stored: Any, struct_type: type[StructT], description: str) -> StructT:
    """Validate parsed JSON against a Struct, with the scalar coercion of the version 1 formats.

    Args:
        stored: The result of `json.loads`.
        struct_type: The Struct that describes it.
        description: The part of the file that it comes from, for the error message.

    Raises:
        InputError: If a field is missing or invalid. The message names the field; the caller adds the file.
    """
    try:
        return msgspec.convert(_coerce_scalars(stored, _get_type_info(struct_type)), struct_type)
    except (msgspec.ValidationError, UnicodeEncodeError) as error:
        raise InputError(f"invalid {description}: {error}; see docs/formats.md") from error


def encode_struct(value: msgspec.Struct) -> Any:
    """Convert a Struct to built-in types under its stored keys. NumPy scalars become Python's; datetimes are kept."""
    return msgspec.to_builtins(value, builtin_types=(datetime,), enc_hook=np.generic.item)


def _coerce_scalars(value: Any, expected: inspect.Type) -> Any:
    """Convert each scalar with Python's constructor for its type, and leave any failure for msgspec to report.

    Version 1 accepts whatever those constructors accept, such as a numeric `subject` or a `player` of `1.0` or `"1"`,
    and any empty container for another. That is more than msgspec's lax mode accepts.
    """
    match expected, value:
        case inspect.UnionType(types=(inner, inspect.NoneType())), _ if value is not None:
            return _coerce_scalars(value, inner)
        case inspect.StructType(array_like=False, fields=fields), dict():
            stored_fields = (field for field in fields if field.encode_name in value)
            return {field.encode_name: _coerce_scalars(value[field.encode_name], field.type) for field in stored_fields}
        case inspect.StructType(array_like=True, fields=fields), list() if len(value) == len(fields):
            return [_coerce_scalars(item, field.type) for item, field in zip(value, fields, strict=True)]
        case inspect.TupleType(item_types=item_types), list() if len(value) == len(item_types):
            return list(map(_coerce_scalars, value, item_types))
        case inspect.CollectionType(item_type=item_type), _ if isinstance(value, list) or value in ("", {}):
            return [_coerce_scalars(item, item_type) for item in value]
        case inspect.DictType(), "" | []:
            return {}
    if convert := _SCALAR_CONVERTERS.get(type(expected)):
        with suppress(TypeError, ValueError, OverflowError):
            return convert(value)
    return value

"""Tables of joints with a header, as pandas and spreadsheets save them: one row per frame, or per frame and player."""

import csv
import json
import logging
import math
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from io import StringIO
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from recognizer.clip import Clip
from recognizer.errors import InputError, make_file_error
from recognizer.formats.npz import decode_clip
from recognizer.formats.text import read_limited_bytes
from recognizer.skeleton import JOINT_BY_NAME, FloatArray, TrackingState

logger = logging.getLogger(__name__)

MAX_FILE_BYTES = 128 * 2**20  # about 2 hours of one player
MAX_HEADER_BYTES = 2**16  # including any title rows above the header
DELIMITERS = ",;\t|"
# Column names and cells are compared after `_normalize_name`. Time columns are in order of precedence.
TIME_COLUMN_PATTERNS = (
    re.compile(r"(t|time|timestamp|elapsed)(s|secs?|seconds|ms|us|ns)?|seconds|datetime"),
    re.compile(r"frame(index|number|id)?"),
)
JOINT_COLUMN_PATTERN = re.compile(r"(\w+?)(?:position|pos)?([xyz]|(?:tracking)?state)(?:m|cm|mm)?")
INDEX_COLUMN_PATTERN = re.compile(r"|index|unnamed\d+")
MISSING_CELLS = frozenset({"", "na", "nan", "null", "none"})
THOUSANDS_PATTERN = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+")

_JOINT_NAME_BY_KEY = {name.casefold(): name for name in JOINT_BY_NAME} | {
    f"{side}{name.removesuffix(side)}".casefold(): name
    for name, side in product(JOINT_BY_NAME, ("Left", "Right"))
    if name.endswith(side)
}
_STATE_BY_KEY = {state.name.replace("_", "").casefold(): state for state in TrackingState}


class _TableHeader(NamedTuple):
    delimiter: str
    line_index: int
    names: list[str]


def has_joint_header(path: Path) -> bool:
    """Return whether the start of the file has a row that names a joint's coordinates."""
    with path.open("rb") as file:
        return _find_header(_decode_text(file.read(MAX_HEADER_BYTES))) is not None


def read_joint_table(path: Path, max_bytes: int = MAX_FILE_BYTES) -> Clip:
    """Read a table as a clip without labels. Without a time column, the times are the frame indices.

    Raises:
        InputError: If the file is unreadable, invalid, or larger than `max_bytes`.
    """
    text = _decode_text(read_limited_bytes(path, max_bytes))
    try:
        if not (header := _find_header(text[:MAX_HEADER_BYTES])):
            raise InputError("has no header with columns such as time, Head_x, Head_y, Head_z; see docs/formats.md")
        table = _JointTable(text, header)
        clip = decode_clip(table.read_clip_arrays(), {}, str(path))
    except (InputError, csv.Error) as error:
        raise make_file_error(path, error) from error
    if unused_names := table.list_unused_columns():
        logger.warning("%s: ignored the columns %s.", path, ", ".join(map(repr, unused_names)))
    return clip


def _decode_text(data: bytes) -> str:
    # Only titles and unused columns can be non-ASCII, so a legacy code page loses nothing.
    return data.decode(json.detect_encoding(data), errors="replace")


def _normalize_name(name: str) -> str:
    """Lowercase `name`, and remove its punctuation and any unit in brackets."""
    return re.sub(r"[(\[].*?[)\]]|[\W_]", "", name.casefold())


def _parse_joint_column(name: str) -> tuple[str, str] | None:
    """Return the joint's name and `x`, `y`, `z` or `state`, or None if the column is not a joint's."""
    name_match = JOINT_COLUMN_PATTERN.fullmatch(_normalize_name(name))
    if not name_match or name_match[1] not in _JOINT_NAME_BY_KEY:
        return None
    return _JOINT_NAME_BY_KEY[name_match[1]], name_match[2].removeprefix("tracking")


def _find_header(text: str) -> _TableHeader | None:
    for (line_index, line), delimiter in product(enumerate(StringIO(text, newline=None)), DELIMITERS):
        if delimiter in line and "z" in line.casefold():
            names = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            if sum(_parse_joint_column(name) is not None for name in names) >= 3:
                return _TableHeader(delimiter, line_index, names)
    return None


class _JointTable:
    """The cells below a header, converted to numbers one column at a time."""

    def __init__(self, text: str, header: _TableHeader) -> None:
        self._names = header.names
        self._keys = [_normalize_name(name) for name in header.names]
        self._used_indices: set[int] = set()
        first_index = header.line_index + 1
        lines = islice(StringIO(text, newline=None), first_index, None)
        reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True)
        numbered_rows = ((first_index + reader.line_num, row) for row in reader)
        self._row_by_line = {line_number: row for line_number, row in numbered_rows if "".join(row).strip()}
        if not re.search(r"\d", "".join(self._row_by_line.get(first_index + 1, ()))):  # a row of units
            self._row_by_line.pop(first_index + 1, None)
        if not self._row_by_line:
            raise InputError("has no frames")
        column_count = max(index for index, key in enumerate(self._keys) if key) + 1
        for line_number, row in self._row_by_line.items():
            if len(row) < column_count or "".join(row[len(self._names) :]).strip():
                raise InputError(f"line {line_number} has {len(row)} values, but the header has {column_count}")
        cells = (cell.strip() for row in self._row_by_line.values() for cell in row if "," in cell)
        self._has_decimal_comma = any(
            re.fullmatch(r"[+-]?\d*,\d+(e[+-]?\d+)?", cell.lower()) and not THOUSANDS_PATTERN.fullmatch(cell)
            for cell in cells
        )

    def read_clip_arrays(self) -> dict[str, np.ndarray]:
        """Return the table under the keys and shapes of a clip file."""
        index_by_column = self._find_joint_columns()
        joint_names = list(dict.fromkeys(name for name, _ in index_by_column))
        positions = np.array(
            [[self._parse_column(index_by_column[name, axis]) for axis in "xyz"] for name in joint_names]
        ).transpose(2, 0, 1)
        times, frame_indices, player_indices = self._assign_rows()
        shape = len(times), player_indices.max() + 1, len(joint_names)
        arrays = {"time": times, "joints": np.full((*shape, 3), np.nan), "joint_names": np.array(joint_names)}
        arrays["joints"][frame_indices, player_indices] = positions
        if any(field == "state" for _, field in index_by_column):
            arrays["states"] = np.zeros(shape)
            arrays["states"][frame_indices, player_indices] = np.column_stack(
                [self._parse_states(index_by_column.get((name, "state"))) for name in joint_names]
            )
        return arrays

    def list_unused_columns(self) -> list[str]:
        """Return the names of the columns that `read_clip_arrays` did not read, except row and frame indices."""
        return [
            name
            for index, (name, key) in enumerate(zip(self._names, self._keys, strict=True))
            if index not in self._used_indices
            and not any(pattern.fullmatch(key) for pattern in (INDEX_COLUMN_PATTERN, *TIME_COLUMN_PATTERNS))
        ]

    def _find_joint_columns(self) -> dict[tuple[str, str], int]:
        index_by_column: dict[tuple[str, str], int] = {}
        for index, name in enumerate(self._names):
            if (column := _parse_joint_column(name)) and index_by_column.setdefault(column, index) != index:
                raise InputError(f"has 2 columns named {name!r}. Give a second player rows with a `player` column.")
        for (name, _), axis in product(index_by_column, "xyz"):
            if (name, axis) not in index_by_column:
                raise InputError(f"has no column {name}_{axis}. Each joint requires x, y and z.")
        return index_by_column

    def _assign_rows(self) -> tuple[FloatArray, np.ndarray, np.ndarray]:
        """Return the time of each frame, and the frame index and player index of each row."""
        row_count = len(self._row_by_line)
        player_ids = self._get_cells(self._keys.index("player")) if "player" in self._keys else [""] * row_count
        unique_ids, player_indices = np.unique(player_ids, return_inverse=True)
        if len(unique_ids) > 2:
            raise InputError(f"the `player` column has {len(unique_ids)} values, expected 1 or 2")
        time_indices = (
            index for pattern in TIME_COLUMN_PATTERNS for index, key in enumerate(self._keys) if pattern.fullmatch(key)
        )
        time_index = next(time_indices, None)
        if len(unique_ids) == 1:
            times = np.arange(row_count, dtype=float) if time_index is None else self._parse_times(time_index)
            return times, np.arange(row_count), player_indices
        if time_index is None:
            raise InputError("has 2 players but no `time` column")
        times, frame_indices = np.unique(self._parse_times(time_index), return_inverse=True)
        if len(np.unique(2 * frame_indices + player_indices)) < row_count:
            raise InputError("has 2 rows with the same `time` and `player`")
        return times, frame_indices, player_indices

    def _get_cells(self, index: int) -> list[str]:
        self._used_indices.add(index)
        return [row[index].strip() for row in self._row_by_line.values()]

    def _parse_times(self, index: int) -> FloatArray:
        if ":" in (cells := self._get_cells(index))[0]:
            with suppress(ValueError):  # `_parse_column` reports the invalid cell
                dates = [date.replace(tzinfo=date.tzinfo or UTC) for date in map(datetime.fromisoformat, cells)]
                return np.array([(date - dates[0]).total_seconds() for date in dates])
        times = self._parse_column(index)
        if not (valid_mask := np.isfinite(times)).all():
            raise InputError(f"line {list(self._row_by_line)[valid_mask.argmin()]} has no {self._names[index]!r}")
        return times

    def _parse_states(self, index: int | None) -> Sequence[float] | FloatArray:
        if index is None:
            return [TrackingState.TRACKED] * len(self._row_by_line)
        keys = [_normalize_name(cell) for cell in self._get_cells(index)]
        if _STATE_BY_KEY.keys() >= set(keys) - MISSING_CELLS:
            return [_STATE_BY_KEY.get(key, TrackingState.NOT_TRACKED) for key in keys]
        return np.nan_to_num(self._parse_column(index))

    def _parse_column(self, index: int) -> FloatArray:
        values = []
        for line_number, cell in zip(self._row_by_line, self._get_cells(index), strict=True):
            try:
                values.append(self._parse_number(cell))
            except ValueError:
                cause = f"line {line_number}, column {self._names[index]!r}: {cell[:40]!r} is not a number"
                has_mixed_marks = "," in cell or self._has_decimal_comma
                fix = "Use one decimal mark, and no thousands separator" if has_mixed_marks else "Correct or empty it"
                raise InputError(f"{cause}. {fix}.") from None
        return np.array(values)

    def _parse_number(self, cell: str) -> float:
        if self._has_decimal_comma:
            cell = cell.translate({ord(","): ".", ord("."): ","})  # so that a point is rejected
        try:
            return float(cell.replace("\N{MINUS SIGN}", "-"))
        except ValueError:
            if re.sub(r"[\W_]", "", cell.casefold()) in MISSING_CELLS:
                return math.nan
            raise

"""Export labels as a CSV table for spreadsheets."""

import csv
from collections.abc import Iterable
from io import StringIO
from pathlib import Path

from recognizer.clip import Clip
from recognizer.formats.atomic import open_atomic
from recognizer.formats.players import get_player_names, get_puppet_indices

COLUMNS = ("file", "player", "name", "puppet", "action", "kind", "peak", "end", "onset", "offset", "by")
FORMULA_PREFIXES = ("=", "+", "-", "@")


def write_labels_csv(clips: Iterable[Clip], path: Path) -> None:
    """Write one row per label, sorted by peak time within each clip.

    Raises:
        InputError: If `path` cannot be written.
    """
    buffer = StringIO()
    writer = csv.writer(buffer)
    writer.writerow(COLUMNS)
    for clip in clips:
        names, puppet_indices = get_player_names(clip), get_puppet_indices(clip)
        for label in sorted(clip.labels, key=lambda label: label.peak_s):
            player_cells = label.player, names[label.player], "yes" if label.player in puppet_indices else "no"
            times_s = label.peak_s, label.end_s, label.onset_s, label.offset_s
            row = Path(clip.name).name, *player_cells, label.action, label.kind, *times_s, label.by
            writer.writerow(map(_format_cell, row))
    with open_atomic(path) as file:
        # Excel detects UTF-8 only by its byte-order mark.
        file.write(buffer.getvalue().encode("utf-8-sig", errors="replace"))


def _format_cell(value: str | float | None) -> str | float | None:
    """Round a number, and escape text that a spreadsheet would evaluate as a formula."""
    if isinstance(value, str):
        return f"'{value}" if value.lstrip().startswith(FORMULA_PREFIXES) else value
    return None if value is None else round(value, 6)

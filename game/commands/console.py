"""Command output on stdout: JSON Lines and tables."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any


def print_json(record: Mapping[str, Any]) -> None:
    """Print `record` as one line of JSON."""
    print(json.dumps(record))


def print_table(column_titles: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table with every column but the first right-aligned. A cell that is None is left blank."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    value_columns = (Column(title, justify="right") for title in column_titles[1:])
    table = Table(column_titles[0], *value_columns, box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*("" if cell is None else str(cell) for cell in row))
    Console(markup=False, emoji=False).print(table)

"""Rows as a table for people, and as JSON or CSV for programs. One module for each format."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any

from scanner.formats import csv_rows, json_rows, terminal

Columns = str | Sequence[str]
"""Names of fields, as a list or with spaces between them."""


def emit(form: str, name: str, rows: Sequence[Mapping[str, Any]], columns: Columns, brief: Columns) -> None:
    """Print rows. JSON has all their fields under `name`, CSV has `columns`, and a table has `brief`."""
    if form == "json":
        json_rows.write(sys.stdout, name, rows)
    elif form == "csv":
        csv_rows.write(sys.stdout, rows, _names(columns))
    elif rows:
        terminal.write_table(sys.stdout, rows, _names(brief))
    else:
        print(f"No {name}.")


def _names(columns: Columns) -> Sequence[str]:
    return columns.split() if isinstance(columns, str) else columns

"""The formats that this version reads. Each mark, release, model, receipt and bundle says which it has."""

from model.errors import ScannerError

FORMATS = frozenset({1, 2})
"""A format is never changed or taken out. `tests/format1` and `tests/format2` pin them.

1. Names are chosen evenly. `--key-only` marks and models still have this format.
2. Options have weights, names are checked, spellings are sites, and a bundle may name several releases.
"""
EVEN, WEIGHTED = 1, 2
"""What differs between formats is in two tables: `release._TABLES`, and `SCORINGS` in the match test."""

BITS = 2
"""The number of bits that one variable's name carries."""
SYMBOLS = 1 << BITS


def require_known(format_: object, what: str) -> None:
    if not isinstance(format_, int) or format_ not in FORMATS:
        raise ScannerError(f"{what} has a newer format: upgrade scanner")

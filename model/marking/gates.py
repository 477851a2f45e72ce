"""Finds the options that could spoil a work's layout under some key: make a line too long, or break a column.

A key may combine any options of different sites. So the sites on a line share its spare columns, and each option must
keep every column aligned by itself.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from model.arrays import Flags, Floats
from model.java.edits import Edit
from model.marking.alignment import Column, columns
from model.marking.line_length import spare_columns
from model.marking.sites import FileSites


def refused_options(files: Sequence[FileSites], prices: Floats, line_length: int | None) -> Flags:
    """[sites, symbols] over all the files: the options to take away.

    Options get a line's spare columns in the order of their `prices`. One with an infinite price is not considered.
    """
    refused = np.zeros(prices.shape, np.bool_)
    first = 0
    for file, aligned in zip(files, columns([file.text for file in files]), strict=True):
        rows = slice(first, first := first + len(file.sites))
        for site, symbol in _refused_in(file, prices[rows].tolist(), aligned, line_length):
            refused[rows.start + site, symbol] = True
    return refused


def _refused_in(
    file: FileSites, prices: Sequence[Sequence[float]], aligned: Sequence[Column], line_length: int | None
) -> list[tuple[int, int]]:
    layout = _Layout(file.text, aligned, line_length)
    refused, claims = [], []
    for (site, symbol), edits in file.joint_edits().items():
        if edits and (price := prices[site][symbol]) < np.inf:
            growth = layout.growth(edits)
            if layout.breaks_a_column(edits, growth):
                refused.append((site, symbol))
            elif line_length and max(growth.values()) > 0:
                claims.append((price, sum(growth.values()), site, symbol, growth))
    for _, _, site, symbol, growth in sorted(claims):
        if not layout.reserve(site, growth):
            refused.append((site, symbol))
    return refused


class _Layout:
    """One file's lines, with the columns that they stand in and the room that they have left."""

    def __init__(self, text: bytes, aligned: Sequence[Column], line_length: int | None) -> None:
        self._lines = text.splitlines(keepends=True)
        self._ends = list(accumulate(map(len, self._lines)))
        self._line_length = line_length or 0
        self._spare: dict[int, int] = {}  # by line
        self._reserved: dict[tuple[int, int], int] = {}  # by site and line
        self._columns: dict[int, list[Column]] = defaultdict(list)  # by line
        for column in aligned:
            for spot in column:
                self._columns[spot.line].append(column)

    def growth(self, edits: Sequence[Edit]) -> dict[int, int]:
        """The columns that these edits add to each line that they touch."""
        growth: dict[int, int] = {}
        for start, end, text in edits:
            line = bisect_right(self._ends, start)
            growth[line] = growth.get(line, 0) + len(text) - (end - start)
        return growth

    def breaks_a_column(self, edits: Sequence[Edit], growth: dict[int, int]) -> bool:
        return not self._columns.keys().isdisjoint(growth) and any(
            len({self._shift(edits, *spot) if spot.line in growth else 0 for spot in column}) > 1
            for line in growth
            for column in self._columns.get(line, ())
        )

    def _shift(self, edits: Sequence[Edit], line: int, offset: int) -> int:
        first = self._ends[line] - len(self._lines[line])
        return sum(len(text) - (end - start) for start, end, text in edits if first <= start < first + offset)

    def reserve(self, site: int, growth: dict[int, int]) -> bool:
        """Set room aside for an option, if there is enough. The options of one site use the same room."""
        needs = []
        for line, added in growth.items():
            if (need := added - self._reserved.get((site, line), 0)) > 0:
                if line not in self._spare:
                    self._spare[line] = spare_columns(self._lines[line].rstrip(b"\r\n"), self._line_length)
                if need > self._spare[line]:
                    return False
                needs.append((line, need))
        for line, need in needs:
            self._spare[line] -= need
            self._reserved[site, line] = growth[line]
        return True

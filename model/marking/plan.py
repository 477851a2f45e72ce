"""The names that each carrier of a file can take, fixed before any key is looked at. Needs no torch."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from model.features.formats import BITS, SYMBOLS
from model.java.program import JavaFile
from model.reading.readings import Reading, Symbols

Palette = dict[int, bytes]
"""A name for each symbol that a variable can be given."""


class Option(NamedTuple):
    name: bytes
    cost: float  # about -ln of the chance that a reviewer has nothing to say about the name; 0 for the original
    symbol: int  # that it reads as. A sibling that follows another files it under the leader's symbol instead


@dataclass(frozen=True)
class Plan:
    file: JavaFile
    reading: Reading  # of the unmarked file
    palettes: list[Palette]  # one for each of `file.variables`; empty for one that is no carrier, or if not asked for
    options: list[dict[int, Option]]  # likewise, by symbol: its own name, and up to three that would pass review
    leaders: list[int]  # likewise: the number of the variable whose choice it follows, which is mostly its own

    @property
    def masks(self) -> NDArray[np.uint8]:
        """For each variable, bit k is set when its palette holds symbol k."""
        return np.array([sum(1 << symbol for symbol in palette) for palette in self.palettes], np.uint8)

    def raw_symbols(self, bits: str) -> Symbols:
        """What raw mode asks of each variable: each function's carriers take the next bits of the string."""
        wanted: list[int] = []
        for function in self.file.functions:
            position = 0
            for variable in function.variables:
                wanted.append(int("".join(bits[(position + i) % len(bits)] for i in range(BITS)), 2))
                position += BITS * variable.carrier
        return np.array(wanted, np.uint8)

    def nearest(self, wanted: Symbols) -> Symbols:
        """For each variable, the symbol of its palette that has the fewest wrong bits."""
        return np.array(
            [
                min(palette or range(SYMBOLS), key=lambda symbol: (symbol ^ target).bit_count())
                for palette, target in zip(self.palettes, wanted.tolist(), strict=True)
            ],
            np.uint8,
        )

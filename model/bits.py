"""The bits in each function's carriers: the paper's extraction, without the fingerprints that a scan needs."""

from collections.abc import Iterable
from dataclasses import dataclass

from model.extractor import Extractor
from model.graphs import facts_of
from model.java.program import Function, JavaFile
from model.reading import Unread, collector_paused


@dataclass(slots=True)
class Carrier:
    name: bytes
    line: int
    symbol: int = 0


Outline = list[tuple[bytes, int, list[Carrier]]]
"""A file's functions: the name, the first line and the carriers of each."""


@collector_paused()
def read_bits(extractor: Extractor, files: Iterable[JavaFile | Unread]) -> list[Outline | Unread]:
    """One pass of the network for the batch. Given a generator, it keeps no tree."""
    carriers: list[Carrier] = []
    facts: list[list[bytes]] = []

    def outlined(function: Function) -> tuple[bytes, int, list[Carrier]]:
        first = len(carriers)
        for variable in function.variables:
            if variable.carrier:
                carriers.append(Carrier(variable.name, variable.line))
                facts.append(facts_of(variable))
        return function.name, function.start_line, carriers[first:]

    def outline(file: JavaFile | Unread) -> Outline | Unread:
        return file if isinstance(file, Unread) else list(map(outlined, file.functions))

    outlines = list(map(outline, files))
    symbols = extractor.read_facts(facts)
    for carrier, symbol in zip(carriers, symbols.tolist(), strict=True):
        carrier.symbol = symbol
    return outlines

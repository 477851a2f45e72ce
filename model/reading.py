"""What a scan learns from one file, as arrays that hold no source text. Needs no torch."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from model.graphs import Graphs, Vocabulary, facts_of
from model.java.analysis import analyse
from model.java.anchors import ANCHOR_BYTES
from model.java.program import JavaFile, Kind
from model.java.source import UnreadableError

Symbols = NDArray[np.uint8]

FUNCTION = np.dtype([("start_line", "<u4"), ("end_line", "<u4")])
VARIABLE = np.dtype(
    [("function", "<u4"), ("anchor", f"V{ANCHOR_BYTES}"), ("parameter", "?"), ("tested", "?"), ("symbol", "u1")]
)


@dataclass(frozen=True)
class Reading:
    """Row for row, `JavaFile.functions` and `JavaFile.variables`."""

    functions: NDArray[np.void]
    variables: NDArray[np.void]

    def to_bytes(self) -> bytes:
        return len(self.functions).to_bytes(4, "little") + self.functions.tobytes() + self.variables.tobytes()

    @staticmethod
    def from_bytes(data: bytes) -> "Reading":
        functions = np.frombuffer(data, FUNCTION, int.from_bytes(data[:4], "little"), offset=4)
        return Reading(functions, np.frombuffer(data, VARIABLE, offset=4 + functions.nbytes))


@dataclass(frozen=True)
class Unread:
    """A file that could not be read."""

    reason: str


@dataclass(frozen=True)
class Prepared:
    """A batch of files, parsed and waiting for the network."""

    files: list[Reading | Unread]
    graphs: Graphs  # of every variable of every file, in order

    def finish(self, symbols: Symbols) -> list[Reading | Unread]:
        readings: list[Reading | Unread] = []
        end = 0
        for file in self.files:
            if isinstance(file, Reading):
                start, end = end, end + len(file.variables)
                variables = file.variables.copy()
                variables["symbol"] = symbols[start:end]
                file = Reading(file.functions, variables)
            readings.append(file)
        return readings


def analyse_all(sources: Iterable[bytes], parameters: bool) -> Iterator[JavaFile | Unread]:
    for source in sources:
        try:
            yield analyse(source, parameters)
        except UnreadableError as error:
            yield Unread(str(error))


@contextmanager
def collector_paused() -> Iterator[None]:
    """The analysis makes millions of objects and no cycles, so collecting would only cost time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def prepare(files: Iterable[JavaFile | Unread], vocabulary: Vocabulary) -> Prepared:
    """All the work of reading that needs no network. Given a generator, it holds one tree at a time."""
    readings: list[Reading | Unread] = []
    facts: list[list[bytes]] = []
    with collector_paused():
        for file in files:
            if isinstance(file, Unread):
                readings.append(file)
                continue
            functions = file.functions
            variables = [
                (number, variable.anchor, variable.kind is Kind.PARAMETER, variable.tested, 0)
                for number, function in enumerate(functions)
                for variable in function.variables
            ]
            lines = [(function.start_line, function.end_line) for function in functions]
            readings.append(Reading(np.array(lines, FUNCTION), np.array(variables, VARIABLE)))
            facts += map(facts_of, file.variables)
        return Prepared(readings, vocabulary.graphs(facts))

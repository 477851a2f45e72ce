"""What a scan learns from one file, as arrays that hold no source text. Needs no torch."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from model.fingerprints import FUNCTION_PRINT, VARIABLE_PRINT, Fingerprinter
from model.graphs import Graphs, Vocabulary, facts_of
from model.java.analysis import analyse
from model.java.anchors import ANCHOR_BYTES
from model.java.program import JavaFile, Kind
from model.java.source import UnreadableError

Symbols = NDArray[np.uint8]

FORMAT = 1
"""Changes whenever a stored reading would no longer equal a fresh one."""

_LINES = [("start_line", "<u4"), ("end_line", "<u4")]
_FACTS = [("function", "<u4"), ("anchor", f"V{ANCHOR_BYTES}"), ("parameter", "?"), ("tested", "?")]
_VariableRow = tuple[int, bytes, bool, bool]
FUNCTION = np.dtype([*_LINES, *FUNCTION_PRINT])
VARIABLE = np.dtype([*_FACTS, ("symbol", "u1"), *VARIABLE_PRINT])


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

    batch: Reading  # of all the files, one after another
    spans: list[tuple[slice, slice] | Unread]  # each file's functions and variables
    graphs: Graphs  # of every variable, in order

    def finish(self, symbols: Symbols) -> list[Reading | Unread]:
        functions, variables = self.batch.functions, self.batch.variables.copy()
        variables["symbol"] = symbols
        return [
            span if isinstance(span, Unread) else Reading(functions[span[0]], variables[span[1]]) for span in self.spans
        ]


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


@collector_paused()
def prepare(files: Iterable[JavaFile | Unread], vocabulary: Vocabulary) -> Prepared:
    """All the work of reading that needs no network. Given a generator, it holds one tree at a time."""
    spans: list[tuple[slice, slice] | Unread] = []
    lines: list[tuple[int, int]] = []
    variables: list[_VariableRow] = []
    facts: list[list[bytes]] = []
    prints = Fingerprinter()
    for file in files:
        if isinstance(file, Unread):
            spans.append(file)
            continue
        first_function, first_variable = len(lines), len(variables)
        _add_rows(file, lines, variables, facts)
        spans.append((slice(first_function, len(lines)), slice(first_variable, len(variables))))
        prints.add(file)
        del file  # so that the next tree reuses this one's memory, which is still in the CPU's cache
    batch = Reading(_rows(lines, _LINES, FUNCTION), _rows(variables, _FACTS, VARIABLE))
    prints.fill(batch.functions, batch.variables)
    return Prepared(batch, spans, vocabulary.graphs(facts))


def _add_rows(
    file: JavaFile, lines: list[tuple[int, int]], variables: list[_VariableRow], facts: list[list[bytes]]
) -> None:
    for number, function in enumerate(file.functions):
        lines.append((function.start_line, function.end_line))
        for variable in function.variables:
            variables.append((number, variable.anchor, variable.kind is Kind.PARAMETER, variable.tested))
            facts.append(facts_of(variable))


def _rows(values: Sequence[object], fields: list[tuple[str, str]], dtype: np.dtype[np.void]) -> NDArray[np.void]:
    """Rows with some of their fields filled in."""
    rows = np.zeros(len(values), dtype)
    rows[[name for name, _ in fields]] = np.array(values, fields)
    return rows

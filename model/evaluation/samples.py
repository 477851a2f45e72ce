"""Marks code with random bits and reads it back. Every measure is computed from what this records."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import cast

from model.evaluation.attacks.tokens import tokens
from model.features.facts import Fact, Kind
from model.features.formats import BITS
from model.java.carriers import javadoc
from model.java.program import Frozen, Function, JavaFile
from model.marking.embedder import Embedder
from model.marking.naming.habits import Habits
from model.marking.plan import Plan
from model.marking.sites import FileSites, costed_sites, even_sites
from model.reading.analysis import analyse
from model.reading.readings import Reading, Symbols, Unread, analyse_all, collector_paused

LENGTHS = range(40, 257)
"""The lengths in tokens of the functions measured, chosen so that their mean is near that of the paper's test set."""


@dataclass(frozen=True, slots=True)
class MarkedCarrier:
    number: int  # among its file's variables
    old: str
    new: str
    context: tuple[Fact, ...]  # its kind, type and origin
    offsets: tuple[int, ...]  # in its function's original text
    anchor: bytes
    palette_size: int  # how many symbols it could take
    wanted: int
    read: int
    leader: int  # the number of the first sibling that it changes with, or its own

    @property
    def renamed(self) -> bool:
        return self.old != self.new

    def right_bits(self, symbol: int) -> int:
        return BITS - (symbol ^ self.wanted).bit_count()


@dataclass(frozen=True, slots=True)
class Spelled:
    """A spelling site, and whether it has the explicit form before and after marking."""

    habit: str
    old: bool
    new: bool


@dataclass(frozen=True, slots=True)
class Sample:
    """One function, before and after marking."""

    path: str
    line: int
    original: bytes
    marked: bytes
    length: int
    javadoc: bytes
    carriers: list[MarkedCarrier]
    locals: list[Frozen | None]  # for each local, why it is no carrier, or None
    parses: bool  # after marking
    function: int = 0  # among its file's
    spellings: Sequence[Spelled] = ()  # raw mode has none


@dataclass(frozen=True, slots=True)
class MarkedFile:
    """A file whose samples have carriers, ready to be attacked."""

    text: bytes
    carriers: list[MarkedCarrier]


@dataclass(frozen=True)
class MarkedBatch:
    samples: list[Sample]
    scored: list[MarkedFile]
    sites: dict[str, FileSites]  # for the default mark, by path
    unread: dict[str, str]  # the reason, by path
    refused: int  # files that failed the embedder's own check, and stayed as they were
    functions: int  # of any length: what the times cover
    embed_seconds: float
    extract_seconds: float


@collector_paused()
def count_variables(_: Embedder, batch: Sequence[tuple[str, bytes]], parameters: bool) -> list[int]:
    """How many symbols `mark` needs for each file."""
    files = analyse_all((raw for _, raw in batch), parameters)
    return [0 if isinstance(file, Unread) else len(file.variables) for file in files]


@collector_paused()
def mark(
    embedder: Embedder,
    batch: Sequence[tuple[str, bytes]],
    symbols: Sequence[Symbols],
    parameters: bool,
    habits: Habits | None = None,
) -> MarkedBatch:
    """Mark each file with its symbols and read it back. A carrier that cannot take its symbol takes the nearest one."""
    start = perf_counter()
    planned = list(zip(batch, embedder.plan([raw for _, raw in batch], parameters, habits), strict=True))
    paths = [path for (path, _), plan in planned if isinstance(plan, Plan)]
    plans = [plan for _, plan in planned if isinstance(plan, Plan)]
    wanted = [own for own, (_, plan) in zip(symbols, planned, strict=True) if isinstance(plan, Plan)]
    marked = embedder.write(list(map(even_sites, plans)), list(map(Plan.nearest, plans, wanted)), parameters)
    written = perf_counter()
    files = [analyse(copy.text, parameters) for copy in marked]
    readings = cast(list[Reading], embedder.extractor.read_files(files))
    read = perf_counter()
    samples: list[Sample] = []
    scored: list[MarkedFile] = []
    for path, plan, copy, file, asked, reading in zip(paths, plans, marked, files, wanted, readings, strict=True):
        found = list(_samples(path, plan, file, asked, reading))
        samples += found
        if carriers := [carrier for sample in found for carrier in sample.carriers]:
            scored.append(MarkedFile(copy.text, carriers))
    return MarkedBatch(
        samples,
        scored,
        {path: costed_sites(plan) for path, plan in zip(paths, plans, strict=True)},
        {path: plan.reason for (path, _), plan in planned if isinstance(plan, Unread)},
        sum(copy.refused for copy in marked),
        sum(len(reading.functions) for reading in readings),
        written - start,
        read - written,
    )


def _samples(path: str, plan: Plan, marked: JavaFile, wanted: Symbols, reading: Reading) -> Iterator[Sample]:
    end = 0
    for index, (function, after) in enumerate(zip(plan.file.functions, marked.functions, strict=True)):
        first, end = end, end + len(function.variables)
        original = _text(plan.file, function)
        if (length := len(tokens(original))) not in LENGTHS:
            continue
        start = function.node.start_byte
        carriers = [
            MarkedCarrier(
                number,
                old.name.decode(),
                new.name.decode(),
                tuple(old.context[:3]),
                tuple(offset - start for offset in old.offsets if offset >= start),
                old.anchor,
                len(plan.palettes[number]),
                int(wanted[number]),
                int(reading.variables["symbol"][number]),
                plan.leaders[number],
            )
            for number, (old, new) in enumerate(zip(function.variables, after.variables, strict=True), first)
            if old.carrier
        ]
        comment = javadoc(function.node)
        yield Sample(
            path,
            function.start_line,
            original,
            _text(marked, after),
            length,
            (comment and comment.text) or b"",
            carriers,
            [variable.frozen for variable in function.variables if variable.kind is not Kind.PARAMETER],
            not after.node.has_error,
            index,
        )


def _text(file: JavaFile, function: Function) -> bytes:
    return file.source.text[function.node.start_byte : function.node.end_byte]

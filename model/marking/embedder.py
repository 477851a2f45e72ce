"""Finds the names that each variable can take, and writes marked files that it has read back."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import numpy as np

from model.features.choice import name_hash
from model.java.program import JavaFile, Variable
from model.java.rename import program_digest
from model.marking.naming.candidates import CandidateFinder, Carrier
from model.marking.naming.delivered import DeliveredNames
from model.marking.naming.habits import Habits
from model.marking.naming.options import field_names, options_of
from model.marking.naming.palettes import palettes_of
from model.marking.naming.proposer import Proposer
from model.marking.plan import Option, Palette, Plan
from model.marking.sites import FileSites, spelled_places
from model.network.weights import EMBEDDER, EXTRACTOR, Weights
from model.reading.extractor import Extractor
from model.reading.readings import Reading, Symbols, Unread, analyse_all, collector_paused


@dataclass(frozen=True)
class Marked:
    text: bytes
    refused: bool  # the marked file failed its check, so `text` is the original


class Embedder:
    def __init__(self, folder: Path | None = None, device: str = "auto") -> None:
        """Load a model folder, or the shipped model."""
        self.folder = folder
        self.extractor = Extractor(Weights.load(folder, EXTRACTOR), device)
        self.candidate_finder = CandidateFinder(Proposer(Weights.load(folder, EMBEDDER)), self.extractor)

    def plan(
        self,
        sources: Iterable[bytes],
        parameters: bool = False,
        habits: Habits | None = None,
        delivered: DeliveredNames | None = None,
        palettes: bool = True,
    ) -> list[Plan | Unread]:
        """Find the names for a batch of files. Each plan holds its file's tree, so keep batches small.

        `habits` and `delivered` are of the whole work, and bear on the options alone. Without them each file is a work
        that was never released. The default mark needs no `palettes`.
        """
        with collector_paused():
            files = list(analyse_all(sources, parameters))
            found = iter(self.candidate_finder.find([file for file in files if isinstance(file, JavaFile)], palettes))
            return [
                file
                if isinstance(file, Unread)
                else _plan(file, cast(Reading, reading), next(found), habits, delivered, palettes)
                for file, reading in zip(files, self.extractor.read_files(files), strict=True)
            ]

    @collector_paused()
    def write(self, files: Sequence[FileSites], symbols: Sequence[Symbols], parameters: bool = False) -> list[Marked]:
        """Give each site its symbol, then check that each file is the same program and that a scan reads it so."""
        texts = [file.render(chosen) for file, chosen in zip(files, symbols, strict=True)]
        changed = [number for number, file in enumerate(files) if texts[number] != file.render()]
        programs: list[bytes] = []

        def analysed() -> Iterator[JavaFile | Unread]:
            for file in analyse_all((texts[number] for number in changed), parameters):
                programs.append(b"" if isinstance(file, Unread) else program_digest(file))
                yield file

        marked = [Marked(text, False) for text in texts]
        for number, reading, program in zip(changed, self.extractor.read_files(analysed()), programs, strict=True):
            file = files[number]
            if program != file.program or not _reads_as(cast(Reading, reading), file, symbols[number]):
                marked[number] = Marked(file.render(), True)
        return marked


def _reads_as(reading: Reading, file: FileSites, symbols: Symbols) -> bool:
    expected = file.read_as(symbols)
    renamed = file.changes(symbols)[~file.spelling]
    return np.array_equal(reading.variables[renamed], expected.variables[renamed]) and np.array_equal(
        spelled_places(reading.spellings), spelled_places(expected.spellings)
    )


def _plan(
    file: JavaFile,
    reading: Reading,
    members: list[list[Carrier]],
    habits: Habits | None,
    delivered: DeliveredNames | None,
    with_palettes: bool,
) -> Plan:
    habits, fields = habits or Habits.of([file.source.text]), field_names(file.source.root)
    variables = file.variables
    codes = dict(zip(variables, delivered.codes_of(reading), strict=True)) if delivered else {}

    def was_offered(variable: Variable, name: bytes) -> bool:
        return delivered is not None and delivered.holds(codes[variable], name_hash(name))

    palettes: dict[Variable, Palette] = {}
    options: dict[Variable, dict[int, Option]] = {}
    for carriers in members:
        palettes |= palettes_of(carriers) if with_palettes else {}
        options |= options_of(carriers, habits, fields, was_offered)
    numbers = {variable: number for number, variable in enumerate(variables)}
    leaders = {c.variable: c.leader for carriers in members for c in carriers if c.leader}
    return Plan(
        file,
        reading,
        [palettes.get(v, {}) for v in variables],
        [options.get(v, {}) for v in variables],
        [numbers[leaders.get(v, v)] for v in variables],
    )

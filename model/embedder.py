"""Makes palettes, and writes marked files that it has read back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import numpy as np

from model.extractor import Extractor
from model.java.program import JavaFile
from model.java.rename import same_program
from model.naming.palettes import PaletteMaker
from model.plan import Plan
from model.reading import Reading, Symbols, Unread, analyse_all, collector_paused
from model.weights import EMBEDDER, EXTRACTOR, Weights


@dataclass(frozen=True)
class Marked:
    text: bytes
    reading: Reading  # of `text`
    refused: bool  # the renamed file failed its check, so `text` is the original


class Embedder:
    def __init__(self, folder: Path | None = None, device: str = "auto") -> None:
        """Load a model folder, or the shipped model."""
        self.extractor = Extractor(Weights.load(folder, EXTRACTOR), device)
        self.palette_maker = PaletteMaker(Weights.load(folder, EMBEDDER), self.extractor)

    def plan(self, sources: Iterable[bytes], parameters: bool = False) -> list[Plan | Unread]:
        """Make the palettes of a batch of files. Each plan holds its file's tree, so keep batches small."""
        with collector_paused():
            files = list(analyse_all(sources, parameters))
            palettes = iter(self.palette_maker.make([file for file in files if isinstance(file, JavaFile)]))
            readings = self.extractor.read_files(files)
        return [
            file if isinstance(file, Unread) else Plan(file, cast(Reading, reading), next(palettes))
            for file, reading in zip(files, readings, strict=True)
        ]

    def write(self, plans: Sequence[Plan], symbols: Sequence[Symbols], parameters: bool = False) -> list[Marked]:
        """Name each variable for its symbol, then check that each file is the same program and reads so."""
        texts = [plan.rename(wanted.tolist()) for plan, wanted in zip(plans, symbols, strict=True)]
        sound: list[bool] = []

        def checked(plan: Plan, text: bytes) -> JavaFile:
            file = next(analyse_all([text], parameters)) if any(plan.palettes) else plan.file
            sound.append(isinstance(file, JavaFile) and (file is plan.file or same_program(plan.file, file)))
            return cast(JavaFile, file) if sound[-1] else plan.file

        readings = cast(list[Reading], self.extractor.read_files(map(checked, plans, texts)))
        return [
            Marked(text, reading, False)
            if same and _reads_as(plan, wanted, reading)
            else Marked(plan.file.source.encode(plan.file.source.text), plan.reading, True)
            for plan, wanted, text, reading, same in zip(plans, symbols, texts, readings, sound, strict=True)
        ]


def _reads_as(plan: Plan, wanted: Symbols, reading: Reading) -> bool:
    written = (plan.masks >> wanted & 1).astype(bool)
    return np.array_equal(reading.variables["symbol"][written], wanted[written])

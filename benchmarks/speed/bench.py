"""What the sections share: the inputs on disk, a registry of 100 marks, and measurements that several need."""

import shutil
import tempfile
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from random import Random
from statistics import median

import click
from tree_sitter import Parser

from benchmarks import scale
from benchmarks.process_tree import Cost, measure
from benchmarks.scale import LIBRARY, SCANNER, Source, make_repository
from benchmarks.speed.inputs import megabytes, read_sources, take, write_folder
from model.java.grammar import JAVA

Task = Callable[[], Cost]


@dataclass(eq=False)
class Sample:
    """The same files in memory, in a folder and in a git repository."""

    sources: list[Source]
    place: Path

    def __str__(self) -> str:
        return f"{megabytes(self.sources):.3g} MB"

    @cached_property
    def folder(self) -> Path:
        return write_folder(self.place, self.sources)

    @cached_property
    def repository(self) -> Path:
        return make_repository(self.place.with_suffix(".git"), self.sources)


@dataclass
class Bench:
    folder: Path
    inputs: Sequence[Path]
    registered: Sequence[Path]
    runs: int
    scale: float  # of every size, where 1 is the size that the targets are set for
    peer_bytes: float

    def scaled(self, size: int) -> int:
        return max(round(size * self.scale), 1)

    def sample(self, sources: list[Source]) -> Sample:
        if not sources:
            raise click.ClickException("the inputs hold too little Java: name more, or lower --scale")
        return Sample(sources, self.new_folder() / "java")

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.folder))

    @cached_property
    def large(self) -> Sample:
        return self.sample(take(read_sources(self.inputs), self.scaled(200_000_000)))

    @cached_property
    def tenth(self) -> Sample:
        return self.share(0.1)

    def share(self, fraction: float) -> Sample:
        """Random files of the large input."""
        sources = self.large.sources
        return self.sample(sorted(take(Random(0).sample(sources, len(sources)), megabytes(sources) * 1e6 * fraction)))

    @cached_property
    def work(self) -> Sample:
        """What is marked: neighbouring files, as in a real library."""
        return self.sample(take(read_sources(self.inputs), self.scaled(100_000), lambda text: text.count(b"\n")))

    @cached_property
    def small(self) -> Sample:
        return self.sample(take(reversed(self.tenth.sources), 100_000))

    @cached_property
    def registry(self) -> Path:
        """The sample library, marked for 100 recipients."""
        return self.marked(self.library, scale.MARKS) / "registry.db"

    @cached_property
    def library(self) -> Sample:
        return self.sample(list(read_sources([LIBRARY])))

    def marked(self, work: Sample, recipients: int, checkout: Path | None = None) -> Path:
        """A new folder in which `embed` has run."""
        embed(work, folder := self.new_folder(), recipients, checkout)
        return folder

    def medians(self, *tasks: Task) -> list[Cost]:
        """The tasks run in turns, so that a drift in the machine's speed leaves their ratios alone."""
        rounds = [[task() for task in tasks] for _ in range(self.runs)]
        return [_median(costs) for costs in zip(*rounds, strict=True)]

    def scanning(
        self, sample: Sample, *options: str, registry: Path | None = None, checkout: Path | None = None
    ) -> Task:
        """A first scan, with an empty cache and its own copy of the registry."""
        return partial(self._scan, sample, options, registry or self.registry, checkout)

    def _scan(self, sample: Sample, options: Sequence[str], registry: Path, checkout: Path | None) -> Cost:
        folder = self.new_folder()
        (folder / "list.txt").write_text(f"{sample.repository}\n")
        places: list[str | Path] = ["--db", shutil.copy(registry, folder), "--cache-dir", folder / "cache"]
        arguments = ["--repos", folder / "list.txt", *places, "--device", "cpu", *options]
        cost = scanner("run", *arguments, accept=(0, 1, 3), checkout=checkout)
        done = f"; {len(sample.sources):,} newly {'screened' if '--quick' in options else 'parsed'}"
        if done not in cost.output:
            raise click.ClickException(f"the scan did not read all {len(sample.sources):,} files:\n{cost.output}")
        shutil.rmtree(folder)
        return cost


def scanner(*arguments: str | Path, accept: Collection[int] = (0,), checkout: Path | None = None) -> Cost:
    """Run the installed command, or that of another checkout."""
    cost = measure([SCANNER, *arguments], {"PYTHONPATH": str(checkout)} if checkout else None)
    if cost.returncode not in accept:
        raise click.ClickException(f"`scanner {arguments[0]}` exited {cost.returncode}:\n{cost.output[-2000:]}")
    return cost


def embed(work: Sample, folder: Path, recipients: int, checkout: Path | None = None) -> Cost:
    """Mark the work, and leave `copies`, `receipts` and `registry.db` in the folder."""
    (folder / "recipients.csv").write_text("name\n" + "".join(f"customer-{n}\n" for n in range(recipients)))
    names: list[str | Path] = [
        "--owner",
        "Example",
        "--work",
        f"work-{recipients}",
        "--recipients",
        folder / "recipients.csv",
    ]
    places: list[str | Path] = ["--out", folder / "copies", "--receipts", folder / "receipts"]
    return scanner("embed", work.folder, *names, *places, "--db", folder / "registry.db", checkout=checkout)


def parsing(sample: Sample) -> Task:
    """tree-sitter alone, on bytes that are in memory."""

    def parse() -> Cost:
        parser = Parser(JAVA)
        start = time.process_time()
        for _, content in sample.sources:
            parser.parse(content)
        seconds = time.process_time() - start
        return Cost(0, "", seconds, seconds, 0, 0)

    return parse


def _median(costs: Sequence[Cost]) -> Cost:
    measures = ("wall_seconds", "cpu_seconds", "peak_bytes")
    return replace(costs[-1], **{name: median(getattr(cost, name) for cost in costs) for name in measures})

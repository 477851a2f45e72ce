"""Lists the files that `scanner evaluate` measures, and measures them on every core."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from jobs import Progress
from jobs.embed.source import excluded_by
from jobs.processes import processes_for
from jobs.sources.listing import batches
from jobs.sources.walk import TreeItem, items_of
from model.errors import ScannerError
from model.evaluation.meaning import Encoder
from model.evaluation.study import Study, WorkBatch, evaluate
from model.marking.embedder import Embedder
from model.marking.naming.habits import Habits


def java_entries(roots: Sequence[Path], exclude: Sequence[str]) -> list[tuple[Path, TreeItem]]:
    """List the Java files that are not excluded, each with its root. A file under two roots counts under the first."""
    found: dict[Path, tuple[Path, TreeItem]] = {}
    for root in roots:
        items = [e for e in items_of(root) if e.is_java and not any(excluded_by(glob, e.name) for glob in exclude)]
        if not items:
            raise ScannerError(f"{root} holds no .java file{' that is not excluded' if exclude else ''}")
        for item in items:
            found.setdefault(item.path.resolve(), (root, item))
    return list(found.values())


def evaluate_entries(
    embedder: Embedder,
    entries: Sequence[tuple[Path, TreeItem]],
    parameters: bool,
    seed: int,
    encoder: Encoder | None,
    with_secrecy: bool,
    progress: Progress,
) -> Study:
    """Measure the model on the files that `java_entries` listed."""

    def on_marked(done: int) -> None:
        progress("Marking" if done < len(entries) else "Attacking and measuring", done, len(entries))

    on_marked(0)
    with processes_for(embedder, sum(item.size for _, item in entries)) as start:
        return evaluate(start, list(_read_batches(entries)), parameters, seed, encoder, with_secrecy, on_marked)


def _read_batches(entries: Sequence[tuple[Path, TreeItem]]) -> Iterator[WorkBatch]:
    """Each root is a work."""
    for root, listed in groupby(entries, key=lambda entry: entry[0]):
        files = [(str(item.path), item.path.read_bytes()) for _, item in listed]
        habits = Habits.of(raw for _, raw in files)
        for batch in batches(files, size=lambda file: len(file[1])):
            yield WorkBatch(batch, str(root), habits)

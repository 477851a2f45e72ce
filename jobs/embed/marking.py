"""Marks a tree for any number of recipients. Its sites are found once, and serve them all."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from jobs import Progress
from jobs.embed.copies import SpooledCopy
from jobs.embed.planning import Planner
from jobs.embed.source import SourceTree, excluded_by
from jobs.sources.listing import batches
from model.errors import ScannerError
from model.features.release import Registered
from model.marking.embedder import Embedder
from model.marking.naming.delivered import DeliveredNames
from model.marking.naming.habits import Habits
from model.marking.plan import Plan
from model.marking.sites import FileSites
from model.reading.readings import Symbols, Unread

T = TypeVar("T")
Chooser = Callable[[str], Symbols]
"""From a file's path, the symbols that one copy should have in it."""

REFUSED = "its marked form failed the check, in one copy or more"
_NO_OPTIONS = "none of its variables has a second good name"
_NOT_NEEDED = "the mark needs no change in it"
_PLANNED_AT_ONCE = 256 << 10  # bytes: few enough to keep the cores equally busy


@dataclass
class MarkingSummary:
    """What marking met. Only the reasons that speak of a copy depend on a key."""

    left_alone: dict[str, str] = field(default_factory=dict)  # the reason, by path
    variables: int = 0
    carriers: int = 0
    warnings: list[str] = field(default_factory=list)
    unsafe: dict[str, str] = field(default_factory=dict)  # why no name can change, by path


def plan_files(
    embedder: Embedder,
    source: SourceTree,
    parameters: bool,
    exclude: Sequence[str],
    summary: MarkingSummary,
    progress: Progress,
    keep: Callable[[Plan], T],
    earlier: Sequence[Registered] = (),
    palettes: bool = True,
) -> Iterator[tuple[str, T]]:
    """Each Java file that is neither excluded nor unreadable: its path and `keep` of its plan. Fills in the summary."""
    summary.warnings += source.warnings
    for glob in exclude:
        names = [item.name for item in source.java if excluded_by(glob, item.name)]
        summary.left_alone |= dict.fromkeys(names, "excluded")
        if not names:
            summary.warnings.append(f"--exclude {glob} matches no Java file")
    included = [item for item in source.java if item.name not in summary.left_alone]
    if not included:
        raise ScannerError("--exclude leaves no Java file to mark")
    planner = Planner(parameters, Habits.of(map(source.read, included)), DeliveredNames(earlier), palettes, keep)
    texts = (list(map(source.read, batch)) for batch in batches(included, max_bytes=_PLANNED_AT_ONCE))
    progress("Finding sites", 0, len(included))
    planned = planner.plan(embedder, texts, sum(item.size for item in included))
    for done, (item, file) in enumerate(zip(included, planned, strict=True)):
        progress("Finding sites", done, len(included))
        if isinstance(file, Unread):
            summary.left_alone[item.name] = file.reason
            continue
        summary.variables += file.variables
        summary.carriers += file.carriers
        if not file.carriers:
            unsafe = "none of its variables can be renamed safely" if file.variables else "it has no local variables"
            summary.unsafe[item.name] = file.doubt or unsafe
        yield item.name, file.kept


def write_copies(
    embedder: Embedder,
    files: Mapping[str, FileSites],
    copies: Sequence[tuple[SpooledCopy, Chooser]],
    parameters: bool,
    summary: MarkingSummary,
    progress: Progress,
) -> None:
    """Put the marked files into each copy, and note in the summary those that no copy changes."""
    for path, file in files.items():
        if not file.marked.any():
            summary.left_alone[path] = summary.unsafe.get(path, _NOT_NEEDED if file.has_options else _NO_OPTIONS)
    for done, (copy, choose) in enumerate(copies):
        progress("Marking", done, len(copies))
        for batch in batches(item for item in copy.source.java if item.name in files):
            chosen = [choose(item.name) for item in batch]
            written = embedder.write([files[item.name] for item in batch], chosen, parameters)
            for item, symbols, marked in zip(batch, chosen, written, strict=True):
                if marked.refused:
                    summary.left_alone[item.name] = REFUSED
                else:
                    copy.replace(item, marked.text, symbols)

"""Refuses source that already carries a mark.

Palettes made from a delivery depend on its key, which voids the match test, and whatever kept its names would
accuse the earlier recipient.
"""

from collections.abc import Sequence

from jobs.embed.source import Source, batches
from jobs.progress import Progress
from model.errors import ScannerError
from model.extractor import Extractor
from model.reading import Reading
from registry import queries
from registry.catalogue import ExtractorMarks, load_catalogue
from registry.database import Registry
from registry.match.matcher import Matcher
from registry.match.source import marked_files
from registry.match.types import ScannedFile

_NAMED_FILES = 20


def require_unmarked(registry: Registry, source: Source, progress: Progress) -> None:
    """Excluded files count too: they are delivered with whatever mark they have."""
    extractors = load_catalogue(registry, allow_empty=True).extractors
    carried: dict[int, list[str]] = {}
    for known in extractors:
        matcher = Matcher(known.marks, known.releases, extractors=len(extractors))
        carried |= marked_files(matcher, _read(source, known, progress))
    deliveries, digest = queries.deliveries(registry), source.digest()
    for row in deliveries:
        # A delivery too small for the match test is still known by its digest.
        if row["tree_digest"] == digest != row["source_digest"] and not carried:
            carried[row["mark"]] = [entry.name for entry in source.java]
    if carried:
        whose = {row["mark"]: f"the mark of {row['work']} for {row['recipient'] or 'its owner'}" for row in deliveries}
        causes = [f"{whose[mark]} in {_listed(paths)}" for mark, paths in carried.items()]
        raise ScannerError(f"the source already carries {'; and '.join(causes)}: start from the unmarked original")


def _read(source: Source, known: ExtractorMarks, progress: Progress) -> list[ScannedFile]:
    extractor = Extractor(known.weights)
    files: list[ScannedFile] = []
    for batch in batches(source.java):
        progress("Looking for marks", len(files), len(source.java))
        readings = zip(batch, extractor.read(map(source.read, batch), known.parameters), strict=True)
        files += [ScannedFile(entry.name, reading) for entry, reading in readings if isinstance(reading, Reading)]
    return files


def _listed(paths: Sequence[str]) -> str:
    rest = len(paths) - _NAMED_FILES
    return ", ".join(paths[:_NAMED_FILES]) + (f" and {rest:,} more" if rest > 0 else "")

"""Scans one repository: open it, screen and read the blobs that are new, match, and gather the evidence."""

import threading
import time
from collections.abc import Callable, Container, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from jobs.scan.memory import release_freed_memory
from jobs.scan.method import ReadingMethod
from jobs.scan.outcomes import Lost, Skipped
from jobs.scan.screening import ScreeningMethod
from jobs.scan.selection import Chosen, select, to_screen
from jobs.scan.store import Store
from jobs.scan.work import Work, Workers
from jobs.sources.entry import Entry
from jobs.sources.git.command import RepositoryError
from jobs.sources.git.objects import DamagedCloneError
from jobs.sources.listing import FEWEST_SCREEN_BATCHES, SCAN_BATCH_BYTES, File, is_macos_attributes
from jobs.sources.members import Fetcher
from jobs.sources.repository import Repository
from model.reading.forms import Form
from model.reading.readings import Reading, Unread
from registry.findings.coverage import conclude
from registry.findings.results import COVERED, Depth, Found, FoundFile, Gap, PassedOver, RepoResult, RepoState, Status
from registry.match.matcher import Matcher
from registry.match.types import Match, ScannedFile

OnBatch = Callable[[int, int], None]  # is given a batch's numbers of files and bytes, by any thread

ATTEMPTS = 3  # to open and scan a repository whose clone is lost or damaged; set by judgement


class SourceLostError(RepositoryError):
    """The clone was lost with its process or node. Opening the repository again may succeed."""


class Detector:
    """One extractor with its marks, kept on the driver. Its matcher is built on first use, by any thread."""

    def __init__(self, method: ReadingMethod, build: Callable[[], Matcher]) -> None:
        self.method = method
        self._build = build
        self._matcher: Matcher | None = None
        self._lock = threading.RLock()

    def matcher(self) -> Matcher:
        with self._lock:
            if self._matcher is None:
                self._matcher = self._build()
            return self._matcher

    def match(self, files: Sequence[ScannedFile]) -> list[Match]:
        if not files:
            return []
        with self._lock:
            return self.matcher().match(files)


@dataclass(frozen=True)
class Scan:
    """What the repositories of one run share."""

    detectors: Sequence[Detector]
    digest: str  # changes when the same code could give other findings
    screening: ScreeningMethod
    depth: Depth
    accepted: Container[str]  # the unread blobs that leave a repository `scanned`
    workers: Workers
    store: Store
    time_limit: float  # for the workers' time on one repository; waiting for a turn does not count
    screen_batch_bytes: int  # at most
    on_screened: OnBatch = lambda files, size: None
    on_parsed: OnBatch = lambda files, size: None


def scan_repository(entry: Entry, last: RepoState | None, scan: Scan) -> RepoResult:
    same_rules = last is not None and last.status in COVERED and last.registry_digest == scan.digest
    known = last.refs_digest if last and same_rules and last.status is not Status.EMPTY else None
    result = RepoResult(entry.key, entry.name, Status.FAILED, web_url=entry.web_url)
    for attempt in range(ATTEMPTS):
        time.sleep(attempt**2)
        try:
            source = scan.workers.open(entry, known)
            if source is None:
                return replace(result, status=Status.UNCHANGED, refs_digest=known, registry_digest=scan.digest)
            with closing(source):
                return _scan(source, scan, replace(result, refs_digest=source.state, registry_digest=scan.digest))
        except RepositoryError as error:
            reason = str(error)
            if not isinstance(error, SourceLostError | DamagedCloneError):
                break
    return replace(result, reason=reason)


def _scan(source: Repository, scan: Scan, result: RepoResult) -> RepoResult:
    table = source.table()
    rows = to_screen(table, scan.depth)
    release_freed_memory()  # listing a history takes several times as much as its table
    share = max(int(table.sizes[rows].sum()) // FEWEST_SCREEN_BATCHES, SCAN_BATCH_BYTES)
    work = Work(scan.workers, scan.store, scan.time_limit, min(share, scan.screen_batch_bytes))
    screened = work.outcomes(
        scan.screening, table.blobs_and_sizes(rows), lambda blobs: [(source, blobs)], scan.on_screened
    )
    selection = select(table, scan.depth, screened)
    fetcher = Fetcher(source, selection.listing, selection.members, selection.sizes)
    found: list[Found] = []
    for detector in scan.detectors:
        outcomes = {
            form: work.outcomes(
                replace(detector.method, form=form), selection.blobs(form), fetcher.batches, scan.on_parsed
            )
            for form in Form
        }
        read: list[Chosen] = []
        scanned: list[ScannedFile] = []
        for chosen in selection.chosen.values():
            outcome = outcomes[chosen.form][chosen.file.blob]
            if isinstance(outcome, Reading):
                read.append(chosen)
                scanned.append(ScannedFile(chosen.file.path, outcome))
            elif isinstance(outcome, Unread):
                selection.omit(chosen.file, outcome.reason, _gap(chosen.file, outcome))
        found += _with_evidence(detector.match(scanned), read, fetcher)
        result = replace(result, files=len(read), functions=sum(len(file.reading.functions) for file in scanned))
    passed_over = PassedOver(selection.passed_over, scan.screening.passes) if selection.passed_over else None
    result = replace(result, found=found, depth=scan.depth, screened=len(rows), passed_over=passed_over)
    return conclude(result, selection.omissions, source.empty and not len(table), scan.accepted)


def _gap(file: File, outcome: Unread) -> Gap:
    if isinstance(outcome, Skipped) and is_macos_attributes(file.path):
        return Gap.NO_JAVA
    return Gap.INTERRUPTED if isinstance(outcome, Lost) else Gap.UNREAD


def _with_evidence(matches: Sequence[Match], files: list[Chosen], fetcher: Fetcher) -> list[Found]:
    """Add each matched file's bytes and commits to the matches, since the repository may be gone tomorrow."""
    if not matches:
        return []
    indices = [sorted({*match.files, *(location.file for location in match.locations)}) for match in matches]
    matched = [files[index] for some in indices for index in some]
    paths = {chosen.file.blob: chosen.file.path for chosen in matched}
    contents: dict[str, bytes] = {}
    for blob, content in fetcher.contents(list(paths)):
        if content is None:
            raise SourceLostError(f"{paths[blob]} is damaged, or changed during the scan")
        contents[blob] = content
    committed = {chosen.committed_as for chosen in matched if chosen.file.commit}
    first_commits = fetcher.source.first_commits(committed) if committed else {}

    def describe(file: File, form: Form, committed_as: str) -> FoundFile:
        found = FoundFile(file.path, contents[file.blob], file.commit, None, file.at_tip, form)
        if file.commit and (first := first_commits.get(committed_as)):
            return replace(found, first_commit=first.id, first_commit_author=first.author, first_commit_date=first.date)
        return found

    return [Found(match, {i: describe(*files[i]) for i in some}) for match, some in zip(matches, indices, strict=True)]

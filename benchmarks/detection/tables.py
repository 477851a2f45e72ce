"""The study's results as Markdown."""

from collections.abc import Iterable, Iterator, Sequence
from random import Random

from benchmarks.detection.alarms import LEVELS, Alarms
from benchmarks.detection.corpus import Project
from benchmarks.detection.leaks import ROWS
from benchmarks.detection.peers import Copydetect, Jscpd
from benchmarks.detection.power import STRATEGIES, Result, Study
from benchmarks.detection.works import Work, matcher_for

_PEER_LEAKS = 30
_PEER_HOST_FILES = 300


def detection(results: Sequence[Result]) -> str:
    lines = []
    for row in ROWS:
        own = [result for result in results if result.row is row]
        rates = [_rate(result.success for result in own if result.band == band) for band in ("at", "above")]
        goal = f"{'attributed' if row.attribution else 'found'}" + (f" {row.target:.0%}" if row.target else "")
        lines.append([row.name, f"{row.size} {row.measure}", goal, *rates, sum(result.innocents for result in own)])
    return _table(["Leak", "Size", "Target", "At the size (to 1.25 times)", "At or above", "Innocents named"], lines)


def originals(study: Study, works: Sequence[Work]) -> str:
    return _table(["Unmarked original", "Verdicts"], [[w.project.name, ", ".join(study.original(w))] for w in works])


def mixtures(study: Study, works: Sequence[Work], rounds: int) -> str:
    lines = []
    for colluders in 2, 3, 5:
        for strategy in STRATEGIES:
            count = rounds if strategy == STRATEGIES[0] else max(rounds // 5, 1)
            named = [study.mixture(works[number % len(works)], colluders, strategy) for number in range(count)]
            some, every = (_rate(guilty >= least for guilty, _ in named) for least in (1, colluders))
            lines.append([colluders, strategy, some, every, sum(innocents for _, innocents in named)])
    return _table(["Copies mixed", "Choosing", "One or more named", "All named", "Innocents named"], lines)


def false_alarms(alarms: Alarms) -> Iterator[str]:
    yield (
        f"{alarms.repositories} unmarked repositories ({alarms.files:,} files) and the originals, against "
        f"{alarms.marks:,} marks: {alarms.attributed} attributed, {len(alarms.copies)} copies besides the originals."
    )
    lines = [
        [method, f"{tally.pairs:,}", *(f"{tally.observed[i]:,.0f} / {tally.expected[i]:,.1f}" for i in (2, 6, 10))]
        for method, tally in alarms.tallies.items()
    ]
    levels = [f"p ≤ {LEVELS[i]:.0e}: seen / expected" for i in (2, 6, 10)]
    yield _table(["Test", "Pairs of mark and unit", *levels], lines)
    yield _table(["Repository", "Holds code of", "Files"], alarms.copies)


def peers(results: Sequence[Result], works: Sequence[Work], host: Project, rng: Random) -> str:
    """A leak is found when any of its files is reported. The clone detectors name no recipient."""
    texts = [text for work in works for text in work.project.tree.values()]
    detectors = Jscpd(texts), Copydetect(texts)
    lines = []
    for row in (row for row in ROWS if row.registered):
        # Leaks that overlap would be clones of each other, and jscpd reports one partner for each passage.
        taken: set[tuple[int, str]] = set()
        sample: list[Result] = []
        for result in (result for result in results if result.row is row and result.band == "above"):
            paths = [(result.work.release.id, path) for path in result.piece.paths]
            if len(sample) < _PEER_LEAKS and taken.isdisjoint(paths):
                taken.update(paths)
                sample.append(result)
        owners = [number for number, result in enumerate(sample) for _ in result.leak.tree]
        suspects = [text for result in sample for text in result.leak.tree.values()]
        found = [{owners[file] for file in detector.flagged(suspects)} for detector in detectors]
        rates = (_rate(number in leaks for number in range(len(sample))) for leaks in found)
        lines.append([row.name, _rate(result.found for result in sample), *rates])
    files = host.scan()
    chosen = rng.sample(range(len(files)), min(_PEER_HOST_FILES, len(files)))
    ours = {location.file for match in matcher_for(works, True).match(files) for location in match.locations}
    theirs = [detector.flagged([host.tree[files[file].path] for file in chosen]) for detector in detectors]
    rates = (_rate(number in flagged for number in range(len(chosen))) for flagged in theirs)
    lines.append([f"Unrelated files of {host.name}", _rate(file in ours for file in chosen), *rates])
    return _table(["Reported", "scanner", *(detector.name for detector in detectors)], lines)


def _rate(outcomes: Iterable[bool]) -> str:
    values = list(outcomes)
    return f"{sum(values) / len(values):.1%} of {len(values)}" if values else "no leak this large"


def _table(header: Sequence[str], lines: Iterable[Sequence[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in (header, ["---"] * len(header), *lines))

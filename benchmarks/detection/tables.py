"""The study's results as Markdown."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from benchmarks.detection.alarms import LEVELS, Alarms
from benchmarks.detection.leaks import ROWS
from benchmarks.detection.power import STRATEGIES, Result, Study
from benchmarks.detection.works import Work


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


def peers(rows: Mapping[str, Sequence[Sequence[bool]]], detectors: Sequence[str]) -> str:
    return _table(["Reported", *detectors], [[name, *map(_rate, outcomes)] for name, outcomes in rows.items()])


def _rate(outcomes: Iterable[bool]) -> str:
    values = list(outcomes)
    return f"{sum(values) / len(values):.1%} of {len(values)}" if values else "no leak this large"


def _table(header: Sequence[str], lines: Iterable[Sequence[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in (header, ["---"] * len(header), *lines))

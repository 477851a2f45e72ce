"""Wall times of whole commands: marking, and every command on a small and a large work."""

import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks.process_tree import Cost
from benchmarks.scale import make_repository
from benchmarks.speed.bench import Bench, Sample, scanner
from benchmarks.speed.figures import Figure
from benchmarks.speed.inputs import read_sources

_FURTHER_RECIPIENTS = 4


def marking(bench: Bench) -> Iterator[Figure]:
    work, label = bench.work, _lines(bench.work)
    costs = bench.medians(
        lambda: _embed(work, bench.new_folder(), 1),
        lambda: _embed(work, bench.new_folder(), 1 + _FURTHER_RECIPIENTS),
        lambda: scanner("extract", work.folder),
    )
    first, several, extract = (cost.wall_seconds for cost in costs)
    further = (several - first) / _FURTHER_RECIPIENTS
    yield Figure(f"{label}: embed for one recipient", first, "s", most=60)
    yield Figure(f"{label}: each further recipient", further, "s")
    yield Figure(f"{label}: extract", extract, "s")
    yield Figure("Each further recipient / extract", further / extract, most=2)


def every_command(bench: Bench) -> Iterator[Figure]:
    """Each runs once, since it changes what the next finds."""
    yield Figure("`--help`", bench.medians(lambda: scanner("--help"))[0].wall_seconds, "s", most=0.3)
    for work in (bench.library, bench.work):
        for name, cost in _story(work, bench.new_folder()):
            yield Figure(f"{_lines(work)}: `{name}`", cost.wall_seconds, "s")


def _story(work: Sample, folder: Path) -> Iterator[tuple[str, Cost]]:
    """The work is delivered, leaks whole, is found, and the finding is proved."""
    db: list[str | Path] = ["--db", folder / "registry.db"]
    repos: list[str | Path] = ["--repos", folder / "list.txt", "--cache-dir", folder / "cache"]
    yield "embed", _embed(work, folder, 1)
    [copy], [receipt] = (folder / "copies").iterdir(), (folder / "receipts").iterdir()
    (folder / "list.txt").write_text(f"{make_repository(folder / 'leak', list(read_sources([copy])))}\n")
    yield "extract", scanner("extract", copy)
    yield "run", scanner("run", *repos, *db, accept=[1])
    yield "run, unchanged", scanner("run", *repos, *db, accept=[1])
    for query in ("findings", "repos", "runs", "deliveries", "findings --format sarif"):
        yield query, scanner(*query.split(), *db)
    found = scanner("findings", "--verdict", "attributed", "--format", "json", *db)
    finding = json.loads(found.output)["findings"][0]["id"]
    yield "triage", scanner("triage", finding, "confirmed", *db)
    yield "report", scanner("report", "--out", folder / "report.html", *db)
    yield "evidence", scanner("evidence", finding, "--out", folder / "bundle.zip", *db)
    yield "verify BUNDLE", scanner("verify", folder / "bundle.zip", "--receipt", receipt)
    yield "verify TREE", scanner("verify", copy, "--receipt", receipt)
    yield "backup", scanner("backup", folder / "backup.db", *db)
    yield "backup --restore", scanner("backup", folder / "backup.db", "--restore", "--db", folder / "restored.db")
    yield "evaluate --encoder none", scanner("evaluate", work.folder, "--encoder", "none")
    yield "train --steps 10", scanner("train", *repos, "--steps", "10", "--out", folder / "model")


def _embed(work: Sample, folder: Path, recipients: int) -> Cost:
    (folder / "recipients.csv").write_text("name\n" + "".join(f"customer-{n}\n" for n in range(recipients)))
    names: list[str | Path] = ["--owner", "Example", "--work", "work", "--recipients", folder / "recipients.csv"]
    places: list[str | Path] = [
        "--out",
        folder / "copies",
        "--receipts",
        folder / "receipts",
        "--db",
        folder / "registry.db",
    ]
    return scanner("embed", work.folder, *names, *places)


def _lines(work: Sample) -> str:
    count = sum(content.count(b"\n") for _, content in work.sources)
    return f"{count:,} lines"

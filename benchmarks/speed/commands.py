"""Wall times of whole commands: marking, and every command on a small and a large work."""

import json
import re
import shutil
from collections.abc import Iterator
from difflib import diff_bytes, unified_diff
from pathlib import Path

from benchmarks.process_tree import Cost
from benchmarks.scale import make_repository
from benchmarks.speed.bench import Bench, Sample, embed, scanner
from benchmarks.speed.figures import Figure
from benchmarks.speed.inputs import read_sources

_FURTHER_RECIPIENTS = 4
_PATCHED_EVERY = 10
_RETURN = re.compile(rb"(?<=[;{]\n)( +)return\b")


def marking(bench: Bench) -> Iterator[Figure]:
    work, label = bench.work, _lines(bench.work)
    costs = bench.medians(
        lambda: embed(work, bench.new_folder(), 1),
        lambda: embed(work, bench.new_folder(), 1 + _FURTHER_RECIPIENTS),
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
        for name, cost in _story(work, bench.new_folder(), bench.registry):
            yield Figure(f"{_lines(work)}: `{name}`", cost.wall_seconds, "s")


def _story(work: Sample, folder: Path, other_registry: Path) -> Iterator[tuple[str, Cost]]:
    """The work is delivered and patched, leaks whole, is found, and the finding is proved."""
    db: list[str | Path] = ["--db", folder / "registry.db"]
    repos: list[str | Path] = ["--repos", folder / "list.txt", "--cache-dir", folder / "cache"]
    yield "embed", embed(work, folder, 1)
    [copy], [receipt] = (folder / "copies").iterdir(), (folder / "receipts").iterdir()
    (folder / "list.txt").write_text(f"{make_repository(folder / 'leak', list(read_sources([copy])))}\n")
    yield "extract", scanner("extract", copy)
    (folder / "fix.patch").write_bytes(_patch(work))
    yield "patch", scanner("patch", folder / "fix.patch", "--from", work.folder, "--to", copy)
    for depth in ("--quick", "--history"):
        apart = ["--db", shutil.copy(folder / "registry.db", folder / f"{depth}.db"), "--cache-dir", folder / depth]
        yield f"run {depth}", scanner("run", "--repos", folder / "list.txt", depth, *apart, accept=[1])
    yield "run", scanner("run", *repos, *db, accept=[1])
    yield "run, unchanged", scanner("run", *repos, *db, accept=[1])
    for query in ("findings", "repos", "runs", "deliveries", "findings --format sarif"):
        yield query, scanner(*query.split(), *db)
    found = scanner("findings", "--verdict", "attributed", "--format", "json", *db)
    finding = json.loads(found.output)["findings"][0]["id"]
    yield "triage", scanner("triage", finding, "confirmed", *db)
    yield "report", scanner("report", "--out", folder / "report.html", *db)
    yield "evidence --without-key", scanner("evidence", finding, "--without-key", "--out", folder / "keyless.zip", *db)
    yield "evidence", scanner("evidence", finding, "--out", folder / "bundle.zip", *db)
    yield "verify BUNDLE", scanner("verify", folder / "bundle.zip", "--receipt", receipt)
    yield "verify TREE", scanner("verify", copy, "--receipt", receipt)
    yield "backup", scanner("backup", folder / "backup.db", *db)
    yield "backup --restore", scanner("backup", folder / "backup.db", "--restore", "--db", folder / "restored.db")
    merged = shutil.copy(other_registry, folder / "merged.db")
    yield "backup --merge", scanner("backup", folder / "backup.db", "--merge", "--db", merged)
    yield "rename", scanner("rename", "--recipient", "customer-0", "Alder Bank", *db)
    yield "forget", scanner("forget", "--repo", "*", *db)
    yield "evaluate --encoder none", scanner("evaluate", work.folder, "--encoder", "none")
    yield "train --steps 10", scanner("train", *repos, "--steps", "10", "--out", folder / "model")


def _patch(work: Sample) -> bytes:
    """A diff that adds a line above the first `return` of every tenth file that has one."""
    diff: list[bytes] = []
    for name, content in [source for source in work.sources if _RETURN.search(source[1])][::_PATCHED_EVERY]:
        changed = _RETURN.sub(rb"\1Thread.yield();\n\g<0>", content, count=1)
        sides = content.splitlines(keepends=True), changed.splitlines(keepends=True)
        diff += diff_bytes(unified_diff, *sides, f"a/{name}".encode(), f"b/{name}".encode(), n=1)
    return b"".join(diff)


def _lines(work: Sample) -> str:
    count = sum(content.count(b"\n") for _, content in work.sources)
    return f"{count:,} lines"

"""How fast questions are answered in a registry of 100,000 findings: `python -m benchmarks.queries`.

Each figure is the median of three whole processes. It exits 1 if a query takes over a second.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from model.network.weights import Weights
from registry.db.database import open_registry
from registry.findings.results import Found, FoundFile, RepoResult, Status
from registry.findings.runs import finish_run, record_result, start_run
from registry.marks.deliveries import Copy, Edition, Marking, record_deliveries
from registry.marks.receipts import new_key
from registry.match.types import Location, Match, Method, Verdict

SCANNER = Path(sys.executable).parent / "scanner"
REPOSITORIES, FINDINGS_EACH, FUNCTIONS_EACH, RECIPIENTS = 2500, 40, 5, 100
QUERIES = [
    "findings --recipient customer-7",
    "findings --recipient customer-7 --format json",
    "findings --repo org-3/*",
    "findings --new --format csv",
    "findings --verdict copy",
    "findings --state dismissed",
    "findings --state open --limit 100",
    "repos",
    "runs",
    "deliveries",
]


def fill(path: Path) -> None:
    with open_registry(path, create=True) as registry:
        copies = [Copy(f"customer-{number}", new_key(), "", "", 0) for number in range(RECIPIENTS)]
        record_deliveries(registry, Marking("owner", "work", Weights(b""), False), Edition("1", "", None), copies, "")
        for numbers in (range(REPOSITORIES - 10), range(REPOSITORIES - 10, REPOSITORIES)):
            run = start_run(registry, "", "")
            for number in numbers:
                name = f"org-{number % 50}/repo-{number}"
                found = [_found((number + each) % RECIPIENTS + 1) for each in range(FINDINGS_EACH)]
                record_result(registry, run, RepoResult(name, name, Status.SCANNED, found=found))
            finish_run(registry, run, 1)


def _found(mark: int) -> Found:
    path = f"src/main/java/Leak{mark}.java"
    places = tuple(Location(0, line * 20 + 1, line * 20 + 15, f"{line:032}") for line in range(FUNCTIONS_EACH))
    match = Match(Verdict.ATTRIBUTED, 1, mark, 1, Method.REGISTERED, path, (0,), -12, 400, 30, 30, 22, {}, places)
    return Found(match, {0: FoundFile(path, path.encode(), "0" * 40)})


def _seconds(query: str, path: Path) -> float:
    start = time.perf_counter()
    subprocess.run([SCANNER, *query.split(), "--db", path], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def main(path: Path) -> int:
    fill(path)
    medians = {query: statistics.median(_seconds(query, path) for _ in range(3)) for query in QUERIES}
    for query, seconds in medians.items():
        print(f"{seconds:5.2f} s  scanner {query}")
    page = path.with_name("report.html")
    seconds = _seconds(f"report --out {page} --details 0", path)
    print(f"{seconds:5.2f} s  scanner report --details 0, which gives {page.stat().st_size / 1e6:.1f} MB")
    return int(max(medians.values()) > 1)


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(main(Path(folder, "registry.db")))

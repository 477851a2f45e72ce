"""Times the scanner beside its floor and its peers, and prints a table. It exits 1 if a target is missed.

An INPUT is a zip file, a folder, a git repository or a list of repositories. By default it is the JDK's src.zip.
"""

import compileall
import os
import sys
import tempfile
import time
from pathlib import Path

import click
import torch

from benchmarks.speed import commands, growth, histories, inputs, jars, other_inputs, paper, peers, scans, stages
from benchmarks.speed.bench import Bench
from benchmarks.speed.figures import HEADER
from jobs.cores import usable_cores
from jobs.scan.code import ROOT

SECTIONS = {
    "scan": scans.against_the_parse,
    "small": scans.small_repository,
    "stages": stages.by_stage,
    "jscpd": peers.jscpd,
    "copydetect": peers.copydetect,
    "pmd": peers.pmd,
    "workers": scans.workers,
    "registry": scans.large_registry,
    "history": histories.against_kingfisher,
    "branches": histories.main_branches,
    "archives": jars.archives,
    "classes": jars.class_files,
    "growth": growth.tenfold,
    "paper": paper.against_the_paper,
    "marking": commands.marking,
    "commands": commands.every_command,
}
_PEER_SHARE = 0.9  # of the memory that is available


@click.command(help=__doc__, context_settings={"show_default": True})
@inputs.argument
@click.option("--section", "sections", type=click.Choice(list(SECTIONS)), multiple=True, help="Only this. Repeatable.")
@click.option("--runs", default=3, type=click.IntRange(1), help="A figure is the median of this many.")
@click.option("--scale", default=1.0, type=click.FloatRange(0, min_open=True), help="Multiplies every size.")
@click.option(
    "--registered",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="Other code for the large registry. By default it takes part of the inputs, and the rest is scanned.",
)
@click.option(
    "--peer-memory",
    type=click.FloatRange(0, min_open=True),
    metavar="GB",
    help="A clone detector is stopped above this. By default nine tenths of what is available.",
)
@other_inputs.options
def main(
    inputs: tuple[Path, ...],
    sections: tuple[str, ...],
    runs: int,
    scale: float,
    registered: tuple[Path, ...],
    peer_memory: float | None,
) -> None:
    for checkout in filter(None, (ROOT, other_inputs.given("older"))):
        for package in ("scanner", "jobs", "registry", "model"):
            compileall.compile_dir(checkout / package, quiet=1)  # as installing does
    torch.set_num_threads(1)
    peer_bytes = peer_memory * 1e9 if peer_memory else _PEER_SHARE * _available_bytes()
    click.echo(f"{usable_cores()} cores, load {os.getloadavg()[0]:.1f} at the start, medians of {runs}.\n\n{HEADER}")
    missed = False
    with tempfile.TemporaryDirectory(prefix="scanner-bench-") as folder:
        bench = Bench(Path(folder), inputs, registered, runs, scale, peer_bytes)
        for name in sections or SECTIONS:
            start = time.monotonic()
            for figure in SECTIONS[name](bench):
                click.echo(figure)
                missed |= figure.missed
            click.echo(f"({name} took {time.monotonic() - start:.0f} s)", err=True)
    sys.exit(int(missed))


def _available_bytes() -> int:
    return 1024 * int(Path("/proc/meminfo").read_text().split("MemAvailable:")[1].split()[0])


if __name__ == "__main__":
    main()

"""`scanner run`: scan repositories for delivered marks."""

import io
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, redirect_stdout, suppress
from itertools import filterfalse
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from model.errors import ScannerError
from scanner import options
from scanner.inputs.repo_list import GITHUB_URL
from scanner.output.terminal import counted, printable, warn
from scanner.process import CLEAN, FATAL, FINDINGS, NOT_SCANNED

if TYPE_CHECKING:
    from jobs.scan.local.process import Process
    from jobs.scan.settings import ScanSettings
    from jobs.sources.entry import Entry
    from registry.db.database import Registry
    from registry.marks.catalogue import Catalogue

_POSITIVE = options.Number(0, 1e6, min_open=True)
_REMEDY = "run `scanner embed` on each one's source again, without --key-only"


@click.command()
@click.option(
    "--repos",
    "lists",
    multiple=True,
    type=click.Path(allow_dash=True, path_type=Path),
    metavar="FILE",
    help="A list with one git URL, local path or owner/name a line, or - for standard input. Repeatable.",
)
@click.option("--org", "owners", multiple=True, metavar="NAME", help="A GitHub organisation or user. Repeatable.")
@click.option("--members", is_flag=True, help="Scan the public repositories and gists of each --org's members too.")
@click.option(
    "--github-url",
    default=GITHUB_URL,
    envvar="SCANNER_GITHUB_URL",
    show_default=True,
    show_envvar=True,
    metavar="URL",
    help="The server of --org and owner/name. GITHUB_TOKEN goes to it alone.",
)
@click.option("--include", multiple=True, metavar="GLOB", help="Scan only repositories named like this. Repeatable.")
@click.option("--exclude", multiple=True, metavar="GLOB", help="Leave out repositories named like this. Repeatable.")
@click.option("--dry-run", is_flag=True, help="Print the repositories and scan nothing.")
@click.option("--quick", is_flag=True, help="Extract only what passes the screen, even at the tips of branches.")
@click.option(
    "--history", is_flag=True, help="Extract every Java file in history, whether or not it passes the screen."
)
@click.option(
    "--fail-on",
    type=click.Choice(["open", "new"]),
    default="open",
    show_default=True,
    help="Exit 1 for any open finding, or only for one that `findings --new` lists.",
)
@click.option(
    "--workers", type=click.IntRange(1), metavar="N", help="Ray's parsing processes. By default one for each core."
)
@options.device
@click.option(
    "--ray-address", metavar="HOST:PORT", help="Run on this Ray cluster. By default a large scan starts its own."
)
@options.cache_dir
@click.option("--cache-size", type=_POSITIVE, default=50, show_default=True, metavar="GIB", help="The cache's cap.")
@click.option(
    "--timeout",
    type=_POSITIVE,
    default=3600,
    show_default=True,
    metavar="SECONDS",
    help="The time that one repository may take to fetch, and again to parse.",
)
@options.db
def command(lists: Sequence[Path], owners: Sequence[str], db: str | None, **chosen: Any) -> None:
    """Scan repositories for marked code, and record what is found.

    Exits 0 when all was scanned and no finding is open, 1 with open findings, 2 on a wrong call or a fatal
    error, and 3 with no open finding but something not scanned.
    """
    from scanner.inputs.selection import select
    from scanner.inputs.targets import gather, github_host

    if not lists and not owners:
        raise click.UsageError("name what to scan with --repos LIST or --org NAME")
    if chosen["members"] and not owners:
        raise click.UsageError("--members needs --org NAME")
    if chosen["quick"] and chosen["history"]:
        raise click.UsageError("give --quick or --history, not both")
    host = github_host(chosen["github_url"])

    def entries(paths: Mapping[str, str]) -> "list[Entry]":
        listed = gather(
            lists, owners, chosen["members"], host, lambda line: click.echo(printable(line), err=True), paths
        )
        return select(listed, chosen["include"], chosen["exclude"])

    if chosen["dry_run"]:
        listed = entries(_known_paths(db))
        click.echo("\n".join(printable(entry.name) for entry in listed))
        paths = [entry.location for entry in listed if entry.local]
        warn(*(f"{path} does not exist" for path in filterfalse(os.path.exists, paths)))
        return

    from jobs.scan.local.process import network_process
    from jobs.scan.settings import ScanSettings
    from registry.findings.results import Depth

    settings = ScanSettings(
        depth=Depth.QUICK if chosen["quick"] else Depth.HISTORY if chosen["history"] else Depth.DEFAULT,
        **{name: chosen[name] for name in ("workers", "device", "cache_dir")},
        ray_address=None if chosen["ray_address"] in ("", "local") else chosen["ray_address"],
        cache_bytes=int(chosen["cache_size"] * 2**30),
        time_limit=chosen["timeout"],
    )
    description = [*(f"--repos {path}" for path in lists), *(f"--org {owner}" for owner in owners)]
    description += [f"--{flag}" for flag in ("members", "quick", "history") if chosen[flag]]
    try:
        with closing(network_process()) as network:
            if settings.depth is not Depth.QUICK and not settings.asks_for_ray:
                network.start()  # it imports torch while this process imports the rest
            code = _open_and_scan(db, entries, settings, network, " ".join(description), chosen["fail_on"] == "new")
    except KeyboardInterrupt:
        raise ScannerError("interrupted: what was scanned is recorded, and the same command carries on") from None
    except OSError as error:
        raise ScannerError(f"the scan stopped: {error}; the same command carries on") from None
    sys.exit(code)


def _known_paths(db: str | None) -> Mapping[str, str]:
    from registry.db.database import open_registry
    from registry.queries import scanned_paths

    with suppress(ScannerError), open_registry(db) as registry:  # a dry run needs no registry
        return scanned_paths(registry)
    return {}


def _open_and_scan(
    db: str | None,
    entries: "Callable[[Mapping[str, str]], list[Entry]]",
    settings: "ScanSettings",
    network: "Process",
    description: str,
    only_new: bool,
) -> int:
    from registry.db.database import open_registry
    from registry.findings.results import Depth
    from registry.marks.catalogue import load_catalogue
    from registry.queries import scanned_paths

    with open_registry(db) as registry:
        catalogue = load_catalogue(registry)
        if settings.depth is Depth.QUICK and not catalogue.screens:
            raise ScannerError(f"--quick could find nothing, since no release is known to the screen: {_REMEDY}")
        return _scan(registry, catalogue, entries(scanned_paths(registry)), settings, network, description, only_new)


def _scan(
    registry: "Registry",
    catalogue: "Catalogue",
    entries: "list[Entry]",
    settings: "ScanSettings",
    network: "Process",
    description: str,
    only_new: bool,
) -> int:
    from jobs.scan.job import open_job
    from registry.findings.results import COVERED
    from registry.findings.runs import abandon_run, finish_run, start_run
    from registry.queries import open_findings
    from scanner.output.findings import print_findings
    from scanner.output.progress import ScanProgress

    with (
        redirect_stdout(io.StringIO()),  # Ray prints the log of a worker or node that dies, which the scan reports
        closing(ScanProgress(len(entries))) as progress,
        open_job(catalogue, settings, len(entries), network, progress.screened, progress.parsed) as job,
    ):
        run = start_run(registry, description, options.user())
        try:
            for result in job.run(entries, registry, run):
                progress.finished(result)
        except BaseException:
            with suppress(ScannerError):  # the registry may be what failed
                abandon_run(registry, run, FATAL)
            raise
    findings = open_findings(registry, run)
    missed = sum(count for status, count in progress.statuses.items() if status not in COVERED)
    failing = [finding for finding in findings if finding["is_new"] or not only_new]
    code = FINDINGS if failing else NOT_SCANNED if missed else CLEAN
    finish_run(registry, run, code)
    click.echo(progress.summary())
    if catalogue.unscreened:
        releases = counted(catalogue.unscreened, "release")
        warn(f"the marks of {releases} unknown to the screen were sought only in what was extracted: {_REMEDY}")
    if missed:
        click.echo(f"{missed:,} not fully scanned: `scanner repos` says why.")
    of_them = f", {len(failing):,} new" if only_new else ""
    click.echo(f"{counted(len(findings), 'open finding')}{of_them}{':' if failing else '.'}")
    if failing:
        print_findings(failing)
    return code

"""`scanner findings`"""

from typing import Any

import click

from registry.states import State
from scanner import options
from scanner.formats.findings import print_finding, print_findings


@click.command()
@click.argument("finding", metavar="[ID]", required=False)
@options.only("owner")
@options.only("work")
@options.only("recipient")
@options.repo
@click.option("--verdict", type=click.Choice(["attributed", "copy"]), multiple=True, help="Only this verdict.")
@click.option("--state", type=click.Choice([state.value for state in State]), multiple=True, help="Only this state.")
@click.option("--current/--gone", default=None, help="Only those whose code is still there, or is not.")
@click.option("--new", "is_new", is_flag=True, help="Only those that appeared, returned or grew in the last run.")
@options.since
@options.until
@click.option("--limit", type=click.IntRange(1, 2**31 - 1), metavar="N", help="At most this many.")
@options.output_format()
@options.db
def command(finding: str | None, form: str, db: str | None, **filters: Any) -> None:
    """List findings, or show one in full.

    The start of an ID is enough. Dates are those on which a finding was first seen.
    """
    from registry import queries
    from registry.database import open_registry

    wanted = queries.Filter(**filters)
    if finding is not None and wanted != queries.EVERYTHING:
        raise click.UsageError("give an ID or filters, not both")
    with open_registry(db) as registry:
        rows = queries.findings(registry, wanted) if finding is None else [queries.finding(registry, finding)]
    if finding is not None and form == "table":
        print_finding(rows[0])
    else:
        print_findings(rows, form)

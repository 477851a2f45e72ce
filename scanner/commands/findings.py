"""`scanner findings`"""

import sys
from typing import Any

import click

from scanner import options
from scanner.formats.findings import print_finding, print_findings


@click.command()
@click.argument("finding", metavar="[ID]", required=False)
@options.finding_filters
@click.option("--limit", type=click.IntRange(1, 2**31 - 1), metavar="N", help="At most this many.")
@options.output_format([*options.FORMATS, "sarif"])
@click.option("--name-recipients", is_flag=True, help="Put recipients' names in SARIF, which has none by default.")
@options.db
def command(finding: str | None, form: str, name_recipients: bool, db: str | None, **filters: Any) -> None:
    """List findings, or show one in full.

    The start of an ID is enough. Dates are those on which a finding was first seen.
    """
    from registry import queries
    from registry.database import open_registry
    from scanner.caveats import warn_of_gaps

    wanted = options.chosen_findings(finding, filters)
    with open_registry(db) as registry:
        if finding is None:
            warn_of_gaps(registry, wanted)
        rows = queries.chosen(registry, finding, wanted)
        if form == "sarif":
            from scanner.formats import sarif

            sarif.write(sys.stdout, rows, queries.coverage(registry, finding, wanted), name_recipients)
            return
    if finding is not None and form == "table":
        print_finding(rows[0])
    else:
        print_findings(rows, form)

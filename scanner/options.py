"""Options that several commands share."""

import getpass
import math
import os
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from registry.findings.results import State
from scanner.inputs.recipients import checked

if TYPE_CHECKING:
    from registry.queries import Filter

Command = TypeVar("Command", bound=Callable[..., Any])

FORMATS = ("table", "json", "csv")

db = click.option(
    "--db",
    envvar="SCANNER_DB",
    show_envvar=True,
    metavar="PATH|URL",
    help="The registry: a SQLite file or a PostgreSQL URL. By default a file in your data directory.",
)

cache_dir = click.option(
    "--cache-dir",
    envvar="SCANNER_CACHE_DIR",
    show_envvar=True,
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="Where clones and extractions are kept. By default in your cache directory.",
)

device = click.option(
    "--device",
    type=click.Choice(["auto", "cpu", "cuda"]),
    default="auto",
    show_default=True,
    help="Where the model runs. `auto` uses a GPU if there is one, except in a small scan.",
)

model = click.option(
    "--model",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder from `scanner train`, in place of the shipped model.",
)

parameters = click.option("--parameters", is_flag=True, help="Use method parameters as well as local variables.")


def output_format(choices: Sequence[str] = FORMATS) -> Callable[[Command], Command]:
    """`--format`, passed as `form`."""
    return click.option("--format", "form", type=click.Choice(choices), default=choices[0], show_default=True)


class Time(click.ParamType[datetime]):
    """An ISO 8601 date or time, in UTC unless it says otherwise."""

    name = "date"

    def __init__(self, end_of_day: bool = False) -> None:
        self.end_of_day = end_of_day

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> datetime:
        whole_day = self.end_of_day and len(value) <= len("2030-01-31")
        try:
            moment = datetime.fromisoformat(f"{value}T23:59:59.999999" if whole_day else value)
            return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        except (ValueError, OverflowError):
            self.fail(f"write {value!r} as 2030-01-31 or 2030-01-31T18:00", param, ctx)


class Number(click.FloatRange):
    """A number in a range. Unlike click's own range, it refuses `nan`."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        number: float = super().convert(value, param, ctx)
        if math.isnan(number):
            self.fail("give a number", param, ctx)
        return number


class Name(click.ParamType[str]):
    """The name of an owner, a work, a recipient or a release, in its one spelling."""

    name = "name"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        try:
            return checked(value)
        except ValueError as error:
            self.fail(f"{value!r} {error}", param, ctx)


def only(field: str) -> Callable[[Command], Command]:
    """A repeatable option such as `--owner NAME`, which keeps only the rows with that name."""
    return click.option(f"--{field}", type=Name(), multiple=True, help=f"Only this {field}. Repeatable.")


repo = click.option("--repo", metavar="PATTERN", help="Only the repositories that match, such as 'acme/*'.")
since = click.option("--since", type=Time(), help="From this date or time on (UTC).")
until = click.option("--until", type=Time(end_of_day=True), help="Up to and including this date or time (UTC).")


def finding_filters(command: Command) -> Command:
    filters = [
        *map(only, ("owner", "work", "recipient")),
        repo,
        click.option("--verdict", type=click.Choice(["attributed", "copy"]), multiple=True, help="Only this verdict."),
        click.option("--state", type=click.Choice(list(map(str, State))), multiple=True, help="Only this state."),
        click.option("--current/--gone", default=None, help="Only those whose code is still there, or is not."),
        click.option(
            "--new", "is_new", is_flag=True, help="Only those that appeared, returned or grew at their last scan."
        ),
        since,
        until,
    ]
    for option in reversed(filters):
        command = option(command)
    return command


def findings_filter(finding: str | None, filters: dict[str, Any]) -> "Filter":
    from registry.queries import EVERYTHING, Filter

    wanted = Filter(**filters)
    if finding is not None and wanted != EVERYTHING:
        raise click.UsageError("give an ID or filters, not both")
    return wanted


def user() -> str:
    """The name under which the registry records this user's actions."""
    try:
        return os.environ.get("SCANNER_USER") or getpass.getuser()
    except (KeyError, OSError):
        # A container may run under a number that has no account.
        return f"uid {os.getuid()}"

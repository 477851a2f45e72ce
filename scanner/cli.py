"""The `scanner` command. It imports a subcommand's module only when that is needed."""

import importlib
import io
import pkgutil
import sys
from typing import Any

import click

import scanner.commands
from model.errors import ScannerError
from scanner.formats.terminal import printable


class _Fatal(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    """Each module of `scanner.commands` defines one `command`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(scanner.commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"scanner.commands.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ScannerError as error:
            raise _Fatal(printable(str(error))) from None


@click.group(cls=_Commands)
@click.version_option(package_name="scanner")
def main() -> None:
    """Watermark Java source for each recipient, and find whose copy a repository holds."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal's encoding may lack a path's characters

"""The inputs that are not Java source: whole histories and jars, and an older scanner to compare with."""

import re
import shutil
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import click

from benchmarks.process_tree import Cost, measure
from benchmarks.scale import SCANNER
from benchmarks.speed.bench import Bench, Task

F = TypeVar("F", bound=Callable[..., Any])

MOST_GIGABYTES = 2


def options(command: F) -> F:
    """Add the options whose values `given` returns."""

    def keep(context: click.Context, option: click.Parameter, value: Path | None) -> None:
        context.meta[f"{__name__}.{option.name}"] = value

    for name, metavar, text in (
        ("--older", "FOLDER", "A checkout of release 0.1.0, whose `--history` a default scan is compared with."),
        ("--jars", "FOLDER", "The jars below it are scanned. By default /usr/share/java."),
        ("--histories", "LIST", "A list of local git repositories, whose whole histories are scanned."),
    ):
        kind = click.Path(exists=True, resolve_path=True, path_type=Path)
        command = click.option(name, type=kind, metavar=metavar, help=text, expose_value=False, callback=keep)(command)
    return command


def given(option: str) -> Path | None:
    value: Path | None = click.get_current_context().meta.get(f"{__name__}.{option}")
    return value


@dataclass(frozen=True)
class Scanner:
    """A version of scanner, and a registry that it made."""

    command: Sequence[str | Path]
    registry: Path
    closely: bool = False  # see `measure`

    @staticmethod
    def of(bench: Bench) -> "Scanner":
        return Scanner([SCANNER], bench.registry)

    def scanning(self, bench: Bench, entries: Sequence[Path], *options: str) -> Task:
        """A first scan. An entry may be `partial`, as real ones are, but none may fail or pass the time limit."""

        def scan() -> Cost:
            folder = bench.new_folder()
            (folder / "list.txt").write_text("".join(f"{entry}\n" for entry in entries))
            places: list[str | Path] = ["--db", shutil.copy(self.registry, folder), "--cache-dir", folder / "cache"]
            command = [*self.command, "run", "--repos", folder / "list.txt", *places, "--device", "cpu", *options]
            cost = measure(command, closely=self.closely)
            if cost.returncode not in (0, 1, 3) or re.search(r"\d failed|worker died|time limit", cost.output):
                raise click.ClickException(f"the scan did not read everything:\n{cost.output[-2000:]}")
            shutil.rmtree(folder)
            return cost

        return scan


def screened_megabytes(scan: Cost) -> float:
    return float(re.findall(r"newly screened \(([\d,.]+) MB", scan.output)[0].replace(",", ""))


def git(repository: Path, *arguments: str) -> str:
    return subprocess.run(
        ["git", "-C", repository, *arguments], check=True, capture_output=True, text=True
    ).stdout.strip()

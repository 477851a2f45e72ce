"""`scanner evaluate`"""

import json
from importlib.util import find_spec
from pathlib import Path
from random import Random

import click

from model.errors import ScannerError
from scanner import options
from scanner.output import json_rows
from scanner.output.evaluation import print_figures
from scanner.output.terminal import warn

_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_SHEET, _ANSWERS = "renames.md", "answers.json"


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@options.parameters
@options.model
@click.option("--exclude", metavar="GLOB", multiple=True, help="Leave these files or folders out. Repeatable.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True, help="Of the bits, attacks and samples.")
@click.option(
    "--encoder",
    metavar="NAME|DIR|none",
    help=f"The sentence-embedding model. With the `evaluate` extra, {_ENCODER} is downloaded and used by default.",
)
@click.option(
    "--sample",
    type=(click.IntRange(1), click.Path(file_okay=False, path_type=Path)),
    metavar="N DIR",
    help=f"Write N random renames to DIR/{_SHEET} for blind judging, and their key to DIR/{_ANSWERS}.",
)
@options.output_format(("table", "json"))
def command(
    paths: tuple[Path, ...],
    parameters: bool,
    model: Path | None,
    exclude: tuple[str, ...],
    seed: int,
    encoder: str | None,
    sample: tuple[int, Path] | None,
    form: str,
) -> None:
    """Measure the model on your own code.

    It reports accuracy, robustness, naturalness and secrecy. The code is marked in memory: with random bits, and with
    the default mark, for which each PATH is one work. Nothing is changed or recorded.
    """
    from jobs.evaluate import evaluate_entries, java_entries
    from scanner.output.progress import stages

    entries = java_entries(paths, exclude)
    if sample:
        if any((sample[1] / name).exists() for name in (_SHEET, _ANSWERS)):
            raise ScannerError(f"{sample[1]} already holds a sample: name another folder")
        sample[1].mkdir(parents=True, exist_ok=True)

    from model.evaluation.blind import blind_sample
    from model.evaluation.meaning import load_encoder
    from model.marking.embedder import Embedder

    if encoder is None and not find_spec("sentence_transformers"):
        click.echo("Name similarity and code search are left out: they need the `evaluate` extra.", err=True)
        encoder = "none"
    if not (with_secrecy := find_spec("sklearn") is not None):
        click.echo("Secrecy is left out: it needs the `evaluate` extra.", err=True)
    embedder = Embedder(model)
    encode = None if encoder == "none" else load_encoder(encoder or _ENCODER)
    with stages() as progress:
        study = evaluate_entries(embedder, entries, parameters, seed, encode, with_secrecy, progress)
    for path, reason in study.unread.items():
        warn(f"{path} was not read: {reason}")
    if form == "json":
        report = {"version": json_rows.VERSION, "seed": seed, "parameters": parameters, **study.figures}
        click.echo(json.dumps(report, indent=2))
    else:
        print_figures(study.figures)
    if sample:
        size, folder = sample
        blind = blind_sample(study.samples, size, Random(seed))
        with (folder / _ANSWERS).open("w", encoding="utf-8") as answers:
            json_rows.write(answers, "renames", blind.answers)
            (folder / _SHEET).write_text(blind.sheet, encoding="utf-8")

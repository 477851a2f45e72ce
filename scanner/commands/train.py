"""`scanner train`: make a model folder from a list of repositories."""

from pathlib import Path
from typing import Any

import click

from model.features.formats import SYMBOLS
from model.network.settings import NetworkSizes, TrainingSettings
from scanner import options

_DEFAULT = TrainingSettings()


def _size(ctx: click.Context, param: click.Parameter, value: int) -> int:
    if value < SYMBOLS or value % SYMBOLS:
        raise click.BadParameter(f"must be a positive multiple of {SYMBOLS}, the number of attention heads")
    return value


@click.command(context_settings={"show_default": True})
@click.option(
    "--repos",
    required=True,
    type=click.Path(allow_dash=True, path_type=Path),
    metavar="FILE",
    help="A list with one git URL, local path or owner/name a line.",
)
@click.option("--out", default="trained-model", type=click.Path(file_okay=False, path_type=Path), help="A new folder.")
@click.option(
    "--steps",
    default=_DEFAULT.steps,
    type=click.IntRange(10),
    help="Batches for each network. The embedder gets two thirds more.",
)
@click.option("--batch", default=_DEFAULT.batch, type=click.IntRange(8), help="Names in a batch.")
@click.option("--variables", default=_DEFAULT.variables, type=click.IntRange(1), help="The most from one repository.")
@click.option(
    "--alpha",
    default=_DEFAULT.alpha,
    type=options.Number(0, 1),
    help="The weight of the watermark loss against the naturalness loss.",
)
@click.option(
    "--teacher",
    metavar="MODEL",
    help="A Hugging Face masked language model, such as microsoft/codebert-base-mlm, to suggest more renames.",
)
@click.option(
    "--suggestions",
    type=click.Path(exists=True, dir_okay=False),
    help="Other names for the repositories' variables, such as benchmarks/corpus/suggestions.tsv.",
)
@click.option("--new-extractor", is_flag=True, help="Train an extractor too, and do not keep the shipped one.")
@click.option(
    "--width",
    default=_DEFAULT.settings.width,
    callback=_size,
    help="Another width needs a new extractor, and gets one.",
)
@click.option(
    "--hidden", default=_DEFAULT.settings.hidden, callback=_size, help="Of the embedder. The paper has 512 for both."
)
@click.option("--seed", default=_DEFAULT.seed, type=click.IntRange(0, 2**32 - 1), help="Of every random choice.")
@options.device
@options.cache_dir
def command(
    repos: Path, out: Path, width: int, hidden: int, device: str, cache_dir: Path | None, **recipe: Any
) -> None:
    """Train a model of your own. The shipped one needs no training.

    After an interruption, the same command carries on from its last checkpoint.
    """
    from jobs.sources.cache import Cache
    from jobs.train import train
    from scanner.inputs.repo_list import read_list
    from scanner.output.progress import stages

    entries = read_list(repos)
    recipe["new_extractor"] |= width != _DEFAULT.settings.width
    with stages() as progress:
        train(entries, out, TrainingSettings(NetworkSizes(width, hidden), **recipe), Cache(cache_dir), device, progress)
    click.echo(f"Trained. Measure it with `scanner evaluate PATH --model {out}`.")

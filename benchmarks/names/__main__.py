"""What each network contributes, on repositories that were not trained on.

    python -m benchmarks.names --renames benchmarks/corpus/renames.txt [--repos LIST --kept FOLDER] FOLDER...

A real rename is undone, and counts as found if the name that the person chose is among the variable's options.
Bit accuracy is raw mode's, on files from the folders. "Blind" is the paper's way to write: the best allowed name of
the symbol's head, whatever it reads as.
"""

import zlib
from collections.abc import Iterator
from pathlib import Path
from random import Random

import click
import numpy as np
import torch

from benchmarks.names.baseline import RuleProposer
from jobs.sources.cache import Cache
from jobs.train_corpus import renamed_files
from model.features.facts import Role
from model.features.formats import BITS, SYMBOLS
from model.features.graphs import Graphs
from model.java.rename import splice
from model.marking.embedder import Embedder
from model.marking.naming.habits import Habits
from model.marking.naming.options import field_names, options_of
from model.marking.plan import Plan
from model.marking.sites import even_sites
from model.network.training.corpus import confirmed_renames
from model.reading.analysis import analyse
from scanner.inputs.repo_list import read_list

FILES = 120
BLIND_BEAM = 4
GOOD_COST = 0.7

Undone = tuple[bytes, dict[int, bytes]]
"""A file with its renames undone, and the new name of each by the variable's number."""


def undone_renames(repos: Path) -> Iterator[Undone]:
    for entry in read_list(repos):
        with Cache().open(entry, history=True) as repository:
            for source, lines in renamed_files(repository, Random(0)):
                real = {(old.encode(), usage.name.encode()) for old, usage in confirmed_renames(source, lines)}
                olds = {(line, new): old for line, old, new in lines if (old, new) in real}
                if olds:
                    file = analyse(source)
                    undone = {n: v for n, v in enumerate(file.variables) if v.carrier and (v.line, v.name) in olds}
                    text = splice(file, ((v, olds[v.line, v.name]) for v in undone.values()))
                    yield text, {number: variable.name for number, variable in undone.items()}


def renames_found(embedder: Embedder, files: list[Undone]) -> np.ndarray:
    """For each rename, whether it is among the options, and among the candidates.

    Each file is its own work, so no later name leaks in.
    """
    found = []
    for text, chosen in files:
        file = analyse(text)
        wanted = {file.variables[number]: name for number, name in chosen.items()}
        file.members = [m for m in file.members if any(v in wanted for f in m.functions for v in f.variables)]
        for carriers in embedder.candidate_finder.find([file])[0]:
            options = options_of(carriers, Habits.of([text]), field_names(file.source.root), lambda *_: False)
            for carrier in carriers:
                if name := wanted.get(carrier.variable):
                    offered = {option.name for option in options.get(carrier.variable, {}).values()}
                    found.append((name in offered, name in carrier.names()))
    return np.array(found)


def right_bits(read: np.ndarray, wanted: np.ndarray) -> float:
    return float(1 - np.bitwise_count(read ^ wanted).mean() / BITS)


def with_read_back(embedder: Embedder, sources: list[bytes]) -> tuple[float, float, float]:
    """Bit accuracy, and a carrier's mean number of other options: all, and those likelier than not to be good."""
    plans = [plan for plan in embedder.plan(sources, habits=Habits.of(sources)) if isinstance(plan, Plan)]
    carriers = np.array([variable.carrier for plan in plans for variable in plan.file.variables], bool)
    scores = []
    for symbol in range(SYMBOLS):
        marked = embedder.write(
            list(map(even_sites, plans)), [plan.nearest(np.full(len(plan.palettes), symbol)) for plan in plans]
        )
        readings = embedder.extractor.read(file.text for file in marked)
        read = np.concatenate([reading.variables["symbol"] for reading in readings])
        scores.append(right_bits(read[carriers], np.uint8(symbol)))
    costs = np.array([o.cost for plan in plans for options in plan.options for o in options.values() if o.cost])
    return float(np.mean(scores)), len(costs) / carriers.sum(), (costs < GOOD_COST).sum() / carriers.sum()


def blind(embedder: Embedder, sources: list[bytes]) -> float:
    finder = embedder.candidate_finder
    carriers = [c for members in finder.find(list(map(analyse, sources))) for carriers in members for c in carriers]
    facts = []
    for start in range(0, len(carriers), 128):
        batch = carriers[start : start + 128]
        for c, heads in zip(batch, finder.proposer.for_each_symbol([c.usage for c in batch], BLIND_BEAM), strict=True):
            for names in heads:
                name = next((name for name in names if name.encode() not in c.taken), c.usage.name)
                facts.append([Role.NAME + name.encode(), *c.usage.context])
    return right_bits(embedder.extractor.read_facts(facts), np.arange(len(facts)) % SYMBOLS)


def hashed(graphs: Graphs) -> torch.Tensor:
    """In place of the extractor's network: a checksum of the name's words, as the extractor's vocabulary has them."""
    nodes = np.split(graphs.tokens[graphs.node_sources], graphs.node_degrees.cumsum()[:-1])
    names = graphs.variable_sources[graphs.variable_degrees.cumsum() - graphs.variable_degrees]
    return torch.eye(SYMBOLS)[[zlib.crc32(nodes[name].tobytes()) % SYMBOLS for name in names]]


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--renames", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--repos", type=click.Path(exists=True, path_type=Path), help="For the row without the network.")
@click.option("--kept", type=click.Path(path_type=Path))
@click.option("--model", "models", multiple=True, type=click.Path(exists=True, path_type=Path), help="One more row.")
def main(
    folders: tuple[Path, ...], renames: Path, repos: Path | None, kept: Path | None, models: tuple[Path, ...]
) -> None:
    paths = sorted(path for folder in folders for path in folder.rglob("*.java"))
    sources = [path.read_bytes() for path in Random(0).sample(paths, min(FILES, len(paths)))]
    files = list(undone_renames(renames))
    print(f"{sum(len(chosen) for _, chosen in files)} real renames\n")
    print("| Run | Among options | Among candidates | Bit accuracy | Options | Cheap | Blind |\n" + "|---" * 7 + "|")

    found: dict[str, np.ndarray] = {}

    def row(name: str, embedder: Embedder, has_heads: bool) -> None:
        found[name] = renames_found(embedder, files)
        figures = (*found[name].mean(0), *with_read_back(embedder, sources))
        last = f"{blind(embedder, sources):.3f}" if has_heads else ""
        print(f"| {name} | {' | '.join(f'{figure:.3f}' for figure in figures)} | {last} |", flush=True)

    row("Shipped", Embedder(), True)
    for folder in models:
        row(folder.name, Embedder(folder), True)
    if repos and kept:
        rules = Embedder()
        rules.candidate_finder.proposer = RuleProposer(repos, kept)
        row("Rules, no network", rules, False)
    plain = Embedder()
    plain.extractor.logits = hashed
    row("A hash as extractor", plain, False)
    shipped = found.pop("Shipped")[:, 0]
    for name, other in found.items():
        more, fewer = np.sum(shipped > other[:, 0]), np.sum(shipped < other[:, 0])
        print(f"\nAmong the options of only one: {more} for the shipped model, and {fewer} for {name!r}", end="")
    print()


if __name__ == "__main__":
    main()

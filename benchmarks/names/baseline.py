"""Runs a `scanner` command with rules in place of the embedder's network.

    python -m benchmarks.names.baseline --repos benchmarks/corpus/train.txt --kept FOLDER evaluate ...

The rules are those that make the network's training examples, with the synonyms counted from the same corpus.
The guard, the read-back and the costs are unchanged.
"""

import math
from collections.abc import Iterable
from pathlib import Path
from unittest.mock import patch

import click

from jobs.sources.cache import Cache
from jobs.train_corpus import read_project
from model.marking.naming.menu import menu_for
from model.marking.naming.proposer import Proposal, guarded
from model.marking.naming.usage import Usage
from model.network.settings import TrainingSettings
from model.network.training import corpus
from model.network.training.synonyms import Synonyms
from model.network.training.variants import variants
from scanner.cli import main as scanner
from scanner.inputs.repo_list import read_list

MOST_PROPOSALS = 20


class RuleProposer:
    def __init__(self, repos: Path, kept: Path) -> None:
        """What each listed repository teaches is kept in a folder, since reading them all takes a while."""
        kept.mkdir(parents=True, exist_ok=True)
        projects = []
        for entry in read_list(repos):
            path = kept / f"{'+'.join(entry.name.split('/')[-2:])}.xz"
            if not path.exists():
                with Cache().open(entry, history=True) as repository:
                    corpus.save(read_project(repository, TrainingSettings().variables, TrainingSettings().seed), path)
            projects.append(corpus.load(path))
        self.synonyms = Synonyms(projects)

    def propose(self, usages: Iterable[Usage]) -> dict[Usage, list[Proposal]]:
        return {usage: self._proposals(usage)[:MOST_PROPOSALS] for usage in dict.fromkeys(usages)}

    def _proposals(self, usage: Usage) -> list[Proposal]:
        weights = variants(usage, self.synonyms)
        ranked = sorted(weights, key=weights.__getitem__, reverse=True)
        likelihoods = {words: math.log(weights[words] / sum(weights.values())) for words in ranked}
        return guarded(usage, menu_for(usage, usage.name), likelihoods)


@click.command(help=__doc__, context_settings={"allow_interspersed_args": False})
@click.option("--repos", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--kept", required=True, type=click.Path(path_type=Path))
@click.argument("arguments", nargs=-1)
def main(repos: Path, kept: Path, arguments: tuple[str, ...]) -> None:
    rules = RuleProposer(repos, kept)
    with patch("model.marking.embedder.Proposer", lambda _: rules):
        scanner(arguments)


if __name__ == "__main__":
    main()

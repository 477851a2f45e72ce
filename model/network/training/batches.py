"""Draws the batches that the embedder learns from. A batch depends on the seed and the step alone."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from model.features.facts import Role, label_of
from model.features.graphs import Graphs, Vocabulary
from model.features.words import split
from model.marking.naming.menu import MAX_NAME_WORDS, MenuPacker, Menus, menu_for
from model.marking.naming.usage import Usage
from model.network.settings import TrainingSettings
from model.network.training.corpus import Project, Rename
from model.network.training.synonyms import Synonyms
from model.network.training.variants import variant
from model.network.writer import FIRST_COPIED

_VOCABULARY = 5000
_HIDDEN_SHARE = 0.1  # of the examples, which show no old name. Nor do those that draw no variant
_TAUGHT_SHARE = 0.7  # of the examples that finish the embedder
_SYMBOL_SHARE = 0.5  # of the examples that finish the embedder, which teach the symbols' heads too
_RENAME_WEIGHT = 3  # how much more often a real rename is drawn than a variable, in each direction


@dataclass(frozen=True)
class NamingBatch:
    menus: Menus
    copied: NDArray[np.int64]  # [variables, steps]: the choice for each word of the name that is on the menu, else 0
    needed: NDArray[np.int64]  # [variables, steps]: the number of each of its other words, else 0
    written: Graphs  # what the extractor sees of the first variables, under the names to be written


def learn_vocabulary(projects: Sequence[Project]) -> Vocabulary:
    """The words that the most repositories use, in names above all."""
    in_names: Counter[str] = Counter()
    in_facts: Counter[str] = Counter()
    for project in projects:
        in_names.update(sorted({word for usage in project.usages for word in split(usage.name)}))
        facts = {fact for usage in project.usages for fact in (*usage.context, *usage.hints)}
        in_facts.update(sorted({word for fact in facts for word in split(label_of(fact))}))
    used = in_facts + in_names + in_names + in_names
    return Vocabulary(sorted(word for word, _ in used.most_common(_VOCABULARY) if word.isalpha() or len(word) < 3))


class Batches:
    def __init__(self, projects: Sequence[Project], recipe: TrainingSettings) -> None:
        self.recipe, self.vocabulary = recipe, learn_vocabulary(projects)
        self._packer, self._synonyms = MenuPacker(self.vocabulary), Synonyms(projects)
        self.usages = [usage for project in projects for usage in project.usages]
        self._renames = [rename for project in projects for rename in project.renames] * _RENAME_WEIGHT
        self._renames += [Rename(usage.name, usage._replace(name=old)) for old, usage in self._renames]
        self._taught = [rename for project in projects for rename in project.taught]

    def naming(self, step: int, extractor: Vocabulary, finishing: bool) -> NamingBatch:
        """Names to be written. Only a `finishing` batch has a teacher's names, and teaches the symbols' heads."""
        rng = random.Random(f"{self.recipe.seed} naming {step}")
        usages, menus = [], []
        copied, needed = np.zeros((2, self.recipe.batch, MAX_NAME_WORDS + 1), np.int64)
        for row in range(self.recipe.batch):
            if finishing and self._taught and rng.random() < _TAUGHT_SHARE:
                old, usage = rng.choice(self._taught)
            else:
                old, usage = self._example(rng, hidden=row >= self.recipe.batch * (1 - _HIDDEN_SHARE))
            menu = menu_for(usage, old)
            choices = {word: choice for choice, word in enumerate(menu, FIRST_COPIED)}
            known = [word for word in split(usage.name) if word in menu or word in self._packer.numbers]
            for place, word in enumerate(known[:MAX_NAME_WORDS]):
                if word in choices:
                    copied[row, place] = choices[word]
                else:
                    needed[row, place] = self._packer.numbers[word]
            usages.append(usage)
            menus.append(menu)
        with_symbols = int(self.recipe.batch * _SYMBOL_SHARE) if finishing else 0
        written = extractor.graphs([Role.NAME + u.name.encode(), *u.context] for u in usages[:with_symbols])
        return NamingBatch(self._packer.pack(usages, menus), copied, needed, written)

    def _example(self, rng: random.Random, hidden: bool) -> tuple[str, Usage]:
        """An old name, and the variable under the name to be written."""
        drawn = rng.randrange(len(self.usages) + (0 if hidden else len(self._renames)))
        if drawn >= len(self.usages):
            return self._renames[drawn - len(self.usages)]
        usage = self.usages[drawn]
        return "" if hidden else variant(usage, self._synonyms, rng) or "", usage

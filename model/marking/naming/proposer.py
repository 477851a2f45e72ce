"""The trained embedder's proposals for a variable, after the guard."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from model.features.formats import SYMBOLS
from model.features.words import Words, split
from model.marking.naming import guard
from model.marking.naming.change import Change, change_of
from model.marking.naming.menu import MAX_COPIED, MAX_NAME_WORDS, Menu, MenuPacker, menu_for
from model.marking.naming.usage import Usage
from model.network.loading import fill
from model.network.weights import Weights
from model.network.writer import END, Prompt, Writer

# As wide a search as the time for `embed` allows.
_BEAM = 8
_FLOOR = -7.0
_IMPOSSIBLE = -25.0
_FOUND = 16
_FOUND_FOR_A_SYMBOL = 1
_BATCH = 128
_DIGITS = 2  # of a log-probability. Another batch or machine moves one by about 1e-6


class Proposal(NamedTuple):
    name: str
    change: Change
    likelihood: float  # the log-probability that an author who gave up the old name would choose this one
    places: tuple[int, ...]  # for each of its words, where the variable's menu has seen it


class Proposer:
    def __init__(self, weights: Weights) -> None:
        self.packer = MenuPacker(weights.vocabulary)
        self._words = ["", *weights.vocabulary.words]
        # Always on the CPU, so that a machine with a GPU proposes the same names.
        self.network = Writer(weights.settings, weights.vocabulary)
        fill(self.network, weights)

    def propose(self, usages: Iterable[Usage]) -> dict[Usage, list[Proposal]]:
        """For each variable, the names that keep its meaning, the likeliest first."""
        distinct = sorted(dict.fromkeys(usages), key=lambda usage: len(usage.name))  # like lengths waste no steps
        proposals: dict[Usage, list[Proposal]] = {}
        for start in range(0, len(distinct), _BATCH):
            batch = distinct[start : start + _BATCH]
            proposals.update(zip(batch, self._propose(batch), strict=True))
        return proposals

    @torch.inference_mode()
    def for_each_symbol(self, usages: Sequence[Usage], beam: int) -> list[list[list[str]]]:
        """For each variable and symbol, what that symbol's head writes and the guard allows, the likeliest first."""
        menus = [menu_for(usage, usage.name) for usage in usages]
        prompt = self.network.prompt(self.packer.pack(usages, menus))
        paths, scores = _best(*self.network.search(prompt, prompt.starts[:, 1:], beam, -np.inf), beam)
        rows = zip(usages, menus, prompt.shortlist.tolist(), _as_bytes(paths), scores.tolist(), strict=True)
        return [
            [
                [p.name for p in self._guarded(usage, menu, shortlist, found[k * beam : (k + 1) * beam], totals[k])]
                for k in range(SYMBOLS)
            ]
            for usage, menu, shortlist, found, totals in rows
        ]

    @torch.inference_mode()
    def _propose(self, usages: list[Usage]) -> list[list[Proposal]]:
        menus = [menu_for(usage, usage.name) for usage in usages]
        prompt = self.network.prompt(self.packer.pack(usages, menus))
        paths, scores = self._search(prompt)
        rows = zip(usages, menus, prompt.shortlist.tolist(), _as_bytes(paths), scores.tolist(), strict=True)
        return [self._guarded(*row) for row in rows]

    def _search(self, prompt: Prompt) -> tuple[Tensor, Tensor]:
        """The best paths for any symbol, then the best of each symbol's head, which reaches rarer names."""
        paths, scores = _best(*self.network.search(prompt, prompt.starts[:, :1], _BEAM, _FLOOR), _FOUND)
        found = self.network.search(prompt, prompt.starts[:, 1:], _FOUND_FOR_A_SYMBOL, _FLOOR)
        more_paths, more_scores = _best(*found, _FOUND_FOR_A_SYMBOL)
        # A head shares its probability among a quarter of the names, and the first search found none of them likelier.
        more_scores = torch.minimum(more_scores - np.log(SYMBOLS), scores[..., -1:].clamp(min=_FLOOR))
        scores = torch.cat((scores.flatten(1), more_scores.flatten(1)), 1).round(decimals=_DIGITS)
        return torch.cat((paths.flatten(1, 2), more_paths.flatten(1, 2)), 1), scores

    def _guarded(
        self, usage: Usage, menu: Menu, shortlist: list[int], paths: list[bytes], scores: list[float]
    ) -> list[Proposal]:
        choices = ["", *menu, *[""] * (MAX_COPIED - len(menu)), *[self._words[number] for number in shortlist]]
        likelihoods: dict[Words, float] = {}
        for path, score in zip(paths, scores, strict=True):
            if score > _IMPOSSIBLE:
                likelihoods.setdefault(tuple([choices[step] for step in path]), score)
        return guarded(usage, menu, likelihoods)


def guarded(usage: Usage, menu: Menu, likelihoods: Mapping[Words, float]) -> list[Proposal]:
    """Those of a variable's possible names that the guard allows."""
    old, in_type = split(usage.name), guard.contrasts_in(usage.type)
    return [
        Proposal(*named, likelihood, tuple([menu.get(word, 0) for word in words]))
        for words, likelihood in likelihoods.items()
        if (named := _named(usage.name, old, words, in_type))
    ]


@lru_cache(maxsize=1 << 16)
def _named(old_name: str, old: Words, new: Words, in_type: Words) -> tuple[str, Change] | None:
    change = change_of(old, new)
    if not guard.keeps_meaning(change, in_type):
        return None
    name = guard.spell(new, old_name)
    return (name, change) if guard.can_be_written(name, new) else None


def _best(paths: Tensor, scores: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """From each start's paths and their scores to the best `count` of them."""
    scores, order = scores.round(decimals=_DIGITS).sort(dim=2, descending=True, stable=True)
    order = order[..., :count, None].expand(-1, -1, -1, paths.shape[3])
    missing = count - order.shape[2]
    paths = torch.nn.functional.pad(paths.gather(2, order), (0, 0, 0, missing))
    return paths, torch.nn.functional.pad(scores[..., :count], (0, missing), value=-np.inf)


def _as_bytes(paths: Tensor) -> list[list[bytes]]:
    """For each variable, its paths without the ends."""
    assert END == 0  # NumPy drops the zeros
    rows: list[list[bytes]] = paths.to(torch.uint8).flatten(1).numpy().view(f"S{MAX_NAME_WORDS + 1}").tolist()
    return rows

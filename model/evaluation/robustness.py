"""The paper's Table VII: how many bits survive each attack. Variables are scored by identity."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from typing import cast

from model.attacks.apply import attack
from model.attacks.catalogue import TYPE_I, TYPE_II, Attack, renaming
from model.evaluation.accuracy import Figures
from model.evaluation.trial import MarkedFile
from model.extractor import Extractor
from model.reading import Reading
from model.settings import BITS


def attacks(names: Sequence[bytes]) -> dict[str, Attack]:
    renamings = {f"renamed {percent}%": renaming(percent / 100, names) for percent in (25, 50, 75, 100)}
    return {"type I": TYPE_I, "type II": TYPE_II, **renamings}


@dataclass
class Tally:
    """One attack's outcome so far."""

    carriers: int = 0
    right_bits: float = 0
    lost: int = 0  # removed, or no longer tested by a scan
    same_anchor: int = 0
    sites: Counter[str] = field(default_factory=Counter)

    def add(
        self, extractor: Extractor, files: Sequence[MarkedFile], transforms: Attack, parameters: bool, rng: Random
    ) -> None:
        files = [file for file in files if any(sample.carriers for sample in file.samples)]
        results = [attack(file.text, transforms, rng, parameters) for file in files]
        readings = cast(list[Reading], extractor.read([result.text for result in results], parameters))
        for file, result, reading in zip(files, results, readings, strict=True):
            self.sites.update(result.sites)
            rows = reading.variables[["tested", "symbol", "anchor"]].tolist()
            found = {origin: row for origin, (tested, *row) in zip(result.origins, rows, strict=True) if tested}
            for carrier in (carrier for sample in file.samples for carrier in sample.carriers):
                self.carriers += 1
                if carrier.number in found:
                    symbol, anchor = found[carrier.number]
                    self.right_bits += carrier.right_bits(symbol)
                    self.same_anchor += anchor == carrier.anchor
                else:
                    self.lost += 1
                    self.right_bits += BITS / 2  # as a guess would

    def figures(self) -> Figures:
        return {
            "bit_accuracy": self.right_bits / BITS / self.carriers,
            "anchors_kept": self.same_anchor / self.carriers,
            "carriers_lost": self.lost,
            "sites": dict(self.sites),
        }

"""The paper's Table VII: how many bits survive each attack. Each carrier is followed through the edits."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from random import Random

from model.evaluation.accuracy import Figures
from model.evaluation.attacks.apply import Target
from model.evaluation.attacks.catalogue import TYPE_I, TYPE_II, Attack, renaming
from model.evaluation.samples import MarkedCarrier, MarkedFile
from model.features.facts import Fact
from model.features.formats import BITS
from model.features.graphs import facts_of
from model.java.rename import is_legal
from model.java.source import UnreadableError
from model.reading.extractor import Extractor
from model.reading.readings import collector_paused


def old_names(files: Iterable[MarkedFile]) -> list[bytes]:
    """The original names of the files' carriers, less those that no variable may be given."""
    return [name for file in files for carrier in file.carriers if is_legal(name := carrier.old.encode())]


def attacks(names: Sequence[bytes]) -> dict[str, Attack]:
    """The attacks by name. Those that rename draw from `names`."""
    names = names or [b"value"]
    renamings = {f"renamed {percent}%": renaming(percent / 100, names) for percent in (25, 50, 75, 100)}
    return {"type I": TYPE_I, "type II": TYPE_II, **renamings}


@collector_paused()
def robustness(extractor: Extractor, batches: Iterable[Sequence[MarkedFile]], parameters: bool, rng: Random) -> Figures:
    """Each attack's figures, by its name."""
    tallies: dict[str, AttackTally] = defaultdict(AttackTally)
    names: list[bytes] = []
    for batch in batches:
        names += old_names(batch)
        files = [(Target(file.text, parameters), file.carriers) for file in batch]
        for name, transforms in attacks(names).items():
            tallies[name].add(extractor, files, transforms, rng)
    return {name: tally.figures() for name, tally in tallies.items()}


@dataclass
class AttackTally:
    """One attack's outcome so far."""

    carriers: int = 0
    right_bits: float = 0
    lost: int = 0  # removed, or no longer tested by a scan
    same_anchor: int = 0
    changes: Counter[str] = field(default_factory=Counter)

    def add(
        self, extractor: Extractor, files: Iterable[tuple[Target, list[MarkedCarrier]]], transforms: Attack, rng: Random
    ) -> None:
        """Attack each file and score its carriers."""
        survivors: list[MarkedCarrier] = []
        facts: list[list[Fact]] = []
        for file, carriers in files:
            self.carriers += len(carriers)
            try:
                attacked = file.attack(transforms, rng)
            except UnreadableError:  # the attack took it past a limit, so a scan would not read it either
                found = {}
            else:
                self.changes.update(attacked.changes)
                found = dict(zip(attacked.origins, attacked.variables, strict=True))
            for carrier in carriers:
                if (variable := found.get(carrier.number)) and variable.tested:
                    survivors.append(carrier)
                    facts.append(facts_of(variable))
                    self.same_anchor += variable.anchor == carrier.anchor
                else:
                    self.lost += 1
                    self.right_bits += BITS / 2  # as a guess would
        # The extractor reads each variable apart from the others, so those that are not scored need no reading.
        symbols = extractor.read_facts(facts)
        self.right_bits += sum(map(MarkedCarrier.right_bits, survivors, symbols.tolist()))

    def figures(self) -> Figures:
        return {
            "bit_accuracy": self.right_bits / BITS / self.carriers,
            "anchors_kept": self.same_anchor / self.carriers,
            "carriers_lost": self.lost,
            "sites": dict(self.changes),
        }

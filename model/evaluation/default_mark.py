"""The default mark of whole works: what a copy changes, what it proves, and how much of that survives attacks."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from model.arrays import Flags, Floats, firsts
from model.evaluation import wording
from model.evaluation.accuracy import Figures
from model.evaluation.attacks.apply import Attacked, Target
from model.evaluation.attacks.catalogue import Attack
from model.evaluation.attacks.spellings import uniform_spellings
from model.evaluation.samples import Sample, Spelled
from model.features.choice import identities, name_hash
from model.features.spellings import SPELLING_BITS
from model.java.program import JavaFile
from model.java.source import UnreadableError
from model.marking.budget import PROOF_BITS
from model.marking.sites import FileSites
from model.marking.weighing import weigh
from model.reading.readings import Symbols

_KEY_BYTES = 16


@dataclass(frozen=True)
class FileCopy:
    """One file under its work's key."""

    file: FileSites
    symbols: Symbols

    def bits(self) -> Floats:
        """For each site, -log2 of the chance that another key picks the same option."""
        weights, marked = self.file.sites["weights"], np.flatnonzero(self.file.marked)
        bits = np.zeros(len(weights))
        bits[marked] = np.log2(weights[marked].sum(1) / weights[marked, self.symbols[marked]])
        return bits


def default_mark(
    works: Sequence[Mapping[str, FileSites]],
    samples: Sequence[Sample],
    attacks: Mapping[str, Attack],
    parameters: bool,
    rng: Random,
) -> tuple[Figures, list[Sample]]:
    """Mark each work under a key of its own. Returns the figures, and the samples with this mark's names."""
    attacks = {**attacks, "uniform spellings": (uniform_spellings(explicit=False),)}
    copies: dict[str, FileCopy] = {}
    bits: dict[str, float] = defaultdict(float)
    for work in works:
        key = rng.randbytes(_KEY_BYTES)
        own = {path: FileCopy(file, file.choose(key)) for path, file in weigh(work).items()}
        copies |= own
        for name, left in _bits_left(list(own.values()), attacks, parameters, rng).items():
            bits[name] += left
    changed: Counter[bool] = Counter()
    for copy in copies.values():
        changed.update(copy.file.spelling[copy.file.changes(copy.symbols)].tolist())
    alone = [copy.file for copy in copies.values() if _distinct_bits([copy], copy.bits()) >= PROOF_BITS]
    marked = [_remarked(sample, copies[sample.path]) for sample in samples]
    words, intact = wording.wording(marked), bits.pop("")
    return {
        "works": len(works),
        "names_changed": changed[False],
        "spellings_changed": changed[True],
        "carriers_renamed": words["carriers_renamed"],
        "filler": words["filler"],
        "code_in_files_that_prove_alone": sum(len(file.text) for file in alone)
        / sum(len(copy.file.text) for copy in copies.values()),
        "bits": round(intact),
        "bits_left": {name: round(bits[name]) for name in attacks},
    }, marked


def _distinct_bits(copies: Sequence[FileCopy], bits: Floats) -> float:
    """The sum of these bits, one for each site of the copies. As in the match test, an anchor counts once."""
    anchors = np.concatenate([identities(copy.file.sites["anchor"]) for copy in copies])
    return float(bits[bits > 0][firsts(anchors[bits > 0])].sum())


def _bits_left(
    copies: Sequence[FileCopy], attacks: Mapping[str, Attack], parameters: bool, rng: Random
) -> dict[str, float]:
    """A work's bits by attack, and under the empty name those of the untouched copy."""
    copies = [copy for copy in copies if copy.file.marked.any()]
    if not copies:
        return {"": 0}
    outcomes: dict[str, list[tuple[Flags, Flags]]] = defaultdict(list)
    for copy in copies:
        target = Target(copy.file.render(copy.symbols), parameters)
        for name, transforms in attacks.items():
            try:
                outcome = _compare(copy, target.file, target.attack(transforms, rng))
            except UnreadableError:  # the attack took it past a limit, so a scan would not read it either
                outcome = np.zeros_like(copy.file.marked), np.zeros_like(copy.file.marked)
            outcomes[name].append(outcome)
    bits = np.concatenate([copy.bits() for copy in copies])
    kinds = np.concatenate([copy.file.sites["code"] % (1 << SPELLING_BITS) for copy in copies])
    left = {"": _distinct_bits(copies, bits)}
    for name, each in outcomes.items():
        kept, respelled = map(np.concatenate, zip(*each, strict=True))
        # Where an attack rewrites a kind of spelling, those that still agree with the key do so by chance.
        left[name] = _distinct_bits(copies, bits * (kept & ~np.isin(kinds, kinds[respelled])))
    return left


def _compare(copy: FileCopy, before: JavaFile, attacked: Attacked) -> tuple[Flags, Flags]:
    """Which marked sites still have the key's option, and which spellings have the other form.

    A spelling is found only in a function whose tokens are unchanged.
    """
    sites, old, new = copy.file.sites, before.functions, attacked.functions
    kept, respelled = np.zeros(len(sites), np.bool_), np.zeros(len(sites), np.bool_)
    variables = dict(zip(attacked.origins, attacked.variables, strict=True))
    for row in np.flatnonzero(copy.file.marked).tolist():
        number, code, symbol = int(sites["function"][row]), int(sites["code"][row]), copy.symbols[row]
        if row < len(copy.file.reading.variables):
            variable = variables.get(row)
            kept[row] = variable is not None and name_hash(variable.name) == sites["names"][row, symbol]
        elif len(new) == len(old) and new[number].tokens == old[number].tokens:
            kept[row] = (code in new[number].spellings) == symbol
            respelled[row] = not kept[row]
    return kept, respelled


def _remarked(sample: Sample, copy: FileCopy) -> Sample:
    """The sample with the names and spellings that this copy has. Its text and its bits are still raw mode's."""
    file, carriers = copy.file, []
    for carrier in sample.carriers:
        edits = file.edits[carrier.number].get(int(copy.symbols[carrier.number]))
        carriers.append(replace(carrier, new=edits[0].text.decode() if edits else carrier.old))
    spellings = []
    for row in np.flatnonzero(file.spelling & (file.sites["function"] == sample.function)).tolist():
        explicit, switched = bool(file.sites["original"][row]), bool(file.edits[row].get(int(copy.symbols[row])))
        spellings.append(Spelled(file.habits[row], explicit, explicit != switched))
    return replace(sample, carriers=carriers, spellings=spellings)

"""A random sample of renames to be judged without knowing which name is the original."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from model.evaluation.attacks.edits import Rewrite, apply_edits
from model.evaluation.samples import MarkedCarrier, Sample


@dataclass(frozen=True)
class BlindSample:
    sheet: str  # Markdown, for the judge
    answers: list[dict[str, object]]


def blind_sample(samples: Sequence[Sample], size: int, rng: Random) -> BlindSample:
    """Draw `size` renames, and show each as two versions of its function that differ in that name alone.

    Siblings change together, so they do here too.
    """
    renames = [(sample, carrier) for sample in samples for carrier in sample.carriers if carrier.renamed]
    sections: list[str] = []
    answers: list[dict[str, object]] = []
    for number, (sample, carrier) in enumerate(rng.sample(renames, min(size, len(renames))), 1):
        names = dict(zip("AB", rng.sample([carrier.old, carrier.new], 2), strict=True))
        sections.append(f"## {number}. A: `{names['A']}`, B: `{names['B']}`\n")
        sections += (f"{side}:\n\n{_code(sample, carrier, name)}\n" for side, name in names.items())
        answers.append(
            {
                "number": number,
                "original": "A" if names["A"] == carrier.old else "B",
                "old": carrier.old,
                "new": carrier.new,
                "path": sample.path,
                "start_line": sample.line,
            }
        )
    return BlindSample("\n".join(sections), answers)


def _code(sample: Sample, carrier: MarkedCarrier, name: str) -> str:
    # A second loop that kept the old name would show which is the original.
    names = {carrier.old: name}
    if name == carrier.new:
        names = {other.old: other.new for other in sample.carriers if other.leader == carrier.leader}
    edits = [
        Rewrite(offset, offset + len(other.old), [names[other.old].encode()])
        for other in sample.carriers
        if other.old in names
        for offset in other.offsets
    ]
    first, *rest = apply_edits(sample.original, edits)[0].decode(errors="replace").splitlines()
    code = "\n".join([first, textwrap.dedent("\n".join(rest))]).rstrip()
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}java\n{code}\n{fence}"

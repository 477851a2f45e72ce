"""Fits the weights of `model/marking/naming/costs.py` to the verdicts, and writes them to `costs.tsv`.

    python -m benchmarks.names.calibrate FOLDER...

The folders are checkouts of the validation repositories.
A verdict is on one new name for one variable: good, weak, or bad where it fails or misleads. They are model-labelled.
Those of `verdicts.tsv` are on the new name alone. Those of `verdicts-paired.tsv` are from judges who saw it beside the
old one, without knowing which was which. They remark on more, such as a name that has become terse.
The variable is found by its file's name, its function's name and its own, so a later checkout serves too.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict

from model.marking.embedder import Embedder
from model.marking.naming import costs, guard
from model.marking.naming.candidates import Carrier, carriers_of
from model.marking.naming.habits import Habits
from model.marking.naming.labels import (
    kind_of,
    mentions,
    place_labels,
    proposal_labels,
    setting_labels,
    setting_of,
    word_labels,
)
from model.marking.naming.proposer import Proposal
from model.marking.naming.signs import MemberSigns, WordSigns, WorkSigns, member_signs, word_signs, work_signs
from model.reading.analysis import analyse

ALONE, PAIRED = (Path(__file__).with_name(name) for name in ("verdicts.tsv", "verdicts-paired.tsv"))
SIGNS = (*WordSigns._fields, *MemberSigns._fields, *WorkSigns._fields)
BANDS = (0, 0.15, 0.3, 0.7, 1.2)
LIMITS = (-4, -3, -2, -1, 0)
LEAST_USES = 4  # of a label that is fitted
LEAST_WEIGHT = 0.08  # of one that is kept

Key = tuple[str, str, str]


def carriers_in(paths: list[Path]) -> Iterator[tuple[Key, Carrier]]:
    """The first carrier of each name in each function."""
    for path in paths:
        file, found = analyse(path.read_bytes()), {}
        functions = {variable: function.name.decode() for function in file.functions for variable in function.variables}
        for member in file.members:
            for carrier in carriers_of(file, member):
                found.setdefault((path.stem, functions[carrier.variable], carrier.usage.name), carrier)
        yield from found.items()


def signs_of(carrier: Carrier, proposal: Proposal, habits: Habits) -> dict[str, float]:
    """All that `costs.py` weighs, by name."""
    usage, change = carrier.usage, proposal.change
    signs = (
        *word_signs(change),
        *member_signs(usage, proposal, carrier.neighbours),
        *work_signs(usage, proposal, habits),
    )
    labels = Counter([*word_labels(change), *proposal_labels(usage, proposal)])
    for word, is_head, places in mentions(proposal):
        labels.update(place_labels(kind_of(change), is_head, places) + setting_labels(word, setting_of(usage)))
    return {**dict(zip(SIGNS, map(float, signs), strict=True)), **labels}


def judged(path: Path, embedder: Embedder, folders: tuple[Path, ...]) -> Iterator[tuple[str, str, dict[str, float]]]:
    """Each name that has a verdict and could be an option: its repository, the verdict and the signs."""
    verdicts: dict[Key, dict[str, str]] = {}
    for line in path.read_text().splitlines()[1:]:
        file, function, old, *lists = line.split("\t")
        kinds = zip(("good", "weak", "bad"), lists, strict=True)
        verdicts[file, function, old] = {name: verdict for verdict, names in kinds for name in names.split()}
    files = {file for file, _, _ in verdicts}
    for folder in folders:
        paths = sorted(folder.rglob("*.java"))
        habits = Habits.of(map(Path.read_bytes, paths))
        carriers = dict(carriers_in([each for each in paths if each.stem in files]))
        known = {carrier.variable: verdicts[key] for key, carrier in carriers.items() if key in verdicts}
        found = [carrier for carrier in carriers.values() if carrier.variable in known]
        for carrier, proposals in embedder.candidate_finder.proposals_for(found):
            for p in proposals:
                if (verdict := known[carrier.variable].get(p.name)) and not guard.pads(p.change):
                    yield folder.name, verdict, signs_of(carrier, p, habits)


def fitted(signs: csr_array, outcomes: np.ndarray, repositories: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The weights, and each name's log-odds from a fit that left its repository out."""
    regression = LogisticRegression(C=0.2, fit_intercept=False, solver="newton-cg", tol=1e-4)
    odds = cross_val_predict(
        regression, signs, outcomes, groups=repositories, cv=GroupKFold(3), method="decision_function"
    )
    print(f"AUC {roc_auc_score(outcomes, odds):.3f} over {len(outcomes)} verdicts")
    return regression.fit(signs, outcomes).coef_[0], odds


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--model", type=click.Path(exists=True, path_type=Path))
def main(folders: tuple[Path, ...], model: Path | None) -> None:
    alone, paired = (list(judged(path, Embedder(model), folders)) for path in (ALONE, PAIRED))
    repositories, verdicts, rows = zip(*alone, *paired, strict=True)
    uses, table, verdicts = Counter(name for row in rows for name in row), DictVectorizer(), np.array(verdicts)
    signs = table.fit_transform({name: row[name] for name in row if uses[name] >= LEAST_USES} for row in rows)
    is_paired = np.arange(len(rows)) >= len(alone)
    # Each sign has a second weight, for what the paired judges add. A cost of remark takes both.
    both = hstack((signs, signs.multiply(is_paired[:, None])), "csr")
    remarks, remark_odds = fitted(both, verdicts != "good", repositories)
    refusals, refusal_odds = fitted(both, verdicts == "bad", repositories)
    remark, refusal = remarks.reshape(2, -1).sum(0), refusals.reshape(2, -1)[0]
    lines = [
        f"{name}\t{one:.2f}\t{other:.2f}\n"
        for name, one, other in zip(table.feature_names_, remark, refusal, strict=True)
        if name in SIGNS or max(abs(one), abs(other)) >= LEAST_WEIGHT
    ]
    costs.WEIGHTS.write_text("sign or label\tremark\trefusal\n" + "".join(lines))

    def row(label: str, these: np.ndarray) -> None:
        print(f"| {label} | {len(these)} | {np.mean(these == 'good'):.0%} | {np.mean(these == 'bad'):.1%} |")

    print("\n| Names | Verdicts | Good | Bad |\n|---|---|---|---|")
    for limit in LIMITS:
        row(f"Alone, with log-odds of refusal up to {limit}", verdicts[~is_paired & (refusal_odds <= limit)])
    bands = np.digitize(np.logaddexp(0, remark_odds), BANDS) - 1
    for band in np.unique(bands[is_paired]):
        row(f"Paired, at a cost of remark from {BANDS[band]}", verdicts[is_paired & (bands == band)])


if __name__ == "__main__":
    main()

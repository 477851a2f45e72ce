"""Turns the tests of one repository into matches: `attributed` for each proven mark, else `copy`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from registry.match import tails
from registry.match.alignment import Alignment
from registry.match.arrays import Flags, Indices
from registry.match.claims import sort_files
from registry.match.contest import Contest, Proof
from registry.match.scene import Scene
from registry.match.types import Mark, Match, Method, Verdict

_Registered = tuple[Contest, Alignment]


def judge(scene: Scene, contests: Sequence[Contest]) -> list[Match]:
    proofs: dict[int, list[Proof]] = defaultdict(list)
    registered: dict[int, list[_Registered]] = defaultdict(list)
    for contest in contests:
        for proof in contest.proofs():
            proofs[proof.mark.work].append(proof)
        if contest.alignment is not None:
            registered[contest.entrants.marks[0].work].append((contest, contest.alignment))
    return [match for work in sorted({*proofs, *registered}) for match in _work(scene, proofs[work], registered[work])]


def _work(scene: Scene, proofs: list[Proof], registered: list[_Registered]) -> Iterator[Match]:
    copied = np.zeros(len(scene.given), np.bool_)
    for _, alignment in registered:
        copied |= scene.copied(alignment)
    if proofs:
        claims = sort_files(proofs, scene.units, copied)
        by_mark: dict[int, list[tuple[Proof, Flags]]] = defaultdict(list)
        for proof, files in zip(proofs, claims.files, strict=True):
            by_mark[proof.mark.id].append((proof, files))
        yield from (_attributed(scene, by_mark[mark]) for mark in sorted(by_mark))
        copied &= claims.foreign
    if copied.any():
        yield _copy(scene, registered, copied)


def _attributed(scene: Scene, claims: list[tuple[Proof, Flags]]) -> Match:
    batch = scene.batch
    listed = np.zeros(len(scene.given), np.bool_)
    functions = []
    for proof, files in sorted(claims, key=lambda claim: claim[0].contest.method is Method.KEY):
        contest = proof.contest
        if contest.alignment is not None:
            functions.append(_matched(scene, contest.alignment, files)["scanned"])
            listed |= files
        else:
            hit = contest.trials.occurrences.variables[contest.trials.outcomes(proof.cipher)]
            functions.append(batch.variable_functions[hit[(files & ~listed)[batch.variable_files[hit]]]])
    # The registered test also says which release it is, and its evidence holds no unrelated files.
    best = min((proof for proof, _ in claims), key=lambda proof: (proof.contest.method is Method.KEY, proof.log10_p))
    return _match(scene, best.contest, best.units[0], best.mark, np.concatenate(functions))


def _copy(scene: Scene, registered: list[_Registered], copied: Flags) -> Match:
    """Reported against the release that the files resemble most."""
    found = [_matched(scene, alignment, copied) for _, alignment in registered]
    contest, _ = registered[int(np.argmax([pairs["credit"].sum() for pairs in found]))]
    units, inside = contest.trials.units, copied[contest.files]
    _, unit = contest.closest(np.flatnonzero(units.totals(np.where(inside, 0.0, 1.0)) == 0))
    return _match(scene, contest, unit, None, np.concatenate([pairs["scanned"] for pairs in found]))


def _matched(scene: Scene, alignment: Alignment, files: Flags) -> np.ndarray:
    """The pairs of functions in these files."""
    return np.asarray(alignment.functions[files[scene.batch.function_files[alignment.functions["scanned"]]]])


def _match(scene: Scene, contest: Contest, unit: int, mark: Mark | None, functions: Indices) -> Match:
    (counts,) = contest.trials.counts(np.array([unit]))
    scores = contest.scores(unit)
    hits = scores[mark.id] if mark else max(scores.values())
    return Match(
        verdict=Verdict.ATTRIBUTED if mark else Verdict.COPY,
        work=(mark or contest.entrants.marks[0]).work,
        mark=mark.id if mark else None,
        release=contest.release,
        test=contest.method,
        unit=contest.trials.units.names[unit],
        files=tuple(scene.given[contest.files_of(unit)].tolist()),
        log10_p=tails.corrected(counts, hits, contest.factor),
        factor=contest.factor,
        trials=sum(counts),
        hits=hits,
        needed=tails.needed(counts, contest.factor),
        scores=scores,
        locations=scene.locations(functions),
    )

"""Checks a bundle, or a delivered tree, with no registry and no network.

1. The file has the digest that was given, if one was.
2. It holds exactly what its manifest lists.
3. Its receipts commit to its key, its extractor and its fingerprints and weights.
4. The receipt that was handed over, if one is given, is among them.
5. The files, read again, give the recorded figures, and those prove the verdict on every release that it names.
"""

import math
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from jobs.embed.archives import archive_digest, is_archive
from jobs.evidence import archive
from jobs.evidence.archive import EvidenceError
from jobs.evidence.bundle import RECORD, Bundle, Excerpt
from jobs.sources.walk import digest_of
from model.errors import ScannerError
from model.features.release import Registered
from model.reading.readings import JoinedReadings, Reading
from registry.marks.commitments import commit_to_digests, is_excerpt
from registry.marks.receipts import Receipt, commit_to, sha256
from registry.match.alignment import Aligner
from registry.match.recount import recount
from registry.match.types import Figures

_MAX_RECEIPT_BYTES = 1 << 16


def read_receipt(path: Path) -> Receipt:
    with path.open("rb") as file:
        return Receipt.from_json(file.read(_MAX_RECEIPT_BYTES))


def is_unzipped_bundle(path: Path) -> bool:
    return all((path / name).is_file() for name in (archive.MANIFEST, RECORD))


def verify_tree(tree: Path, receipt: Receipt) -> None:
    if (archive_digest(tree) if is_archive(tree) and tree.is_file() else digest_of(tree)) != receipt.tree_sha256:
        raise EvidenceError("this is not the tree that the receipt commits to: a file was changed, added or removed")


def verify_bundle(path: Path, digest: str | None = None, receipt: Receipt | None = None) -> tuple[Bundle, str]:
    """Returns the bundle and its digest, or raises `EvidenceError`."""
    archive.check_size(0, path.stat().st_size)
    with path.open("rb") as file:
        data = file.read(archive.MAX_BYTES + 1)
    actual = sha256(data)
    # Step 1.
    if digest not in (None, actual):
        raise EvidenceError(f"its digest is {actual}, so it is not the bundle that was exported")
    try:
        # Step 2.
        bundle = Bundle.of(archive.unpack(data))
        # Steps 3 and 4.
        check_commitments(bundle)
        if receipt:
            _check_handed_over(bundle, receipt)
        # Step 5. Only now is torch worth its import.
        from jobs.evidence.rereading import reread

        readings = reread(bundle.extractor, bundle.tested, bundle.record.parameters)
        _check_figures(bundle, readings)
        if receipt and receipt.data_commitment is None:
            # It commits to no weights, so the key alone must prove the mark.
            _check_verdict(*_measure(bundle, readings, None))
    except ScannerError as error:
        raise EvidenceError(str(error)) from None
    return bundle, actual


def measure(bundle: Bundle, readings: Sequence[Reading]) -> tuple[Figures | None, int]:
    """The figures of the test, and how many functions match the release's. Every release must give the verdict."""
    results = [_measure(bundle, readings, excerpt.data) for excerpt in bundle.excerpts]
    results = results or [_measure(bundle, readings, None)]
    for figures, matched in results:
        _check_verdict(figures, matched)
    return results[0]


def _measure(bundle: Bundle, readings: Sequence[Reading], data: bytes | None) -> tuple[Figures | None, int]:
    record, figures, matched = bundle.record, None, 0
    if bundle.key:
        figures = recount(readings, bundle.key, record.parameters, data, record.correction).figures
    if data:
        matched = len(Aligner([Registered.from_bytes(data)]).align(JoinedReadings.of(readings)).functions)
    return figures, matched


def _check_verdict(figures: Figures | None, matched: int) -> None:
    if figures and figures.hits < figures.needed:
        raise EvidenceError(f"the files give {figures.hits} hits in {figures.trials}, and proof takes {figures.needed}")
    if not figures and not matched:
        raise EvidenceError("the files hold no function of the release")


def check_commitments(bundle: Bundle) -> None:
    record = bundle.record
    if not all(is_excerpt(excerpt.data, excerpt.digests) for excerpt in bundle.excerpts):
        raise EvidenceError("the fingerprints and weights are not among those of the release")
    if bundle.key is None:
        return
    expected = {
        "key_commitment": commit_to(bundle.key),
        "extractor_sha256": bundle.extractor.digest,
        **{name: getattr(record, name) for name in ("owner", "work", "recipient", "parameters")},
    }
    former = {name: record.former_names.get(name, []) for name in ("work", "recipient")}
    for receipt in bundle.receipts:
        for name, value in expected.items():
            if getattr(receipt, name) not in (value, *former.get(name, ())):
                raise EvidenceError(f"the bundle does not agree with its delivery record on {name}")
    if not all(any(_covers(receipt, excerpt) for receipt in bundle.receipts) for excerpt in bundle.excerpts):
        raise EvidenceError("no delivery record commits to these fingerprints and weights")


def _covers(receipt: Receipt, excerpt: Excerpt) -> bool:
    return (receipt.release, receipt.data_commitment) == (excerpt.label, commit_to_digests(excerpt.digests))


def _check_handed_over(bundle: Bundle, receipt: Receipt) -> None:
    if bundle.key is None:
        if bundle.extractor.digest != receipt.extractor_sha256:
            raise EvidenceError("the receipt commits to another extractor")
    elif receipt not in bundle.receipts:
        given = asdict(receipt)
        differences = ([name for name, value in asdict(own).items() if given[name] != value] for own in bundle.receipts)
        fewest = min(differences, key=len)
        raise EvidenceError(f"the receipt is not among the bundle's deliveries: it differs in {', '.join(fewest)}")
    key_only = bundle.key is not None and receipt.data_commitment is None
    if bundle.excerpts and not key_only and not any(_covers(receipt, excerpt) for excerpt in bundle.excerpts):
        fitting = " or ".join(bundle.record.releases)
        raise EvidenceError(f"the receipt does not commit to the weights tested, of release {fitting}")


def _check_figures(bundle: Bundle, readings: Sequence[Reading]) -> None:
    figures, matched = measure(bundle, readings)
    recorded = bundle.record.figures
    # The last digits of a logarithm differ from one processor to another.
    if figures and recorded and math.isclose(figures.log10_p, recorded.log10_p, abs_tol=1e-6):
        figures = replace(figures, log10_p=recorded.log10_p)
    if (figures, matched) != (recorded, bundle.record.matched_functions):
        raise EvidenceError("the files do not give the figures that the bundle records")

"""A receipt goes with a delivery and commits the owner to a key, without telling it. Needs no database."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path

from model.errors import ScannerError
from registry.trees import digest_of

FORMAT = 1


def commit_to(key: bytes) -> str:
    """A key is random and too long to guess, so its hash both hides it and binds to it."""
    return hashlib.sha256(b"scanner key commitment 1\0" + key).hexdigest()


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@dataclass(frozen=True)
class Receipt:
    owner: str
    work: str
    recipient: str | None
    release: str
    delivered_at: str
    parameters: bool
    key_commitment: str
    extractor_sha256: str
    registered_data_sha256: str | None  # none with --key-only
    tree_sha256: str

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT, **asdict(self)}, indent=2) + "\n"

    @staticmethod
    def from_json(text: str | bytes) -> "Receipt":
        try:
            fields = dict(json.loads(text))
            if fields.pop("format") != FORMAT:
                raise ScannerError("the receipt has a newer format: upgrade scanner")
            return Receipt(**fields)
        except (KeyError, TypeError, ValueError):
            raise ScannerError("the receipt is damaged, or was not written by `scanner embed`") from None


def check_receipt(
    receipt: Receipt,
    key: bytes | None = None,
    extractor: bytes | None = None,
    registered: bytes | None = None,
    tree: Path | None = None,
) -> dict[str, bool]:
    """For each thing given, whether it is the one that the receipt commits to."""
    checks = {}
    if key is not None:
        checks["key"] = commit_to(key) == receipt.key_commitment
    if extractor is not None:
        checks["extractor"] = sha256(extractor) == receipt.extractor_sha256
    if registered is not None:
        checks["registered data"] = sha256(registered) == receipt.registered_data_sha256
    if tree is not None:
        checks["tree"] = digest_of(tree) == receipt.tree_sha256
    return checks

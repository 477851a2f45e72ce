"""Finds the name that a mistyped one stands for, and the names that a renamed mark had before."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from registry.marks.receipts import Receipt

_CLOSE = 0.8  # set by judgement: one slip in a name of five letters still counts


def near_miss(name: str, known: Iterable[str]) -> str | None:
    """The known name that this may be a slip for. Case and punctuation do not count, and numbers must be equal."""
    numbers = re.findall(r"\d+", name)
    candidates = {_plain(other): other for other in sorted(known) if re.findall(r"\d+", other) == numbers}
    plain = _plain(name)
    swapped = (plain[:at] + plain[at + 1] + plain[at] + plain[at + 2 :] for at in range(len(plain) - 1))
    close = get_close_matches(plain, candidates, 1, _CLOSE) or [each for each in swapped if each in candidates]
    return candidates[close[0]] if close else None


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold()) or name


def former_names(receipts: Iterable[Receipt], work: str, recipient: str | None) -> dict[str, list[str]]:
    """The other names that a mark's receipts state, as in `{"recipient": ["Acme Crop"]}`."""
    former: dict[str, list[str]] = {}
    for receipt in receipts:
        for field, stated, current in ("work", receipt.work, work), ("recipient", receipt.recipient, recipient):
            if stated and current and stated not in (current, *former.get(field, ())):
                former.setdefault(field, []).append(stated)
    return former

"""Recipients' names, from the command line or a CSV, and the folder that each one gets."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from model.errors import ScannerError
from registry.trees import VERSION_CONTROL

_DELIMITERS = ",;\t|"
_SLASH = re.compile(r"[/\\]")
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\ufeff\u00ad"))
_MAX_NAME_BYTES = 200
_DEBRIS = re.compile(r"(?:grand |sub)?totals?:?|sum|#(?:N/A|[A-Z]+(?:/0)?[!?])", re.IGNORECASE)

Line = tuple[int, list[str]]


def tidy(name: str) -> str:
    """One spelling for names that look the same, so that one recipient does not become two."""
    return " ".join(unicodedata.normalize("NFC", name.translate(_INVISIBLE)).split())


def checked(name: str) -> str:
    name = tidy(name)
    if not name:
        raise ValueError("is empty")
    if any(unicodedata.category(c) in ("Cc", "Cs") for c in name):
        raise ValueError("holds a control character")
    if len(name.encode()) > _MAX_NAME_BYTES:
        raise ValueError(f"is longer than {_MAX_NAME_BYTES} bytes")
    return name


def folder_of(name: str) -> str:
    """The name itself, with `_` for a slash, as in "Nordisk A/S"."""
    if any(not part.strip(". ") for part in _SLASH.split(name)) or name.lower() in VERSION_CONTROL:
        raise ValueError("is a path, or cannot be a folder's name")
    if not any(c.isalnum() for c in name):
        raise ValueError("has no letter or digit")
    return _SLASH.sub("_", name)


def read_recipients(path: Path) -> dict[str, str]:
    """The folder of each name in the CSV's `name` column."""
    (_, header), *lines = _table(path)
    titles = [title.casefold() for title in header]
    if titles.count("name") > 1:
        raise ScannerError(f"{path} has two columns called `name`: keep one")
    column = titles.index("name")
    folders: dict[str, str] = {}
    taken: dict[str, Line] = {}
    for number, cells in lines:
        if not any(cells) or cells == header:
            continue
        where = f"{path}, row {number}"
        if any(cells[len(header) :]):
            raise ScannerError(f"{where} has more cells than the header: put quotes around a name with a comma")
        name = cells[column] if column < len(cells) else ""
        if _DEBRIS.fullmatch(name):
            raise ScannerError(f"{where}: {name!r} looks like a spreadsheet's total or error; remove or respell it")
        if any(cell.casefold() == "name" for cell in cells):
            raise ScannerError(f"{where} looks like a second header: remove the rows that are not of the table")
        try:
            folder = folder_of(checked(name))
        except ValueError as error:
            raise ScannerError(f"{where}: the name {name!r} {error}; correct it") from None
        # Some file systems ignore letter case and final dots.
        first, same = taken.setdefault(tidy(folder.casefold()).rstrip(". "), (number, cells))
        if same != cells:
            raise ScannerError(f"{where}: {name!r} would share a folder with row {first}; give each its own name")
        folders[name] = folder
    if not folders:
        raise ScannerError(f"{path} names no recipient: add one on each line under `name`")
    return folders


def _table(path: Path) -> list[Line]:
    """The rows from the header on, split by the delimiter that gives the header a `name` column."""
    try:
        lines = [line.rstrip(" \n") + "\n" for line in io.StringIO(path.read_text(encoding="utf-8-sig"))]
    except OSError as error:
        raise ScannerError(f"cannot read {path}: {error.strerror}; give --recipients a CSV file") from None
    except UnicodeDecodeError:
        raise ScannerError(f"{path} is not UTF-8 text: save it as 'CSV UTF-8'") from None
    for start, line in enumerate(lines):
        for delimiter in _DELIMITERS:
            with suppress(csv.Error):
                if "name" in (title.casefold() for title in next(_split([line], delimiter))):
                    return list(_numbered(path, lines, start, delimiter))
    raise ScannerError(f"{path} has no column called `name`: add a header line with one")


def _numbered(path: Path, lines: list[str], start: int, delimiter: str) -> Iterator[Line]:
    number = start
    try:
        for number, cells in enumerate(_split(lines[start:], delimiter), start + 1):
            yield number, cells
    except csv.Error as error:
        raise ScannerError(f"{path}, row {number + 1}: {error}; check its quotes") from None


def _split(lines: list[str], delimiter: str) -> Iterator[list[str]]:
    # Unless it is strict, a quote that is never closed swallows the recipients after it.
    for cells in csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True):
        yield [tidy(cell) for cell in cells]

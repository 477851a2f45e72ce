"""A repository list: one git URL, local path or `owner/name` a line."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

import click

from jobs.git.entry import Credential, Entry
from model.errors import ScannerError

GITHUB_URL = "https://github.com"

_SHORT = re.compile(r"(\w[\w.-]*/(?!\.\.?$)[\w.-]+?)(?:\.git)?", re.ASCII)
_URL = re.compile(r"(?P<scheme>[A-Za-z][\w+.-]*)://(?:(?P<user>[^/]*|[^/]*:(?!\d+/).*)@)?(?P<rest>[^?#]*).*")
_SCP = re.compile(r"(?:[\w.-]+@)?[\w.-]{2,}:[^@]*")
_COMMENT = re.compile(r"\s+#.*")
_ADDRESS = re.compile(r"\S/\S|\S:\S|^[./~]")
_TITLE = re.compile(r"(?:\w+[ _])?(?:repos?|repository|repositories|url|path|name)", re.IGNORECASE)
_WRITE_A_LIST = "name a file with one git URL, local path or owner/name a line"


@dataclass(frozen=True)
class Host:
    """The GitHub that `owner/name` refers to, and the only one that gets the token."""

    url: str = GITHUB_URL
    token: str | None = field(default=None, repr=False)

    @property
    def api(self) -> str:
        in_the_cloud = self.url == GITHUB_URL or self.url.endswith(".ghe.com")
        return self.url.replace("://", "://api.") if in_the_cloud else f"{self.url}/api/v3"

    def entry(self, name: str, location: str) -> Entry:
        own = self.token and origin(location) == origin(self.url)
        return Entry(name, location, Credential("x-access-token", self.token) if own and self.token else None)


def origin(url: str) -> tuple[str, str]:
    parts = urlsplit(url)
    default_port = ":443" if parts.scheme == "https" else ":80"
    return parts.scheme, parts.netloc.lower().removesuffix(default_port)


def read_list(path: Path, host: Host | None = None) -> list[Entry]:
    """The entries of a list file, or of standard input for `-`, in order and without repeats."""
    stripped = enumerate((line.strip().strip("\ufeff\u200b") for line in _text(path).splitlines()), 1)
    lines = [(number, line) for number, line in stripped if line.strip(",; \t\"'") and not line.startswith("#")]
    entries = []
    for number, line in _below_header(lines, path):
        try:
            entries.append(parse_entry(line, host or Host(), path.parent))
        except ValueError:  # the line is not quoted, since it may hold a token
            raise ScannerError(f"line {number} of {path} is not a valid URL: correct or remove it") from None
    return distinct(entries)


def _text(path: Path) -> str:
    name = str(path)
    # It is not quoted, since a URL may hold a token.
    if os.path.isdir(path) or path.suffix == ".java" or (":" in name and not os.path.exists(path)):  # noqa: PTH110, PTH112
        raise ScannerError(f"--repos takes a list and not a repository: {_WRITE_A_LIST}")
    try:
        with click.open_file(name, encoding="utf-8-sig") as file:
            return str(file.read())
    except OSError as error:
        raise ScannerError(f"cannot read the list {path}: {error.strerror}; {_WRITE_A_LIST}") from None
    except UnicodeDecodeError:
        raise ScannerError(f"the list {path} is not UTF-8 text: save it as UTF-8") from None


def _below_header(lines: list[tuple[int, str]], path: Path) -> list[tuple[int, str]]:
    """Only a spreadsheet's file has a header. Elsewhere `repo` may be a folder that is missing, and that must fail."""
    for place, (_, line) in enumerate(lines):
        cells = [cell for part in re.split("[,;\t]", line) if (cell := part.strip('" '))]
        if _find(line, path.parent) or _ADDRESS.search(line):
            break
        if any(map(_TITLE.fullmatch, cells)):
            if len(cells) > 1:
                raise ScannerError(f"the list {path} has several columns: keep only the one with the repositories")
            return lines[place + 1 :] if path.suffix.lower() in (".csv", ".tsv") else lines
    return lines


def distinct(entries: Iterable[Entry]) -> list[Entry]:
    """The first spelling of each repository, with a credential if any spelling had one."""
    kept: dict[str, Entry] = {}
    for entry in entries:
        first = kept.setdefault(entry.key, entry)
        if entry.credential and not first.credential:
            kept[entry.key] = Entry(first.name, first.location, entry.credential)
    return list(kept.values())


def parse_entry(line: str, host: Host, beside: Path) -> Entry:
    """An existing path wins: one from the current folder, else one from the folder `beside` the list."""
    text = line if _find(line, beside) else _COMMENT.sub("", line).rstrip(",; \t").strip("\"'")
    text = text.rstrip("/") or text
    if found := _find(text, beside):
        return Entry(text, found)
    if url := _URL.fullmatch(text):
        return _url_entry(url["scheme"].lower(), url["user"], url["rest"].rstrip("/"), host)
    if short := _SHORT.fullmatch(text):
        return host.entry(short[1], f"{host.url}/{short[1]}.git")
    if text.startswith(f"{origin(host.url)[1]}/"):
        return host.entry(text, f"{origin(host.url)[0]}://{text}")
    if _SCP.fullmatch(text):
        return Entry(text, text)
    # It will fail as a missing path. What stands before an `@` may be the secret of a mistyped URL.
    text = text if text.startswith(("/", ".", "~")) else text.rpartition("@")[2]
    location = os.path.realpath(os.path.expanduser(text))  # noqa: PTH111
    if os.path.exists(location):  # noqa: PTH110
        raise ValueError  # the line does not name this folder, whose scan would pass for the repository's
    return Entry(text, location)


def _url_entry(scheme: str, userinfo: str | None, rest: str, host: Host) -> Entry:
    user, _, password = (userinfo or "").partition(":")
    if scheme == "file":
        path = unquote(rest.removeprefix("localhost"))
        if not path.startswith("/"):
            raise ValueError
        return Entry(f"file://{rest}", _find(path, Path()) or os.path.realpath(path))
    location = f"ssh://{user}@{rest}" if scheme == "ssh" and user else f"{scheme}://{rest}"
    _ = urlsplit(location).port  # raises ValueError for a malformed address
    if userinfo and scheme in ("http", "https"):
        return Entry(location, location, Credential(unquote(user), unquote(password)))
    return host.entry(location, location)


def _find(text: str, beside: Path) -> str | None:
    """As git does, take a path with or without its `.git`."""
    for spelling in (text, text and f"{text}.git", text.removesuffix(".git")):
        for folder in (Path(), beside):
            path = folder / os.path.expanduser(spelling)  # noqa: PTH111  (pathlib's raises for an unknown user)
            if spelling and os.path.exists(path):  # noqa: PTH110  (pathlib's raises for a long name)
                return os.path.realpath(path)
    return None

"""Which repositories a run covers: lists and organisations, less what the patterns leave out."""

import os
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import urlsplit

from jobs.git.entry import Entry
from model.errors import ScannerError
from scanner.repo_list import Host, distinct, read_list


def github_host(url: str) -> Host:
    """Takes a server's web address or its API's, and the token from the environment."""
    url = url.rstrip("/").removesuffix("/api/v3")
    url = url if "://" in url else f"https://{url}"
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and "@" not in url
    except ValueError:
        valid = False
    if not valid:
        raise ScannerError("write --github-url as https://HOST, and put the token in GITHUB_TOKEN")
    token = os.environ.get("GITHUB_TOKEN", "").strip()
    if not (token.isascii() and token.isprintable()):
        raise ScannerError("GITHUB_TOKEN holds characters that no token has: set it again")
    web = Host(url.replace("://api.", "://"), token or None)
    return web if web.api == url else Host(url, token or None)


def gather(lists: Sequence[Path], owners: Sequence[str], host: Host, tell: Callable[[str], None]) -> list[Entry]:
    entries = [entry for path in lists for entry in read_list(path, host)]
    if owners:
        from scanner.github import GitHub

        for owner in dict.fromkeys(owners):
            name = owner.removeprefix(f"{host.url}/").strip("/@")
            if not name or "/" in name:  # it is not quoted, since a URL may hold a token
                raise ScannerError("--org takes an organisation's or user's name: list single repositories in --repos")
            listed = GitHub(host, tell).repositories(name)
            tell(f"{owner}: {len(listed):,} listed")
            entries += listed
    if not entries:
        sources = ", ".join(map(str, [*lists, *owners]))
        raise ScannerError(f"no repository to scan in {sources}: a list holds one URL, path or owner/name a line")
    return distinct(entries)


def select(entries: Sequence[Entry], include: Sequence[str], exclude: Sequence[str]) -> list[Entry]:
    chosen = [e for e in entries if (not include or _matches(e, include)) and not _matches(e, exclude)]
    if not chosen:
        raise ScannerError(f"--include and --exclude leave none of {len(entries):,} listed: check the patterns")
    return chosen


def _matches(entry: Entry, patterns: Sequence[str]) -> bool:
    """A pattern may describe the whole name, `owner/name`, or the last part alone. Case is ignored, as on GitHub."""
    name = entry.name.lower()
    parts = name.removesuffix(".git").replace(":", "/").split("/")
    spellings = (name, "/".join(parts[-2:]), parts[-1])
    return any(fnmatchcase(spelling, pattern.lower()) for pattern in patterns for spelling in spellings)

"""The environment variables that a scan's child processes must not inherit."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

TOKENS = ("GITHUB_TOKEN", "GH_TOKEN")
SECRETS = (*TOKENS, "SCANNER_DB", "PGPASSWORD")


@contextmanager
def changed_environment(changes: Mapping[str, str | None]) -> Iterator[None]:
    """Change variables for a while. None blanks one: deleting it would break threads that copy the environment."""
    before = {name: os.environ[name] for name in changes if name in os.environ}
    os.environ.update({name: value or "" for name, value in changes.items() if value or name in before})
    try:
        yield
    finally:
        os.environ.update(before)

"""Repository patterns: `*` stands for any text and `?` for one character, and letter case is ignored."""

from sqlalchemy import ColumnElement, or_

_AS_LIKE = str.maketrans({"*": "%", "?": "_", "%": "!%", "_": "!_", "!": "!!"})


def repo_matches(pattern: str, *names: ColumnElement[str]) -> ColumnElement[bool]:
    """Whether the pattern covers the whole of one of a repository's names."""
    return or_(*(name.ilike(pattern.translate(_AS_LIKE), escape="!") for name in names))

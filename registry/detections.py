"""Saves a match's evidence when it is found, since the repository may be gone tomorrow, and reads it back."""

import json
import zlib
from dataclasses import dataclass, field

from sqlalchemy import Connection, delete, insert, select, update

from registry.columns import now
from registry.receipts import sha256
from registry.results import Found
from registry.tables import contents, detections, locations, saved_files


@dataclass(frozen=True)
class SavedFile:
    path: str
    commit: str | None
    tested: bool  # it belongs to the unit; otherwise it only holds a location
    content: bytes = field(repr=False)


def save_detection(connection: Connection, run: int, finding: str, found: Found, after_disclosure: bool) -> int:
    """Returns the detection's number. The same files again only refresh its figures and locations."""
    match = found.match
    indices = list(dict.fromkeys([*match.files, *(location.file for location in match.locations)]))
    digests = [sha256(found.files[index].content) for index in indices]
    paths = [found.files[index].path for index in indices]
    digest = sha256(json.dumps([match.test, match.release, match.unit, len(match.files), paths, digests]).encode())
    figures = {"log10_p": match.log10_p, "correction": match.factor, "trials": match.trials, "hits": match.hits}
    figures |= {"needed": match.needed}
    scores = {"scores": {str(mark): int(hits) for mark, hits in match.scores.items()}}

    earlier = select(detections.c.digest, detections.c.number).where(detections.c.finding_id == finding)
    numbers: dict[str, int] = {row.digest: row.number for row in connection.execute(earlier)}
    number = numbers.get(digest, len(numbers) + 1)
    owner = {"finding_id": finding, "detection": number}
    if digest in numbers:
        change = update(detections).filter_by(finding_id=finding, number=number)
        flag = detections.c.after_disclosure | after_disclosure
        connection.execute(change.values(**figures, **scores, after_disclosure=flag))
        connection.execute(delete(locations).filter_by(**owner))
    else:
        row = {"finding_id": finding, "number": number, "digest": digest, "run_id": run, "detected_at": now()}
        row |= {"after_disclosure": after_disclosure, "release_id": match.release}
        connection.execute(insert(detections), {**row, **figures, **scores, "test": match.test, "unit": match.unit})
        files = []
        for position, (index, content) in enumerate(zip(indices, digests, strict=True)):
            file = found.files[index]
            _save_content(connection, content, file.content)
            saved = {"position": position, "tested": position < len(match.files), "content": content}
            files.append({**owner, **saved, "path": file.path, "commit_id": file.commit})
        connection.execute(insert(saved_files), files)

    positions = {index: position for position, index in enumerate(indices)}
    places = []
    for location in match.locations:
        file = found.files[location.file]
        place = {"file": positions[location.file], "path": file.path, "function": location.digest}
        place |= {"start_line": location.start_line, "end_line": location.end_line, "at_tip": file.at_tip}
        places.append({**owner, **place, "commit_id": file.commit, "first_commit": file.first_commit})
    if places:
        connection.execute(insert(locations), places)
    return number


def load_files(connection: Connection, finding: str, detection: int) -> list[SavedFile]:
    """The files of the unit in the order tested, then any others that hold a location."""
    query = (
        select(*saved_files.c["path", "commit_id", "tested"], contents.c.compressed)
        .join(contents)
        .where(saved_files.c.finding_id == finding, saved_files.c.detection == detection)
        .order_by(saved_files.c.position)
    )
    return [
        SavedFile(row.path, row.commit_id, row.tested, zlib.decompress(row.compressed))
        for row in connection.execute(query)
    ]


def _save_content(connection: Connection, digest: str, content: bytes) -> None:
    if connection.scalar(select(contents.c.digest).where(contents.c.digest == digest)) is None:
        connection.execute(insert(contents), {"digest": digest, "compressed": zlib.compress(content)})

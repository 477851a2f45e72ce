"""Formats a copy, and takes back the Java files that changed once they are shown to be the same program."""

from pathlib import Path
from typing import cast

from jobs.embed.copies import SpooledCopy
from jobs.embed.formatter import formatter_folder
from jobs.sources.listing import batches
from jobs.sources.walk import TreeItem
from model.errors import ScannerError
from model.java.source import MAX_FILE_BYTES
from model.marking.layout import same_program
from model.reading.extractor import Extractor
from model.reading.readings import Reading


def format_copy(copy: SpooledCopy, command: str, staging: Path, extractor: Extractor, parameters: bool) -> None:
    """Whatever else the formatter writes, such as a build folder, is dropped."""
    with formatter_folder(staging) as private:
        copy.write(private.tree)
        private.format(command, [item.name for item in copy.source.java])
        for batch in batches(copy.source.java):
            texts = {item: text for item in batch if (text := _formatted(private.tree, item)) != copy.read(item)}
            for item, text in texts.items():
                if not same_program(copy.read(item), text):
                    raise ScannerError(
                        f"the formatter changed more than the layout of {item.name}, so nothing was delivered: "
                        "format the source itself first, or have the formatter skip that file"
                    )
            for (item, text), reading in zip(texts.items(), extractor.read(texts.values(), parameters), strict=True):
                copy.reformat(item, text, cast(Reading, reading))


def _formatted(tree: Path, item: TreeItem) -> bytes:
    path = tree / item.name
    if path.is_symlink() or not path.is_file():
        raise ScannerError(f"the formatter removed {item.name}, so nothing was delivered: check --formatter")
    with path.open("rb") as file:
        return file.read(2 * max(item.size, MAX_FILE_BYTES))

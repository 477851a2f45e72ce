"""Reads the bits of a folder or one file from the code alone: the way back from raw mode."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jobs.embed.source import batches
from model.errors import ScannerError
from model.extractor import Extractor
from model.java.program import JavaFile
from model.reading import Reading, Unread, analyse_all, collector_paused
from model.settings import BITS
from model.weights import EXTRACTOR, Weights
from registry.trees import Entry, walk

Record = dict[str, Any]


def extract(root: Path, parameters: bool = False, model: Path | None = None) -> Iterator[Record]:
    """Each Java file with its functions and their carriers, or with the `error` that kept it from being read."""
    entries = [entry for entry in walk(root) if entry.is_java]
    if not entries:
        raise ScannerError(f"{root} holds no .java file, so there is nothing to read")
    return _records(Extractor(Weights.load(model, EXTRACTOR)), entries, parameters)


def _records(extractor: Extractor, entries: list[Entry], parameters: bool) -> Iterator[Record]:
    for batch in batches(entries):
        with collector_paused():
            files = [_analysed(entry, parameters) for entry in batch]
            readings = extractor.read_files(files)
        for entry, file, reading in zip(batch, files, readings, strict=True):
            if isinstance(file, Unread):
                yield {"path": entry.name, "functions": [], "error": file.reason}
            elif isinstance(reading, Reading):
                yield {"path": entry.name, "functions": list(_functions(file, reading))}


def _analysed(entry: Entry, parameters: bool) -> JavaFile | Unread:
    try:
        return next(analyse_all([entry.path.read_bytes()], parameters))
    except OSError as error:
        return Unread(str(error.strerror))


def _functions(file: JavaFile, reading: Reading) -> Iterator[Record]:
    symbols = iter(reading.variables["symbol"].tolist())
    for function in file.functions:
        carriers = [
            {"name": variable.name.decode(), "line": variable.line, "bits": f"{symbol:0{BITS}b}"}
            for variable, symbol in zip(function.variables, symbols, strict=False)
            if variable.carrier
        ]
        yield {
            "name": function.name.decode(errors="replace"),
            "start_line": function.start_line,
            "bits": "".join(str(carrier["bits"]) for carrier in carriers),
            "variables": carriers,
        }

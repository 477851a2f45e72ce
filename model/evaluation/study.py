"""The whole evaluation: marks and attacks batches of files, then computes every figure."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from random import Random

import numpy as np

from model.errors import ScannerError
from model.evaluation import accuracy, entropy, meaning, wording
from model.evaluation.accuracy import Figures
from model.evaluation.default_mark import default_mark
from model.evaluation.robustness import attacks, old_names, robustness
from model.evaluation.samples import LENGTHS, MarkedBatch, MarkedFile, Sample, count_variables, mark
from model.features.formats import SYMBOLS
from model.marking.embedder import Embedder
from model.marking.naming.habits import Habits
from model.marking.sites import FileSites
from model.reading.readings import collector_paused
from model.tasks import Start

_FILES_PER_TASK = 50  # chosen by hand: enough to fill the network's batches, and few enough to keep the cores busy


@dataclass(frozen=True)
class WorkBatch:
    """Some files of one work."""

    files: Sequence[tuple[str, bytes]]  # each path with its content
    work: str = ""
    habits: Habits | None = None  # of the whole work


@dataclass(frozen=True)
class Study:
    figures: dict[str, Figures]  # by section
    samples: list[Sample]  # with the default mark's names
    unread: dict[str, str]  # the reason, by path


@collector_paused()
def evaluate(
    start: Start,
    batches: Sequence[WorkBatch],
    parameters: bool = False,
    seed: int = 0,
    encoder: meaning.Encoder | None = None,
    with_secrecy: bool = True,
    on_marked: Callable[[int], None] = lambda _: None,
) -> Study:
    """Measure the model on batches of files. Without an encoder, the figures that need one are left out.

    `on_marked` is told how many files have been marked. The figures do not depend on where `start` runs its tasks.
    """
    samples: list[Sample] = []
    unread: dict[str, str] = {}
    scored: list[list[MarkedFile]] = [[] for _ in batches]
    works: dict[str, dict[str, FileSites]] = defaultdict(dict)
    files = refused = functions = 0
    embed_seconds = extract_seconds = 0.0
    for number, marked in _mark_all(start, batches, parameters, np.random.default_rng(seed)):
        samples += marked.samples
        unread |= marked.unread
        scored[number] += marked.scored
        works[batches[number].work] |= marked.sites
        files += len(marked.sites)
        refused += marked.refused
        functions += marked.functions
        embed_seconds += marked.embed_seconds
        extract_seconds += marked.extract_seconds
        on_marked(files + len(unread))
    if not any(sample.carriers for sample in samples):
        raise ScannerError(
            f"no function of {LENGTHS[0]} to {LENGTHS[-1]} tokens has a variable that can be marked: give more code"
        )
    # Each attack's draws follow those of the last, so they are one task. It takes about as long as the work left here.
    raw_mode = start(partial(_measure_raw_mode, samples, scored, parameters, seed, with_secrecy))
    names = old_names(file for batch in scored for file in batch)
    default, remarked = default_mark(list(works.values()), samples, attacks(names), parameters, Random(seed))
    default |= _secrecy(remarked, seed) if with_secrecy else {}
    checks, attacked, naturalness, secrecy = raw_mode()
    if encoder:
        naturalness |= meaning.name_similarity(samples, encoder, Random(seed))
        naturalness |= meaning.code_search(samples, encoder, Random(seed))
    figures: dict[str, Figures] = {
        "code": {
            "files": files,
            "files_unread": len(unread),
            "functions": functions,
            "functions_measured": len(samples),
            "mean_tokens": accuracy.mean(sample.length for sample in samples),
        },
        "accuracy": accuracy.accuracy(samples),
        "capacity": accuracy.capacity(samples),
        "checks": {**checks, "files_refused": refused},
        "robustness": attacked,
        "times": {
            "embed_ms_per_function": 1000 * embed_seconds / functions,
            "extract_ms_per_function": 1000 * extract_seconds / functions,
        },
        "naturalness": naturalness | wording.wording(samples),
        **secrecy,
        "default_mark": default,
    }
    return Study(figures, remarked, unread)


def _measure_raw_mode(
    samples: list[Sample],
    scored: list[list[MarkedFile]],
    parameters: bool,
    seed: int,
    with_secrecy: bool,
    embedder: Embedder,
) -> tuple[Figures, Figures, Figures, dict[str, Figures]]:
    """The checks, robustness, entropy and secrecy of the code that was marked with random bits."""
    return (
        accuracy.checks(samples),
        robustness(embedder.extractor, scored, parameters, Random(seed)),
        entropy.entropy(samples),
        _secrecy(samples, seed) if with_secrecy else {},
    )


def _secrecy(samples: Sequence[Sample], seed: int) -> dict[str, Figures]:
    from model.evaluation.secrecy import secrecy  # needs scikit-learn

    return {"secrecy": secrecy(samples, Random(seed))}


def _mark_all(
    start: Start, batches: Sequence[WorkBatch], parameters: bool, rng: np.random.Generator
) -> Iterator[tuple[int, MarkedBatch]]:
    """Mark the files with random symbols, a few in each task. Yields each task's result with its batch's number."""
    parts = [
        (number, batch.files[first : first + _FILES_PER_TASK])
        for number, batch in enumerate(batches)
        for first in range(0, len(batch.files), _FILES_PER_TASK)
    ]
    # The symbols are drawn here, in the order of the files, so the variables are counted first.
    counting = [start(partial(count_variables, batch=files, parameters=parameters)) for _, files in parts]
    marking = []
    for (number, files), counts in zip(parts, counting, strict=True):
        symbols = [rng.integers(SYMBOLS, size=count, dtype=np.uint8) for count in counts()]
        task = partial(mark, batch=files, symbols=symbols, parameters=parameters, habits=batches[number].habits)
        marking.append((number, start(task)))
    return ((number, marked()) for number, marked in marking)

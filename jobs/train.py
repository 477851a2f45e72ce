"""The training job: repositories to a corpus, the corpus to a model folder."""

import json
import random
import shutil
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from jobs.git.cache import Cache
from jobs.git.command import RepositoryError
from jobs.git.entry import Entry
from model.errors import ScannerError
from model.network.devices import pick_device
from model.settings import Recipe
from model.training import lessons
from model.training.corpus import Example, examples
from model.training.teacher import CorpusTeacher, Teacher
from model.training.trainer import Trainer

RECORD = "training.json"
_UNFINISHED = "unfinished"


Progress = Callable[[str, int, int], None]
"""Takes the stage, how much of it is done, and its total."""


def train(entries: Sequence[Entry], out: Path, recipe: Recipe, cache: Cache, device: str, progress: Progress) -> None:
    """Train a model into `out`. Called again after an interruption, it carries on."""
    pick_device(device)
    work = out / _UNFINISHED
    record: dict[str, Any] = {"recipe": asdict(recipe), "repositories": dict.fromkeys(entry.name for entry in entries)}
    labelled = work / "lessons.safetensors"
    if labelled.exists():
        begun = json.loads((work / RECORD).read_text())
        if begun["recipe"] != record["recipe"] or list(begun["repositories"]) != list(record["repositories"]):
            raise ScannerError(f"{out} holds a run with other options or repositories: repeat them, or use a new --out")
        record = begun
    elif out.exists() and any(path != work for path in out.iterdir()):
        raise ScannerError(f"{out} is not empty: choose a new --out")
    else:
        work.mkdir(parents=True, exist_ok=True)
        corpus = []
        for done, entry in enumerate(entries):
            progress("Reading repositories", done, len(entries))
            record["repositories"][entry.name], found = _read(entry, cache, recipe)
            corpus.append(found)
        (work / RECORD).write_text(json.dumps(record))
        _label(corpus, recipe, device, labelled, progress)

    trainer = Trainer(*lessons.load(labelled), recipe, device)
    recent: dict[str, float] = {}
    for losses in trainer.run(work / "checkpoint.safetensors"):
        recent = {name: 0.98 * recent.get(name, loss) + 0.02 * loss for name, loss in losses.items()}
        progress("Training", trainer.step, recipe.steps)
    for name, weights in trainer.weights().items():
        (out / name).write_bytes(weights.data)
    record |= {"variables": len(trainer.lessons), "losses": {name: round(loss, 4) for name, loss in recent.items()}}
    (out / RECORD).write_text(json.dumps(record, indent=1) + "\n")
    shutil.rmtree(work)


def _read(entry: Entry, cache: Cache, recipe: Recipe) -> tuple[str | None, list[Example]]:
    """The commit of a repository's default branch, and a sample of its variables."""
    rng = random.Random(recipe.seed)
    try:
        with cache.open(entry) as repository:
            listing = repository.head_listing()
            listing.files.sort(key=lambda file: file.path)
            rng.shuffle(listing.files)
            sources = (source for _, source in repository.sources(listing))
            return repository.refs.head, examples(sources, recipe.variables, rng)
    except RepositoryError as error:
        raise ScannerError(f"cannot read {entry.name}: {error}") from None


def _label(corpus: list[list[Example]], recipe: Recipe, device: str, path: Path, progress: Progress) -> None:
    flat = [example for repository in corpus for example in repository]
    if not flat:
        raise ScannerError("the repositories hold no Java variable that can be renamed: list others")
    teacher: Teacher
    if recipe.teacher:
        from model.training.masked_teacher import MaskedLanguageModelTeacher

        teacher = MaskedLanguageModelTeacher(recipe.teacher, device)
    else:
        teacher = CorpusTeacher(corpus)
    vocabulary = lessons.learn_vocabulary(corpus)
    labelled = lessons.label(flat, teacher, vocabulary, lambda done: progress("Asking the teacher", done, len(flat)))
    lessons.save(labelled, vocabulary, path)

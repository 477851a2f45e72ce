"""The training job: repositories to a corpus, the corpus to a model folder."""

import json
import random
import shutil
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from jobs import Progress
from jobs.cores import usable_cores
from jobs.sources.cache import Cache
from jobs.sources.entry import Entry
from jobs.sources.git.command import RepositoryError
from jobs.train_corpus import read_project, shuffled_sources
from model.errors import ScannerError
from model.network.devices import pick_device
from model.network.settings import TrainingSettings
from model.network.training import corpus
from model.network.training.batches import Batches
from model.network.training.corpus import Project
from model.network.training.suggestions import read_suggestions, suggested_renames
from model.network.training.teacher import Teacher
from model.network.training.trainer import Trainer

RECORD = "training.json"
_UNFINISHED = "unfinished"


def train(
    entries: Sequence[Entry],
    out: Path,
    recipe: TrainingSettings,
    cache: Cache,
    device: str,
    progress: Progress,
) -> None:
    """Train a model into `out`. Called again after an interruption, it carries on."""
    pick_device(device)
    suggestions = read_suggestions(Path(recipe.suggestions)) if recipe.suggestions else {}
    work = out / _UNFINISHED
    checkpoint = work / "checkpoint.safetensors"
    record: dict[str, Any] = {"recipe": asdict(recipe), "repositories": dict.fromkeys(entry.name for entry in entries)}
    if out.exists() and any(path != work for path in out.iterdir()) and not checkpoint.exists():
        raise ScannerError(f"{out} is not empty: choose a new --out")
    begun = json.loads((work / RECORD).read_text()) if (work / RECORD).exists() else None
    if begun and begun["recipe"] == record["recipe"] and list(begun["repositories"]) == list(record["repositories"]):
        record = begun
    elif checkpoint.exists():
        raise ScannerError(f"{out} holds a run with other options or repositories: repeat them, or use a new --out")
    elif work.exists():
        shutil.rmtree(work)  # nothing was learnt yet
    work.mkdir(parents=True, exist_ok=True)

    projects = _read_corpus(entries, work, record, recipe, cache, device, progress)
    if not any(project.usages for project in projects):
        raise ScannerError("the repositories hold no Java variable that can be renamed: list others")
    for project in projects:
        project.taught += suggested_renames(project.usages, suggestions)
    trainer = Trainer(Batches(projects, recipe), device, usable_cores())
    recent: dict[str, float] = {}
    for losses in trainer.run(checkpoint):
        recent |= {name: 0.98 * recent.get(name, loss) + 0.02 * loss for name, loss in losses.items()}
        progress("Training", trainer.step, trainer.steps)
    for name, weights in trainer.weights().items():
        (out / name).write_bytes(weights.data)
    record |= {
        "variables": sum(len(project.usages) for project in projects),
        "renames": sum(len(project.renames) for project in projects),
        "taught": sum(len(project.taught) for project in projects),
        "losses": {name: round(loss, 4) for name, loss in recent.items()},
    }
    (out / RECORD).write_text(json.dumps(record, indent=1) + "\n")
    shutil.rmtree(work)


def _read_corpus(
    entries: Sequence[Entry],
    work: Path,
    record: dict[str, Any],
    recipe: TrainingSettings,
    cache: Cache,
    device: str,
    progress: Progress,
) -> list[Project]:
    """Each repository is read once: what it teaches is kept in `work`, and its commit in the record there."""
    teacher = Teacher(recipe.teacher, device) if recipe.teacher else None
    projects = []
    for done, entry in enumerate(entries):
        progress("Reading repositories", done, len(entries))
        kept = work / f"{done}.json.xz"
        if not kept.exists():
            try:
                with cache.open(entry, history=True) as repository:
                    project = read_project(repository, recipe.variables, recipe.seed)
                    if teacher:
                        sources = shuffled_sources(repository, random.Random(recipe.seed))
                        project.taught = teacher.renames(sources, recipe.variables)
                    record["repositories"][entry.name] = repository.refs.head
            except RepositoryError as error:
                raise ScannerError(f"cannot read {entry.name}: {error}") from None
            (work / RECORD).write_text(json.dumps(record))
            corpus.save(project, kept)
        projects.append(corpus.load(kept))
    return projects

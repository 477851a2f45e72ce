import json
from pathlib import Path
from random import Random

import pytest
from click.testing import CliRunner

from jobs.sources.cache import Cache
from jobs.sources.entry import Entry
from jobs.train import train
from model.errors import ScannerError
from model.marking.embedder import Embedder
from model.network.settings import NetworkSizes, TrainingSettings
from model.network.training import trainer
from model.network.training.corpus import sample_usages
from model.network.training.suggestions import key_of
from model.network.weights import EXTRACTOR, Weights
from scanner.cli import main

LIBRARY = Path(__file__).parents[3] / "examples" / "library"


@pytest.mark.parametrize("extra", [[], ["--width", "16"]])
def test_a_trained_folder_marks_code(tmp_path, extra):
    (tmp_path / "list.txt").write_text(f"{LIBRARY}\n")
    out = tmp_path / "model"
    arguments = ["train", "--repos", tmp_path / "list.txt", "--out", out, "--cache-dir", tmp_path / "cache"]
    arguments = [
        *map(str, arguments),
        "--steps",
        "300" if extra else "30",
        "--batch",
        "64",
        "--hidden",
        "16",
        *extra,
    ]
    assert CliRunner().invoke(main, arguments).exit_code == 0
    assert sorted(path.name for path in out.iterdir()) == [
        "embedder.safetensors",
        "extractor.safetensors",
        "training.json",
    ]
    losses = set(json.loads((out / "training.json").read_text())["losses"])
    assert losses == {"naturalness", "shortlisting", "watermark", *(["spreading"] if extra else [])}
    assert (Weights.load(out, EXTRACTOR) == Weights.load(None, EXTRACTOR)) == (not extra)
    plans = Embedder(out).plan(path.read_bytes() for path in LIBRARY.rglob("*.java"))
    sizes = [len(palette) for plan in plans for palette in plan.palettes if palette]
    assert sum(sizes) / len(sizes) > (1.5 if extra else 3)

    again = CliRunner().invoke(main, arguments)
    assert (again.exit_code, "is not empty" in again.output) == (2, True)


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "_CHECKPOINT_STEPS", 8)
    recipe, steps = TrainingSettings(NetworkSizes(8, 8), steps=12, batch=16), []

    def run(out, recipe=recipe, stop=None):
        def progress(stage, done, total):
            if stage == "Training":
                steps.append(done)
                if done == stop:
                    raise KeyboardInterrupt

        train([Entry.of_path(LIBRARY)], tmp_path / out, recipe, Cache(tmp_path / "cache"), "cpu", progress)
        return {path.name: path.read_bytes() for path in (tmp_path / out).glob("*.safetensors")}

    with pytest.raises(KeyboardInterrupt):
        run("resumed", stop=10)
    with pytest.raises(ScannerError, match="other options"):
        run("resumed", TrainingSettings(NetworkSizes(8, 8), steps=13))
    resumed = run("resumed")
    assert steps == [*range(1, 11), *range(9, 21)]
    assert resumed == run("whole")


def test_suggested_names_are_learnt(tmp_path):
    sources = [path.read_bytes() for path in sorted(LIBRARY.rglob("*.java"))]
    usages = [usage for usage in sample_usages(sources, 6000, Random(0)) if usage.name.isalpha()]
    lines = "".join(f"{key_of(usage)}\t{usage.name}\t{usage.name}Total {usage.name}Obj\r\n" for usage in usages)
    (tmp_path / "names.tsv").write_text(lines, "utf-8-sig")
    recipe = TrainingSettings(NetworkSizes(8, 32), steps=240, batch=32, suggestions=str(tmp_path / "names.tsv"))
    train([Entry.of_path(LIBRARY)], tmp_path / "model", recipe, Cache(tmp_path / "cache"), "cpu", lambda *_: None)
    proposals = Embedder(tmp_path / "model").candidate_finder.proposer.propose(usages)
    first = [found[0].name for found in proposals.values() if found]
    assert sum(name.endswith("Total") for name in first) > len(first) / 2
    assert not any(name.endswith("Obj") for name in first)


def test_a_file_that_holds_no_suggestions_is_refused_before_any_work(tmp_path):
    (tmp_path / "names.tsv").write_text("name,other\n")
    recipe = TrainingSettings(suggestions=str(tmp_path / "names.tsv"))
    with pytest.raises(ScannerError, match="three columns"):
        train([Entry.of_path(LIBRARY)], tmp_path / "model", recipe, Cache(tmp_path / "cache"), "cpu", lambda *_: None)
    assert not (tmp_path / "model").exists()

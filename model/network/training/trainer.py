"""The training loop, with checkpoints."""

import math
import random
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

from model.marking.naming.proposer import Proposer
from model.network.devices import pick_device
from model.network.loading import fill
from model.network.reader import Reader
from model.network.training import losses
from model.network.training.batches import Batches, NamingBatch
from model.network.training.rivals import Rivals, SpreadingBatch, rivals_of, spreading_batch
from model.network.weights import EMBEDDER, EXTRACTOR, Weights
from model.network.writer import Writer

_CHECKPOINT_STEPS = 500
_WEIGHT_DECAY = 0.05
_SEEN_AGAIN = 7  # how often a new extractor meets each variable, since proposing its names takes far longer
_PROPOSED_AT_ONCE = 1024


class Trainer(Dataset[SpreadingBatch | NamingBatch]):
    """The embedder learns the authors' names. Then a new extractor, if one is asked for, learns to spread the names
    that the shipped embedder proposes.

    Last, for two thirds as many steps, the embedder learns the suggested names too, and to write for the extractor.
    """

    def __init__(self, batches: Batches, device: str = "auto", cores: int = 1) -> None:
        self.batches, self.recipe, self.device = batches, batches.recipe, pick_device(device)
        # One core cannot draw batches as fast as a GPU learns from them.
        self._workers = max(0, cores - 2) if self.device.type == "cuda" else 0
        self._rivals: list[Rivals] = []
        torch.manual_seed(self.recipe.seed)
        self.writer = Writer(self.recipe.settings, batches.vocabulary)
        self.kept = None if self.recipe.new_extractor else Weights.load(None, EXTRACTOR)
        self.reader_vocabulary = self.kept.vocabulary if self.kept else batches.vocabulary
        self.reader = Reader((self.kept or self.recipe).settings, self.reader_vocabulary.size)
        if self.kept:
            fill(self.reader, self.kept)
        self.networks = nn.ModuleDict({"reader": self.reader, "writer": self.writer}).to(self.device)
        self.optimizer = torch.optim.AdamW(
            self.networks.parameters(), betas=(0.9, 0.99), weight_decay=_WEIGHT_DECAY, fused=True
        )
        self.step = 0
        steps = self.recipe.steps
        self._authors = range(steps)
        self._spreading = range(steps, steps if self.kept else 2 * steps)
        self._finishing = range(self._spreading.stop, self._spreading.stop + 2 * steps // 3)
        self.steps = self._finishing.stop

    def __getitem__(self, step: int) -> SpreadingBatch | NamingBatch:
        if step in self._spreading:
            rng = random.Random(f"{self.recipe.seed} spreading {step}")
            return spreading_batch(self._rivals, self.recipe.batch // 2, self.reader_vocabulary, rng)
        return self.batches.naming(step, self.reader_vocabulary, finishing=step in self._finishing)

    def run(self, checkpoint: Path) -> Iterator[dict[str, float]]:
        """Train from the checkpoint on, if there is one, and yield each step's losses."""
        if checkpoint.exists():
            self._restore(checkpoint)
        if self._spreading and self.step < self._spreading.stop:
            self._rivals = self._find_rivals()
        for batch in DataLoader(self, None, sampler=range(self.step, self.steps), num_workers=self._workers):
            with _quick_products():
                parts = self._learn(batch)
            self.step += 1
            if self.step % _CHECKPOINT_STEPS == 0:
                self._save(checkpoint)
            yield parts

    def weights(self) -> dict[str, Weights]:
        """The files of a model folder."""
        return {EXTRACTOR: self.kept or self._packed(self.reader), EMBEDDER: self._packed(self.writer)}

    def _find_rivals(self) -> list[Rivals]:
        wanted = math.ceil(len(self._spreading) * (self.recipe.batch // 2) / _SEEN_AGAIN)
        usages: Any = random.Random(self.recipe.seed).sample(self.batches.usages, min(wanted, len(self.batches.usages)))
        find = partial(rivals_of, proposer=Proposer(Weights.load(None, EMBEDDER)))
        return list(
            chain.from_iterable(DataLoader(usages, _PROPOSED_AT_ONCE, num_workers=self._workers, collate_fn=find))
        )

    def _packed(self, network: nn.Module) -> Weights:
        arrays = {key: tensor.cpu().numpy() for key, tensor in network.state_dict().items()}
        return Weights.pack(arrays, self.recipe.settings, self.batches.vocabulary)

    def _learn(self, batch: Any) -> dict[str, float]:
        recipe = self.recipe
        # Seeded by the step, so that a resumed run is the same run.
        torch.manual_seed(random.Random(f"{recipe.seed} {self.step}").getrandbits(63))
        stage = next(stage for stage in (self._authors, self._spreading, self._finishing) if self.step in stage)
        progress = (self.step - stage.start) / len(stage)
        if isinstance(batch, SpreadingBatch):
            loss = losses.spreading_loss(self.reader, batch, progress)
            parts = {"spreading": loss}
        else:
            parts = losses.naming_losses(self.writer, self.reader, batch)
            natural = parts["naturalness"] + parts["shortlisting"] / 2
            loss = recipe.alpha * parts.get("watermark", 0) + (1 - recipe.alpha) * natural
        self.optimizer.param_groups[0]["lr"] = recipe.learning_rate * min(0.05 + 30 * progress, 1 - progress)
        self.optimizer.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(self.networks.parameters(), 1.0)
        self.optimizer.step()
        return {name: part.item() for name, part in parts.items()}

    def _save(self, checkpoint: Path) -> None:
        tensors: dict[str, Tensor] = {"step": torch.tensor(self.step), **self.networks.state_dict()}
        for number, state in self.optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer.{number}.{key}": value for key, value in state.items()}
        unfinished = checkpoint.with_suffix(".partial")
        safetensors.torch.save_file(tensors, unfinished)
        unfinished.replace(checkpoint)

    def _restore(self, checkpoint: Path) -> None:
        tensors = safetensors.torch.load_file(checkpoint)
        self.step = int(tensors.pop("step"))
        optimizer = self.optimizer.state_dict()
        for name in [name for name in tensors if name.startswith("optimizer.")]:
            _, number, key = name.split(".")
            optimizer["state"].setdefault(int(number), {})[key] = tensors.pop(name)
        self.networks.load_state_dict(tensors)
        self.optimizer.load_state_dict(optimizer)


@contextmanager
def _quick_products() -> Iterator[None]:
    """Training can afford matrix products of lower precision, which recent processors do much faster."""
    before = torch.get_float32_matmul_precision()
    torch.set_float32_matmul_precision("medium")
    try:
        yield
    finally:
        torch.set_float32_matmul_precision(before)

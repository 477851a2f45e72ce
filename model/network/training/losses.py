"""The embedder's losses for naturalness and for the watermark, and the spreading loss of a new extractor."""

from dataclasses import fields

import torch
from torch import Tensor
from torch.nn import functional

from model.features.formats import SYMBOLS
from model.network.reader import Reader
from model.network.training.batches import NamingBatch
from model.network.training.rivals import SpreadingBatch
from model.network.writer import FIRST_SHORTLISTED, Prompt, Writer

# An extractor that is sure early keeps its first guesses, and one that is never sure fails the read-back.
_FIRST_COST_OF_DOUBT, _LAST_COST_OF_DOUBT = 0.02, 0.12


def naming_losses(writer: Writer, reader: Reader, batch: NamingBatch) -> dict[str, Tensor]:
    """Naturalness is the cross-entropy of the authors' names.

    The watermark loss is small when the head of the symbol that a name reads as writes it, and no other head does.
    """
    device = writer.encoder.device
    copied, needed = torch.as_tensor(batch.copied, device=device), torch.as_tensor(batch.needed, device=device)
    prompt = writer.prompt(batch.menus)
    listed, place = (needed[..., None] == prompt.shortlist[:, None]).max(2)
    paths = (FIRST_SHORTLISTED + place).where(needed > 0, copied)[:, None]  # [variables, 1, steps]
    # Forcing a missed word onto the shortlist would teach the LSTM to pick the oddest word there.
    writable = (listed | (needed == 0)).all(1)
    shortlisting = -(prompt.word_scores.log_softmax(1).gather(1, needed) * (needed > 0)).sum(1).mean()
    naturalness = -(writer.follow(prompt, prompt.starts[:, :1], paths)[:, 0] * writable).mean()

    count = len(batch.written)
    if not count:
        return {"naturalness": naturalness, "shortlisting": shortlisting}
    with torch.no_grad():
        symbols = reader.forward(batch.written).argmax(1)
    first = Prompt(*(getattr(prompt, field.name)[:count] for field in fields(prompt)))
    by_head = writer.follow(first, first.starts[:, 1:], paths[:count].expand(-1, SYMBOLS, -1))
    missed = functional.nll_loss(by_head + by_head.log_softmax(1), symbols, reduction="none")
    watermark = (missed * writable[:count]).mean()
    return {"naturalness": naturalness, "shortlisting": shortlisting, "watermark": watermark}


def spreading_loss(reader: Reader, batch: SpreadingBatch, progress: float) -> Tensor:
    """The chance that two of a variable's names read as the same symbol. `progress` runs from 0 to 1."""
    worth = torch.as_tensor(batch.worth, device=reader.encoder.device)
    read = reader.forward(batch.graphs).softmax(1).view(*worth.shape, SYMBOLS)
    agreement, pairs = read @ read.transpose(1, 2), (worth[:, :, None] * worth[:, None]).triu(1)
    clashes = (pairs * agreement).sum() / pairs.sum().clamp(min=1)
    doubt = (worth * (1 - agreement.diagonal(dim1=1, dim2=2))).sum() / worth.sum()
    return clashes + (_FIRST_COST_OF_DOUBT + (_LAST_COST_OF_DOUBT - _FIRST_COST_OF_DOUBT) * progress**2) * doubt

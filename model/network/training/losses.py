"""The embedder's losses for naturalness and for the watermark, and the spreading loss of a new extractor."""

from dataclasses import fields

import torch
from torch import Tensor
from torch.nn import functional

from model.features.formats import SYMBOLS
from model.features.graphs import Graphs
from model.network.reader import Reader
from model.network.training.batches import SPREAD_NAMES, NamingBatch
from model.network.writer import FIRST_SHORTLISTED, Prompt, Writer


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


def spreading_loss(reader: Reader, graphs: Graphs, progress: float) -> Tensor:
    """The chance that none of a variable's names reads as a given symbol. `progress` runs from 0 to 1."""
    # Reading every name as a quarter of each symbol would spread them too. A power above 1 makes doubt cost.
    read = reader.forward(graphs).softmax(1).view(-1, SPREAD_NAMES, SYMBOLS) ** (1.2 + 0.3 * progress)
    return (1 - 0.999 * read).cumprod(1).mean()

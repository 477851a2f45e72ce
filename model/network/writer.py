"""The embedder's network: a graph encoder, a head for each symbol, and an LSTM that spells a name word by word.

At each step the LSTM points at one of a variable's choices: the end of the name, a word of its menu, or one of the
words of the vocabulary that the network has shortlisted for it. Given the old name, it writes another for the same
thing. With the old name hidden, as in a part of its training, it guesses the name from the context alone.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from model.features.formats import SYMBOLS
from model.features.graphs import Vocabulary
from model.marking.naming.menu import MAX_COPIED, MAX_NAME_WORDS, PLACES, Menus
from model.network.gat import GraphEncoder
from model.network.settings import NetworkSizes

END = 0
FIRST_COPIED = 1
FIRST_SHORTLISTED = FIRST_COPIED + MAX_COPIED
_SHORTLISTED = 24
_BARRED = -1e4
_DROPOUT = 0.1


@dataclass(frozen=True)
class Prompt:
    """All that the LSTM needs to write names for a batch of variables."""

    summary: Tensor  # [variables, hidden], of the context and the old name
    starts: Tensor  # [variables, 1 + symbols, 2 * hidden]: the first state for any name, then for each symbol's
    word_scores: Tensor  # [variables, vocabulary]: how likely each word that is not on the menu is to be needed
    shortlist: Tensor  # [variables, shortlisted] numbers in the vocabulary
    keys: Tensor  # [variables, choices, hidden]
    barred: Tensor  # [variables, 1, choices]: added to the scores, so that padding is never chosen


class Writer(nn.Module):
    def __init__(self, settings: NetworkSizes, vocabulary: Vocabulary) -> None:
        super().__init__()
        hidden, words = settings.hidden, len(vocabulary.words) + 1
        self.encoder = GraphEncoder(vocabulary.size, hidden, SYMBOLS)
        self.words = nn.Embedding(words, hidden, _weight=torch.randn(words, hidden) * 0.2)
        self.places = nn.Linear(PLACES, hidden, bias=False)
        self.mention = nn.Linear(hidden, hidden)
        self.copy = nn.Linear(hidden, hidden)
        self.end = nn.Parameter(torch.randn(hidden) * 0.2)
        self.mix = nn.Sequential(
            nn.LayerNorm(3 * hidden),
            nn.Dropout(_DROPOUT),
            nn.Linear(3 * hidden, 4 * hidden),
            nn.ReLU(),
            nn.Dropout(_DROPOUT),
            nn.Linear(4 * hidden, 4 * hidden),
            nn.ReLU(),
        )
        self.summarise = nn.Linear(4 * hidden, hidden)
        self.heads = nn.Linear(4 * hidden, (1 + SYMBOLS) * 2 * hidden)
        self.shortlister = nn.Linear(hidden, words)
        self.lstm = nn.LSTMCell(hidden, hidden)
        self.query = nn.Linear(hidden, hidden)

    def prompt(self, menus: Menus) -> Prompt:
        context = self.encoder(menus.graphs)
        words, places = (torch.as_tensor(array, device=context.device) for array in (menus.words, menus.places))
        count, keys = len(words), self.words(words)  # [variables, copied, hidden]
        seen = places.flatten().nonzero()[:, 0]  # most menus are half empty
        owners, bits = seen // MAX_COPIED, places.flatten()[seen, None]
        each_bit = bits >> torch.arange(PLACES, device=bits.device) & 1
        placed = self.places(each_bit.to(keys.dtype))
        mentions = torch.relu(
            self.mention(keys.flatten(0, 1).index_select(0, seen) + placed) + context.index_select(0, owners)
        )
        keys = keys.flatten(0, 1).index_add(0, seen, placed + self.copy(mentions)).view_as(keys)
        in_old_name = (bits[:, 0] & 0b1111) > 0
        pooled = context.new_zeros(2 * count, context.shape[1]).index_add(0, 2 * owners + in_old_name, mentions)
        around, old = pooled.view(count, 2, -1).unbind(1)
        mixed = self.mix(torch.cat((context, around / 8, old), 1))
        summary = self.summarise(mixed)
        starts = self.heads(mixed).unflatten(1, (1 + SYMBOLS, -1))
        starts = torch.cat((starts[:, :1], starts[:, :1] + starts[:, 1:]), 1)
        word_scores = self.shortlister(summary).scatter_(1, functional.pad(words, (1, 0)), _BARRED)
        best, shortlist = word_scores.detach().topk(min(_SHORTLISTED, word_scores.shape[1]))
        unused = functional.pad(torch.cat((places == 0, best == _BARRED), 1), (FIRST_COPIED, 0))
        barred = (unused * _BARRED).to(keys.dtype)[:, None]
        keys = torch.cat((self.end.expand(count, 1, -1), keys, self.words(shortlist)), 1)
        return Prompt(summary, starts, word_scores, shortlist, keys, barred)

    def _scores(self, prompt: Prompt, state: Tensor) -> Tensor:
        """Log-probabilities of the next choice: from [variables, paths, 2 * hidden] to [variables, paths, choices]."""
        query = self.query(state.chunk(2, 2)[0]) + prompt.summary[:, None]
        return torch.log_softmax(torch.baddbmm(prompt.barred, query, prompt.keys.transpose(1, 2)), 2)

    def _advance(self, prompt: Prompt, state: Tensor, steps: Tensor, live: Tensor) -> Tensor:
        """The states after `steps`, [variables, paths]. Only those of the `live` paths are computed."""
        rows = live.flatten().nonzero()[:, 0]
        owners, flat = rows // steps.shape[1], state.flatten(0, 1)
        inputs = prompt.keys[owners, steps.flatten()[rows]] + prompt.summary[owners]
        after = torch.cat(self.lstm(inputs, flat[rows].chunk(2, 1)), 1)
        return flat.index_copy(0, rows, after).view_as(state)

    def follow(self, prompt: Prompt, starts: Tensor, paths: Tensor) -> Tensor:
        """From [variables, paths, steps], padded with `END`, to the log-probability of each path."""
        count, each = paths.shape[:2]
        # The longest paths come first, so that those which are still going are always the first rows.
        lengths, order = (paths != END).sum(2).flatten().sort(descending=True, stable=True)
        going = lengths > torch.arange(int(lengths[0]), device=paths.device)[:, None]  # [steps, paths]
        steps, rows = going.nonzero(as_tuple=True)
        rows, longest = order[rows], len(going) + 1
        owners, choices = rows // each, paths.flatten(0, 1)[rows, steps]
        inputs = prompt.keys.flatten(0, 1).index_select(0, owners * prompt.keys.shape[1] + choices)
        inputs = inputs + prompt.summary.index_select(0, owners)
        hidden, cell = starts.expand(-1, each, -1).flatten(0, 1).index_select(0, order).chunk(2, 1)
        hiddens = [hidden]
        for words in torch.split(inputs, going.sum(1).tolist()) if len(inputs) else ():
            hidden, cell = self.lstm(words, (hidden[: len(words)], cell[: len(words)]))
            hiddens.append(hidden)
        slots = torch.cat((order * longest, rows * longest + steps + 1))  # among [variables, paths, longest]
        asked = self.query(torch.cat(hiddens)) + prompt.summary.index_select(0, slots // (each * longest))
        queries = asked.new_zeros(count * each * longest, asked.shape[1]).index_copy_(0, slots, asked)
        scores = torch.baddbmm(prompt.barred, queries.view(count, each * longest, -1), prompt.keys.transpose(1, 2))
        taken = paths[..., :longest].reshape(-1, 1)[slots]
        chosen = scores.flatten(0, 1).index_select(0, slots).log_softmax(1).gather(1, taken)[:, 0]
        return chosen.new_zeros(count * each).index_add(0, slots // longest, chosen).view(count, each)

    def search(self, prompt: Prompt, starts: Tensor, beam: int, floor: float) -> tuple[Tensor, Tensor]:
        """Beam search from each start, of which a variable may have several. Paths below `floor` are given up.

        Every path that was ever in the beam is a name, if it ends there. Returns these paths,
        [variables, starts, paths, steps], and their log-probabilities, [variables, starts, paths].
        """
        count, groups = starts.shape[:2]
        state, totals = starts, torch.zeros_like(starts[..., 0])
        paths = torch.full((count, groups, MAX_NAME_WORDS + 1), END, device=starts.device)
        group = torch.arange(groups, device=starts.device)[:, None]
        ended: list[tuple[Tensor, Tensor]] = []
        for length in range(MAX_NAME_WORDS + 1):
            extended = totals[..., None] + self._scores(prompt, state)
            if length:
                ended.append(
                    (paths.view(count, groups, -1, paths.shape[2]), extended[..., END].view(count, groups, -1).clone())
                )
            extended[..., END] = _BARRED
            width, choices = totals.shape[1] // groups, extended.shape[2]
            totals, best = extended.view(count, groups, -1).topk(beam)
            totals, steps = totals.flatten(1), (best % choices).flatten(1)
            live = totals > floor
            if length == MAX_NAME_WORDS or (length and not live.any()):
                break
            parents = (best // choices + group * width).flatten(1)
            paths = _take(paths, parents)
            paths[..., length] = steps
            state, totals = self._advance(prompt, _take(state, parents), steps, live), totals.where(live, _BARRED)
        return torch.cat([paths for paths, _ in ended], 2), torch.cat([totals for _, totals in ended], 2)


def _take(rows: Tensor, index: Tensor) -> Tensor:
    """From [variables, n, width] and [variables, m] to [variables, m, width]."""
    flat = index + torch.arange(len(rows), device=rows.device)[:, None] * rows.shape[1]
    return rows.flatten(0, 1).index_select(0, flat.flatten()).view(*index.shape, rows.shape[2])

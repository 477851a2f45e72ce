"""The paper's teacher: a masked language model guesses each variable's name from the lines that use it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import torch

from model.errors import ScannerError
from model.java.program import JavaFile, Variable
from model.marking.naming.usage import Usage, usages_of
from model.network.devices import pick_device
from model.network.training.corpus import Rename
from model.network.training.suggestions import taught
from model.reading.readings import analyse_all

_LINES = 4
_LINE_BYTES = 120  # on either side of the name
_MAX_TOKENS = 192
_VARIABLES_PER_BATCH = 16
_GUESSES = 3
_LEAST_PROBABILITY = 0.05


class Teacher:
    def __init__(self, model_name: str, device: str = "auto") -> None:
        """`model_name` is a model on the Hugging Face hub, or a folder."""
        try:
            from transformers import AutoModelForMaskedLM, AutoTokenizer
        except ImportError:
            raise ScannerError("this teacher needs `pip install '.[teacher]'`") from None
        self._device = pick_device(device)
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(model_name)
            self._model = AutoModelForMaskedLM.from_pretrained(model_name).to(self._device).eval()
        except (OSError, ValueError):
            raise ScannerError(
                f"cannot load {model_name!r} as a masked language model: check its name and the network"
            ) from None

    def renames(self, sources: Iterable[bytes], limit: int) -> list[Rename]:
        """From the names of up to `limit` variables to those of the teacher's guesses that the guard allows."""
        variables = islice(self._masked_variables(sources), limit)
        found: list[Rename] = []
        while batch := list(islice(variables, _VARIABLES_PER_BATCH)):
            for (usage, _), guesses in zip(batch, self._guesses([text for _, text in batch]), strict=True):
                found += taught(usage, guesses)
        return found

    def _masked_variables(self, sources: Iterable[bytes]) -> Iterator[tuple[Usage, str]]:
        for file in analyse_all(sources, parameters=False):
            if isinstance(file, JavaFile):
                for function in file.functions:
                    for variable, usage in zip(function.variables, usages_of(function, file.source.text), strict=True):
                        if variable.carrier:
                            yield usage, self._masked(variable, file.source.text)

    def _masked(self, variable: Variable, text: bytes) -> str:
        """The first lines that use a variable, with a mask wherever its name stands."""
        mask: str = self._tokenizer.mask_token
        lines = {}
        for offset in variable.offsets[:_LINES]:
            start = offset - len(text[max(0, offset - _LINE_BYTES) : offset].rpartition(b"\n")[2])
            end = offset + len(variable.name)
            end += len(text[end : end + _LINE_BYTES].partition(b"\n")[0])
            cuts = [cut for cut in variable.offsets if start <= cut < end]
            spans = zip([start, *(cut + len(variable.name) for cut in cuts)], [*cuts, end], strict=True)
            lines[start] = mask.join(text[a:b].decode(errors="replace").replace(mask, "") for a, b in spans)
        return " ".join(" ".join(lines.values()).split())

    @torch.inference_mode()
    def _guesses(self, texts: Sequence[str]) -> list[list[str]]:
        """For each text, the likeliest words for its masks, on average over them."""
        inputs = self._tokenizer(texts, padding=True, truncation=True, max_length=_MAX_TOKENS, return_tensors="pt")
        masks = (inputs["input_ids"] == self._tokenizer.mask_token_id).to(self._device)
        probabilities = self._model(**inputs.to(self._device)).logits[masks].softmax(1)
        guesses = []
        for each in probabilities.split(masks.sum(1).tolist()):
            best, numbers = each.mean(0).topk(_GUESSES)
            likely = numbers[best >= _LEAST_PROBABILITY].tolist()
            guesses.append(list(dict.fromkeys(self._tokenizer.decode([number]).strip().lower() for number in likely)))
        return guesses

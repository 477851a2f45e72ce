"""The sizes of the networks."""

from dataclasses import dataclass

BITS = 2
"""Bits a variable."""
SYMBOLS = 1 << BITS


@dataclass(frozen=True)
class Settings:
    width: int = 64  # of word embeddings and GAT layers
    hidden: int = 128  # of the classifier and the LSTM


PAPER = Settings(width=512, hidden=512)

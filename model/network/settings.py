"""The sizes of the networks, and how they are trained."""

from dataclasses import dataclass


@dataclass(frozen=True)
class NetworkSizes:
    width: int = 64  # of the extractor's GAT layers
    hidden: int = 128  # of the embedder's GAT layers, word embeddings and LSTM


PAPER = NetworkSizes(width=512, hidden=512)


@dataclass(frozen=True)
class TrainingSettings:
    settings: NetworkSizes = NetworkSizes()
    steps: int = 7000
    alpha: float = 0.3
    seed: int = 0
    batch: int = 512
    learning_rate: float = 0.004
    variables: int = 6000  # from each repository, at most
    new_extractor: bool = False  # or else the shipped one is kept
    teacher: str | None = None  # a masked language model that suggests more renames
    suggestions: str | None = None  # a file of more renames

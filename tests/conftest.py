import pytest


@pytest.fixture(scope="session")
def embedder():
    from model.embedder import Embedder

    return Embedder(device="cpu")

import os

import pytest

from tests.registry import postgres


@pytest.fixture(scope="session")
def embedder():
    from model.marking.embedder import Embedder

    return Embedder(device="cpu")


@pytest.fixture(scope="session")
def new_postgres():
    if not postgres.programs() and not os.environ.get("CI"):
        pytest.skip("PostgreSQL is not installed")
    with postgres.server() as create:
        yield create


@pytest.fixture(params=["sqlite", "postgresql"])
def place(request, tmp_path):
    """Where no registry is yet, once in each kind of database."""
    return str(tmp_path / "registry.db") if request.param == "sqlite" else request.getfixturevalue("new_postgres")()

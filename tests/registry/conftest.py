import pytest

from registry.db.database import open_registry


@pytest.fixture
def registry(place):
    with open_registry(place, create=True) as opened:
        yield opened

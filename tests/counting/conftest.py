import pytest
from counting.sandstones import use_colours_for_tokens


@pytest.fixture
def no_network(monkeypatch):
    use_colours_for_tokens(monkeypatch)

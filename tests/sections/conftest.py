import pytest
from sections.rocks import Filters, use_filters, write_rocks

from lithoscope.thinsection import backbone
from lithoscope.training.sections.train import train_sections


@pytest.fixture
def filters(monkeypatch):
    """A few filters take DINOv2's place, so that these tests need no download."""
    use_filters(monkeypatch)
    yield Filters
    backbone._opened.cache_clear()


@pytest.fixture(scope="session")
def rocks(tmp_path_factory):
    """Class folders of drawn rocks: three classes, five slides of each, two views of each slide."""
    return write_rocks(tmp_path_factory.mktemp("rocks"), slides=range(5))


@pytest.fixture(scope="session")
def new_rocks(tmp_path_factory):
    return write_rocks(tmp_path_factory.mktemp("new"), slides=[7])


@pytest.fixture(scope="session")
def own_model(rocks, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        use_filters(patch)
        model = train_sections(rocks, tmp_path_factory.mktemp("model")).model
    backbone._opened.cache_clear()
    return model

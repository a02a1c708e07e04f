import onnx
import pytest

from lithoscope.files import OutputFolder
from lithoscope.inference.model import Card, save_model

DARKNESS = """
<ir_version: 9, opset_import: ["" : 13]>
darkness (float[n, 3, h, w] images) => (float[n, 1, h, w] mask, float[n, 1, h, w] skeleton) {
    grey = ReduceMean <axes = [1]> (images)
    limit = Constant <value = float {0.4}> ()
    mask = Sub (limit, grey)
    skeleton = Identity (mask)
}"""


@pytest.fixture(scope="session")
def darkness(tmp_path_factory):
    """A model that takes every dark pixel for a joint."""
    graph = onnx.parser.parse_model(DARKNESS).SerializeToString()
    with OutputFolder(tmp_path_factory.mktemp("darkness"), "train joints") as out:
        return save_model(out, Card("joints", "darkness", "a threshold", ""), {"joints.onnx": graph})

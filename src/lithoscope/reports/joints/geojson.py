"""An image's traces for a GIS."""

from collections.abc import Sequence

import msgspec

from lithoscope.joints.measures import Jointing
from lithoscope.joints.polylines import Trace
from lithoscope.reports.joints.tables import TRACE_COLUMNS, trace_rows

# Without this, readers take the coordinates for degrees of longitude and latitude.
IMAGE_CRS = 'LOCAL_CS["Image pixels",UNIT["pixel",1],AXIS["x",EAST],AXIS["y",NORTH]]'


def traces_geojson(file: str, traces: Sequence[Trace], jointing: Jointing) -> bytes:
    """In pixels from the top left corner, with y negative downwards: where QGIS lays a plain image."""
    features = [
        {
            "type": "Feature",
            "properties": dict(zip(TRACE_COLUMNS, row, strict=True)),
            "geometry": {"type": "LineString", "coordinates": [(x + 0.5, -y - 0.5) for x, y in trace.points]},
        }
        for trace, row in zip(traces, trace_rows(file, jointing), strict=True)
    ]
    crs = {"type": "name", "properties": {"name": IMAGE_CRS}}
    return msgspec.json.encode({"type": "FeatureCollection", "crs": crs, "features": features}) + b"\n"

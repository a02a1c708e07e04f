"""What `segment` found in one image."""

from dataclasses import dataclass
from pathlib import Path

from lithoscope.images import encode, read_image, shrunk
from lithoscope.joints.measures import Jointing

THUMBNAIL_PX = 640


@dataclass(frozen=True)
class SegmentedImage:
    """`joint_share` is the mask's part of the image, in per cent; `trace_px` counts the skeleton's pixels."""

    file: str
    mask: Path
    skeleton: Path
    overlay: Path
    geojson: Path
    size_px: tuple[int, int]
    joint_share: float
    trace_px: int
    read_as_core: bool
    jointing: Jointing

    def thumbnail(self, long_edge_px: int = THUMBNAIL_PX) -> bytes:
        return encode(shrunk(read_image(self.overlay, long_edge_px / max(self.size_px)), long_edge_px))

    def _repr_jpeg_(self) -> bytes:
        return self.thumbnail()

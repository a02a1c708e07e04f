"""All that is read in a photo, and stored."""

from dataclasses import dataclass

from lithoscope.drillcore.records.tray import Tray
from lithoscope.drillcore.records.writing import NO_WRITING, Writing


@dataclass(frozen=True)
class Reading:
    """A photo with no core has a tray with no rows. `thumbnail` tells copies of the photo."""

    tray: Tray
    thumbnail: bytes
    writing: Writing = NO_WRITING

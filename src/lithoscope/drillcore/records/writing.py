"""The text that a photo shows beside its core: on boards, labels, box edges and rulers."""

from dataclasses import dataclass

from lithoscope.drillcore.records.tray import Point


@dataclass(frozen=True)
class Line:
    """Text that runs from `start` to `end` along its middle, in pixels of the photo.

    `confidence` is that of its least sure figure. `others` are further ways to read it, the likeliest first.
    """

    text: str
    start: Point
    end: Point
    height_px: float
    confidence: float = 1.0
    others: tuple[str, ...] = ()

    @property
    def middle(self) -> Point:
        return (self.start[0] + self.end[0]) / 2, (self.start[1] + self.end[1]) / 2


Writing = tuple[Line, ...]

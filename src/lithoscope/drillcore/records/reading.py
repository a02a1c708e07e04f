"""All that is read in a photo and stored: its tray, and the text beside its core."""

from dataclasses import dataclass

from lithoscope.drillcore.records.tray import Point, Tray

# The text that a photo shows beside its core: on boards, labels, box edges and rulers.


@dataclass(frozen=True)
class Line:
    """Text that runs from `start` to `end` along its middle, in pixels of the photo.

    `positions` has each character's, from 0 to 1 along the line; without them the characters are evenly
    spaced. `others` are the readings that differ by one figure or mark, each with its odds against `text`.
    """

    text: str
    start: Point
    end: Point
    height_px: float
    confidence: float = 1.0
    positions: tuple[float, ...] = ()
    others: tuple[tuple[str, float], ...] = ()

    def point_at(self, position: float) -> Point:
        (x0, y0), (x1, y1) = self.start, self.end
        return x0 + position * (x1 - x0), y0 + position * (y1 - y0)

    def middle_of(self, first: int, end: int) -> Point:
        """Where `text[first:end]` stands."""
        if not self.positions:
            return self.point_at((first + end) / 2 / len(self.text))
        return self.point_at((self.positions[first] + self.positions[end - 1]) / 2)


@dataclass(frozen=True)
class Ruler:
    """The numbers of a ruler or tape that lies along the rows, and where each stands. `unit` may be empty."""

    values: tuple[float, ...]
    points: tuple[Point, ...]
    unit: str = ""


@dataclass(frozen=True)
class Writing:
    """`lines` has all but the ruler's."""

    lines: tuple[Line, ...] = ()
    ruler: Ruler | None = None


NO_WRITING = Writing()


# All that is read in a photo, and stored.


@dataclass(frozen=True)
class Reading:
    """A photo with no core has a tray with no rows. `thumbnail` tells copies of the photo."""

    tray: Tray
    thumbnail: bytes
    writing: Writing = NO_WRITING

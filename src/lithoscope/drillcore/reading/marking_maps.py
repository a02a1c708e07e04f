"""What the markings network sees in a row's strip: markers, loggers' Xs, and ink."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from lithoscope.drillcore.reading.strips import CORE_PX, StripFrame, brightened
from lithoscope.drillcore.records.tray import Cross, Marker, MarkerKind, Point, Row
from lithoscope.images import Pixels, Raster, resized
from lithoscope.inference.model import Model, open_model
from lithoscope.inference.session import Floats, Session, as_batch, sigmoid

NETWORK = "markings.onnx"
# The strip is tall enough to show the dividers, where tickets hang and depths are written.
HEIGHT_PX, MARGIN_PX, STRIDE_PX = 144, 64, 16
CELL_PX = 4
MARKER_KINDS: tuple[MarkerKind, ...] = ("run", "sample", "spacer", "mark")
# The network's maps: a logit for each kind and for none, then these three.
NO_MARKER, STANDS, CROSS, INK = range(len(MARKER_KINDS), len(MARKER_KINDS) + 4)

LEAST_CONFIDENCE = 0.2
# The smallest marker of each kind, in cells. Its chance is the mean over so many of its best.
LEAST_CELLS = {"run": 36, "sample": 80, "spacer": 160, "mark": 20}
NEAREST = 0.25  # in diameters: patches of one kind that are nearer are one marker
# In diameters from the axis, and from the channel's end: only tickets and writing lie further out.
NEXT_ROW, END_WALL, ON_WALLS = 0.7, 0.2, ("sample", "mark")
# The network's chances at which the confidence is 0, a half and 1.
MARKER_CHANCES, CROSS_CHANCES = (0, 0.6, 1), (0.1, 0.25, 0.9)

Box = tuple[float, float, float, float]


@cache
def markings_model() -> Model:
    """Every core model, bundled or fitted to a site, works with this one."""
    return open_model("markings", "markings")


@cache
def markings_network() -> Session:
    return Session(markings_model().folder / NETWORK)


def box_round(points: ArrayLike) -> Box:
    corners = np.asarray(points).round(1)
    left, top, right, bottom = np.concatenate([corners.min(axis=0), corners.max(axis=0)]).tolist()
    return left, top, right, bottom


@dataclass(frozen=True)
class SeenMarker:
    """A marker, with the stretch of its row that it covers, and whether it stands in the channel there."""

    marker: Marker
    start: float
    end: float
    on_axis: bool
    stands: bool


@dataclass(frozen=True)
class MarkingMaps:
    """Chances for each cell of a strip, and the cells' colours."""

    frame: StripFrame
    chances: Floats
    colours: Pixels

    @classmethod
    def read(cls, photo: Raster, row: Row, network: Session) -> MarkingMaps:
        frame = StripFrame.around(row, CORE_PX, HEIGHT_PX, MARGIN_PX, STRIDE_PX)
        strip = brightened(frame.cut(photo.pixels, photo.scale))
        logits = network(as_batch([strip]))[0][0]
        odds = np.exp(logits[:STANDS] - logits[:STANDS].max(axis=0))
        chances = np.concatenate([odds / odds.sum(axis=0), sigmoid(logits[STANDS:])])
        return cls(frame, chances, resized(strip, 1 / CELL_PX))

    def markers(self) -> list[SeenMarker]:
        """A patch in which one kind is the likeliest is a marker, unless it is a shred of a likelier one."""
        chances, found = self.chances[:NO_MARKER], []
        likeliest = np.where(chances.max(axis=0) > LEAST_CONFIDENCE, chances.argmax(axis=0), NO_MARKER)
        for number, kind in enumerate(MARKER_KINDS):
            count, patches = cv2.connectedComponents((likeliest == number).astype(np.uint8), connectivity=4)
            bodies = (chances[number] * (patches == each) for each in range(1, count))
            found += [
                self._marker(kind, body) for body in bodies if kind in ON_WALLS or self._in_channel(body)
            ]
        kept: list[SeenMarker] = []
        for seen in sorted(found, key=lambda seen: -seen.marker.confidence):
            if seen.marker.confidence >= LEAST_CONFIDENCE and not any(
                self._adjoin(seen, each) for each in kept
            ):
                kept.append(seen)
        return kept

    def crosses(self) -> tuple[Cross, ...]:
        chances = self.chances[CROSS]
        confidences = np.interp(chances, CROSS_CHANCES, (0, 0.5, 1))
        peaks = (chances == cv2.dilate(chances, np.ones((5, 5), np.uint8))) & (
            confidences >= LEAST_CONFIDENCE
        )
        found = (
            Cross(self._position(x + 0.5), round(float(confidences[y, x]), 3))
            for x, y in np.argwhere(peaks.T)
        )
        return tuple(cross for cross in found if 0 < cross.at < 1)

    def ink_at(self, points: tuple[Point, ...]) -> Floats:
        """The chance, at each of those points of the photo, of ink with no break under it."""
        x, y = (self.frame.to_strip(points) // CELL_PX).astype(int).T
        return self.chances[INK, y.clip(0, HEIGHT_PX // CELL_PX - 1), x.clip(0, self.chances.shape[2] - 1)]

    def _marker(self, kind: MarkerKind, chances: Floats) -> SeenMarker:
        chance = np.sort(chances[chances > 0])[-LEAST_CELLS[kind] :].sum() / LEAST_CELLS[kind]
        confidence = float(np.interp(chance, MARKER_CHANCES, (0, 0.5, 1)))
        body = chances > chances.max() / 2
        left, top, width, height = cv2.boundingRect(body.astype(np.uint8))
        right, bottom = left + width, top + height
        corners = self.frame.to_photo(
            CELL_PX * np.array([(x, y) for x in (left, right) for y in (top, bottom)])
        )
        across = round((CELL_PX * (top + bottom) - HEIGHT_PX) / 2 / CORE_PX, 2)
        at = self._position((left + right) / 2)
        marker = Marker(at, kind, round(confidence, 3), across, box_round(corners), tint=self._tint(body))
        on_axis = top * CELL_PX < HEIGHT_PX / 2 < bottom * CELL_PX
        stands = bool(self.chances[STANDS][body].mean() > 0.5)
        return SeenMarker(marker, self._position(left), self._position(right), on_axis, stands)

    def _tint(self, body: NDArray[np.bool_]) -> tuple[int, int]:
        """That of its more colourful half, since a marker that leans has rock in its patch too."""
        tints = cv2.cvtColor(self.colours[body][None], cv2.COLOR_RGB2Lab)[0, :, 1:] - 128.0
        a, b = np.median(tints[np.hypot(*tints.T).argsort()[len(tints) // 2 :]], axis=0)
        return round(a), round(b)

    def _in_channel(self, chances: Floats) -> bool:
        y, x = CELL_PX * (np.argwhere(chances > chances.max() / 2).mean(axis=0) + 0.5)
        beyond_px = max(self.frame.x_of(0) - x, x - self.frame.x_of(1))
        return bool(abs(y - HEIGHT_PX / 2) < NEXT_ROW * CORE_PX and beyond_px < END_WALL * CORE_PX)

    def _adjoin(self, one: SeenMarker, other: SeenMarker) -> bool:
        row = self.frame.row
        along = (max(one.start, other.start) - min(one.end, other.end)) * row.length_px / row.diameter_px
        across = abs(one.marker.across - other.marker.across)
        return one.marker.kind == other.marker.kind and along < NEAREST and across < NEXT_ROW

    def _position(self, column: float) -> float:
        """Along the row, which it does not pass the ends of."""
        first, last = self.frame.x_of(0), self.frame.x_of(1)
        return float(np.clip((column * CELL_PX - first) / (last - first), 0, 1))

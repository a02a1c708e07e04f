"""How far a tray's reading lies from its label: in the log's own sound share, and piece by piece."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean, median_high

from lithoscope.drillcore.corrections.span_edits import clipped, rebuilt
from lithoscope.drillcore.evaluation.labels import RowLabel, TrayLabel
from lithoscope.drillcore.pipeline import work_out
from lithoscope.drillcore.records.drilling import Drilling, overlap
from lithoscope.drillcore.records.log import CoreLog, Interval
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.drillcore.records.photo import Photo
from lithoscope.drillcore.records.place import Place
from lithoscope.drillcore.records.tray import ROCK, Row, Span, Tray

# In core diameters: how far a piece may lie from a labelled axis, and an end from a labelled end.
OFF_AXIS = 0.6
SAME_END = 0.25


@dataclass(frozen=True)
class Tally:
    """Places found, places labelled, and the pairs among them."""

    found: int = 0
    labelled: int = 0
    paired: int = 0

    @classmethod
    def of(cls, found: Iterable[float], labelled: Iterable[float], tolerance: float) -> Tally:
        """
        >>> Tally.of([1.0, 1.1, 5.0], [1.05, 9.0], tolerance=0.2)
        Tally(found=3, labelled=2, paired=1)
        """
        free, wanted = sorted(found), sorted(labelled)
        count = len(free)
        for place in wanted:
            if (partner := next((each for each in free if abs(each - place) <= tolerance), None)) is not None:
                free.remove(partner)
        return cls(count, len(wanted), count - len(free))

    def __add__(self, other: Tally) -> Tally:
        return Tally(self.found + other.found, self.labelled + other.labelled, self.paired + other.paired)

    @property
    def f1(self) -> float:
        return 2 * self.paired / max(self.found + self.labelled, 1)


@dataclass(frozen=True)
class TrayScore:
    """Shares and errors are in points, and a bias is above the label. Finding no rock is 100 points wrong."""

    photo: str
    rows_right: bool
    labelled_share: float
    sound_bias: float
    rock_error: float
    ends: Tally

    @property
    def sound_error(self) -> float:
        return abs(self.sound_bias)


@dataclass(frozen=True)
class Scores:
    photos: int
    rows_right: int
    sound_error: float
    sound_bias: float
    rock_error: float
    f1: float

    @classmethod
    def over(cls, trays: Sequence[TrayScore]) -> Scores:
        return cls(
            len(trays),
            sum(tray.rows_right for tray in trays),
            round(fmean(tray.sound_error for tray in trays), 2),
            round(fmean(tray.sound_bias for tray in trays), 2),
            round(fmean(tray.rock_error for tray in trays), 2),
            round(sum((tray.ends for tray in trays), Tally()).f1, 3),
        )

    def __str__(self) -> str:
        return (
            f"rows right on {self.rows_right} of {self.photos} photos, sound-share error {self.sound_error} "
            f"(bias {self.sound_bias:+z}), rock error {self.rock_error}, piece-end F1 {self.f1}"
        )


def score_tray(tray: Tray, label: TrayLabel) -> TrayScore:
    truths = [row.as_row() for row in label.rows]
    placed: list[list[Span]] = [[] for _ in truths]
    homes, strays_m = [], []
    for row in tray.rows:
        lengths: Counter[int | None] = Counter()
        for span in (span for span in row.spans if span.kind in ROCK):
            index, moved, fits = _place(row, span, truths, placed)
            lengths[index if fits else None] += span.end - span.start  # type: ignore[assignment]
            if fits:
                placed[index].append(moved)
            else:
                metres_per_px = label.rows[index].length_m / truths[index].length_px
                strays_m.append((span.end - span.start) * row.length_px * metres_per_px)
        homes += [home for home, _ in lengths.most_common(1)]

    rock_m, true_rock_m = (_rock_m(label.rows, spans) for spans in (placed, [row.spans for row in truths]))
    share, true_share = (sound_share(each, label) for each in (tray, label.as_tray()))
    ends = Tally(found=2 * len(strays_m))
    for labelled, truth, spans in zip(label.rows, truths, placed, strict=True):
        tolerance = SAME_END * truth.diameter_px / truth.length_px
        found, wanted = (_piece_ends(each, labelled, tolerance) for each in (spans, truth.spans))
        ends += Tally.of(found, wanted, tolerance)
    return TrayScore(
        label.photo,
        rows_right=homes == list(range(len(truths))),
        labelled_share=true_share or 0,
        sound_bias=-100.0 if share is None else share - (true_share or 0),
        rock_error=100 * (abs(rock_m - true_rock_m) + sum(strays_m)) / sum(r.length_m for r in label.rows),
        ends=ends,
    )


def sound_share(tray: Tray, label: TrayLabel) -> float | None:
    return interval.sound_share if (interval := logged(tray, label)) else None


def _place(row: Row, span: Span, truths: list[Row], placed: list[list[Span]]) -> tuple[int, Span, bool]:
    """The nearest labelled row, the span as it lies on that, and whether it is on it, forwards and new."""
    ends = row.point_at(span.start), row.point_at(span.end)
    offsets = [max(map(truth.distance_px, ends)) / truth.diameter_px for truth in truths]
    # Rows of two boxes end to end share an axis.
    middle = row.point_at((span.start + span.end) / 2)
    beyond = [abs(truth.position_of(middle) - 0.5) > 0.55 for truth in truths]
    index = min(range(len(truths)), key=lambda i: (offsets[i] > OFF_AXIS, beyond[i], offsets[i]))
    moved = Span(truths[index].position_of(ends[0]), truths[index].position_of(ends[1]), span.kind)
    repeated = overlap(((other.start, other.end) for other in placed[index]), moved.start, moved.end)
    return index, moved, offsets[index] <= OFF_AXIS and 2 * repeated < moved.end - moved.start


def _rock_m(rows: Sequence[RowLabel], spans: Sequence[Sequence[Span]]) -> float:
    """Less what the labeller could not see."""
    return sum(
        (span.end - span.start - overlap(row.unsure, span.start, span.end)) * row.length_m
        for row, on_row in zip(rows, spans, strict=True)
        for span in on_row
        if span.kind in ROCK
    )


def _piece_ends(spans: Sequence[Span], row: RowLabel, tolerance: float) -> list[float]:
    """The two ends at a tight break count once."""
    ends: list[float] = []
    for end in sorted(end for span in spans if span.kind == "solid" for end in (span.start, span.end)):
        ends.append((ends.pop() + end) / 2 if ends and end - ends[-1] < tolerance else end)
    return [end for end in ends if all(end < a - tolerance or end > b + tolerance for a, b in row.unsure)]


# A tray that was read and its label, both worked out by the log's own rules.

NO_DEPTHS = Place()


def logged(tray: Tray, label: TrayLabel, place: Place = NO_DEPTHS) -> Interval | None:
    """The tray as one interval. None if it has no rows."""
    return next(iter(log_of(tray, label, place).intervals), None)


def log_of(tray: Tray, label: TrayLabel, place: Place) -> CoreLog:
    """At the label's scale."""
    seen = replace(tray, rows=tuple(_without_unseen(row, label) for row in tray.rows))
    photo = Photo(label.photo, Path(), "", "", Path(), place, seen)
    options = LogOptions(median_high(row.length_m for row in label.rows))
    return work_out([photo], {}, Drilling(), options)


def _without_unseen(row: Row, label: TrayLabel) -> Row:
    """What the labeller could not see is left out on both sides, as a block is."""
    for labelled in label.rows:
        truth = labelled.as_row()
        for ends in labelled.unsure:
            points = [truth.point_at(end) for end in ends]
            start, end = sorted(min(1, max(0, row.position_of(point))) for point in points)
            if start < end and row.distance_px(points[0]) < truth.diameter_px / 2:
                spans = [
                    *clipped(row.spans, 0, start),
                    Span(start, end, "block"),
                    *clipped(row.spans, end, 1),
                ]
                row = rebuilt(row, spans, row.breaks)
    return row

"""Point counts as tables, pore masks, and a report with a page for each slide."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple
from itertools import cycle

import cv2
import numpy as np
from markupsafe import Markup

from lithoscope.errors import Problem
from lithoscope.images import encode, shrunk
from lithoscope.reports.csv_files import csv_text, problems_csv
from lithoscope.reports.page import counted, render
from lithoscope.thinsection.counting.counts import SlideCount, resin_share
from lithoscope.thinsection.counting.fields import Appearance, Slide
from lithoscope.thinsection.counting.names import QFL, USUAL, Constituent, Name
from lithoscope.thinsection.counting.scene import Appearances
from lithoscope.thinsection.counting.tally import Tallies, Tally

LABELS_TABLE, LEFT_OUT, PORES = "labels.csv", "points_left_out.csv", "pores"
NAMES = ("points.csv", "modes.csv", "slides.csv", "report.html", "problems.csv", LABELS_TABLE, LEFT_OUT)
POINT_COLUMNS = ("slide", "file", "x_px", "y_px", "label", "suggested", "group", "grain_px", "named_by")
SLIDE_COLUMNS = (
    *("slide", "points", "porosity", "q", "f", "l", "name", "folk_name"),
    *("chance", "runner_up", "runner_up_chance", "folk_chance", "folk_runner_up", "folk_runner_up_chance"),
    *("settled", "why_unnamed", "porosity_low", "porosity_high", "porosity_from", "resin", "fields"),
    *("um_per_px", "scale_from", "grains", "d10_um", "d50_um", "d90_um", "sorting_phi", "sorting", "notes"),
)
POINTS_FOR_A_LABEL = 100  # a slide on a boundary never settles
COVERAGE = (
    "The limits cover the photographed fields, as you named their points. They do not cover the rock: "
    "a field of thirty grains tells little about it, however many points are named."
)
# Those of the five usual constituents, and then of the user's own.
COLOURS = ("#f2c744", "#ee7f9d", "#4f9d4a", "#2f7fe0", "#8b949c")
MORE_COLOURS = ("#e8772e", "#9467bd", "#17becf", "#8c564b", "#bcbd22", "#d62728", "#1b4f72", "#c49c94")
PORE_PAINT = (255, 0, 200)
PICTURE_PX, SMALL_PICTURE_PX, MOST_LARGE = 600, 260, 60
# Garzanti's boundaries: 10 % of each, and where two that are over 10 % are equal.
BOUNDARIES = [
    [np.roll(end, turn).tolist() for end in line]
    for line in (((10, 90, 0), (10, 0, 90)), ((0, 50, 50), (80, 10, 10)))
    for turn in range(3)
]


def count_files(
    counts: Sequence[SlideCount],
    tallies: Tallies,
    appearances: Appearances,
    grouping: str,
    problems: Sequence[Problem],
) -> Iterator[tuple[str, str]]:
    yield "points.csv", _points_table(counts, tallies.constituents)
    modes = (
        (count.slide.name, mode.constituent, *_rounded(mode.percent, mode.low, mode.high), mode.points)
        for count in counts
        for mode in count.modes
    )
    yield "modes.csv", csv_text(("slide", "constituent", "percent", "low", "high", "points"), modes)
    lines = ([cells.get(column) for column in SLIDE_COLUMNS] for cells in map(_slide_cells, counts))
    yield "slides.csv", csv_text(SLIDE_COLUMNS, lines)
    yield "problems.csv", problems_csv(problems)
    yield "report.html", _page(counts, tallies.constituents, appearances, grouping, problems)
    labels = [
        (view.path, count.name, count.slide.name)
        for count in counts
        if count.naming and (count.naming.settled or count.named >= POINTS_FOR_A_LABEL)
        for field in count.slide.fields
        for view in field.views
    ]
    if labels:
        yield LABELS_TABLE, csv_text(("file", "label", "slide"), labels)
    if absent := left_out([count.slide for count in counts], tallies):
        kept = ((t.file, p.x_px, p.y_px, p.label, p.grain_px) for t in absent for p in t.points if p.label)
        yield LEFT_OUT, csv_text(("file", "x_px", "y_px", "label", "grain_px"), kept)


def left_out(slides: Sequence[Slide], tallies: Tallies) -> list[Tally]:
    """Those with named points, of photos that are in none of the slides."""
    used = {view.digest for slide in slides for field in slide.fields for view in field.aligned}
    absent = (tally for digest, tally in tallies.photos.items() if digest not in used)
    return [tally for tally in absent if any(point.label for point in tally.points)]


def _points_table(counts: Sequence[SlideCount], constituents: Sequence[Constituent]) -> str:
    """It gives the groups of the user's own constituents, so that it can start another project."""
    groups = {each.name: each.group for each in constituents if each not in USUAL}
    lines = []
    for count in counts:
        for each in count.points:
            point, file = each.point, count.slide.fields[each.field].first.file
            more = groups.get(point.label), *_rounded(point.grain_px), point.who
            lines.append((count.slide.name, file, point.x_px, point.y_px, point.label, each.suggested, *more))
    return csv_text(POINT_COLUMNS, lines)


def _slide_cells(count: SlideCount) -> dict[str, object]:
    slide, resin = count.slide, resin_share(count.slide)
    cells: dict[str, object] = {"slide": slide.name, "points": count.named, "fields": len(slide.fields)}
    cells |= {"why_unnamed": count.why_unnamed, "notes": " ".join(count.notes)}

    def add(columns: str, *values: object) -> None:
        cells.update(zip(columns.split(), _rounded(*values), strict=True))

    if pore := count.porosity:
        add("porosity porosity_low porosity_high", pore.percent, pore.low, pore.high)
        add("porosity_from resin", "resin" if pore.low is None else "points", resin and 100 * resin)
    if naming := count.naming:
        add("q f l settled", *naming.qfl, naming.settled)
        add("name chance runner_up runner_up_chance", *astuple(naming.garzanti))
        add("folk_name folk_chance folk_runner_up folk_runner_up_chance", *astuple(naming.folk))
    if len(scales := {field.scale for field in slide.fields}) == 1 and (scale := scales.pop()):
        cells |= {"um_per_px": round(scale.um_per_px, 4), "scale_from": scale.source}
    if count.grain_size:
        add("grains d10_um d50_um d90_um sorting_phi sorting", *astuple(count.grain_size))
    return cells


def _rounded(*values: object) -> list[object]:
    return [round(value, 2) if isinstance(value, float) else value for value in values]


def chance_in_words(chance: float) -> str:
    """No count is certain.

    >>> chance_in_words(0.874), chance_in_words(1.0), chance_in_words(0.001)
    ('87 %', 'over 99 %', 'under 1 %')
    """
    return "over 99 %" if chance > 0.99 else "under 1 %" if chance < 0.01 else f"{int(100 * chance)} %"


def odds(name: Name) -> str:
    second = (
        f"; else {name.runner_up}, {chance_in_words(name.runner_up_chance or 0)}" if name.runner_up else ""
    )
    return f"Chance {chance_in_words(name.chance)}{second}".replace(" %", "\N{NO-BREAK SPACE}%")


def headline(count: SlideCount) -> str:
    pores = f"porosity {count.porosity.percent:.1f} %" if count.porosity else "no resin found"
    if count.porosity and count.porosity.low is None:
        pores += " by the resin's colour alone"
    extent = f"{counted(count.named, 'point')} named, {pores}"
    if count.naming:
        return f"{count.name} (chance {chance_in_words(count.naming.garzanti.chance)}); {extent}"
    return f"{extent}. {count.why_unnamed}" if count.named else extent


def colours_of(constituents: Sequence[Constituent]) -> dict[str, str]:
    names = [each.name for each in constituents]
    return dict(zip(names, cycle(MORE_COLOURS), strict=False)) | dict(zip(names, COLOURS, strict=False))


def triangle(counts: Sequence[SlideCount]) -> Markup:
    """The QFL diagram as SVG, with each named slide's region of doubt."""

    def place(qfl: QFL) -> tuple[float, float]:
        return round(qfl[2] + qfl[0] / 2, 2), round((100 - qfl[0]) * 0.75**0.5, 2)

    named = [count for count in counts if count.naming]
    return Markup(
        render("qfl.svg", counts=named, boundaries=BOUNDARIES, place=place, labelled=len(counts) > 1)
    )


def pore_picture(seen: Appearance, longest_px: int = 2 * PICTURE_PX) -> bytes:
    """The photo with its pores painted."""
    painted = np.where(np.asarray(seen.pores, bool)[..., None], np.array(PORE_PAINT, np.uint8), seen.pixels)
    return encode(shrunk(painted, longest_px), quality=80)


def pore_masks(slides: Sequence[Slide], appearances: Appearances) -> Iterator[tuple[str, bytes]]:
    """White on black, and of the photo's size."""
    for field in (field for slide in slides for field in slide.fields if field.resin is not None):
        pores = np.asarray(appearances(field.first).pores, np.uint8) * np.uint8(255)
        mask = cv2.resize(pores, field.first.size_px, interpolation=cv2.INTER_NEAREST_EXACT)
        yield f"{PORES}/{field.first.file}.png", encode(np.asarray(mask), ".png")


def _page(
    counts: Sequence[SlideCount],
    constituents: Sequence[Constituent],
    appearances: Appearances,
    grouping: str,
    problems: Sequence[Problem],
) -> str:
    longest_px = PICTURE_PX if len(counts) <= MOST_LARGE else SMALL_PICTURE_PX
    return render(
        "count_report.html",
        counts=counts,
        grouping=grouping,
        problems=problems,
        coverage=COVERAGE,
        colours=colours_of(constituents),
        groups={each.name: each.group for each in constituents},
        triangle=triangle,
        odds=odds,
        chance=chance_in_words,
        picture=lambda view: encode(shrunk(appearances(view).pixels, longest_px), quality=80),
        pores=lambda view: pore_picture(appearances(view), longest_px),
    )

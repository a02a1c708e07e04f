"""A project's slides and named points, worked up into each slide's modes, porosity, name and grain size."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, islice, zip_longest

import numpy as np

from lithoscope.thinsection.counting.fields import CROSSED, PLANE, Field, Scale, Slide
from lithoscope.thinsection.counting.lattice import Places, spread_points
from lithoscope.thinsection.counting.mapping import Estimator, Experience, Shares
from lithoscope.thinsection.counting.names import LEAST_POINTS, Naming, name_rock
from lithoscope.thinsection.counting.scene import Appearances, Features, Indices, Scene
from lithoscope.thinsection.counting.tally import Point, Tallies

USUAL_POINTS = 300
MOST_SLIDES_LEARNED_FROM = 8
LEAST_GRAINS = 10
SLIGHT_SHIFT = 0.005
SORTINGS = (  # Folk and Ward (1957): each class, and the phi at which it ends
    ("very well sorted", 0.35),
    ("well sorted", 0.5),
    ("moderately well sorted", 0.71),
    ("moderately sorted", 1.0),
    ("poorly sorted", 2.0),
    ("very poorly sorted", 4.0),
    ("extremely poorly sorted", np.inf),
)
UNEVEN_CHI_SQUARED = 32  # random points exceed it once in 10,000 counts


@dataclass(frozen=True)
class SlidePoint:
    """`field` counts from 0. A named point's `suggested` label was guessed without it."""

    field: int
    point: Point
    suggested: str = ""


Named = tuple[SlidePoint, ...]


@dataclass(frozen=True)
class Mode:
    """A constituent's percent of the whole field, pores included, and its 95 % limits."""

    constituent: str
    percent: float
    low: float | None = None
    high: float | None = None
    points: int = 0


@dataclass(frozen=True)
class GrainSize:
    """Of the grains' apparent diameters. Points fall on grains by area, so these are percentiles by area."""

    grains: int
    d10_um: float
    d50_um: float
    d90_um: float
    sorting_phi: float
    sorting: str


@dataclass(frozen=True)
class SlideCount:
    """`naming` is None where `why_unnamed` says why. `porosity` has limits once it is counted."""

    slide: Slide
    points: tuple[SlidePoint, ...]
    modes: tuple[Mode, ...]
    porosity: Mode | None
    naming: Naming | None
    why_unnamed: str
    grain_size: GrainSize | None
    notes: tuple[str, ...]

    @property
    def named(self) -> int:
        return sum(bool(each.point.label) for each in self.points)

    @property
    def name(self) -> str | None:
        return self.naming.garzanti.name if self.naming else None


class Project:
    """Counts slides from the tallies as they stand, and keeps what is slow to make for the last few."""

    def __init__(self, slides: Sequence[Slide], appearances: Appearances, tallies: Tallies) -> None:
        self.slides, self.tallies = slides, tallies
        self._scene = lru_cache(2)(lambda slide: Scene(slide, appearances))
        self._lesson = lru_cache(4 * len(slides))(self._lesson_of)
        self._experience = lru_cache(2)(self._experience_of)
        self._estimator = lru_cache(2)(self._estimator_for)

    def count(self, slide: Slide, first: int = USUAL_POINTS) -> SlideCount:
        points, names = points_of(slide, self.tallies, first), self.tallies.names
        named = [each for each in points if each.point.label]
        shares, suggested = self._estimate(slide, points)
        modes = self._modes(shares, named) if shares else ()
        porosity = self._porosity(slide, shares, named)
        naming = name_rock(shares, self.tallies.constituents, len(named)) if shares else "No point is named."
        slide = with_scales(slide, self.tallies)
        return SlideCount(
            slide,
            tuple(
                replace(each, suggested=names[guess] if guess >= 0 else "")
                for each, guess in zip(points, suggested, strict=True)
            ),
            modes or ((porosity,) if porosity else ()),
            porosity,
            None if isinstance(naming, str) else naming,
            naming if isinstance(naming, str) else "",
            grain_size(_diameters_um(slide, points)),
            (*_field_notes(slide), *_point_notes(slide, points), *_porosity_notes(slide, porosity)),
        )

    def _estimate(self, slide: Slide, points: Sequence[SlidePoint]) -> tuple[Shares | None, Indices]:
        """The shares, and the number of the constituent that is suggested for each point, or -1."""
        names, suggested = tuple(self.tallies.names), np.full(len(points), -1)
        others = self._counted_near(slide)
        is_named = np.array([bool(each.point.label) for each in points])
        if not (others or is_named.any()):
            return None, suggested
        experience = self._experience(others, names) if others else None
        fields, places = _places(slide, points)
        features = self._scene(slide).at(fields, places)
        if experience:
            features = experience.added_to(features)
            suggested = features["elsewhere"].argmax(1)
        if not is_named.any():
            return None, suggested
        labels = [names.index(each.point.label) for each in points if each.point.label]
        known = {kind: values[is_named] for kind, values in features.items()}
        estimator = self._estimator(slide, experience)
        shares, kriging, left_out = estimator(known, fields[is_named], np.eye(len(names))[labels])
        if kriging:
            suggested = kriging(features).argmax(1)
            suggested[is_named] = left_out.argmax(1)
        return shares, suggested

    def _counted_near(self, slide: Slide) -> tuple[tuple[Slide, Named], ...]:
        """The slides to learn from. Those that are next to it in the job are likeliest to be like it."""
        here = self.slides.index(slide)
        nearest = sorted(range(len(self.slides)), key=lambda at: abs(at - here))[1:]
        counted = ((self.slides[at], named) for at in nearest if (named := self._named(self.slides[at])))
        return tuple(islice(counted, MOST_SLIDES_LEARNED_FROM))

    def _named(self, slide: Slide) -> Named:
        held = enumerate(self.tallies.points_in(field).values() for field in slide.fields)
        return tuple(SlidePoint(number, point) for number, points in held for point in points if point.label)

    def _lesson_of(self, slide: Slide, named: Named) -> Features:
        return self._scene(slide).at(*_places(slide, named))

    def _experience_of(self, others: tuple[tuple[Slide, Named], ...], names: tuple[str, ...]) -> Experience:
        lessons = [
            (self._lesson(other, named), np.array([names.index(each.point.label) for each in named]))
            for other, named in others
        ]
        return Experience(lessons, len(names))

    def _estimator_for(self, slide: Slide, experience: Experience | None) -> Estimator:
        scene = self._scene(slide)
        everywhere = experience.added_to(scene.everywhere) if experience else scene.everywhere
        return Estimator(everywhere, scene.sample_fields)

    def _modes(self, shares: Shares, named: Sequence[SlidePoint]) -> tuple[Mode, ...]:
        labels = [each.point.label for each in named]
        return tuple(
            Mode(name, *_in_percent(shares, [at]), labels.count(name))
            for at, name in enumerate(self.tallies.names)
        )

    def _porosity(self, slide: Slide, shares: Shares | None, named: Sequence[SlidePoint]) -> Mode | None:
        """The resin's share, until there are points enough to correct it."""
        pores = [at for at, each in enumerate(self.tallies.constituents) if each.group == "pore"]
        met = sum(self.tallies.names.index(each.point.label) in pores for each in named)
        resin = resin_share(slide)
        if shares and len(named) >= LEAST_POINTS and (met or resin is not None):
            return Mode("pore", *_in_percent(shares, pores), met)
        return None if resin is None else Mode("pore", 100 * resin)


def points_of(slide: Slide, tallies: Tallies, first: int) -> list[SlidePoint]:
    """The first so many in the order of asking, and any later ones that are named.

    Points from elsewhere come first. Then the fields take turns.
    """
    foreign, planned = [], []
    for number, field in enumerate(slide.fields):
        held = tallies.points_in(field)
        plan = _plan(field.first.size_px, field.first.digest)
        asked = [held.pop(pixel) if pixel in held else Point(*pixel) for pixel in plan]
        planned.append([SlidePoint(number, point) for point in asked])
        foreign += [SlidePoint(number, point) for point in held.values()]
    points = [*foreign, *filter(None, chain.from_iterable(zip_longest(*planned)))]
    return [each for at, each in enumerate(points) if at < first or each.point.label]


def with_scales(slide: Slide, tallies: Tallies) -> Slide:
    """With the scales that were clicked, which go before any other."""

    def scaled(field: Field) -> Field:
        um_per_px = tallies.um_per_px(field)
        return replace(field, scale=Scale(um_per_px, "the scale bar")) if um_per_px else field

    return replace(slide, fields=tuple(map(scaled, slide.fields)))


@lru_cache(256)
def _plan(size_px: tuple[int, int], digest: str) -> list[tuple[int, int]]:
    return spread_points(size_px, int(digest, 16))


def _places(slide: Slide, points: Sequence[SlidePoint]) -> tuple[Indices, Places]:
    fields = np.array([each.field for each in points])
    sizes = np.array([field.first.size_px for field in slide.fields])
    return fields, (np.array([(each.point.x_px, each.point.y_px) for each in points]) + 0.5) / sizes[fields]


def _in_percent(shares: Shares, members: Sequence[int]) -> tuple[float, float, float]:
    share, low, high = shares.limits(members)
    return 100 * share, 100 * low, 100 * high


def resin_share(slide: Slide) -> float | None:
    """On a slide with resin, a field in plane light that shows none is tight."""
    if all(field.resin is None for field in slide.fields):
        return None
    return float(np.mean([field.resin or 0 for field in slide.fields if _can_show_resin(field)]))


def _can_show_resin(field: Field) -> bool:
    return field.resin is not None or field.first.light == PLANE


def _diameters_um(slide: Slide, points: Sequence[SlidePoint]) -> list[float]:
    measured = ((each.point.grain_px, slide.fields[each.field].scale) for each in points)
    return [grain_px * scale.um_per_px for grain_px, scale in measured if grain_px and scale]


def grain_size(diameters_um: Sequence[float]) -> GrainSize | None:
    """The sorting is Folk and Ward's inclusive graphic standard deviation."""
    if len(diameters_um) < LEAST_GRAINS:
        return None
    p5, p10, p16, p50, p84, p90, p95 = np.percentile(
        np.log2(diameters_um), [5, 10, 16, 50, 84, 90, 95]
    ).tolist()
    phi = (p84 - p16) / 4 + (p95 - p5) / 6.6
    sorting = next(words for words, below in SORTINGS if phi < below)
    return GrainSize(len(diameters_um), 2**p10, 2**p50, 2**p90, phi, sorting)


def _field_notes(slide: Slide) -> Iterator[str]:
    for field in slide.fields:
        for view in field.views[1:]:
            apart = f"{view.file} is not aligned with {field.first.file}"
            if not view.shift:
                yield f"{apart}, so it is shown whole, with no crosshair, and the model does not use it."
            elif max(map(abs, view.shift)) > SLIGHT_SHIFT:
                moved_px = np.hypot(*np.multiply(view.shift, view.size_px))
                yield f"{apart} as taken, and was moved {moved_px:.0f} pixels to fit."
    if resin_share(slide) is not None:
        for field in slide.fields:
            if not _can_show_resin(field) and field.first.light != CROSSED:
                yield f"No resin was found in {field.first.file}, which is left out of the resin's share."


def _are_uneven(points: Sequence[Point], size_px: tuple[int, int]) -> bool:
    """By a chi-squared test of how many lie in each ninth of the field."""
    column, row = (3 * np.array([(point.x_px, point.y_px) for point in points]) // size_px).T
    expected = len(points) / 9
    chi_squared = ((np.bincount(3 * row + column, minlength=9) - expected) ** 2).sum() / expected
    return len(points) >= LEAST_POINTS and bool(chi_squared > UNEVEN_CHI_SQUARED)


def _porosity_notes(slide: Slide, porosity: Mode | None) -> Iterator[str]:
    resin = 100 * (resin_share(slide) or 0)
    if porosity and porosity.high is not None and resin > porosity.high:
        yield (
            f"Resin seems to fill {resin:.1f} %, which is more than the points allow. "
            "Check that pores were named as pores, and look at the mask."
        )


def _point_notes(slide: Slide, points: Sequence[SlidePoint]) -> Iterator[str]:
    """Of what the limits take for granted: that the named points were not chosen by what lies there."""
    if not any(each.point.label for each in points):
        return
    for number, field in enumerate(slide.fields):
        own, file = [each.point for each in points if each.field == number], field.first.file
        named = [point for point in own if point.label]
        if not named:
            yield f"No point is named in {file}, so the shares leave it out."
            continue
        plan = set(_plan(field.first.size_px, field.first.digest))
        asked = [bool(point.label) for point in own if (point.x_px, point.y_px) in plan]
        # Points from elsewhere may fall on planned ones by chance, so only a run from the start is judged.
        if any(asked[:LEAST_POINTS]) and not all(asked[: sum(asked)]):
            yield f"Points were passed over in {file}. Name them, since leaving out hard ones is a bias."
        if _are_uneven(named, field.first.size_px):
            yield f"The named points cover {file} unevenly, so the limits may not hold."
        if not field.scale and any(point.grain_px for point in own):
            yield f"{file} has no scale, so the grains that were measured in it have no size yet."

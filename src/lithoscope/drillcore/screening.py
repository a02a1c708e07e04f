"""The step that says which placed photos an interval may rest on: none that scale or rows contradict."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import median

from lithoscope.drillcore.measuring.scale import SAME_CORE_SIZE, fills_frame, is_of_size, within
from lithoscope.drillcore.records.drilling import ROUNDING_M, Drilling, Run, runs_between
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.drillcore.records.photo import HIGH_FILL, MOST_FILL, Photo, grouped, holes_of, overfills
from lithoscope.errors import listed
from lithoscope.tables import METRES_IN

MOST_REPEATS = 3


def check(
    photos: Sequence[Photo], named: Iterable[Photo], drilling: Drilling, options: LogOptions
) -> list[Photo]:
    """`named` are photos with the depths in their names. A wrong scale may be why some have lost those."""
    as_named = {photo.name: photo for photo in named}
    distinct = [
        p if p.has_depths else as_named.get(p.name, p) for p in photos if p.tray.rows and not p.is_spare
    ]
    doubts = {photo.name: photo.place.doubt for photo in photos if photo.place.doubt}
    copies = {photo.name: fault for photo, fault in misplaced_copies(distinct)}
    faults, remarks = dict[str, str](), dict[str, str]()
    for own in holes_of(distinct):
        hole = Hole(own, drilling.runs.get(hole_key(own[0].hole), ()), options)
        causes, effects = (
            {photo.name: fault for each in checks[::-1] for photo, fault in each(hole)}
            for checks in (CAUSES, EFFECTS)
        )
        found = (
            (p.name, copies.get(p.name) or causes.get(p.name) or doubts.get(p.name) or effects.get(p.name))
            for p in own
        )
        remarks.update((photo.name, remark) for photo, remark in lost_rows(hole))
        barring = {name: fault for name, fault in found if fault}
        remarks.update((p.name, barring.pop(p.name)) for p in own if p.name in barring and _stands(p))
        faults.update(_said_once(barring))

    def checked(photo: Photo) -> Photo:
        if photo.name in faults:
            return replace(photo, counted=False).with_problems(faults[photo.name])
        return photo.with_problems(*filter(None, (remarks.get(photo.name), photo.place.remark)))

    return list(map(checked, photos))


def _stands(photo: Photo) -> bool:
    """A tray that was counted when it was accepted stays so, unless its own depths or scale have changed."""
    core = photo.footing and photo.footing.core
    return bool(core and photo.place.is_held and photo.has_depths and core.rock_m == round(photo.rock_m, 3))


def _said_once(faults: dict[str, str]) -> Iterator[tuple[str, str]]:
    """A fault of the whole hole is told in full only for its first photo."""
    repeats, firsts = Counter(faults.values()), dict[str, str]()
    for name, fault in faults.items():
        first = firsts.setdefault(fault, name)
        is_told = first != name and repeats[fault] > MOST_REPEATS
        yield name, f"It is left out for the same reason as {first}." if is_told else fault


# One hole's photos, as each check sees them.

Faults = Iterator[tuple[Photo, str]]


class Hole:
    """`placed` are the photos with depths, from the top down."""

    def __init__(self, photos: Sequence[Photo], runs: Sequence[Run], options: LogOptions) -> None:
        self.photos, self.runs, self.options = photos, runs, options
        self.placed = sorted((p for p in photos if p.has_depths and p.length_m > 0), key=lambda p: p.top_m)

    def has_loss(self, photo: Photo) -> bool:
        """Whether a reviewer or the driller says that core was lost there."""
        runs = runs_between(self.runs, photo.top_m, photo.base_m)
        return bool(photo.correction and photo.correction.losses) or any(run.loss_m for run in runs)

    def blame(self, photo: Photo, what: str) -> tuple[Photo, str]:
        return photo, f"The depths {self.options.show(photo.top_m, photo.base_m)} {what}"


# Signs that the scale, or the unit of the depths, is wrong.

# Rock takes more room in a tray than in the ground: often, and hardly ever in a whole hole.
LOOSE_FILL, MOST_USUAL_FILL = 1.1, 1.4
NEARLY_FULL = 0.85
LEAST_BOXES, MANY_BOXES = 3, 6
# Depths may span so many times a photo's channels.
MOST_OVER_CHANNELS = 10
THINNEST_CORE_MM, THINNER_THAN_N_SIZE_MM, THICKEST_CORE_MM = 20, 44, 300

UNWRAPPED = (
    "One row fills the photo, so its width may be the core's diameter or, in an unwrapped scan, its "
    "circumference. Give --unwrapped, --no-unwrapped or --row-length."
)
TOO_LARGE = "Most boxes hold more core than their depths allow. The scale is probably too large."
TOO_SMALL = (
    "The boxes are full, yet each holds about {:.0%} of its depths. The scale seems too small. "
    "If it is right, give both --row-length and --diameter."
)
TOO_LONG = "are far too long for one tray. Check them and --units, or place the lost core in review."
IN_FEET = (
    "The rock would fill these depths if they were feet, but as metres it fills a third of them. "
    'Give --units ft. If they are metres, write the "m", or confirm them in review.'
)


def core_sizes(hole: Hole) -> Faults:
    """Core of no likely size, or not of --diameter. Holes do change size, so depths may bear that out."""
    options = hole.options
    if not options.row_length_m:
        # Depths settle it if the row fills them as it is: unwrapped, it would be three times as long.
        open_ = (p for p in hole.photos if not p.has_depths or p.channels_m <= 0.5 * p.length_m)
        yield from ((p, UNWRAPPED) for p in open_ if options.unwrapped is None and fills_frame(p.tray))
    if options.diameter_mm:
        odd = [photo for photo in hole.photos if not is_of_size(photo.width_mm, options)]
        fills = [photo.fill for photo in odd if photo.has_depths and photo.length_m > 0]
        odd = [] if fills and NEARLY_FULL <= median(fills) <= HIGH_FILL else odd
        advice = f", not {options.small(options.diameter_mm)}. Check --row-length, or leave out --diameter."
    else:
        odd = [photo for photo in hole.photos if not THINNEST_CORE_MM <= photo.width_mm <= THICKEST_CORE_MM]
        advice = ". Check --row-length. If it is right, give --diameter too."
    usual = options.small(round(median(photo.width_mm for photo in odd))) if odd else ""
    yield from ((photo, f"At this scale the core would be {usual} thick{advice}") for photo in odd)


def steady_misfit(hole: Hole) -> Faults:
    """Real loss and rubble differ from box to box. A wrong scale or unit does not."""
    if not (photos := hole.placed):
        return
    bare = [photo for photo in photos if not photo.place.unit_named]
    is_thin = median(photo.width_mm for photo in photos) < THINNER_THAN_N_SIZE_MM
    is_checked = hole.options.row_length_m and hole.options.diameter_mm
    lacks = not is_checked and len(photos) >= (LEAST_BOXES if is_thin else MANY_BOXES) and _lack(photos)
    if _overflow(photos):
        yield from ((photo, TOO_LARGE) for photo in photos)
    elif hole.options.units == "m" and _fit_feet(bare, hole) and not (is_thin and lacks):
        yield from ((photo, IN_FEET) for photo in bare)
    elif lacks:
        fault = TOO_SMALL.format(_fill(photos, 0.5))
        yield from ((photo, fault) for photo in photos)


def unfit_depths(hole: Hole) -> Faults:
    """Depths stand if the user gave them, or if both neighbours share them. They may still be impossible."""
    for photo in (photo for photo in hole.photos if photo.has_depths):
        if photo.top_m < 0 or photo.length_m <= ROUNDING_M:
            yield hole.blame(photo, "do not run down the hole.")
        elif overfills(photo.solid_m, photo.length_m) and not photo.place.is_rough:
            solid = hole.options.show(photo.solid_m)
            yield hole.blame(photo, f"cannot hold its {solid} of solid core. Check them, and the scale.")
        elif photo.length_m > MOST_OVER_CHANNELS * max(photo.channels_m, 1) and not hole.has_loss(photo):
            yield hole.blame(photo, TOO_LONG)


def is_full(photo: Photo) -> bool:
    return photo.rock_m > NEARLY_FULL * photo.channels_m


def _fill(photos: Sequence[Photo], share: float) -> float:
    """The fill that this share of the photos falls short of."""
    return sorted(photo.fill for photo in photos)[int(share * len(photos))]


def _overflow(photos: Sequence[Photo]) -> bool:
    """At too large a scale, solid trays overfill, but broken ones would get by with their rubble shrunk."""
    overfull = sum(overfills(photo.solid_m, photo.length_m) for photo in photos)
    return (
        (overfull > 0 and _fill(photos, 0.25) > HIGH_FILL)
        or (overfull >= max(LEAST_BOXES, len(photos) / 5) and _fill(photos, 0.5) > LOOSE_FILL)
        or (len(photos) >= LEAST_BOXES and _fill(photos, 0.25) > MOST_USUAL_FILL)
    )


def _lack(photos: Sequence[Photo]) -> bool:
    """The fullest sixth may just be mistyped, and the emptiest quarter may really have lost core."""
    low, high = _fill(photos, 0.25), _fill(photos, 0.83)
    return NEARLY_FULL * high < low and high < NEARLY_FULL and 2 * sum(map(is_full, photos)) > len(photos)


def _fit_feet(photos: Sequence[Photo], hole: Hole) -> bool:
    """Of only a few boxes, one must be a tray of several full rows, and none be known to have lost core."""
    if len(photos) < LEAST_BOXES:
        filled = any(len(photo.tray.rows) > 1 and photo.rock_m > 0.7 * photo.channels_m for photo in photos)
        if not filled or any(photo.accepted or hole.has_loss(photo) for photo in photos):
            return False
    fills = [photo.fill / METRES_IN["ft"] for photo in photos]
    return 0.7 < median(fills) < 1.15 and _fill(photos, 0.75) < 1.5 * METRES_IN["ft"]


# Photos that show less, or more, than the trays beside them do.

# Lengths and widths are alike within this ratio.
ALIKE = 1.1
DRAW = "In review, draw the missing row or accept the tray."


def misplaced_copies(photos: Sequence[Photo]) -> Faults:
    """One picture under two sets of depths. Nothing tells which is right."""
    for copies in grouped((photo for photo in photos if photo.has_depths), lambda photo: photo.picture):
        for photo in copies if len(copies) > 1 else ():
            others = listed([other.name for other in copies[:4] if other is not photo])
            yield photo, f"This is the same photo as {others}, saved under different depths."


def cropped_trays(hole: Hole) -> Faults:
    """Part of a tray would be stretched to --row-length or, with --diameter, would seem to have lost core."""
    if not (cropped := dict.fromkeys(photo for photo in hole.photos if photo.is_cropped)):
        return
    uncut = [photo for photo in hole.photos if photo not in cropped]
    widest_mm = max((hole.options.diameter_mm or 0, *(photo.width_mm for photo in uncut)))
    usual_m = median(map(_row_m, uncut)) if uncut else 0
    for photo in cropped:
        if photo.width_mm > SAME_CORE_SIZE * widest_mm > 0 or _row_m(photo) < NEARLY_FULL * usual_m:
            yield photo, "The photo's edge cuts every row, and part of the tray seems to lie beyond it."


def missing_rows(hole: Hole) -> Faults:
    """If full rows are all that a short box has, one may be hidden or not found, and would count as lost."""
    return ((photo, f"{cause} {DRAW}") for photo, cause in _short_of_rows(hole) if is_full(photo))


def lost_rows(hole: Hole) -> Faults:
    """Core that does not fill the rows it has was most likely lost. A hole's last box may end anywhere."""
    short = (each for each in _short_of_rows(hole) if each[0] is not hole.placed[-1])
    return ((photo, f"{cause} The rest is logged as lost. {DRAW}") for photo, cause in short)


def _short_of_rows(hole: Hole) -> Faults:
    most = max((len(photo.tray.rows) for photo in hole.placed), default=0)
    for at, photo in (each for each in enumerate(hole.placed) if len(each[1].tray.rows) < most):
        beside = hole.placed[max(at - 1, 0) : at] + hole.placed[at + 1 : at + 2]
        rows, usual = len(photo.tray.rows), min((len(other.tray.rows) for other in beside), default=0)
        if rows < usual and photo.length_m - photo.channels_m > 0.6 * _row_m(photo):
            ends_early = photo is hole.placed[-1] and not within(photo.length_m, beside[0].length_m, ALIKE)
            if not (ends_early or photo.accepted or hole.has_loss(photo)):
                yield photo, f"Core was found in {rows} of the {usual} rows that the boxes beside it have."


def unequal_scans(hole: Hole) -> Faults:
    """Each lone row is taken for --row-length, so a shorter one's core comes out thicker than the others'."""
    scans = [photo for photo in hole.photos if len(photo.tray.rows) == 1 and photo.scale_from == "row length"]
    fitting = {p for p in scans if p.has_depths and within(p.length_m, p.channels_m, MOST_FILL)}
    for at, photo in enumerate(scans):
        beside = [other for other in scans[max(at - 2, 0) : at + 3] if other is not photo]
        beside = [other for other in beside if other in fitting or photo not in fitting]
        alike = sum(within(photo.width_mm, other.width_mm, ALIKE) for other in beside)
        if 2 * alike < len(beside) and not photo.accepted:
            cause = "This row is not as long as those beside it, so --row-length cannot hold for all."
            yield (
                photo,
                f"{cause} Give --diameter in its place, or accept the tray if its core is of another size.",
            )


def _row_m(photo: Photo) -> float:
    return photo.channels_m / len(photo.tray.rows)


# A photo is given the first fault that is found in it, so causes come before their effects.
CAUSES = (cropped_trays, unequal_scans, core_sizes, steady_misfit)
EFFECTS = (unfit_depths, missing_rows)

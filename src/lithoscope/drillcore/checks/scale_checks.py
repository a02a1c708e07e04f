"""Signs that the scale, or the unit of the depths, is wrong, in one photo or in a whole hole."""

from collections.abc import Iterator, Sequence
from statistics import median

from lithoscope.drillcore.measuring.scale import SAME_CORE_SIZE, fills_frame, is_cropped, is_of_size
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.drillcore.records.photo import HIGH_FILL, Photo, overfills
from lithoscope.tables import METRES_IN

Faults = Iterator[tuple[Photo, str]]

# Rock takes more room in a tray than in the ground: often, and hardly ever in a whole hole.
LOOSE_FILL, MOST_USUAL_FILL = 1.1, 1.4
NEARLY_FULL = 0.85
LEAST_BOXES, MANY_BOXES = 3, 6
THINNEST_CORE_MM, THICKEST_CORE_MM = 20, 300
THINNER_THAN_N_SIZE_MM = 44


def scale_fault(photo: Photo, options: LogOptions) -> str | None:
    if options.row_length_m:
        if options.diameter_mm or THINNEST_CORE_MM <= photo.width_mm <= THICKEST_CORE_MM:
            return None
        return f"{_thickness(photo)}. Check --row-length; if it is right, give --diameter too."
    # Depths settle it if the row fills them as it is: unwrapped, it would be three times as long.
    settled = photo.has_depths and photo.channels_m > 0.5 * photo.length_m
    if options.unwrapped is None and fills_frame(photo.tray) and not settled:
        return (
            "One row fills the photo, so its width may be the core's diameter or, in an unwrapped scan, its "
            "circumference. It was measured as a diameter. Give --unwrapped, --no-unwrapped or --row-length."
        )
    return None


def crop_faults(hole: Sequence[Photo], options: LogOptions) -> Faults:
    """Part of a tray would be stretched to --row-length or, with --diameter, would seem to have lost core."""
    cropped = [photo for photo in hole if is_cropped(photo.tray)]
    if not cropped:
        return
    uncut = [photo for photo in hole if not is_cropped(photo.tray)]
    cause = "The photo's edge cuts every row, and part of the tray seems to lie beyond it."
    if options.row_length_m:
        widest_mm = max((options.diameter_mm or 0, *(photo.width_mm for photo in uncut)))
        stretched = (photo for photo in cropped if photo.width_mm > SAME_CORE_SIZE * widest_mm > 0)
        yield from ((photo, f"{cause} {_thickness(photo)}, not {widest_mm:.0f} mm.") for photo in stretched)
    elif uncut:
        usual_m = median(map(_row_m, uncut))
        short = (photo for photo in cropped if _row_m(photo) < NEARLY_FULL * usual_m)
        yield from ((p, f"{cause} Its rows are {_row_m(p):.2f} m long, not {usual_m:.2f} m.") for p in short)


def size_faults(hole: Sequence[Photo], options: LogOptions) -> Faults:
    """Core of another size than --diameter, unless its depths bear the scale out: holes do change size."""
    if options.diameter_mm:
        others = [photo for photo in hole if not is_of_size(photo.width_mm, options)]
        fills = [photo.fill for photo in others if photo.has_depths and photo.length_m > 0]
        if not fills or not NEARLY_FULL <= median(fills) <= HIGH_FILL:
            advice = "Check --row-length and --diameter; for core of several sizes, leave out --diameter."
            yield from ((p, f"{_thickness(p)}, not {options.diameter_mm:g} mm. {advice}") for p in others)


def fill_faults(hole: Sequence[Photo], options: LogOptions) -> Faults:
    """`hole` has depths. Real loss and rubble differ from box to box; a wrong scale or unit does not."""
    bare = [photo for photo in hole if not photo.place.unit_named]
    thin = median(photo.width_mm for photo in hole) < THINNER_THAN_N_SIZE_MM
    is_checked = options.row_length_m and options.diameter_mm
    lacking = not is_checked and _lacks_steadily(hole, LEAST_BOXES if thin else MANY_BOXES)
    if _is_swollen(hole):
        fault = (
            "Nearly every box of this hole holds too much rock for its depths. Check the scale and --units."
        )
        yield from ((photo, fault) for photo in hole)
    elif options.units == "m" and _are_in_feet(bare, options) and not (thin and lacking):
        fault = (
            "Every box of this hole holds about 30 % of its depths, as if they were feet. "
            'Give --units ft; if they are metres, end them with "m" or head the table\'s columns so.'
        )
        yield from ((photo, fault) for photo in bare)
    elif lacking:
        usual = median(photo.fill for photo in hole)
        fault = (
            f"The boxes of this hole are full, yet each holds about {usual:.0%} of its depths. "
            "The scale seems too small. If it is right, give both --row-length and --diameter."
        )
        yield from ((photo, fault) for photo in hole)


def _is_swollen(hole: Sequence[Photo]) -> bool:
    """At too large a scale, solid trays overfill, but broken ones would get by with their rubble shrunk."""
    overfull = sum(overfills(photo.solid_m, photo.length_m) for photo in hole)
    fills = sorted(photo.fill for photo in hole)
    return (
        (overfull > 0 and fills[len(fills) // 4] > HIGH_FILL)
        or (overfull >= max(LEAST_BOXES, len(hole) / 5) and median(fills) > LOOSE_FILL)
        or (len(hole) >= LEAST_BOXES and fills[len(fills) // 4] > MOST_USUAL_FILL)
    )


def _lacks_steadily(hole: Sequence[Photo], least_boxes: int) -> bool:
    fills = sorted(photo.fill for photo in hole)
    # The fullest tenth may just be mistyped, and the emptiest quarter may really have lost core.
    low, high = fills[len(fills) // 4], fills[round(0.9 * (len(fills) - 1))]
    full = median(photo.rock_m / photo.channels_m for photo in hole) > NEARLY_FULL
    return len(hole) >= least_boxes and full and NEARLY_FULL * high < low and high < NEARLY_FULL


def _are_in_feet(photos: Sequence[Photo], options: LogOptions) -> bool:
    """In a tray that is measured in inches, one box is evidence enough."""
    inches = (options.row_length_m or 1) / METRES_IN["in"]
    least = 1 if abs(inches - round(inches)) < 1e-6 else LEAST_BOXES
    fills = sorted(photo.fill / METRES_IN["ft"] for photo in photos)
    return len(fills) >= least and 0.7 < median(fills) < 1.15 and fills[3 * len(fills) // 4] < 1.5


def _row_m(photo: Photo) -> float:
    return photo.channels_m / len(photo.tray.rows)


def _thickness(photo: Photo) -> str:
    return f"At this scale the core would be {photo.width_mm:.0f} mm thick"

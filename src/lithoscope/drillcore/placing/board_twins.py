"""Photos whose boards give the same depths: one box wet and dry, or a board that was not rewritten."""

from collections.abc import Sequence
from dataclasses import replace

from lithoscope.drillcore.placing import board_words as words
from lithoscope.drillcore.placing.claims import fills
from lithoscope.drillcore.placing.same_core import SAME_BOX, ends_shared
from lithoscope.drillcore.records.photo import Photo, grouped


def with_twins(hole: Sequence[Photo]) -> list[Photo]:
    """A twin takes the `picture` of its box's first photo, unless their boards say wet and dry."""
    found = {}
    read = (photo for photo in hole if photo.place.source in ("board", "table") and photo.has_depths)
    for first, *others in grouped(map(_with_state, read), lambda photo: (photo.from_m, photo.to_m)):
        found[first.name] = first
        found |= {other.name: _beside(other, first) for other in others}
    return [found.get(photo.name, photo) for photo in hole]


def _with_state(photo: Photo) -> Photo:
    """A form may print both words, and have one ringed."""
    states = {
        found[0].casefold() for line in photo.writing.lines for found in words.STATE.finditer(line.text)
    }
    if photo.place.state or len(states) != 1:
        return photo
    return replace(photo, place=replace(photo.place, state=states.pop()))


def _beside(photo: Photo, first: Photo) -> Photo:
    if photo.picture == first.picture or photo.place.state != first.place.state:
        return photo
    if (ends_shared(photo.tray, first.tray) or 0) > SAME_BOX:
        return replace(photo, picture=first.picture)
    # Where the first does not fill those depths, each may show a part of them.
    if photo.place.source != "board" or fills(first, first.length_m) < 1:
        return photo
    unplaced = replace(photo, place=replace(photo.place, from_m=None, to_m=None))
    return unplaced.remarked(
        f"Its board gives the same depths as that of {first.name}, but its rock differs."
    )

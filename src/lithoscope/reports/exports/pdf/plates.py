"""A hole's photos in their own shapes, unmarked, as many to a page as fit."""

from collections.abc import Mapping, Sequence
from functools import partial

from lithoscope.drillcore.records.photo import Photo
from lithoscope.images import encode, shrunk
from lithoscope.reports.core.drawing import Drawing, Font
from lithoscope.reports.core.holes import Hole
from lithoscope.reports.core.previews import read_preview
from lithoscope.reports.exports.pdf.paper import BODY_PT, WIDTH_PT, Body, Page, Picture

PLATE_PT, CAPTION_PT, SPACE_PT = WIDTH_PT - 24, 15, 5
# A plate is drawn up to this much smaller than it could be, if that gets another on the page.
LEAST_SHARE = 0.82
PX_PER_PT, QUALITY = 190 / 72, 75


def plate_pages(hole: Hole, twins: Mapping[str | None, Sequence[Photo]]) -> list[Page]:
    """`twins` are by the photo that stands for them. One that shows the core wet or dry follows it."""
    pages: list[list[tuple[Photo, str]]] = [[]]
    for _, photo in hole.photos:
        states = {each.place.state: each for each in (*twins.get(photo.name, ()), photo) if each.place.state}
        for each in dict.fromkeys((photo, *states.values())):
            if pages[-1] and _share([*(shown for shown, _ in pages[-1]), each]) < LEAST_SHARE:
                pages.append([])
            pages[-1].append((each, _caption(hole, photo, each.place.state)))
    return [partial(_body, plates) for plates in pages if plates]


def _caption(hole: Hole, photo: Photo, state: str) -> str:
    box = f"{'Box' if hole.boxes_numbered else 'Plate'} {hole.boxes[photo.name]}"
    return f"{box}:  {hole.unit.named(photo.from_m, photo.to_m)}{f', {state}' if state else ''}"


def _full_height(photo: Photo) -> float:
    """Two landscape photos always fit a page, and an upright one has it to itself."""
    width_px, height_px = photo.tray.size_px
    return min(
        PLATE_PT * height_px / width_px, BODY_PT / (1 + (width_px >= height_px)) - CAPTION_PT - 2 * SPACE_PT
    )


def _share(photos: Sequence[Photo]) -> float:
    room_pt = BODY_PT - SPACE_PT - len(photos) * (CAPTION_PT + SPACE_PT)
    return min(1, room_pt / sum(map(_full_height, photos)))


def _body(plates: Sequence[tuple[Photo, str]]) -> Body:
    captions, pictures, top = Drawing(WIDTH_PT, BODY_PT), [], 2.0 * SPACE_PT
    share = _share([photo for photo, _ in plates])
    for photo, caption in plates:
        height = share * _full_height(photo)
        width = height * photo.tray.size_px[0] / photo.tray.size_px[1]
        pixels = shrunk(read_preview(photo), round(PX_PER_PT * max(width, height)))
        pictures.append(Picture(encode(pixels, quality=QUALITY), (WIDTH_PT - width) / 2, top, width, height))
        captions.text(
            Font(7.5, anchor="middle", bold=True), WIDTH_PT / 2, top + height + CAPTION_PT / 2, caption
        )
        top += height + CAPTION_PT + SPACE_PT
    return [*pictures, (captions, 0)]

"""Each row of core as a straight picture, named by its hole and depths."""

import logging
from collections.abc import Iterator, Sequence
from itertools import groupby

from lithoscope.drillcore.reading.strips import StripFrame
from lithoscope.drillcore.records.log import Piece
from lithoscope.drillcore.records.photo import Photo
from lithoscope.files import file_of, sha256_of
from lithoscope.images import Pixels, encode, read_image
from lithoscope.reports.core.holes import Hole, Reach, read_preview
from lithoscope.reports.core.tables import depths_csv
from lithoscope.reports.exports.ascii_names import file_stems

STRIPS, INDEX = "strips", "strips.csv"
LONGEST_PX, QUALITY = 16_000, 90

logger = logging.getLogger(__name__)


def strip_files(holes: Sequence[Hole], unit: str) -> Iterator[tuple[str, bytes | str]]:
    stems, lines = file_stems(hole.name for hole in holes), []
    for hole in holes:
        for photo, pieces, strip in _strips(hole):
            reach = Reach(pieces[0].from_m or 0, pieces[-1].to_m or 0)
            depths = hole.unit.show(*reach).replace("–", "-")
            if (
                len(set(depths.split("-"))) > 1
            ):  # or it would have no length, and perhaps its neighbour's name
                yield (name := f"{STRIPS}/{stems[hole.name]}_{depths}{hole.unit.name}.jpg"), strip
                lines.append(
                    (hole.name, *(round(end_m, 3) for end_m in reach), name, photo.name, pieces[0].row)
                )
    yield INDEX, depths_csv(("hole", "from_m", "to_m", "file", "photo", "row"), lines, unit)


def _strips(hole: Hole) -> Iterator[tuple[Photo, list[Piece], bytes]]:
    """From the top of a row's first rock, on the left, to the base of its last."""
    photos = {photo.name: photo for _, photo in hole.photos}
    for name, in_photo in groupby((piece for _, piece in hole.pieces), lambda piece: piece.photo):
        pixels, tray = _pixels(photos[name]), photos[name].tray
        scale = max(pixels.shape[:2]) / max(tray.size_px)
        for number, in_row in groupby(in_photo, lambda piece: piece.row):
            pieces = list(in_row)
            rock = tray.rows[number - 1].between(pieces[0].span.start, pieces[-1].span.end)
            core_px = rock.diameter_px * min(scale, LONGEST_PX / rock.length_px)
            frame = StripFrame.around(rock, core_px, max(1, round(core_px)))
            yield photos[name], pieces, encode(frame.cut(pixels, scale), quality=QUALITY)


def _pixels(photo: Photo) -> Pixels:
    if file_of(photo.path).is_file() and sha256_of(photo.path) == photo.digest:
        return read_image(photo.path)
    logger.warning("%s has moved or changed, so its strips are cut from a small copy.", photo.name)
    return read_preview(photo)

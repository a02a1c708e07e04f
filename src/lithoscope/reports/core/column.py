"""The photographed core laid down a sheet, each piece at its own depth."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from lithoscope.drillcore.records.log import Piece
from lithoscope.drillcore.records.photo import Photo
from lithoscope.errors import InputError, LithoscopeError
from lithoscope.images import Pixels, read_image
from lithoscope.reports.core.holes import Hole
from lithoscope.reports.core.sheets import Sheet

PX_PER_PT = 4
WIDTH_PX = 96


def _read_preview(path: Path) -> Pixels:
    try:
        return read_image(path)
    except InputError as error:
        raise LithoscopeError(f"{path}: {error} Delete it, and run `lithoscope log` again.") from error


class CoreColumn:
    def __init__(self, photos: Iterable[Photo]) -> None:
        self._photos = {photo.name: photo for photo in photos}
        self._read = lru_cache(4)(_read_preview)

    def cut(self, hole: Hole, sheet: Sheet) -> Pixels:
        """White where there is no rock."""
        column = np.full((round(sheet.height * PX_PER_PT), WIDTH_PX, 3), 255, np.uint8)
        for (top_m, base_m), piece in sheet.on_it(hole.pieces):
            shown_m = max(top_m, sheet.depths_m[0]), min(base_m, sheet.depths_m[-1])
            top, base = (round(sheet.y(depth_m) * PX_PER_PT) for depth_m in shown_m)
            if base > top:
                start, end = ((depth_m - top_m) / (base_m - top_m) for depth_m in shown_m)
                column[top:base] = self._part(piece, start, end, base - top)
        return column

    def _part(self, piece: Piece, start: float, end: float, height_px: int) -> Pixels:
        """The piece from `start` to `end` of its length, turned upright and never mirrored."""
        photo = self._photos[piece.photo]
        preview, row = self._read(photo.preview), photo.tray.rows[piece.row - 1]
        length = np.subtract(piece.base_px, piece.top_px)
        across = -row.sideways * row.diameter_px
        corner = piece.top_px + start * length - across / 2
        matrix = np.column_stack([across / WIDTH_PX, length * (end - start) / height_px, corner])
        matrix *= preview.shape[1] / photo.tray.size_px[0]
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return np.asarray(
            cv2.warpAffine(
                preview, matrix, (WIDTH_PX, height_px), flags=flags, borderMode=cv2.BORDER_REPLICATE
            )
        )

"""A box of three rows on a bench, drawn in millimetres, with whatever writing a test puts around it."""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from lithoscope.drillcore.records.tray import Row, Span, Tray
from lithoscope.images import Raster

WHITE, YELLOW = (240, 240, 236), (235, 200, 50)


class Bench:
    """The first row's axis starts at (0, 0), and the rows are 80 mm apart."""

    def __init__(self, channel_mm=1000, core_mm=63.5, px_per_mm=1.2):
        self.channel_mm, self.core_mm, self.scale = channel_mm, core_mm, px_per_mm
        size = round((channel_mm + 500) * px_per_mm), round(650 * px_per_mm)
        grain = np.random.default_rng(0).normal(120, 6, (*size[::-1], 1))
        self.image = Image.fromarray(grain.repeat(3, axis=2).astype(np.uint8))
        self.draw = ImageDraw.Draw(self.image)
        self.patch(-25, -60, channel_mm + 25, 220, (190, 160, 110))
        for y in (0, 80, 160):
            self.patch(0, y - core_mm / 2, channel_mm, y + core_mm / 2, (70, 72, 75))

    def at(self, x, y):
        return (x + 250) * self.scale, (y + 280) * self.scale

    def patch(self, left, top, right, bottom, colour):
        self.draw.rectangle([self.at(left, top), self.at(right, bottom)], colour)

    def write(self, x, y, text, height_mm, anchor="lm"):
        font = ImageFont.load_default(1.4 * height_mm * self.scale)
        self.draw.text(self.at(x, y), text, (20, 20, 25), font, anchor)
        return self

    def board(self, *lines, x=300, y=-250, height_mm=22):
        """A tab in a line starts a second column."""
        width_mm = 0.85 * height_mm * max(len(line) + 4 * line.count("\t") for line in lines) + 20
        self.patch(x, y, x + width_mm, y + 1.8 * height_mm * len(lines) + 10, WHITE)
        for number, line in enumerate(lines):
            for column, text in enumerate(line.split("\t")):
                self.write(
                    x + 10 + column * width_mm / 2, y + 5 + 1.8 * height_mm * (number + 0.5), text, height_mm
                )
        return self

    def ruler(self, step_mm, label, height_mm, ticks=10, y=230, length_mm=None):
        """`label` gives the text at each step from its number."""
        length_mm = length_mm or self.channel_mm
        self.patch(-15, y, length_mm + 15, y + 2.5 * height_mm + 4, YELLOW)
        for tick in range(int(length_mm / step_mm * ticks) + 1):
            x, is_step = tick * step_mm / ticks, tick % ticks == 0
            self.draw.line(
                [self.at(x, y), self.at(x, y + height_mm * (0.9 if is_step else 0.5))], (20, 20, 25)
            )
            if is_step:
                self.write(x, y + 1.7 * height_mm + 2, label(tick // ticks), height_mm, "mm")
        return self

    def photo(self, turns=0, keystone=0.0):
        """After quarter turns, and with the top of the picture narrower by `keystone` of its width."""
        width, height = self.image.size
        corners = np.float32([(0, 0), (width, 0), (width, height), (0, height)])
        seen = corners + np.float32([(1, 0), (-1, 0), (0, 0), (0, 0)]) * keystone * width / 2
        for _ in range(turns):
            seen, width, height = np.float32([(height - y, x) for x, y in seen]), height, width
        view = cv2.getPerspectiveTransform(corners, seen)
        pixels = cv2.warpPerspective(np.asarray(self.image), view, (width, height), borderValue=(120,) * 3)
        rows = []
        for y in (0, 80, 160):
            ends = np.array([[self.at(0, y), self.at(self.channel_mm, y)]], float)
            start, end = sorted(map(tuple, cv2.perspectiveTransform(ends, view)[0].tolist()), key=sum)
            rows.append(Row(start, end, self.core_mm * self.scale, (Span(0, 0.97, "solid"),)))
        return Raster(pixels, (width, height)), Tray(
            (width, height), tuple(sorted(rows, key=lambda r: sum(r.start)))
        )

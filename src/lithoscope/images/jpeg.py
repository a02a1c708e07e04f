"""Decoding a JPEG, and heeding libjpeg's warnings. Pillow hides them, and shows lost data as grey."""

import math
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import simplejpeg

from lithoscope.errors import NO_MEMORY
from lithoscope.images.pixels import Pixels

END = b"\xff\xd9"


def decode_jpeg(content: bytes, size_px: tuple[int, int]) -> Pixels | None:
    """None if the file is unusual but whole, as many cameras' are. Damage is a `ValueError`."""
    try:
        return simplejpeg.decode_jpeg(content, min_width=size_px[0], min_height=size_px[1], strict=True)
    except ValueError as warning:
        if NO_MEMORY.search(str(warning)) or _is_damage(str(warning), content):
            raise
        return None


@lru_cache(maxsize=4)  # a photo is decoded at several sizes, and counting its blocks is slow
def _is_damage(warning: str, content: bytes) -> bool:
    """libjpeg gives only its first warning, and the same one for padding as for data that it misread."""
    if not (stray := re.search(r"(\d+) extraneous bytes before marker 0x(..)", warning)):
        return "Corrupt JPEG data" in warning or "Premature end" in warning
    if scan := only_scan(content):
        return not scan.is_whole()
    # Where the blocks cannot be counted, only a few bytes, or zeros, pass for padding.
    count, after_pixels = int(stray[1]), stray[2].startswith("d") and stray[2] not in ("da", "db", "dd")
    return after_pixels and count > MOST_STRAY_BYTES and bytes(count) + END not in content


# Telling padding from damage in a JPEG, by counting the blocks in its Huffman codes (ITU-T T.81, F.2).
# Both leave bytes over once the last block is read. After damage, the decoder has fallen back into step and
# finished early, so those bytes are the picture's own last blocks. Padding is not made of whole blocks.

MARKER = re.compile(rb"\xff([^\x00\xff])")
SEQUENTIAL_FRAMES = (0xC0, 0xC1)
HUFFMAN_TABLES, FIRST_RESTART, START_OF_SCAN, RESTART_INTERVAL = 0xC4, 0xD0, 0xDA, 0xDD
# So few bytes over would shift the picture by a block or so, if they were not padding.
MOST_STRAY_BYTES = 16
COEFFICIENTS = 64
END_OF_BLOCK, NO_CODE = 1000, 100

# For each value of the next 16 bits: how many bits its code and number take, and how many coefficients pass.
Codes = list[tuple[int, int]]


@dataclass(frozen=True)
class Scan:
    """A whole picture's `data`. Its `units` (MCUs) each have `blocks`, given by their DC and AC codes."""

    data: bytes
    blocks: list[tuple[Codes, Codes]]
    units: int
    units_per_restart: int

    def is_whole(self) -> bool:
        """Every unit is there, and what is left over is padding."""
        parts, spare_is_picture = MARKER.split(self.data), []
        for number, first in enumerate(range(0, self.units, self.units_per_restart)):
            if number and parts[2 * number - 1 : 2 * number] != [bytes([FIRST_RESTART + (number - 1) % 8])]:
                return False
            data = parts[2 * number].rstrip(b"\xff").replace(b"\xff\0", b"\xff")
            ends, needed = list(self._unit_ends(data)), min(self.units_per_restart, self.units - first)
            if len(ends) < needed:
                return False
            spare = data[math.ceil(ends[needed - 1] / 8) :]
            if len(spare) > MOST_STRAY_BYTES and any(spare):
                if not _is_filled(data, ends[needed - 1]):
                    return False
                spare_is_picture.append(ends[-1] > 8 * (len(data) - 1) and _is_filled(data, ends[-1]))
        # Of many paddings, one may pass for blocks by chance.
        return not spare_is_picture or not all(spare_is_picture)

    def _unit_ends(self, data: bytes) -> Iterator[int]:
        """The bit at which each unit ends, until the data end or are no valid block."""
        ahead, at = _next_16_bits(data), 0
        while True:
            for dc, ac in self.blocks:
                codes, passed = dc, 0
                while passed < COEFFICIENTS and at < len(ahead):
                    bits, coefficients = codes[ahead[at]]
                    codes, at, passed = ac, at + bits, passed + coefficients
                if at > len(ahead) or (passed != COEFFICIENTS and passed < END_OF_BLOCK):
                    return
            yield at


def only_scan(content: bytes) -> Scan | None:
    """None if the picture is built up in several scans, or does not bring its own Huffman tables."""
    tables: dict[int, Codes] = {}
    frame = header = b""
    restart = at = 0
    while not header and (marker := MARKER.search(content, max(at, 2))):
        at = marker.end() + int.from_bytes(content[marker.end() : marker.end() + 2])
        kind, body = marker[1][0], content[marker.end() + 2 : at]
        if kind in SEQUENTIAL_FRAMES:
            frame = body
        elif kind == HUFFMAN_TABLES:
            tables.update(_tables_in(body))
        elif kind == RESTART_INTERVAL:
            restart = int.from_bytes(body)
        elif kind == START_OF_SCAN:
            header = body
    if not (frame and header and tables) or header[0] != frame[5]:
        return None
    height, width, colours = struct.unpack_from(">HHB", frame, 1)
    sampling = [divmod(each, 16) for each in frame[7::3]] if colours > 1 else [(1, 1)]
    blocks = []
    for (across, down), chosen in zip(sampling, header[2::2], strict=False):
        blocks += [(tables[chosen // 16], tables[16 + chosen % 16])] * across * down
    unit_width, unit_height = 8 * np.max(sampling, axis=0)
    units = math.ceil(width / unit_width) * math.ceil(height / unit_height)
    return Scan(content[at:], blocks, units, restart or units)


def _tables_in(body: bytes) -> Iterator[tuple[int, Codes]]:
    """Each with its number, which is 16 or more for AC codes."""
    while body:
        lengths = [length for length, count in enumerate(body[1:17], 1) for _ in range(count)]
        codes: Codes = []
        for length, symbol in zip(lengths, body[17:], strict=False):
            zeros, number_bits = divmod(symbol, 16)
            passed = END_OF_BLOCK if body[0] >= 16 and symbol == 0 else zeros + 1
            codes += [(length + number_bits, passed)] * (2**16 >> length)
        yield body[0], codes + [(0, NO_CODE)] * (2**16 - len(codes))
        body = body[17 + len(lengths) :]


def _next_16_bits(data: bytes) -> memoryview:
    """From each bit of the data."""
    values = np.frombuffer(data + bytes(2), np.uint8).astype(np.uint32)
    three_bytes = values[:-2] << 16 | values[1:-1] << 8 | values[2:]
    return np.column_stack([(three_bytes >> 8 - bit).astype(np.uint16) for bit in range(8)]).ravel().data


def _is_filled(data: bytes, end_bit: int) -> bool:
    """Where an encoder stops, it fills the rest of the byte with ones."""
    ones = (1 << -end_bit % 8) - 1
    return data[(end_bit - 1) // 8] & ones == ones

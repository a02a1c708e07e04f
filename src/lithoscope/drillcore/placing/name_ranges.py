"""What one photo's name may say: its fixed forms, and the pairs of numbers that could be its depths."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

from lithoscope.drillcore.records import words
from lithoscope.drillcore.records.holes import LETTER
from lithoscope.tables import METRES_IN, UNITS, unit_pattern, values_of

# The few forms that mean the same in every name, so that even a lone photo can be read.

# What is known to be neither hole nor depths is overwritten with this, which no file's name can hold.
CUT = "/"
# Stands where the depths were, or else the box: the hole is most often before it.
HERE = "\0"

EXTENSIONS = re.compile(r"(?:\.?(?:jpe?g|jfif|png|tiff?|bmp|webp|hei[cf]))+$", re.I)
HOLE = re.compile(rf"(?:{'|'.join((*words.HOLE_CODES, *words.HOLE))})[\W_]*\d", re.I)

# BX is also a size of core, and may begin a hole's name.
BOX_WORDS = rf"{words.any_of(words.BOX)}|(?<!{LETTER})(?:(?-i:[Bb]x)|(?<=\d[ _-])BX)|第"
NUMBER = r"[\s_.#(-]*(?:no\.?\s*)?(\d+)(?![.,]?\d)"
# The rest of "1+2+3" or of "1-3", unless that begins the depths, as in "Box 1-3-6" or "Box 1-3m".
MORE = r"(?:[+&]\d+)+|-\d+(?![^\d\s]?\d| \D{1,3} \d|\s*(?:m|ft))"
BOX = re.compile(rf"(?:{BOX_WORDS}|(?<=[ _])(?=\d+\+\d)){NUMBER}(?:{MORE})?[)箱]?", re.I)
# "Run 3" and "Runs 1-3" count runs, but a closing "Run 12-15" may give depths.
CLOSING_RANGE = rf"[ _]*\d+-\d+[^\d{HERE}]*$"
RUN = re.compile(rf"{words.any_of(words.RUN)}(?:(?<=s)|(?!{CLOSING_RANGE})){NUMBER}(?:{MORE})?", re.I)

# Such words name no hole, and label no number as anything but depths.
PICTURE = r"photo(?:graph)?s?|fotos?|фото|images?|pictures?|pics|scans?"
VERSION = r"copy|new folder|edited|cropped|resized|originals?|final|raw"
DEPTHS = r"cores?|керна?|depths?|from|interval|int|интервал|инт|гл|(?:от|de|von)(?= \d| $)"
PLAIN_WORDS = "|".join((PICTURE, VERSION, DEPTHS, words.STATE.pattern))
PLAIN = re.compile(rf"(?<!{LETTER})(?:{PLAIN_WORDS})(?: of)?(?!{LETTER})\.?", re.I)

# A number and the word before it: "BH1A", "Kiste 5", "003". "DDH21-003" is the year's third hole.
PART = re.compile(
    rf"({LETTER}*)(?:(?<={LETTER})[ _.#(-]+)?"
    r"(\d\d-\d{3}(?!\d)|\d+)(?:[.,]\d+)?(?:[A-Za-z]{1,2}(?![^\W_]))?"
)

CAMERA = r"(?:img|dsc[fn]?|dji|pxl|gopr)[_-]?\d{3,}(?:-\d+$)?|^\d{3}[a-z_]{5}$|dcim|day[ _]*\d+(?![.,-]?\d)"
NOISE = re.compile(rf"{words.DATE}|(?<!{LETTER})(?:{CAMERA})", re.I)


def plain_name(name: str) -> str:
    """Without its extension, dates and a camera's number.

    >>> plain_name("IMG_0012 BH1 04.10.2021 12-15.jpg")
    '/ BH1 / 12-15'
    """
    return NOISE.sub(CUT, EXTENSIONS.sub("", unicodedata.normalize("NFKC", name.replace("№", "#"))))


def blanked(pattern: re.Pattern[str], text: str) -> str:
    """With what matches cut out, and all else in its place."""
    return pattern.sub(lambda found: CUT * len(found[0]), text)


def without_boxes(text: str) -> str:
    return BOX.sub(CUT, RUN.sub(CUT, text))


def is_code(text: str) -> bool:
    """Whether it holds something like "KB3", "S-12" or "钻孔2", and unlike "Day 2" or "v2"."""
    return any(word and word == word.upper() for word, _ in PART.findall(text))


def words_in(text: str) -> frozenset[str]:
    return frozenset(re.findall(f"{LETTER}+", text.casefold()))


# Every pair of numbers in one name that could be its depths, and how much each looks like them.

# The ways to write a number. END stands for "top" and for "base".
NOTATIONS = {
    "plain": r"(?P<END>\d{1,9})(?:[.,pm](?P<END_fraction>\d+))?",  # 12.5, 12m50
    "thousands": r"(?P<END>[1-9][.,' ]\d{3}|\d{1,3})(?:[.,](?P<END_fraction>\d\d?))?",  # 1,200.5
    "underscore": r"(?P<END>\d{1,4})(?:_(?P<END_fraction>\d\d?))?",  # 12_5
}
INCH = r"""(?: ?(?:"|”|''|′′|in))"""
# After feet. They need their own mark unless they follow at once, as in 120'6.
INCHES = rf"(?<=['’′t])(?:[ _-](?=[\d.]+{INCH}))?(?P<END_inches>\d\d?(?:\.\d+)?){INCH}?"
UNIT = rf"[ _]?(?P<END_unit>{unit_pattern('mm', 'cm', 'm', 'ft')})(?:{INCHES})?(?: ?bg[ls])?"
AFTER_NUMBER = rf"(?![.,pm]?\d)\.?(?:{UNIT}(?!(?!to|至)[^\W_]))?"
DASH = r"[-‐–—−~÷]+|to|至|到|(?<= )(?:a|à|bis|до)(?= )"
BETWEEN = rf"[ _]*(?:(?P<dash>{DASH})|(?P<word>{LETTER}{{1,4}})(?=[ _]))[ _]*|_|(?P<space> )"
# A word before a pair. One letter after a number is that number's ending, as in "BH1A 12-15".
LABEL = re.compile(rf"(?:^\D*{LETTER}|{LETTER}{{2}}|#)[ _.:#(-]*$")
SHORTEST_BOX_M, LONGEST_BOX_M = 0.1, 30
# Depths meet if they are less than this share of a box apart.
SLACK = 0.15


@dataclass(frozen=True, order=True)
class Range:
    """`points` say how much it looks like depths. Ranges of one `slot` stand alike in their names.

    `whole` has its two numbers if they are bare and whole. It is `labelled` if a word stands before it.
    """

    from_m: float
    to_m: float
    start: int
    end: int
    points: int
    slot: tuple[str, int]
    unit_named: bool
    labelled: bool
    whole: tuple[int, ...]
    chains: bool = False
    counts: bool = False

    @property
    def length_m(self) -> float:
        return self.to_m - self.from_m

    @property
    def depths(self) -> tuple[float, float]:
        return self.from_m, self.to_m

    @property
    def is_box_long(self) -> bool:
        return SHORTEST_BOX_M <= self.length_m <= LONGEST_BOX_M

    @property
    def may_count(self) -> bool:
        """Whether it is one of "1-4", "5-8", "9-12", or of another series of equal steps from 1."""
        first, last = self.whole or (0, 0)
        return first < last and (first - 1) % (last - first + 1) == 0

    def overlaps(self, other: Range) -> bool:
        return max(self.from_m, other.from_m) < min(self.to_m, other.to_m)

    def meets(self, below: Range) -> bool:
        return abs(below.from_m - self.to_m) < SLACK * min(self.length_m, below.length_m)


@cache
def _pairs(notation: str) -> re.Pattern[str]:
    """In a lookahead, so that "1-2-3" offers both of its ranges."""
    top, base = ((NOTATIONS[notation] + AFTER_NUMBER).replace("END", end) for end in ("top", "base"))
    return re.compile(rf"(?<![\d.,])(?<!\d['’′])(?=(?P<pair>{top}(?:{BETWEEN}){base}))", re.I)


def ranges_in(name: str, unit: str) -> Iterator[Range]:
    """
    >>> max(ranges_in("BH-1-3.5-6", "m"), key=lambda found: found.points).depths
    (3.5, 6.0)
    """
    text, boxes = blanked(PLAIN, blanked(RUN, name)), list(BOX.finditer(name))
    for notation in NOTATIONS:
        pairs = (pair for pair in _pairs(notation).finditer(text) if _is_free(pair, boxes))
        ranges = {pair: _range(pair, notation, unit) for pair in pairs}
        yield from ranges.values()
        yield from _lists([found for pair, found in ranges.items() if pair["dash"] and found.is_box_long])


def _is_free(pair: re.Match[str], boxes: list[re.Match[str]]) -> bool:
    """It neither ends a word, as in "BH1-3", nor takes a box's number, unless it is all of "Box 12-15"."""
    (start, end), before = pair.span("pair"), pair.string[: pair.start()][-1:]
    return (before.lower() == before.upper() or _marks(pair) == 2) and all(
        end <= box.start() or start >= box.end() or (start, end) == (box.start(1), box.end()) for box in boxes
    )


def _range(pair: re.Match[str], notation: str, unit: str) -> Range:
    before, named = pair.string[: pair.start()], pair["top_unit"] or pair["base_unit"]
    from_m, to_m = (_metres(pair, end, named or unit) for end in ("top", "base"))
    slot, labelled = (notation, len(re.findall(r"\d+(?:[.,]\d+)?", before))), bool(LABEL.search(before))
    whole = (int(pair["top"]), int(pair["base"])) if not named and not _marks(pair) else ()
    found = Range(from_m, to_m, *pair.span("pair"), 0, slot, bool(named), labelled, whole)
    return replace(found, points=_points(pair, notation) + (from_m < to_m) + found.is_box_long)


def _metres(pair: re.Match[str], end: str, unit: str) -> float:
    number = max(values_of(pair[end]).values()) + float(f"0.{pair[f'{end}_fraction'] or 0}")
    metres = number * METRES_IN[UNITS[(pair[f"{end}_unit"] or unit).casefold()]]
    return round(metres + float(pair[f"{end}_inches"] or 0) * METRES_IN["in"], 6)


def _marks(pair: re.Match[str]) -> int:
    """How many of the two numbers have a decimal mark or a thousands mark."""
    return sum(bool(pair[f"{end}_fraction"]) or not pair[end].isdigit() for end in ("top", "base"))


def _points(pair: re.Match[str], notation: str) -> int:
    """Marks, a unit and a dash speak for depths. What stands around the pair may speak against."""
    before, after, marks = pair.string[: pair.start()], pair.string[pair.end("pair") :], _marks(pair)
    points = 2 * bool(pair["dash"]) + 4 * bool(pair["top_unit"] or pair["base_unit"])
    if pair["word"]:  # such as "till", which is as good as a dash between two decimals
        points += 2 if marks == 2 and pair["word"].islower() else -1
    points += -(marks < 2) if notation == "underscore" else 2 * marks
    if pair["space"] and marks < 2 and not (pair["top_unit"] and pair["base_unit"]):
        points = -2
    # After a word, numbers may count what the word says, but not from 0. After a dash, they may end a hole.
    is_label = LABEL.search(before) and not (pair["dash"] and pair["top"] == "0")
    if is_label or (re.search(r"\d-$", blanked(BOX, before)) and not pair["top_fraction"]):
        return points - 3
    # The hole's name comes first, and before its box.
    return points - bool(re.fullmatch(r"\D*|\d+_", before) or BOX.search(after))


def _lists(ranges: list[Range]) -> Iterator[Range]:
    """A photo of several runs or boxes may list each: "9-12, 12-15", or "12.0-13.5-15.0"."""
    ending_at: dict[float, Range] = {}
    for found in ranges:
        if above := ending_at.get(found.from_m):
            apart = above.end <= found.start
            points = max(above.points, found.points) + 1 if apart else above.points + (not above.whole)
            yield (found := replace(above, end=found.end, to_m=found.to_m, points=points, whole=()))
        ending_at[found.to_m] = found

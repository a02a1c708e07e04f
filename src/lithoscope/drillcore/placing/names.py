"""Hole, box and depths from the names that people give their photos."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from lithoscope.drillcore.placing.hole_names import CAMERA, STATE, hole_in
from lithoscope.drillcore.records.holes import LETTER
from lithoscope.drillcore.records.place import Place
from lithoscope.tables import METRES_IN, UNITS

EXTENSIONS = re.compile(r"(?:\.?(?:jpe?g|jfif|png|tiff?|bmp|webp|hei[cf]))+$", re.I)
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
DATE = re.compile(
    r"(?<![\d.,])(?:(?:19|20)\d\d([-_.]?)(?:0[1-9]|1[0-2])\1[0-3]\d|[0-3]?\d([-_.])[0-3]?\d\2(?:19|20)\d\d"
    rf"|(?<![^ _])[0-3]?\d[ _-]?{MONTH}[ _-]?(?:19|20)\d\d)"
    r"(?:(?:[ _T-]| at )[0-2]?\d([-_.:]?)[0-5]\d\3[0-5]\d(?:\d{3})?)?(?![.,]?\d)",
    re.I,
)
SHORT_DATE = re.compile(r"(?<=[ _])(?<![a-z][ _])[0-3]?\d-[0-3]?\d-\d\d(?=$|[ _](?!m|ft))", re.I)
NUMBERED = r"[\s_.#№(-]*(?:no\.?\s*)?(\d+)(?![.,]?\d)(?:(?:[+&]\d+)+|-\d+(?![.,]?\d|-\d|\s*(?:m|ft)))?\)?"
BOX_WORDS = r"box(?:es)?|bx|trays?|caja|caixa|caisse|cass(?:ett)?a|kiste|ящик|ящ"
BOX = re.compile(
    rf"(?:(?<!{LETTER})(?:core[ _-]?)?(?:{BOX_WORDS})|箱)"
    rf"{NUMBERED}|(?<=[ _])(\d+)(?:\+\d+)+|第(\d+)箱",
    re.I,
)
# "Runs 1-3" counts runs, but "Run 12-15" gives depths.
RUN = re.compile(rf"(?<!{LETTER})run(?:s|(?![ _]*\d+-\d+\D*$)){NUMBERED}", re.I)
DEPTH_WORDS = re.compile(
    rf"(?<!{LETTER})(?:(?:depths?|from|interval|int|интервал|инт|гл)(?!{LETTER})\.?|(?:от|de|von) (?=\d)|孔)",
    re.I,
)
DEPTH = r"(\d+(?:[.,p]\d+)?)(?![.,]?\d)\.?"
UNIT = rf"(?:[ _]?(mm|cm|met(?:re|er)s?|m|ft|feet|['’′]|м|米)(?: ?bg[ls])?(?!{LETTER}|'\d))?"
BETWEEN = r"[ _]*(?:[-‐–—−~]+|to|至|到|(?<= )(?:a|à|bis|до)(?= ))[ _]*|_| "
# In a lookahead, so that "1-2-3" offers both of its ranges.
RANGE = re.compile(rf"(?<![^\W_])(?<![.,])(?={DEPTH}{UNIT}({BETWEEN}){DEPTH}{UNIT})", re.I)
UNDERSCORED = re.compile(r"(?<!\d)(\d+)_\d\d?-(\d+)_\d\d?(?![.,]?\d)")
HOLE_LIKE = re.compile(r"[\w-]*(?:bh|dh|dd|zk|(?<!\w)b-)[-_ ]?\d[\w-]*", re.I)
NO_HOLE_FOLDER = re.compile(r"day[\W_]*\d+|\d{3}[a-z_]{5}|\d{4}-\d\d", re.I)
ADVICE = "Rename the photo, or give --depths."


def place_from_name(name: str, folders: Sequence[str] = (), unit: str = "m") -> Place:
    """What a file's name tells. Its `folders`, outermost first, may say wet or dry.

    >>> place = place_from_name("AB_07_BOX(1) 0 - 4,2.jpg")
    >>> place.hole, place.box, place.from_m, place.to_m
    ('AB_07', 1, 0.0, 4.2)
    """
    text = plain_name(name)
    marker = BOX.search(text)
    place = Place(box=int(marker[marker.lastindex or 0]) if marker else None, state=_state(text, folders))
    marker = marker or RUN.search(text)
    if (found := _best_range(text, marker)) is None:
        return _without_depths(text, marker, place)
    other = UNDERSCORED.search(text)
    if other and other.start() < found.start() < other.end() and 0 <= int(other[2]) - int(other[1]) < 20:
        return replace(place, doubt=f'"{other[0]}" can be read in two ways. {ADVICE}')
    first = _first_in_series(text, found)
    top_unit, base_unit = first[2], found[5]
    return replace(
        place,
        hole=_hole_beside(text, (first.start(), found.end(5 if base_unit else 4)), marker),
        from_m=metres(first[1], top_unit or base_unit or unit),
        to_m=metres(found[4], base_unit or top_unit or unit),
        unit_named=bool(top_unit or base_unit),
    )


def plain_name(name: str) -> str:
    """Without its extension, dates, and words that only announce depths."""
    text = EXTENSIONS.sub("", unicodedata.normalize("NFKC", name.replace("№", "#")))
    return DEPTH_WORDS.sub(" ", SHORT_DATE.sub(" ", DATE.sub(" ", text)))


def _without_depths(text: str, marker: re.Match[str] | None, place: Place) -> Place:
    decimal = re.search(r"(?<![^\W_])\d+[.,]\d", text[marker.end() :] if marker else text)
    before = text[: marker.start() if marker else decimal.start() if decimal else 0]
    if decimal and (marker or re.search(r"\d", before)) and not CAMERA.match(before):
        doubt = f"The name seems to hold depths, but not as from-to. {ADVICE}"
        return replace(place, hole=hole_in(before), doubt=doubt)
    return replace(place, hole=_hole_beside(text, marker.span(), None)) if marker else place


def _hole_beside(text: str, span: tuple[int, int], marker: re.Match[str] | None) -> str:
    """What stands before the depths and the box's number, or else what looks like a hole after them."""
    spans = sorted([span, *(found.span() for found in (marker, RUN.search(text)) if found)])
    ends = [0, *(end for span in spans for end in span), len(text)]
    first, *later = (hole_in(text[start:end]) for start, end in zip(ends[::2], ends[1::2], strict=True))
    return first or next(filter(HOLE_LIKE.fullmatch, later), "")


def _first_in_series(text: str, last: re.Match[str]) -> re.Match[str]:
    """A photo of several runs or boxes may list each: "12.0-13.5-15.0", or "9.0-12.0, 12.0-15.0"."""
    for found in reversed(list(RANGE.finditer(text, 0, last.end(1)))):
        if found[4] == last[1] and not found[1].isdigit() and metres(found[1], "m") < metres(found[4], "m"):
            last = found
    return last


def _best_range(text: str, box: re.Match[str] | None) -> re.Match[str] | None:
    """The pair of numbers most like depths. Hole names, box numbers and counters make pairs too."""
    best, most = None, 0
    for found in RANGE.finditer(text):
        if box and found.start() < box.end() and found.end(4) > box.start():
            continue
        top, top_unit, between, base, base_unit = found.groups()
        before = text[: found.start()]
        decimals = (not top.isdigit()) + (not base.isdigit())
        dashed, unit = bool(between.strip(" _")), bool(top_unit or base_unit)
        after_box = box is not None and found.start() >= box.end()
        numbered = after_box or bool(re.search(r"\d", before))
        rising = metres(top, "m") < metres(base, "m")
        if decimals == 2:
            likely = True
        elif between == " " or (top.isdigit() and before.endswith("-") and not numbered):
            likely = False
        elif decimals or unit:
            likely = dashed or numbered or unit
        elif CAMERA.match(before) or (not after_box and before.endswith("-")):
            likely = False
        elif not numbered and (box or re.match(r"-\d", text[found.end(4) :])):
            likely = False  # a hole such as "DDH 21-103 box 4", or a date
        elif box and not after_box:
            likely = dashed and rising
        else:
            likely = (dashed and numbered) or (rising and (dashed or numbered))
        if likely and (score := 1 + 2 * decimals + 2 * unit + dashed + rising) >= most:
            best, most = found, score
    return best


def metres(number: str, unit: str) -> float:
    return round(float(re.sub("[,pP]", ".", number)) * METRES_IN[UNITS[unit.casefold()]], 6)


def _state(text: str, folders: Sequence[str]) -> str:
    if letter := re.search(r"[\dm][ _-]([dw])$", text, re.I):
        return {"d": "dry", "w": "wet"}[letter[1].lower()]
    states = [found.lastgroup or "" for part in (*folders[-2:], text) for found in STATE.finditer(part)]
    return states[-1] if states else ""


def hole_from_folders(folders: Sequence[str]) -> str:
    """The nearest folder that is not just a date, a day, a box, a camera's, or called wet, dry or photos."""
    for folder in reversed(folders):
        place = place_from_name(folder)
        # Whole numbers, as in "DDH 21-103", are more likely a folder's hole than its depths.
        has_depths = place.from_m is not None and (place.unit_named or re.search(r"\d[.,]\d", folder))
        hole = place.hole if has_depths or place.box is not None else hole_in(DATE.sub("", folder))
        if hole and not NO_HOLE_FOLDER.fullmatch(hole):
            return hole
    return ""


def without_state(name: str) -> str:
    """What the names of a wet and a dry photo of one box have in common."""
    return re.sub(r"[\W_]+", " ", STATE.sub("", EXTENSIONS.sub("", name))).strip().casefold()

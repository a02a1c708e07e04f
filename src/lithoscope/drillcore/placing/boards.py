"""What each photo's board offers: depths, names for its hole, a box number, and wet or dry."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import NamedTuple

from lithoscope.drillcore.placing.board_depths import (
    Depths,
    board_lines,
    depths_written,
    is_at_corner,
    label_of,
)
from lithoscope.drillcore.placing.hole_names import camera_folder_hole
from lithoscope.drillcore.placing.markers import figures_by_depth
from lithoscope.drillcore.placing.name_ranges import HOLE
from lithoscope.drillcore.placing.read_numbers import (
    AS_FIGURES,
    BOX_LABEL,
    OTHER_LABEL,
    TOP_LABEL,
    numbers_in,
    without_dates,
)
from lithoscope.drillcore.records import words
from lithoscope.drillcore.records.holes import LETTER, hole_key
from lithoscope.drillcore.records.options import CORE_SIZES_MM
from lithoscope.drillcore.records.photo import Photo, grouped
from lithoscope.drillcore.records.place import Offer, Place
from lithoscope.drillcore.records.reading import Line
from lithoscope.files import as_text
from lithoscope.tables import METRES_IN

MOST_OFFERS = 6
# A site writes its depths to one decimal or to two. A comma that is read as a 1 adds a decimal.
TOO_PRECISE = 0.25


def with_offers(photos: Sequence[Photo], known: Collection[str] | None, unit: str) -> list[Photo]:
    """`known` are the holes of the user's tables. With None, the boards are not asked for holes."""
    places: dict[Photo, Place] = {}
    spelled = {hole_key(hole): hole for hole in (*sorted(known or ()), *(photo.hole for photo in photos))}
    for folder in grouped((photo for photo in photos if photo.tray.rows), lambda photo: photo.path.parent):
        written = [depths_written(photo) for photo in folder]
        offers = _offers(written, unit)
        names = [[] if known is None else names_on(*each) for each in zip(folder, written, strict=True)]
        labelled = [_labelled_boxes(photo) for photo in folder]
        boxes, hole_names = _box_numbers(folder, written, labelled), HoleNames(names, spelled)
        counters = (None if own else box for own, box in zip(labelled, boxes, strict=True))
        chosen = list(map(hole_names.offered, names, counters, strict=True))
        texts = [marker.text for photo in folder for row in photo.tray.rows for marker in row.markers]
        texts += (line.text for photo in folder for line in photo.writing.lines)
        is_written = any(offers) or any(chosen) or any(figures_by_depth(text, unit) for text in texts)
        parts = [as_text(part) for part in folder[0].path.parts[1:-1]]
        beside = camera_folder_hole(parts) or "unnamed" if is_written else ""
        for photo, own, holes, box in zip(folder, offers, chosen, boxes, strict=True):
            place = photo.place if known is None else _with_holes(photo, holes, beside, spelled)
            box = box if place.box is None else place.box
            place = replace(place, corners_m=(_at_corner(photo, 0, unit), _at_corner(photo, 1, unit)))
            places[photo] = replace(place, offers=(*place.offers, *own), box=box, state=_state(photo))
    return [replace(photo, place=places.get(photo, photo.place)) for photo in photos]


def _offers(written: Sequence[list[Depths]], unit: str) -> list[list[Offer]]:
    """A number with no unit has the one that half the folder's boards write, or else the job's."""
    best = [own[0] for own in written if own]
    common, count = next(iter(Counter(depths.unit for depths in best if depths.unit).most_common()), ("", 0))
    is_named = 2 * count >= max(1, len(best))
    unit = common if is_named else unit
    precise = max(TOO_PRECISE, min(1, 2 * (sum(map(_has_hundredths, best)) + 1) / (len(best) + 1)))

    def offer(depths: Depths, first: Depths) -> Offer:
        from_m, to_m = (round(end * METRES_IN[depths.unit or unit], 6) for end in (depths.top, depths.base))
        odds = depths.odds * (precise if _has_hundredths(depths) else 1)
        # A board gives its depths once. So beside a good reading, a poor one of other lines counts for less.
        odds *= depths.odds / first.odds if set(depths.lines).isdisjoint(first.lines) else 1
        return Offer(from_m, to_m, round(odds, 4), "board", is_named or bool(depths.unit), depths.text)

    return [[offer(depths, own[0]) for depths in own[:MOST_OFFERS]] for own in written]


def _has_hundredths(depths: Depths) -> bool:
    return any(round(value * 100) % 10 for value in (depths.top, depths.base))


def _at_corner(photo: Photo, end: int, unit: str) -> tuple[float, ...]:
    lone = (line for line in board_lines(photo) if re.fullmatch(r"\W*\d+[.,]\d+ ?\D{0,2}", line.text))
    near = (line for line in lone if is_at_corner(line, photo.tray.rows, end))
    return tuple(depth_m for line in near for depth_m in figures_by_depth(line.text, unit))


def _state(photo: Photo) -> str:
    """A form may print both wet and dry, and have one ringed."""
    states = {
        found.lastgroup or "" for line in photo.writing.lines for found in words.STATE.finditer(line.text)
    }
    return photo.place.state or (states.pop() if len(states) == 1 else "")


def _labelled_boxes(photo: Photo) -> set[int]:
    lines = board_lines(photo)
    numbers = ((number, line) for line in lines for number in numbers_in(line.text) if not number.decimals)
    labels = ((number, number.before.strip() or label_of(line, lines)) for number, line in numbers)
    return {int(number.whole) for number, label in labels if BOX_LABEL.search(label)}


def _box_numbers(
    folder: Sequence[Photo], written: Sequence[list[Depths]], labelled: Sequence[set[int]]
) -> list[int | None]:
    """A number is the box's if it is labelled so, or if it counts on from the board beside it."""
    ending = []
    for photo, depths in zip(folder, written, strict=True):
        # On a board with depths, another line may end in the box's number, after a word that is not known.
        texts = (line.text for line in board_lines(photo) if depths and line not in depths[0].lines)
        others = (text for text in texts if not HOLE.search(text))
        lasts = (number for text in others for number in numbers_in(text.replace(".", " "))[-1:])
        ending.append({int(number.whole) for number in lasts if number.figures < 4 and number.before})
    offered = [set(), *(own or other for own, other in zip(labelled, ending, strict=True)), set()]
    boxes: list[int | None] = []
    last_box, last_top = 0, 0.0
    for own, depths, above, here, below in zip(
        labelled, written, offered, offered[1:], offered[2:], strict=False
    ):
        top = depths[0].top if depths else 0
        counting = {box for box in here - above - below if box - 1 in above or box + 1 in below}
        counting = own or {box for box in counting if box > last_box or top <= last_top}
        boxes.append(min(counting) if len(counting) == 1 else None)
        last_box, last_top = (min(counting), top) if counting else (last_box, last_top)
    return boxes


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.upper())


def _with_holes(photo: Photo, read: dict[str, float], beside: str, spelled: dict[str, str]) -> Place:
    place, first = photo.place, next(iter(read), "")
    # A photo whose path names no hole may have been given a table's only one, for want of another.
    is_lent = not photo.has_depths and _plain(place.hole) not in _plain(as_text(str(photo.path)))
    if place.hole not in ("", "unnamed") and (place.source == "table" or not is_lent):
        # A board may shorten a name or be in another script, so only their numbers are compared.
        is_clear = read.get(first, 0) > CLEAR_ODDS / 2 and place.source != "table"
        is_other = is_clear and last_number(place.hole) not in ("", *map(last_number, read))
        remark = f"Its name says {place.hole}, but its board says {first}. The name is used."
        return replace(place, remark=remark) if is_other else place
    standing_in = place.hole or beside
    read = {
        standing_in if hole_key(hole) == hole_key(standing_in) else hole: odds for hole, odds in read.items()
    }
    is_new = bool(first) and hole_key(first) not in (*spelled, hole_key(standing_in))
    holes = (*read.items(), (standing_in, 1.0))
    return replace(place, hole=holes[0][0], holes=holes, hole_from_board=is_new)


# Which of the words on each board name its hole.

# CKB is how the text reader gives the Russian СКВ.
HOLE_LABEL = re.compile(
    rf"{words.any_of((*words.HOLE, 'c[kк]b'))}(?:[ _]?{words.any_of(words.NUMBER)})?[\s.:#№=-]*", re.I
)
LABELLED = re.compile(r"(?:[^\W\d_]{1,4}[ .]{1,2}(?=\d))?\w(?:[\w/+-]|\.(?=\d\b(?![.,-])))*(?:(?<=-) \w+)?")
# Letters and then figures, as in RC671, K-DD-52 or Bh 3A.
LETTERS = r"\d{0,4}[A-Z][A-Z0-9]*(?:[ ._-]{1,2}[A-Z]+)*|[A-Za-z]{2,3}"
CODE = re.compile(rf"(?<![\w.,/-])(?:{LETTERS})[ _-]{{0,2}}[SOI]?\d(?:[A-Z0-9/-]|\.(?=\d$))*(?![\w.,])")
BEFORE_FIGURES = re.compile(r"(?<=[\d -])[SOI](?=\d)")
JOB_LABEL = re.compile(r"project|proyecto|job|contract|client|date|rig|sample|size|ref|工程|项目", re.I)
# How much a code in small letters looks like a hole's name, and how clear a name must be to stand alone.
IN_SMALL_LETTERS, CLEAR = 0.45, 0.7
# The odds that a clear name is its photo's hole, and those of a faint one that other boards have too.
CLEAR_ODDS, FAINT_ODDS = 1e4, 100.0
# Read less surely than this, a name may have lost its first letters.
CRISP = 0.99


class Name(NamedTuple):
    """It `is_labelled` if it follows a word for hole. `rivals` are the other ways to read it, with odds."""

    text: str
    is_labelled: bool
    clarity: float
    is_crisp: bool
    rivals: dict[str, float]


def names_on(photo: Photo, written: Sequence[Depths]) -> list[Name]:
    """`written` are the depths on its board, the likeliest first."""
    names, lines = [], board_lines(photo)
    for line in lines:
        label, is_of_depths = label_of(line, lines), bool(written) and line in written[0].lines
        others = [(list(_names_in(text, label, is_of_depths)), odds) for text, odds in line.others]
        for at, (text, is_labelled, likeness) in enumerate(
            _names_in(_with_figures(line), label, is_of_depths)
        ):
            rivals = {found[at][0]: odds for found, odds in others if at < len(found)}
            names.append(
                Name(text, is_labelled, likeness * line.confidence**4, line.confidence >= CRISP, rivals)
            )
    return names


def _names_in(text: str, label: str, is_of_depths: bool) -> Iterator[tuple[str, bool, float]]:
    """Each with whether it is labelled, and with its likeness to a hole's name, from 0 to 1."""
    text = without_dates(text).strip()
    word = HOLE_LABEL.search(both := text if is_of_depths else f"{label} {text}")
    name = word and LABELLED.match(both, word.end())
    if name and re.search(r"\d", name[0]) and not _is_other(name[0]):
        yield name[0], True, 1.0
        return
    for code in CODE.finditer(text):
        letters, before = _letters(code[0]), text[: code.start()].strip() or label
        # On the line of the depths, the last figures are theirs, after some word that is not known.
        is_depth = is_of_depths and not re.search(r"\d", text[code.end() :])
        is_job = code[0].upper() in CORE_SIZES_MM or JOB_LABEL.search(f"{before[-15:]} {letters}")
        if not (is_depth or is_job or _is_other(code[0]) or BOX_LABEL.search(before)):
            likeness = min(1, sum(map(str.isalpha, letters)) / 2)
            yield code[0].rstrip("/-"), False, likeness * (1 if letters.isupper() else IN_SMALL_LETTERS)


def _letters(name: str) -> str:
    return re.split(r"\d", name.lstrip("0123456789"))[0]


def _is_other(name: str) -> bool:
    """Such as "Box 12", or the "NOV 2020" of a date."""
    word = re.fullmatch(rf"({LETTER}{{3,9}}) (?:({words.YEAR})|\d\d?)", name)
    is_month = word and (word[2] or f" {word[1].casefold()}" in f" {words.MONTHS}")
    return bool(is_month) or any(kind.search(_letters(name)) for kind in (BOX_LABEL, OTHER_LABEL, TOP_LABEL))


def _with_figures(line: Line) -> str:
    """An S at the start of a number is a 5, if the text reader thought that possible."""
    mended = BEFORE_FIGURES.sub(lambda found: found[0].translate(AS_FIGURES), line.text)
    return mended if mended in dict(line.others) else line.text


class HoleNames:
    """The names on all of a folder's boards. `spelled` has those of tables and files, by their keys."""

    def __init__(self, names: Sequence[Sequence[Name]], spelled: Mapping[str, str]) -> None:
        every = [name for own in names for name in own]
        texts = Counter(name.text for name in every).most_common()
        self._usual = {hole_key(text): text for text, _ in reversed(texts)} | dict(spelled)
        # What the user typed counts as two boards.
        typed = Counter(2 * list(spelled))
        seen = Counter(hole_key(name.text) for name in every) + typed
        looks = [(_look(self._usual[key]), key) for key, _ in seen.most_common() if key]
        self._meant = {own: _meant(*own, looks) for own in {(name.text, name.is_crisp) for name in every}}
        self._boards = Counter(self._meant[name.text, name.is_crisp] for name in every) + typed

    def offered(self, names: Sequence[Name], counter: int | None) -> dict[str, float]:
        """The ways to read the name that is most likely a board's hole, each with its odds.

        `counter` is a number on the board that counts on from the board beside it.
        """

        def rank(name: Name) -> tuple[bool, bool, float]:
            return name.is_labelled, self._boards[self._meant[name.text, name.is_crisp]] > 1, name.clarity

        return next(filter(None, (self._ways(name, counter) for name in sorted(names, key=rank)[::-1])), {})

    def _ways(self, name: Name, counter: int | None) -> dict[str, float]:
        """A way to read it that is not clear needs a second witness: another board, a table or a file."""
        key, letters = self._meant[name.text, name.is_crisp], _letters(name.text).strip(" .-").casefold()
        is_box = last_number(name.text) == str(counter) or get_close_matches(letters, words.BOX, cutoff=0.66)
        # A box may be photographed twice, so two boards do not make its number a hole.
        if is_box and not name.is_labelled and self._boards[key] <= 2:
            return {}
        ways = {hole_key(rival): odds for rival, odds in name.rivals.items()} | {key: 1.0}
        is_clear = name.clarity * (2 - sum(ways.values())) > CLEAR
        kept = [way for way in ways if self._boards[way] > 1 or (is_clear and way == key)]
        odds = CLEAR_ODDS if name.clarity > CLEAR else FAINT_ODDS
        kept.sort(key=lambda way: -ways[way] * self._boards[way])
        return {self._usual[way]: odds * ways[way] for way in kept}


def _meant(text: str, is_crisp: bool, looks: Sequence[tuple[str, str]]) -> str:
    """The key of the first of `looks` that it looks like, perhaps but for some first letters."""
    own = _look(text)
    for look, key in looks:
        short, long = sorted((own, look), key=len)
        if look == own or (not is_crisp and len(short) > 3 and long.endswith(short)):
            return key
    return hole_key(text)


def _look(name: str) -> str:
    """The same for names that differ only as letters look like figures. A last letter, as in BH1B, is one."""
    plain = re.sub(r"[\W_]", "", name.upper())
    return plain[:-1].translate(AS_FIGURES) + plain[-1:]


def last_number(hole: str) -> str:
    return "".join(re.findall(r"\d+", hole_key(hole))[-1:])

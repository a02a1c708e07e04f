"""Which images show the same slide."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count
from pathlib import Path
from typing import Literal

from lithoscope.files import as_text, file_of, short_names

Grouping = Literal["name", "numbered", "folder", "image"]

LIGHTS = (
    r"xpl[ _+-]?gyp(?:sum)?|ppl|xpl|cpl|xnic|lpna|(?:pp|xp|xn|nx|lpa)(?!\d)",
    r"(?:plane|cross(?:ed)?)[ _-]?(?:pol[a-z]*|nicols|light)(?:[ _-]?light)?|plane|crossed",
    r"(?:gypsum|tint|lambda)[ _-]?plate|tint|lambda|单偏光|正交偏?光?",
    r"(?:nic(?:ol|oi)e?s[ _-]?)?(?:paralel|cruzad)[oa]s?|white[ _-]?light|^(?:white|polar)(?=[ _-]*\d*$)",
)
OBJECTIVE = r"(?:1[.,]25|1[.,]6|2[.,]5|6[.,]3|25|63|0?[245]|[1245]00?)"
MAGNIFICATION = rf"(?<!\d){OBJECTIVE}[x×](?!\d)|(?<![a-z\d])[x×]{OBJECTIVE}(?!\d)"
LIGHT = "|".join(LIGHTS)
VIEW = re.compile(rf"(?:(?:{MAGNIFICATION})(?:{LIGHT})?|(?<![a-z])(?:{LIGHT}))(?![a-z])", re.IGNORECASE)
VIEW_NUMBER = re.compile(r"[a-z]?\d{0,3}", re.IGNORECASE)
NUMBERED_VIEW = re.compile(r"(.*\d.*?)(?:[ _-]+(\d{1,2})| ?\((\d{1,2})\))")
DATE = re.compile(r"(?:19|20)\d\d[ _-]?[01]\d[ _-]?[0-3]\d")
SEPARATORS = " _-+.,()[]"
# Views are few, and numbered from the start. BH1_12 and BH1_13 are more likely two samples.
HIGHEST_FIRST_VIEW = 9
HIGHEST_VIEW = 24

DESCRIPTIONS = {
    "name": "by file name, less the light and the magnification",
    "numbered": "by file name, less the light, the magnification and a last number",
    "folder": "by folder",
    "image": "not at all, so each image counts as a slide",
}


def group_slides(paths: Sequence[Path], grouping: Grouping = "name") -> list[str]:
    """The slide of each image. Slides of one name in different folders are different slides.

    >>> names = ["TS4_ppl.jpg", "TS4 XPL 10x.jpg", "25_1_1.jpg", "25_1_2.jpg", "IMG_07.jpg", "IMG_08.jpg"]
    >>> group_slides([Path("/rocks", name) for name in names])
    ['TS4', 'TS4', '25_1_1', '25_1_2', 'IMG_07', 'IMG_08']
    >>> group_slides([Path("/rocks", name) for name in names], "numbered")
    ['TS4', 'TS4', '25_1', '25_1', 'IMG_07', 'IMG_08']
    """
    if grouping == "name":
        places = [_without_view(path) for path in paths]
    elif grouping == "numbered":
        places = _without_numbers(paths)
    else:
        places = [_above_views(path.parent) if grouping == "folder" else path for path in paths]
    spelling: dict[str, Path] = {}
    places = [spelling.setdefault(_key(place), place) for place in places]
    names = dict(zip(spelling.values(), short_names(list(spelling.values())), strict=True))
    return [names[place] for place in places]


def how_grouped(paths: Sequence[Path], grouping: Grouping) -> str:
    """The words that follow "Images were grouped into slides". They name what the files leave open."""
    if grouping == "name":
        first: dict[str, str] = {}
        for series, slide in zip(group_slides(paths, "numbered"), group_slides(paths), strict=True):
            if (other := first.setdefault(series, slide)) != slide:
                return (
                    f"{DESCRIPTIONS[grouping]}. Names such as {other} and {slide} were kept apart. "
                    "If they are views of one slide, give --slides numbered"
                )
    return DESCRIPTIONS[grouping]


def claim_name(name: str, folder: str, taken: set[str]) -> str:
    """A name that is not yet `taken`, and now is. A camera numbers each week's photos alike."""
    offers = chain([name, f"{folder}/{name}"], (f"{folder}/{name} ({number})" for number in count(2)))
    taken.add(free := next(offer for offer in offers if offer not in taken))
    return free


def _key(place: Path) -> str:
    return re.sub(r"[ _-]+", "_", as_text(str(place)).casefold())


def _without_numbers(paths: Sequence[Path]) -> list[Path]:
    places = [_without_view(path) for path in paths]
    series = defaultdict(list)
    for index, (path, place) in enumerate(zip(paths, places, strict=True)):
        match = NUMBERED_VIEW.fullmatch(place.name)
        if match and place == path.with_suffix("") and not DATE.search(place.name):
            series[place.with_name(match[1])].append((int(match[2] or match[3]), index))
    for slide, views in series.items():
        if min(views)[0] <= HIGHEST_FIRST_VIEW and max(views)[0] <= HIGHEST_VIEW:
            for _, index in views:
                places[index] = slide
    return places


def _without_view(path: Path) -> Path:
    """The slide's name as a path. A file that names only its view belongs to its folder."""
    if file_of(path).suffix.lower() == ".pdf":  # a report's name says nothing of the slides in it
        return path
    folder = _above_views(path.parent)
    before, *after = (part.strip(SEPARATORS) for part in VIEW.split(path.stem))
    if not after:
        return folder / path.stem
    # What follows the view's words numbers the view, unless the slide has had no number yet.
    if re.search(r"\d", before):
        after = [part for part in after if not VIEW_NUMBER.fullmatch(part)]
    return folder / "_".join(filter(None, [before, *after]))


def _above_views(folder: Path) -> Path:
    """Folders such as PPL and 10x part a slide's views, not slides."""
    while folder.name and not VIEW.sub("", folder.name).strip(SEPARATORS):
        folder = folder.parent
    return folder

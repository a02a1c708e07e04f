"""A hole's name among the other words in the names of photos and folders."""

import re

from lithoscope.drillcore.records.holes import LETTER

EDGES = " _-–—.,;:([#№@"
CAMERA = re.compile(
    r"(?:img|image|dsc[fn]?|dji|pxl|gopr|photo|scan|screenshot|whatsapp image)[\W\d_]*$", re.I
)
STATES = {
    "dry": r"dry|sec[oa]|сух\w*?|干",
    "wet": r"wet|h[uú]med[oa]|мокр\w*?|влаж\w*?|湿",
    "uv": r"uv",
}
STATE = re.compile(
    rf"(?<!{LETTER})(?:{'|'.join(f'(?P<{state}>{words})' for state, words in STATES.items())})(?!{LETTER})",
    re.I,
)
# Words that say what a picture or a folder is, not which hole it is of.
FILLER = (
    r"(?:cores?|photo(?:graph)?s?|images?|pictures?|pics|trays?|box(?:es)?|run|jpe?g|raw|copy of|dcim"
    rf"|new folder|edited|cropped|resized|originals?|final|фото|керна?|{'|'.join(STATES.values())})"
)
FILLER_AT_END = re.compile(rf"(?:(?<!{LETTER}){FILLER}(?:[\W_]+|$))+$", re.I)
# "Wet BH1" is of BH1, but "Dry Creek 2" is not of Creek 2.
FILLER_AT_START = re.compile(rf"^(?:{FILLER}[\W_]+)+(?={LETTER}{{1,4}}[-_]?\d)", re.I)
FILLER_WITHIN = re.compile(rf"(?<=_){FILLER}_", re.I)


def hole_in(text: str) -> str:
    """
    >>> hole_in("Core photo BH1 (wet) "), hole_in("Dry Creek 2_"), hole_in("IMG_0231")
    ('BH1', 'Dry Creek 2', '')
    """
    text = text.split("__")[0].strip(EDGES).lstrip(")] ")
    for filler in (FILLER_AT_END, FILLER_AT_START, FILLER_WITHIN):
        text = filler.sub("", text).strip(EDGES)
    return "" if CAMERA.match(text) else re.sub(r"(?i)^скв\.[\s#]*(?=.)", "", text)

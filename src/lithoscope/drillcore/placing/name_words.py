"""The few words and forms that mean the same in every name, so that even a lone photo can be read."""

import re
import unicodedata

from lithoscope.drillcore.records.holes import LETTER

# What is known to be neither hole nor depths is overwritten with this, which no file's name can hold.
CUT = "/"

EXTENSIONS = re.compile(r"(?:\.?(?:jpe?g|jfif|png|tiff?|bmp|webp|hei[cf]))+$", re.I)
HOLE = re.compile(r"(?:bh|dh|dd|zk|hole|скв|孔)[\W_]*\d", re.I)
BOX_WORDS = "box|boxes|trays?|caja|caixa|caisse|kiste|ящик|ящ"
BOX = re.compile(
    rf"(?:(?<!{LETTER})(?:core ?)?(?:{BOX_WORDS})|箱|第|(?<=[ _])(?=\d+\+\d))"
    r"[\s_.#(-]*(?:no\.?\s*)?(\d+)(?![.,]?\d)"
    r"(?:(?:[+&]\d+)+|-\d+(?![^\d\s]?\d| \D{1,3} \d|\s*(?:m|ft)))?\)?",
    re.I,
)
# Twins are known by their pieces. These words settle it where the pieces are unclear, and say which is dry.
STATES = r"(?P<dry>dry|sec[oa]|сух\w*|干)|(?P<wet>wet|h[uú]med[oa]|мокр\w*|влаж\w*|湿)|(?P<uv>uv)"
STATE = re.compile(rf"(?<!{LETTER})(?:{STATES})(?!{LETTER})", re.I)

# A number and the word before it: "BH1A", "Kiste 5", "003". "DDH21-003" is the year's third hole.
PART = re.compile(
    rf"({LETTER}*)(?:(?<={LETTER})[ _.#(-]+)?"
    r"(\d\d-\d{3}(?!\d)|\d+)(?:[.,]\d+)?(?:[A-Za-z]{1,2}(?![^\W_]))?"
)

YEAR, DAY, TIME = r"(?:19|20)\d\d", r"[0-3]?\d", r"[0-2]?\d(?P<colon>[-_.:]?)[0-5]\d(?P=colon)[0-5]\d+"
DATES = (
    rf"{YEAR}(?P<dot>[-_.]?)(?:0[1-9]|1[0-2])(?P=dot)[0-3]\d|{YEAR}年\d+月\d+日|^{YEAR}-[01]\d$",
    rf"{DAY}(?P<dash>[-_.]){DAY}(?P=dash){YEAR}(?!-[01]\d-)",
    # These could be much else, unless they are whole words and no other word's number.
    rf"(?<![^ _])(?<!{LETTER}[ _]){DAY}"
    rf"(?:[ -]?{LETTER}{{3,9}}[ -]?{YEAR}"
    rf"|(?:(?P<short>[-.]){DAY}(?P=short)|(?-i:-?[A-Z][a-z]{{2}}-?))\d\d(?![^ _]))",
)
CAMERA = r"(?:img|dsc[fn]?|dji|pxl|gopr)[_-]?\d+(?:-\d+$)?|^\d{3}[a-z_]{5}$|dcim"
# "Run 3" and "Runs 1-3" count runs, but "Run 12-15" may give depths.
RUN = r"(?:day|run(?:s[ _]*\d+-)?)[ _]*\d+(?![.,-]?\d)"
NOISE = re.compile(
    rf"(?<![\d.,])(?:{'|'.join(DATES)})(?:(?:[ _T-]| at ){TIME})?(?![.,]?\d)|(?<!{LETTER})(?:{CAMERA}|{RUN})",
    re.I,
)
# Such a word says what a picture is. It names no hole, and labels no number as anything but depths.
PLAIN_WORDS = "cores?|photos?|fotos?|фото|images?|copy of|edited|depths?|from|инт|wet|dry"
PLAIN = re.compile(rf"(?<!{LETTER})(?:{PLAIN_WORDS})(?!{LETTER})\.?", re.I)


def plain_name(name: str) -> str:
    """Without its extension, dates, a camera's number and a run's.

    >>> plain_name("IMG_0012 BH1 04.10.2021 12-15.jpg")
    '/ BH1 / 12-15'
    """
    return NOISE.sub(CUT, EXTENSIONS.sub("", unicodedata.normalize("NFKC", name.replace("№", "#"))))


def blanked(words: re.Pattern[str], text: str) -> str:
    """With `words` cut out, and all else in its place."""
    return words.sub(lambda found: CUT * len(found[0]), text)


def is_code(text: str) -> bool:
    """Whether it holds something like "KB3", "S-12" or "钻孔2", and unlike "Day 2" or "v2"."""
    return any(word and word == word.upper() for word, _ in PART.findall(text))

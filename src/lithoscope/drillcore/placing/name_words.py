"""The few words and forms that mean the same in every name, so that even a lone photo can be read."""

import re
import unicodedata

from lithoscope.drillcore.records.holes import LETTER

# What is known to be neither hole nor depths is overwritten with this, which no file's name can hold.
CUT = "/"
# Stands where the depths were, or else the box: the hole is most often before it.
HERE = "\0"

EXTENSIONS = re.compile(r"(?:\.?(?:jpe?g|jfif|png|tiff?|bmp|webp|hei[cf]))+$", re.I)
HOLE = re.compile(r"(?:bh|dh|dd|zk|hole|скв|孔)[\W_]*\d", re.I)

BOX_WORDS = r"box|boxes|trays?|caja|caixa|caisse|cass(?:ett)?a|kiste|ящик|ящ|(?-i:[Bb]x)|(?<=\d[ _-])BX"
NUMBER = r"[\s_.#(-]*(?:no\.?\s*)?(\d+)(?![.,]?\d)"
# The rest of "1+2+3" or of "1-3", unless that begins the depths, as in "Box 1-3-6" or "Box 1-3m".
MORE = r"(?:[+&]\d+)+|-\d+(?![^\d\s]?\d| \D{1,3} \d|\s*(?:m|ft))"
BOX = re.compile(
    rf"(?:(?<!{LETTER})(?:core ?)?(?:{BOX_WORDS})|箱|第|(?<=[ _])(?=\d+\+\d)){NUMBER}(?:{MORE})?[)箱]?", re.I
)
# "Run 3" and "Runs 1-3" count runs, but a closing "Run 12-15" may give depths.
RUN = re.compile(rf"(?<!{LETTER})run(?:s|(?![ _]*\d+-\d+[^\d{HERE}]*$)){NUMBER}(?:{MORE})?", re.I)

# Twins are known by their pieces. These words settle it where the pieces are unclear, and say which is dry.
STATES = r"(?P<dry>dry|sec[oa]|сух\w*|干)|(?P<wet>wet|h[uú]med[oa]|мокр\w*|влаж\w*|湿)|(?P<uv>uv)"
STATE = re.compile(rf"(?<!{LETTER})(?:{STATES})(?!{LETTER})", re.I)

# Such words name no hole, and label no number as anything but depths.
PICTURE = r"photo(?:graph)?s?|fotos?|фото|images?|pictures?|pics|scans?"
VERSION = r"copy|new folder|edited|cropped|resized|originals?|final|raw"
DEPTHS = r"cores?|керна?|depths?|from|interval|int|интервал|инт|гл|(?:от|de|von)(?= \d| $)"
PLAIN = re.compile(rf"(?<!{LETTER})(?:{PICTURE}|{VERSION}|{DEPTHS}|{STATES})(?: of)?(?!{LETTER})\.?", re.I)

# A number and the word before it: "BH1A", "Kiste 5", "003". "DDH21-003" is the year's third hole.
PART = re.compile(
    rf"({LETTER}*)(?:(?<={LETTER})[ _.#(-]+)?"
    r"(\d\d-\d{3}(?!\d)|\d+)(?:[.,]\d+)?(?:[A-Za-z]{1,2}(?![^\W_]))?"
)

YEAR, DAY = r"(?:19|20)\d\d", r"[0-3]?\d"
# Where a word begins that is no other word's number.
ALONE = rf"(?<![^ _])(?<!{LETTER}[ _])"
DATES = (
    rf"{YEAR}(?P<dot>[-_.]?)(?:0[1-9]|1[0-2])(?P=dot)[0-3]\d",  # 2024-03-12
    rf"{YEAR}年\d+月\d+日|^{YEAR}-[01]\d$",
    rf"{DAY}(?P<dash>[-_.]){DAY}(?P=dash){YEAR}(?!-[01]\d-)",  # 12.03.2024
    rf"{ALONE}{DAY}[ _-]?{LETTER}{{3,9}}[ _-]?{YEAR}",  # 12 mars 2024
    rf"{ALONE}{DAY}(?P<short>[-.]){DAY}(?P=short)\d\d(?![^ _])",  # 12.03.24
    rf"{ALONE}{DAY}-?(?-i:[A-Z][a-z][a-z])-?\d\d(?![^ _])",  # 12Mar24
)
TIME = r"(?:[ _T-]| at )[0-2]?\d(?P<colon>[-_.:]?)[0-5]\d(?P=colon)[0-5]\d+"
CAMERA = r"(?:img|dsc[fn]?|dji|pxl|gopr)[_-]?\d{3,}(?:-\d+$)?|^\d{3}[a-z_]{5}$|dcim|day[ _]*\d+(?![.,-]?\d)"
NOISE = re.compile(rf"(?<![\d.,])(?:{'|'.join(DATES)})(?:{TIME})?(?![.,]?\d)|(?<!{LETTER})(?:{CAMERA})", re.I)


def plain_name(name: str) -> str:
    """Without its extension, dates and a camera's number.

    >>> plain_name("IMG_0012 BH1 04.10.2021 12-15.jpg")
    '/ BH1 / 12-15'
    """
    return NOISE.sub(CUT, EXTENSIONS.sub("", unicodedata.normalize("NFKC", name.replace("№", "#"))))


def blanked(words: re.Pattern[str], text: str) -> str:
    """With `words` cut out, and all else in its place."""
    return words.sub(lambda found: CUT * len(found[0]), text)


def without_boxes(text: str) -> str:
    return BOX.sub(CUT, RUN.sub(CUT, text))


def is_code(text: str) -> bool:
    """Whether it holds something like "KB3", "S-12" or "钻孔2", and unlike "Day 2" or "v2"."""
    return any(word and word == word.upper() for word, _ in PART.findall(text))


def words_in(text: str) -> frozenset[str]:
    return frozenset(re.findall(f"{LETTER}+", text.casefold()))
